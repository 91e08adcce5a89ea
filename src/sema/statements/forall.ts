/** Checks `forall` and `renderall`: their grid, part and indices, and then their body. */
import { remove, replace } from "../../diagnostics/fixes.ts";
import { counted } from "../../diagnostics/phrases.ts";
import { type Span, spanText } from "../../diagnostics/span.ts";
import { SITE_OF_ELEMENTS } from "../../parser/ast.ts";
import type * as ast from "../../parser/ast.ts";
import { enterCells, leaveCells, refusesHostWork, requireHost } from "../cells.ts";
import type { CellContext, Context } from "../context.ts";
import { checkIntegerValue, checkValue } from "../expressions/expressions.ts";
import { checkExtension } from "../builtins/extensions.ts";
import { abandon, attempt, checkEach, fail, report, warn } from "../faults.ts";
import { constantNumber, newVariable } from "../nodes.ts";
import type { Along, AxisPart, Domain, Expression, Grid, Statement } from "../program.ts";
import { declare, requireGrid } from "../declarations/scopes.ts";
import { resolveSite, SIZE_NAMES } from "../sites.ts";
import { checkBranch } from "./statements.ts";
import { noteScope } from "../survey.ts";
import { FLOAT3, STRING } from "../types.ts";
import { axes, declaredHere, exampleIndices } from "../wording.ts";

type Loop<Kind> = Extract<ast.Statement, { kind: Kind }>;

interface Header {
  readonly inner: CellContext;
  /** Undefined if it has an error. The body is checked all the same. */
  readonly range?: { readonly domain: Domain; readonly part?: readonly AxisPart[] };
}

export function checkForall(context: Context, syntax: Loop<"forall">): Statement {
  const { inner, range } = checkHeader(context, syntax);
  if (spanText(syntax.body.span) === ";") {
    warn(context, syntax.body.span, "this `;` is the whole body of the `forall`", {
      help: "remove it, to make the next statement the body",
      fixes: [remove(syntax.body.span)],
    });
  }
  const written = syntax.along;
  const along = written && range && attempt(context, () => checkAlong(written, range.domain.grid));
  const body = checkBranch(inner, syntax.body);
  if (!range || (written && !along)) abandon();
  return leaveCells(inner, { kind: "forall", ...range, along, body, span: syntax.span });
}

function checkAlong({ axis: { text, span }, falling }: ast.Along, grid: Grid): Along {
  const names = ["x", "y", "z"];
  const axis = names.indexOf(text);
  if (axis >= 0 && axis < grid.rank) return { axis, direction: falling ? -1 : 1 };
  const choices = ["`x`", "`x` or `y`", "`x`, `y` or `z`"][grid.rank - 1];
  const help = `write ${choices}, with a \`-\` before it for falling order`;
  if (axis < 0) fail(span, `\`along\` takes the name of an axis, and \`${text}\` is none`, { help });
  return fail(span, `\`${grid.name}\` has ${axes(grid.rank)}, so it has no \`${text}\` to go along`, {
    help,
    notes: declaredHere(grid.name, grid.span),
  });
}

export function checkRenderall(context: Context, syntax: Loop<"renderall">): Statement {
  const { inner, range } = checkHeader(context, syntax);
  const path = attempt(context, () => checkValue(context, syntax.path, STRING, "the picture's path"));
  const color = newVariable("color", FLOAT3, keywordSpan(syntax));
  declare(
    inner,
    { text: color.name, span: color.span },
    { kind: "variable", variable: color, cells: inner.cells },
  );
  const body = checkBranch(inner, syntax.body);
  if (!range || !path) abandon();
  checkExtension(context, path, "renderall");
  requirePlane(range.domain.grid, range.part, syntax.domain.span);
  return leaveCells(inner, { kind: "render", ...range, path, color, body, span: syntax.span });
}

function keywordSpan({ kind, span }: Loop<"forall" | "renderall">): Span {
  return { ...span, end: span.start + kind.length };
}

