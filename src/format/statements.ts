/** The shapes of statements and of the items of a file. */
import type * as ast from "../parser/ast.ts";
import { declaration, declarators, domain, grids, parameter } from "./declarations.ts";
import { expression, expressions } from "./expressions.ts";
import type { Reader } from "./reader.ts";
import {
  type Gap,
  hasComments,
  type Line,
  lines,
  type Link,
  NO_GAP,
  row,
  series,
  type Shape,
  SPACE,
  text,
  words,
} from "./shapes.ts";

type Of<Kind> = Extract<ast.Statement, { kind: Kind }>;

/** A header with its body. `closer` is the last line if that is a `}`, which an `else` or a `while` can join. */
interface Clause {
  readonly lines: readonly Line[];
  readonly closer?: Line;
  readonly spread: boolean;
}

const CONTROL: readonly ast.Statement["kind"][] = ["if", "for", "while", "do", "forall", "renderall"];

const outer = (shape: Shape, gap: Gap = NO_GAP): Line => ({ gap, shape, level: "outer" });

/** A link for each item, and the gap at the end of the file. */
export function wholeFile(r: Reader, items: readonly ast.Item[]): { links: Link[]; end: Gap } {
  const links: Link[] = [];
  for (let next = 0; r.peek() !== "";) {
    const gap = links.length > 0 ? r.gapAfterStatement() : r.gap();
    // The tree has no item for a lone `;`.
    const read = (): Shape => withStraySemicolons(r, r.peek() === ";" ? r.take() : item(r, items[next++]));
    links.push({ gap, shape: keepingItsLine(r, read, { isItem: true }) });
  }
  return { links, end: r.gap() };
}

function item(r: Reader, node: ast.Item): Shape {
  switch (node.kind) {
    case "function": {
      const start = node.exported || node.external ? [r.take(), r.take(), r.take()] : [r.take(), r.take()];
      const open = r.attach();
      const parameters =
        node.parameters.length === 0 && r.peek() === "void"
          ? row([open, r.take(), r.attach()])
          : r.bracketed(open, node.parameters, (each) => parameter(r, each));
      const header = row([words(start), parameters]);
      return node.external ? terminated(r, header) : finish(clause(r, header, node.body));
    }
    case "declaration":
      return terminated(r, declaration(r, node));
    case "struct":
      return terminated(r, struct(r, node));
    case "typedef":
      return terminated(r, words([r.take(), r.take(), declarators(r, [node.declarator])]));
    case "import":
      return terminated(r, words([r.take(), r.take()]));
  }
}

function struct(r: Reader, { members }: ast.StructDefinition): Shape {
  // The members of one declaration share the node of their type.
  const groups = new Map<ast.Name, ast.Declarator[]>(members.map(({ type }) => [type, []]));
  for (const { type, declarator } of members) groups.get(type)?.push(declarator);
  const unread = [...groups.values()].reverse();
  const read = (): Shape => terminated(r, words([r.take(), declarators(r, unread.pop() ?? [])]));
  return finish(braces(r, words([r.take(), r.take()]), read, Infinity));
}

function terminated(r: Reader, shape: Shape): Shape {
  return row([shape, r.attach()]);
}

/** `};` and `;;` stay together. */
function withStraySemicolons(r: Reader, shape: Shape): Shape {
  const parts = [shape];
  while (r.peek() === ";" && !r.peekGap().hasBreak) parts.push(r.attach());
  return row(parts);
}

/**
 * A comment at the end of a line may tell of any part of it, so statements that are nested on that line stay there.
 * They do so at any length, but for the items of a file.
 */
function keepingItsLine(r: Reader, read: () => Shape, { isItem = false } = {}): Shape {
  const line = r.line();
  const shape = read();
  if (!shape.spread || r.line(-1) !== line || r.peekGap().trailing === undefined) return shape;
  return isItem || shape.width === Infinity ? { ...shape, spread: false } : text(shape.flat);
}

function statement(r: Reader, node: ast.Statement): Shape {
  switch (node.kind) {
    case "block":
      return r.peek() === ";" ? r.take() : finish(block(r, undefined, node));
    case "if":
      return ifChain(r, node);
    case "for":
      return finish(clause(r, forHeader(r, node), node.body));
    case "while":
      return finish(clause(r, words([r.take(), condition(r, node.condition)]), node.body));
    case "do": {
      const body = clause(r, r.take(), node.body);
      const end = continuing(r, body, () => terminated(r, words([r.take(), condition(r, node.condition)])));
      return lines([...end.before, end.line], body.spread);
    }
    case "forall": {
      const parts = [r.take(), domain(r, node.domain)];
      if (node.along) parts.push(r.take(), row(node.along.falling ? [r.take(), r.take()] : [r.take()]));
      return finish(clause(r, words(parts), node.body, { keepsBreak: true }));
    }
    case "renderall": {
      const header = words([r.take(), domain(r, node.domain), r.take(), expression(r, node.path)]);
      return finish(clause(r, header, node.body, { keepsBreak: true }));
    }
    default:
      return terminated(r, simpleStatement(r, node));
  }
}

