/** Looks at an expression as it is written, before it is checked: to see that `s = s + e` adds to `s`, for one. */
import type * as ast from "../../parser/ast.ts";
import { nodesInside, properties } from "../../parser/nodes.ts";

/** What a chain of members and subscripts starts from: the `p` of `p[i, j].v.x`. */
export function headOf(syntax: ast.Expression): ast.Expression {
  return syntax.kind === "member" || syntax.kind === "subscript" ? headOf(syntax.of) : syntax;
}

/** From left to right. Of the nodes inside an expression, only names have no kind. */
export function childrenOf(syntax: ast.Expression): readonly ast.Expression[] {
  return nodesInside([syntax]).filter((node): node is ast.Expression => node.kind !== undefined);
}

/** Whether two nodes, or two of their properties, differ only in spacing and parentheses. */
export function writtenAlike(a: unknown, b: unknown): boolean {
  if (!a || !b || typeof a !== "object" || typeof b !== "object") return a === b;
  const [first, second] = [a, b].map((node) => new Map(properties(node)));
  for (const each of [first, second]) each.delete("parenthesized");
  return (
    first.size === second.size && [...first].every(([key, value]) => writtenAlike(value, second.get(key)))
  );
}

export function mentions(syntax: ast.Expression, part: ast.Expression): boolean {
  return writtenAlike(syntax, part) || childrenOf(syntax).some((child) => mentions(child, part));
}
