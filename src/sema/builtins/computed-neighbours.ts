/** `east(e, rule)` of any expression, which reads as if `e` were a field. A neighbour has none of this cell's locals. */
import { replace } from "../../diagnostics/fixes.ts";
import { type Span, spanText } from "../../diagnostics/span.ts";
import type * as ast from "../../parser/ast.ts";
import { domainOf } from "../cells.ts";
import type { Binding, CellContext, Context } from "../context.ts";
import { find } from "../declarations/scopes.ts";
import { withDefaultType } from "../expressions/conversions.ts";
import { checkExpression } from "../expressions/expressions.ts";
import { childrenOf } from "../expressions/paths.ts";
import { siteGiverOf } from "../expressions/whole-field.ts";
import { fail } from "../faults.ts";
import type { Expression, Field, NeighbourUse, ValueParameter } from "../program.ts";
import { descendants, type Node } from "../rules/nodes.ts";
import { elementsName, sameSite } from "../sites.ts";
import { declaredHere, quote } from "../wording.ts";

export interface Computed {
  /** Stands for the field that would hold the values. */
  readonly field: Field;
  readonly value: Expression;
}

export function checkComputed(context: CellContext, syntax: ast.Expression): Computed {
  const { span } = syntax;
  const loop = domainOf(context.cells);
  const bare = siteGiverOf(context, syntax, loop);
  const site = bare && context.cells.grids.has(bare.grid) ? bare.site : loop.site;
  const onOtherSite = !sameSite(site, loop.site);
  requireNoLocals(context, syntax, { span, onOtherSite });
  const cells = onOtherSite ? { ...context.cells, domain: { ...loop, site } } : context.cells;
  const value = withDefaultType(checkExpression({ ...context, cells }, syntax));
  const name = spanText(span).replace(/\s+/g, " ");
  return { field: { kind: "field", name, element: value.type, grid: loop.grid, site, span }, value };
}

/** For an argument of an element function, if the function evaluates it at a neighbour. */
export function checkCarriedArgument(
  context: Context,
  { variable, atNeighbour }: ValueParameter,
  syntax: ast.Expression,
  value: Expression,
): void {
  if (!atNeighbour || !context.cells) return;
  const note = { span: atNeighbour.span, message: `\`${variable.name}\` is evaluated at a neighbour here` };
  requireNoLocals(context, syntax, atNeighbour, [note]);
  if (!atNeighbour.onOtherSite || !descendants(value).some(needsItsSite)) return;
  const site = elementsName(domainOf(context.cells).site);
  fail(syntax.span, `${quote(syntax)} has values on ${site}, but is evaluated on another site`, {
    help: "pass the field itself, to a field parameter, and read it on its own",
    notes: [note],
  });
}

function needsItsSite(node: Node): boolean {
  if (node.kind !== "call") return node.kind === "own";
  return node.callee.isElementFunction && node.arguments.some(({ kind }) => kind === "field");
}

/** The names in an expression that belong to the running cell. */
export function localsIn(context: Context, syntax: ast.Expression): { name: ast.Name; binding: Binding }[] {
  if (syntax.kind !== "name") return childrenOf(syntax).flatMap((child) => localsIn(context, child));
  const binding = find(context, syntax.name);
  const isLocal = binding?.kind === "index" || (binding?.kind === "variable" && binding.cells);
  return isLocal ? [{ name: syntax.name, binding }] : [];
}

/** The value parameter that a name stands for, unless it is `out`. */
export function parameterOf({ instance }: Context, binding: Binding): ValueParameter | undefined {
  return instance?.definition.parameters
    .filter((each) => each.kind === "value")
    .find(({ variable, out }) => !out && binding.kind === "variable" && variable === binding.variable);
}

/** A value parameter passes the demand on to its arguments. */
function requireNoLocals(
  context: Context,
  syntax: ast.Expression,
  use: NeighbourUse,
  notes: readonly { span: Span; message: string }[] = [],
): void {
  for (const { name, binding } of localsIn(context, syntax)) {
    const parameter = parameterOf(context, binding);
    if (parameter) {
      if (!parameter.atNeighbour?.onOtherSite) parameter.atNeighbour = use;
      continue;
    }
    const [what, help] =
      binding.kind === "index"
        ? ["index", `write \`position().${"xyz"[binding.axis]}\`, which is then the neighbour's`]
        : ["variable", `write out how \`${name.text}\` is computed, or apply it to the value that is read`];
    fail(
      name.span,
      `\`${name.text}\` is this cell's own ${what}, but ${syntax.kind === "name" ? "it" : quote(syntax)} is evaluated at a neighbour`,
      {
        help,
        fixes: binding.kind === "index" ? [replace(name.span, `position().${"xyz"[binding.axis]}`)] : [],
        notes: [...declaredHere(name.text, binding.span), ...notes],
      },
    );
  }
}
