/** The part that each name plays in a file's syntax, and the declarations as they are written. No scopes are known here. */
import { joinSpans, type SourceFile, type Span } from "../diagnostics/span.ts";
import type * as ast from "../parser/ast.ts";
import { parseMended } from "../parser/parse.ts";
import { childrenOf } from "../sema/expressions/paths.ts";
import type { NameKind } from "./answers.ts";
import { oneLine } from "./text.ts";

export interface Declaration {
  readonly name: ast.Name;
  readonly kind: NameKind;
  /** The name and all that the text says of its type, as in `const float@cell G u[9]`. */
  readonly heading: () => string;
  readonly span: Span;
  /** What its comment stands above or beside: the whole statement. */
  readonly statement?: Span;
  /** What it is, where the heading does not say. */
  readonly remark?: string;
  /** A function's parameters, a struct's members. */
  readonly parts?: readonly Declaration[];
}

export type Use = { readonly name: ast.Name } & (
  | { readonly role: "declaration" | "type" | "callee" | "site" | "elements" | "axis" | "clause" }
  | { readonly role: "member"; readonly of: ast.Expression }
  | { readonly role: "value"; readonly argument?: { readonly callee: ast.Name; readonly index: number } }
);

export interface Written {
  /** By the name's offset. */
  readonly uses: Map<number, Use>;
  /** By the name's offset. A bare size of a parameter's grid is here too, though it may only use a name. */
  readonly declarations: Map<number, Declaration>;
  /** What stands before each `.`, by the offset of its end. */
  readonly receivers: Map<number, ast.Expression>;
  readonly topLevel: Declaration[];
}

const writtenFiles = new WeakMap<SourceFile, Written>();

export function writtenIn(file: SourceFile): Written {
  let written = writtenFiles.get(file);
  if (!written) {
    written = { uses: new Map(), declarations: new Map(), receivers: new Map(), topLevel: [] };
    for (const item of parseMended(file).items) written.topLevel.push(...readItem(written, item));
    writtenFiles.set(file, written);
  }
  return written;
}

export function declarationAt({ file, start }: Span): Declaration | undefined {
  return writtenIn(file).declarations.get(start);
}

function use(written: Written, entry: Use): void {
  if (entry.name.text !== "") written.uses.set(entry.name.span.start, entry);
}

function declare(written: Written, declaration: Declaration): Declaration {
  const { name } = declaration;
  use(written, { name, role: "declaration" });
  if (name.text !== "") written.declarations.set(name.span.start, declaration);
  return declaration;
}

