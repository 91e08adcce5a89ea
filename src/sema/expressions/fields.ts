/** Checks a use of a field. Its bare name means the element at the running cell, its "own"; `u[i, j]` means any. */
import type { Fix } from "../../diagnostics/diagnostic.ts";
import { counted } from "../../diagnostics/phrases.ts";
import type { Span } from "../../diagnostics/span.ts";
import type * as ast from "../../parser/ast.ts";
import type { Cells, Context, FieldBinding, Operand } from "../context.ts";
import { passTo } from "../fixes.ts";
import { asInteger, whatItIs } from "./conversions.ts";
import { fail, warn } from "../faults.ts";
import { build, components, constantNumber, number, share } from "../nodes.ts";
import type { Expression, Field } from "../program.ts";
import { find } from "../declarations/scopes.ts";
import { COMPASS, elementsName, sameSite, SIZE_NAMES } from "../sites.ts";
import { AXES, holdsFloating, INT } from "../types.ts";
import { axes, declaredHere, exampleIndices, quote } from "../wording.ts";

export function ownNode(field: Field, span: Span): Expression {
  return { kind: "own", field, type: field.element, span };
}

export function ownElement(context: Context, { field }: FieldBinding, span: Span): Expression {
  const { cells } = context;
  const { name } = field;
  if (!cells) {
    fail(span, `\`${name}\` is a whole field, but a single value is needed here`, {
      help: `take one element, \`${name}[${exampleIndices(field.grid.rank)}]\`, or reduce it with \`sum\`, \`max\`, \`any\` or the like; a \`forall\` works on each cell`,
      notes: declaredHere(name, field.span),
    });
  }
  requireOwnGrid(cells, field, span);
  if (cells.domain && !sameSite(cells.domain.site, field.site)) {
    const [theirs, ours] = [elementsName(field.site), elementsName(cells.domain.site)];
    fail(span, `\`${name}\` lies on ${theirs}, but this runs over ${ours}`, {
      help: helpAcrossSites(field, cells.domain.site),
      fixes: readAcrossSites(field, cells.domain.site, span),
      notes: [...declaredHere(name, field.span), ...cells.origin],
    });
  }
  context.namespace.survey?.ownElements.add(span);
  return ownNode(field, span);
}

/** How to reach a field's nearest elements from another site. */
export function helpAcrossSites({ name, site }: Field, from: readonly boolean[]): string {
  const differing = site.flatMap((back, axis) => (back === from[axis] ? [] : [axis]));
  if (differing.length === 1) {
    const [back, forward] = COMPASS[differing[0]];
    return `its nearest elements are \`${back}(${name})\` and \`${forward}(${name})\`, half a cell away`;
  }
  const offsets = site.map((_, axis) => (differing.includes(axis) ? "0.5" : "0"));
  return `reach it with half-cell offsets: \`shift(${name}, ${offsets.join(", ")})\``;
}

/** One fix for each of the two nearest elements, where they lie along one axis. */
function readAcrossSites({ site }: Field, from: readonly boolean[], span: Span): Fix[] {
  const differing = site.flatMap((back, axis) => (back === from[axis] ? [] : [axis]));
  const isWritten = /^\s*(\.\s*\w+\s*)*([-+*/%&|^]?=(?!=)|\+\+|--)/.test(
    span.file.text.slice(span.end, span.end + 100),
  );
  return differing.length === 1 && !isWritten ? COMPASS[differing[0]].map((name) => passTo(name, span)) : [];
}

export function requireOwnGrid(cells: Cells, field: Field, span: Span): void {
  cells.fields.add(field);
  if (!cells.domain || cells.grids.has(field.grid)) return;
  const { name, grid } = field;
  fail(span, `\`${name}\` is a field of \`${grid.name}\`, but this runs over \`${cells.domain.grid.name}\``, {
    help: `two grids differ even if their sizes agree: read it by index in a \`forall\`, as \`${name}[${exampleIndices(grid.rank)}]\``,
    notes: [...declaredHere(name, field.span), ...cells.origin],
  });
}

/** Whether `field[indices]` is the own element: the indices are the bound ones, in order. */
export function namesOwnElement(context: Context, field: Field, indices: readonly ast.Expression[]): boolean {
  const { cells } = context;
  if (!cells || indices.length !== field.grid.rank) return false;
  if (cells.domain && !(cells.grids.has(field.grid) && sameSite(cells.domain.site, field.site))) return false;
  return indices.every((index, axis) => {
    const binding = index.kind === "name" ? find(context, index.name) : undefined;
    return binding?.kind === "index" && binding.axis === axis;
  });
}

export function elementAt(
  context: Context,
  field: Field,
  indices: readonly Operand[],
  span: Span,
): Expression {
  const { name, grid } = field;
  context.cells?.fields.add(field);
  const at = (values: Expression[]): Expression => ({
    kind: "element",
    field,
    indices: values,
    type: field.element,
    span,
  });
  if (indices.length === 1 && indices[0].value.type.kind === "vector")
    return alongAxes(indices[0], grid.rank, "indices", at);
  if (indices.length !== grid.rank) {
    const given = counted(indices.length, "index", "indices");
    fail(span, `\`${name}\` has ${axes(grid.rank)}, but is given ${given}`, {
      help: `write \`${name}[${exampleIndices(grid.rank)}]\``,
      notes: declaredHere(grid.name, grid.span),
    });
  }
  const values = indices.map((index) => asInteger(index, "an index"));
  values.forEach((index, axis) => {
    refuseNegative(context, index, `${SIZE_NAMES[axis]}(${name}) - 1`);
  });
  return at(values);
}

/**
 * An index written as `-1` means the last in NumPy, and is refused. One that works out negative from named constants may stand
 * where it is never reached.
 */
export function refuseNegative(context: Context, index: Expression, last: string): void {
  const value = constantNumber(index);
  if (value === undefined || value >= 0) return;
  const help = `indices run from 0, and do not count from the end: the last is \`${last}\``;
  const message = `the index ${value} is out of range`;
  if (quote(index) === `\`${value}\``) fail(index.span, message, { help });
  warn(context, index.span, message, { help });
}

/** Splits a vector of indices or offsets into one for each axis. */
export function alongAxes(
  operand: Operand,
  rank: number,
  what: "indices" | "offsets",
  use: (each: Expression[]) => Expression,
): Expression {
  const { value } = operand;
  if (holdsFloating(value.type) || components(value).length > 3) {
    fail(value.span, `a vector of ${what} is an \`int2\` or an \`int3\`, but ${whatItIs(operand)}`, {
      help: `convert it, as in \`int${Math.max(rank, 2)}(…)\`, or give the ${AXES.slice(0, rank).join(", ")} ${what} one by one`,
    });
  }
  return share([value], ([vector]) => {
    const given = components(vector);
    const each = AXES.slice(0, rank).map((_, axis) => given[axis] ?? number(0, INT, value.span));
    each[0] = given.slice(rank).reduce(requireZero, each[0]);
    return use(each);
  });
}

/** A missing axis has the one index 0, just as an array of one entry has: any other is out of range at run time. */
function requireZero(index: Expression, onMissingAxis: Expression): Expression {
  if (constantNumber(onMissingAxis) === 0) return index;
  const single = build([index], { kind: "array", element: index.type, length: 1 }, index.span);
  return {
    kind: "entry",
    of: single,
    index: onMissingAxis,
    missingAxis: true,
    type: index.type,
    span: index.span,
  };
}
