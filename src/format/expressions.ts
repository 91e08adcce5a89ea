/** The shapes of expressions. Chains are read by loops, as the parser reads them, so their length takes no stack. */
import type { Expression, Initializer } from "../parser/ast.ts";
import { PRECEDENCE } from "../parser/tokens.ts";
import type { Reader } from "./reader.ts";
import { hasComments, type Link, NO_GAP, NOTHING, row, series, type Shape } from "./shapes.ts";
import { SPACE, table, type TableItem } from "./shapes.ts";

type Of<Kind> = Extract<Expression, { kind: Kind }>;

export function expression(r: Reader, node: Expression): Shape {
  // The tree does not say how many pairs there are.
  const opened: Shape[] = [];
  for (let { end } = node.span; node.parenthesized && r.opensUpTo(end); end = r.endBefore(end))
    opened.push(r.take());
  const shape = withoutParentheses(r, node);
  return row([...opened, shape, ...opened.map(() => r.attach())]);
}

/** A list of expressions in brackets. `open` has been taken. */
export function expressions(r: Reader, open: Shape, nodes: readonly Expression[]): Shape {
  return r.bracketed(open, nodes, (node) => expression(r, node));
}

function withoutParentheses(r: Reader, node: Expression): Shape {
  switch (node.kind) {
    case "integer":
    case "floating":
    case "bool":
    case "name":
      return r.take();
    case "string":
      return adjacentStrings(r);
    case "unary": {
      const wouldMerge = "+-".includes(node.operator) && r.peek(1) === node.operator;
      return row([r.take(), wouldMerge ? SPACE : NOTHING, expression(r, node.operand)]);
    }
    case "binary":
      return operation(r, node);
    case "conditional":
      return conditional(r, node);
    case "cast":
      if (r.peek() === "(") return row([r.take(), r.take(), r.attach(), expression(r, node.operand)]);
      return row([r.take(), expressions(r, r.attach(), [node.operand])]);
    case "call":
      return row([r.take(), expressions(r, r.attach(), node.arguments)]);
    case "subscript":
    case "member":
      return selection(r, node);
  }
}

/** A text is written in parts so that each can have a line. */
function adjacentStrings(r: Reader): Shape {
  const links: Link[] = [{ gap: NO_GAP, shape: r.take() }];
  while (r.peek().startsWith('"')) links.push(r.link(() => r.take()));
  return links.length === 1 ? links[0].shape : { ...series("stacked", links), width: Infinity };
}

/** `a + b - c`: all the operands of one level of precedence. */
function operation(r: Reader, node: Of<"binary">): Shape {
  const level = PRECEDENCE.find((operators) => operators.includes(node.operator));
  const operands = [node.right];
  let first = node.left;
  for (
    ;
    first.kind === "binary" && !first.parenthesized && level?.includes(first.operator);
    first = first.left
  )
    operands.push(first.right);
  const links: Link[] = [{ gap: r.gap(), shape: expression(r, first) }];
  for (const operand of operands.reverse()) {
    const link = takeOperator(r, links);
    links.push(link(expression(r, operand)));
  }
  return series("even", links);
}

/** An operator starts its operand's line, unless a comment between the two holds it on the line before. */
function takeOperator(r: Reader, links: Link[]): (operand: Shape) => Link {
  if (hasComments(r.peekGap(1))) {
    const last = links[links.length - 1];
    links[links.length - 1] = { ...last, shape: row([last.shape, SPACE, r.take()]) };
    const gap = r.gap();
    return (shape) => ({ gap, shape });
  }
  const before = r.gap();
  const lead = r.peek().length + 1;
  const operator = r.take();
  const gap = { ...before, hasBreak: before.hasBreak || r.peekGap().hasBreak };
  return (operand) => ({ gap, lead, shape: row([operator, SPACE, operand]) });
}

function conditional(r: Reader, node: Of<"conditional">): Shape {
  const continues = (next: Expression): next is Of<"conditional"> =>
    next.kind === "conditional" && !next.parenthesized;
  const add = (links: Link[], read: () => Shape): Link[] => {
    const link = takeOperator(r, links);
    links.push(link(read()));
    return links;
  };
  const arm = ({ condition, then }: Of<"conditional">): Link[] =>
    add([r.link(() => expression(r, condition))], () => expression(r, then));

  if (!continues(node.otherwise))
    return series(
      "choice",
      add(arm(node), () => expression(r, node.otherwise)),
    );
  const links = [r.link(() => series("choice", arm(node)))];
  let rest: Expression = node.otherwise;
  for (; continues(rest); rest = rest.otherwise) {
    const next = rest;
    add(links, () => series("choice", arm(next)));
  }
  return series(
    "stacked",
    add(links, () => expression(r, rest)),
  );
}

/** `a[i].x[k]` */
function selection(r: Reader, node: Of<"subscript" | "member">): Shape {
  const selectors = [node];
  let whole = node.of;
  for (; (whole.kind === "subscript" || whole.kind === "member") && !whole.parenthesized; whole = whole.of)
    selectors.push(whole);
  const parts = [expression(r, whole)];
  // A number would take the dot for its own.
  if (r.peek() === "." && /^\.?\d/.test(r.peek(-1))) parts.push(SPACE);
  for (const selector of selectors.reverse()) {
    if (selector.kind === "member") parts.push(r.attach(), r.take());
    else parts.push(expressions(r, r.attach(), selector.indices));
  }
  return row(parts);
}

export function initializer(r: Reader, node: Initializer): Shape {
  if (node.kind !== "list") return expression(r, node);
  const open = r.take();
  const items = node.items.map((item): TableItem => {
    const gap = r.gap();
    const value = initializer(r, item);
    return {
      gap,
      value,
      shape: r.peek() === "," ? row([value, r.attach()]) : value,
      isNumber: isNumber(item),
    };
  });
  return table(
    open,
    items,
    r.link(() => r.attach()),
  );
}

function isNumber(node: Initializer): boolean {
  return node.kind === "unary" ? isNumber(node.operand) : node.kind === "integer" || node.kind === "floating";
}