function words(...parts: readonly (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(" ");
}

function readItem(written: Written, item: ast.Item): Declaration[] {
  const { span } = item;
  switch (item.kind) {
    case "import":
      return [];
    case "declaration":
      return readDeclaration(written, item);
    case "typedef":
      return [readTyped(written, { ...item, modifier: "typedef" }, "type", span)];
    case "struct": {
      const { name } = item;
      const parts = item.members.map((member) => {
        const last = item.members.findLast(({ type }) => type === member.type) ?? member;
        return readTyped(written, member, "member", joinSpans(member.type.span, last.declarator.span));
      });
      const heading = (): string => `struct ${name.text}`;
      return [declare(written, { name, kind: "struct", heading, span, statement: span, parts })];
    }
    case "function": {
      const { name, result } = item;
      use(written, { name: result, role: "type" });
      const parts = item.parameters.map((parameter) => readParameter(written, parameter));
      readStatement(written, item.body);
      const heading = (): string => {
        const parameters = parts.map((part) => oneLine(part.span)).join(", ");
        return words(
          item.exported && "export",
          item.external && "extern",
          result.text,
          `${name.text}(${parameters})`,
        );
      };
      return [declare(written, { name, kind: "function", heading, span, statement: span, parts })];
    }
  }
}

interface Typed {
  readonly modifier?: string;
  readonly type?: ast.Name;
  readonly placement?: ast.Placement;
  readonly declarator: ast.Declarator;
}

function readTyped(written: Written, typed: Typed, kind: NameKind, statement: Span): Declaration {
  const { modifier, type, placement, declarator } = typed;
  const { name, dimensions, value } = declarator;
  if (type) use(written, { name: type, role: "type" });
  if (placement) use(written, { name: placement.site, role: "site" });
  if (placement?.grid && !placement.sizes) use(written, { name: placement.grid, role: "value" });
  readValues(written, [...dimensions, value]);
  const heading = (): string =>
    words(
      modifier,
      type && type.text + (placement ? `@${placement.site.text}` : ""),
      placement?.grid?.text,
      name.text + dimensions.map(({ span }) => `[${oneLine(span)}]`).join(""),
    );
  const span = kind === "parameter" || kind === "type" ? statement : declarator.span;
  return declare(written, { name, kind: placement ? "field" : kind, heading, span, statement });
}

function readDeclaration(written: Written, syntax: ast.Declaration): Declaration[] {
  const [modifier, kind] = syntax.isConst
    ? (["const", "constant"] as const)
    : ([undefined, "variable"] as const);
  return syntax.declarators.map((declarator) =>
    readTyped(written, { ...syntax, modifier, declarator }, kind, syntax.span),
  );
}

function readParameter(written: Written, parameter: ast.Parameter): Declaration {
  const { grid, sizes } = parameter.placement ?? {};
  if (grid && sizes) {
    const heading = (): string => `grid ${grid.text}[${sizes.map(({ span }) => oneLine(span)).join(", ")}]`;
    const remark = `The grid of \`${parameter.declarator.name.text}\`.`;
    declare(written, { name: grid, kind: "grid", heading, span: grid.span, remark });
    sizes.forEach((size, axis) => {
      if (size.kind !== "name") return;
      const { name, span } = size;
      const remark = `The size of \`${grid.text}\` along ${"xyz".charAt(axis)}.`;
      declare(written, { name, kind: "parameter", heading: () => `const int ${name.text}`, span, remark });
    });
    readValues(written, sizes);
  }
  return readTyped(written, parameter, "parameter", parameter.span);
}

function readStatement(written: Written, syntax: ast.Statement): void {
  const read = (
    values: readonly (ast.Expression | undefined)[],
    inner: readonly (ast.Statement | undefined)[] = [],
  ): void => {
    readValues(written, values);
    for (const statement of inner) if (statement) readStatement(written, statement);
  };
  switch (syntax.kind) {
    case "block":
      return read([], syntax.body);
    case "declaration":
      return void readDeclaration(written, syntax);
    case "grid":
      for (const { name, sizes, clauses, span } of syntax.declarators) {
        const heading = (): string => `uniform grid ${oneLine(span)}`;
        declare(written, { name, kind: "grid", heading, span, statement: syntax.span });
        for (const { word } of clauses) use(written, { name: word, role: "clause" });
        read([...sizes, ...clauses.flatMap(({ values }) => values)]);
      }
      return;
    case "assign":
      return read([syntax.target, syntax.value]);
    case "increment":
      return read([syntax.target]);
    case "expression":
    case "return":
      return read([syntax.value]);
    case "if":
      return read([syntax.condition], [syntax.then, syntax.otherwise]);
    case "for":
      return read([syntax.condition], [...syntax.start, ...syntax.step, syntax.body]);
    case "while":
    case "do":
      return read([syntax.condition], [syntax.body]);
    case "forall":
      readDomain(written, syntax.domain);
      if (syntax.along) use(written, { name: syntax.along.axis, role: "axis" });
      return read([], [syntax.body]);
    case "renderall":
      readDomain(written, syntax.domain);
      return read([syntax.path], [syntax.body]);
    case "break":
    case "continue":
  }
}

function readDomain(written: Written, { elements, indices = [], grid, part = [] }: ast.Domain): void {
  use(written, { name: elements, role: "elements" });
  use(written, { name: grid, role: "value" });
  indices.forEach((name, axis) => {
    const remark = `The index along ${"xyz".charAt(axis)} in \`${grid.text}\`.`;
    declare(written, {
      name,
      kind: "index",
      heading: () => `const int ${name.text}`,
      span: name.span,
      remark,
    });
  });
  for (const each of part)
    readValues(written, each.kind === "index" ? [each.index] : [each.low, each.high, each.step]);
}

function readValues(written: Written, values: readonly (ast.Initializer | undefined)[]): void {
  for (const syntax of values) {
    if (!syntax) continue;
    readValues(written, syntax.kind === "list" ? syntax.items : childrenOf(syntax));
    if (syntax.kind === "name") use(written, { name: syntax.name, role: "value" });
    else if (syntax.kind === "cast") use(written, { name: syntax.type, role: "type" });
    else if (syntax.kind === "member") {
      use(written, { name: syntax.member, role: "member", of: syntax.of });
      written.receivers.set(syntax.of.span.end, syntax.of);
    } else if (syntax.kind === "call") {
      const { callee } = syntax;
      use(written, { name: callee, role: "callee" });
      syntax.arguments.forEach((given, index) => {
        if (given.kind === "name")
          use(written, { name: given.name, role: "value", argument: { callee, index } });
      });
    }
  }
}
