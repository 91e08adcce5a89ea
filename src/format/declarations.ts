/** The shapes of declarations, parameters and the domains of parallel loops, each without a `;`. */
import type * as ast from "../parser/ast.ts";
import { expression, expressions, initializer } from "./expressions.ts";
import type { Reader } from "./reader.ts";
import { NO_GAP, NOTHING, row, series, type Shape, SPACE, words } from "./shapes.ts";

export function declaration(r: Reader, node: ast.Declaration): Shape {
  const parts = node.isConst ? [r.take()] : [];
  if (node.type) parts.push(type(r, node.placement));
  return words([...parts, declarators(r, node.declarators)]);
}

export function parameter(r: Reader, node: ast.Parameter): Shape {
  return words([
    ...(node.modifier ? [r.take()] : []),
    type(r, node.placement),
    declarator(r, node.declarator),
  ]);
}

/** `float`, `float@cell` or `float@cell G[n, n]` */
function type(r: Reader, placement: ast.Placement | undefined): Shape {
  const parts = [r.take()];
  if (placement) parts.push(r.attach(), r.take());
  if (placement?.grid) parts.push(SPACE, gridName(r));
  if (placement?.sizes) parts.push(expressions(r, r.attach(), placement.sizes));
  return row(parts);
}

/** `G` or `G:G` */
function gridName(r: Reader): Shape {
  return row(r.peek(1) === ":" ? [r.take(), r.attach(), r.take()] : [r.take()]);
}

export function declarators(r: Reader, nodes: readonly ast.Declarator[]): Shape {
  return r.list(nodes, (node) => declarator(r, node));
}

function declarator(r: Reader, { dimensions, value }: ast.Declarator): Shape {
  const name = row([r.take(), ...dimensions.map((size) => expressions(r, r.attach(), [size]))]);
  return value ? words([name, r.take(), initializer(r, value)]) : name;
}

export function grids(r: Reader, nodes: readonly ast.GridDeclarator[]): Shape {
  const grid = ({ sizes, clauses }: ast.GridDeclarator): Shape => {
    const name = row([r.take(), expressions(r, r.attach(), sizes)]);
    const rest = clauses.map(({ values }) =>
      r.link(() => words([r.take(), expressions(r, r.take(), values)])),
    );
    return rest.length > 0 ? series("filled", [{ gap: NO_GAP, shape: name }, ...rest]) : name;
  };
  return words([r.take(), r.take(), r.list(nodes, grid)]);
}

/** `cells (i, j) in G[1 : n - 1, :]` */
export function domain(r: Reader, { indices, part }: ast.Domain): Shape {
  const parts = [r.take()];
  if (indices) parts.push(r.bracketed(r.take(), indices, () => r.take()));
  parts.push(r.take());
  const grid = gridName(r);
  if (!part) return words([...parts, grid]);
  const space = part.some(hasLongBound) ? SPACE : NOTHING;
  return words([...parts, row([grid, r.bracketed(r.attach(), part, (axis) => axisPart(r, axis, space))])]);
}

/** The colons then get spaces: `[1:n]`, but `[1 : n - 1]`. */
function hasLongBound(node: ast.AxisPart): boolean {
  const bounds = node.kind === "range" ? [node.low, node.high, node.step] : [];
  return bounds.some((bound) => bound && ["unary", "binary", "conditional"].includes(bound.kind));
}

function axisPart(r: Reader, node: ast.AxisPart, space: Shape): Shape {
  if (node.kind === "index") return expression(r, node.index);
  const { low, high, step } = node;
  const parts = low ? [expression(r, low), space, r.take()] : [r.take()];
  if (high) parts.push(space, expression(r, high));
  if (step) parts.push(high ? space : NOTHING, r.take(), space, expression(r, step));
  return row(parts);
}