function requirePlane({ name, rank }: Grid, part: readonly AxisPart[] | undefined, span: Span): void {
  const fixed = part?.filter(({ kind }) => kind === "index").length;
  if (rank === 2 || (rank === 3 && fixed === 1)) return;
  fail(span, `a picture has 2 axes, but \`${name}\` has ${rank}`, {
    help: rank === 3 ? `fix just one axis, as in \`${name}[:, :, k]\`` : "draw from a grid with 2 axes",
  });
}

function checkHeader(context: Context, syntax: Loop<"forall" | "renderall">): Header {
  const written = syntax.domain;
  // An editor wants the names in a loop that is refused, too.
  if (context.namespace.survey && refusesHostWork(context))
    checkBranch({ ...context, cells: undefined, instance: undefined, diagnostics: [] }, syntax);
  requireHost(
    context,
    keywordSpan(syntax),
    `\`${syntax.kind}\``,
    "in a cell, loop with `for` and read elements by index",
  );
  const domain = attempt(context, () => checkDomain(context, written));
  const range = domain && attempt(context, () => ({ domain, part: checkPart(context, domain, written) }));
  const inner = enterCells(context, syntax.kind, domain);
  noteScope(inner, syntax.span, (syntax.kind === "renderall" ? syntax.path : written).span.end);
  if (written.indices) declareIndices(inner, written.indices, written.span);
  return { inner, range };
}

function checkDomain(context: Context, { elements, grid: name }: ast.Domain): Domain {
  const grid = requireGrid(context, name);
  return {
    grid,
    site: resolveSite({ ...elements, text: SITE_OF_ELEMENTS.get(elements.text) ?? elements.text }, grid),
  };
}

function declareIndices(context: CellContext, indices: readonly ast.Name[], span: Span): void {
  const grid = context.cells.domain?.grid;
  const miscounted = grid && indices.length !== grid.rank;
  if (miscounted) {
    const given = counted(indices.length, "index is", "indices are");
    report(context, span, `\`${grid.name}\` has ${axes(grid.rank)}, but ${given} named`, {
      help: `name one for each axis: \`(${exampleIndices(grid.rank)})\``,
      notes: declaredHere(grid.name, grid.span),
    });
  }
  indices.forEach((name, axis) => {
    declare(context, name, miscounted ? { kind: "faulty" } : { kind: "index", axis });
  });
}

function checkPart(
  context: Context,
  { grid, site }: Domain,
  { part, span }: ast.Domain,
): AxisPart[] | undefined {
  if (!part) return undefined;
  if (part.length !== grid.rank) {
    fail(span, `\`${grid.name}\` has ${axes(grid.rank)}, but this part gives ${part.length}`, {
      help: "give each axis a range or an index; `:` is the whole axis",
      notes: declaredHere(grid.name, grid.span),
    });
  }
  return checkEach(part, (written, axis): AxisPart => {
    const size = `${SIZE_NAMES[axis]}(${grid.name})`;
    const check = (bound: ast.Expression): Expression => checkBound(context, bound, size, Number(site[axis]));
    if (written.kind === "index") return { kind: "index", index: check(written.index) };
    const [low, high] = [written.low, written.high].map((bound) => bound && check(bound));
    return { kind: "range", low, high, step: written.step && checkStep(context, written.step) };
  });
}

/** The axis has `extra` elements more than `size`, as faces have. */
function checkBound(context: Context, syntax: ast.Expression, size: string, extra: number): Expression {
  const bound = checkIntegerValue(context, syntax, "a bound of a part");
  const known = constantNumber(bound) ?? 0;
  if (known >= 0) return bound;
  const meant = known + extra === 0 ? size : `${size} - ${-known - extra}`;
  return fail(syntax.span, `a bound of a part cannot be negative, but this is ${known}`, {
    help: `parts do not count from the end: write \`${meant}\``,
    fixes: [replace(syntax.span, meant)],
  });
}

function checkStep(context: Context, syntax: ast.Expression): Expression {
  const step = checkIntegerValue(context, syntax, "the step of a part");
  const known = constantNumber(step) ?? 1;
  if (known >= 1) return step;
  return fail(syntax.span, `the step of a part is 1 or more, but this is ${known}`, {
    help: "all cells run at once, so their order does not matter",
  });
}