/** Without its `;`. */
function simpleStatement(r: Reader, node: ast.Statement): Shape {
  switch (node.kind) {
    case "declaration":
      return declaration(r, node);
    case "grid":
      return grids(r, node.declarators);
    case "assign":
      return words([expression(r, node.target), r.take(), expression(r, node.value)]);
    case "increment":
      if (r.peek() === node.operator.repeat(2)) return row([r.take(), expression(r, node.target)]);
      return row([expression(r, node.target), r.attach()]);
    case "expression":
      return expression(r, node.value);
    case "return":
      return node.value ? words([r.take(), expression(r, node.value)]) : r.take();
    default:
      return r.take();
  }
}

function condition(r: Reader, node: ast.Expression): Shape {
  return expressions(r, r.take(), [node]);
}

function forHeader(r: Reader, { start, condition: test, step }: Of<"for">): Shape {
  const open = words([r.take(), r.take()]);
  const list = (nodes: readonly ast.Statement[]): Shape => r.list(nodes, (node) => simpleStatement(r, node));
  const links = [
    r.link(() => {
      const first = start.length > 0 ? terminated(r, list(start)) : r.attach();
      return test ? first : terminated(r, first);
    }),
  ];
  if (test) links.push(r.link(() => terminated(r, expression(r, test))));
  if (step.length > 0) links.push(r.link(() => list(step)));
  return row([open, series("filled", links), r.attach()]);
}

function ifChain(r: Reader, node: Of<"if">): Shape {
  const header = (arm: Of<"if">): Shape => words([r.take(), condition(r, arm.condition)]);
  let last = clause(r, header(node), node.then);
  if (!node.otherwise) return finish(last);
  const all: Line[] = [];
  for (
    let rest: ast.Statement | undefined = node.otherwise;
    rest;
    rest = rest.kind === "if" ? rest.otherwise : undefined
  ) {
    const arm: ast.Statement = rest;
    const { before, line } = continuing(r, last, () =>
      arm.kind === "if" ? words([r.take(), header(arm)]) : r.take(),
    );
    for (const each of before) all.push(each);
    const next = clause(r, line.shape, arm.kind === "if" ? arm.then : arm);
    last = { ...next, lines: [{ ...line, shape: next.lines[0].shape }, ...next.lines.slice(1)] };
  }
  return finish({ ...last, lines: [...all, ...last.lines], spread: true });
}

/** The line of an `else`, or of the `while` of a `do`, and the lines before it. */
function continuing(
  r: Reader,
  { lines: before, closer }: Clause,
  read: () => Shape,
): { before: readonly Line[]; line: Line } {
  const { gap, shape } = r.link(read);
  if (closer && !hasComments(gap))
    return { before, line: { ...closer, shape: words([closer.shape, shape]) } };
  return { before: closer ? [...before, closer] : before, line: outer(shape, gap) };
}

/** No bracket marks where a `forall`'s header ends, so with `keepsBreak` a body that was put below it stays there. */
function clause(r: Reader, header: Shape, body: ast.Statement, { keepsBreak = false } = {}): Clause {
  if (r.peek() === ";") return { lines: [outer(terminated(r, header))], spread: false };
  if (body.kind === "block") return block(r, header, body);
  const gap = r.gap();
  const shape = keepingItsLine(r, () => statement(r, body));
  const spread = CONTROL.includes(body.kind) || (keepsBreak && gap.hasBreak);
  return { lines: [outer(lines([outer(header), { gap, shape, level: "inner" }], spread))], spread };
}

function block(r: Reader, header: Shape | undefined, { body }: ast.Block): Clause {
  let next = 0;
  const read = (): Shape => {
    const shape = withStraySemicolons(r, statement(r, body[next]));
    while (next < body.length && r.hasPassed(body[next].span)) next++;
    return shape;
  };
  return braces(r, header, read, 1);
}

/** Braces that were written on one line may stay so, if they hold no more than `most` statements. */
function braces(r: Reader, header: Shape | undefined, read: () => Shape, most: number): Clause {
  const firstLine = r.line();
  const open = header ? row([header, SPACE, r.take()]) : r.take();
  if (r.peek() === "}" && !hasComments(r.peekGap()))
    return { lines: [outer(row([open, r.attach()]))], spread: false };
  const all = [outer(open)];
  let gap = r.gap();
  for (; r.peek() !== "}"; gap = r.gapAfterStatement())
    all.push({ gap, shape: keepingItsLine(r, read), level: "inner" });
  const spread = r.line() !== firstLine || all.length - 1 > most;
  return { lines: all, closer: { gap, shape: r.take(), level: "closer" }, spread };
}

function finish({ lines: before, closer, spread }: Clause): Shape {
  return lines(closer ? [...before, closer] : before, spread);
}
