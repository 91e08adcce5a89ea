/** Functions of a whole-field expression: the reductions, and `scan`. */
import type { Span } from "../../diagnostics/span.ts";
import type { Call } from "../expressions/calls.ts";
import { computeFirst, domainOf, enterCells, isWholeField, outsideCells, requireHost } from "../cells.ts";
import type { Context, Operand } from "../context.ts";
import { asCondition, withDefaultType, whatItIs } from "../expressions/conversions.ts";
import { adviceForReal } from "../expressions/complex.ts";
import { checkExpression } from "../expressions/expressions.ts";
import { fail } from "../faults.ts";
import { ownNode } from "../expressions/fields.ts";
import { fromOutside } from "../expressions/names.ts";
import { convert } from "../nodes.ts";
import type { Expression, Field, Grid, Reduction, Statement, Type } from "../program.ts";
import { noteWholeFieldWork } from "../declarations/callers.ts";
import { BOOL, DOUBLE, holdsFloating, INT3, isComplex, LONG } from "../types.ts";
import { inferDomain } from "../expressions/whole-field.ts";
import { axes, declaredHere, excerpt, quote } from "../wording.ts";
import { valueFunction, type BuiltIn, type ValueFunction } from "./built-in.ts";
import { helpForAxis, refuseExtremeWithAxis, runningSum } from "./axis-hints.ts";
import { checkExtremeOfTwo } from "./math.ts";

export function reductionFunctions(): BuiltIn[] {
  const reductions = (["sum", "mean", "argmin", "argmax", "any", "all", "count"] as const).map((name) =>
    valueFunction(`${name}(u)`, (context, call) => checkReduction(context, call, name)),
  );
  const extremes = (["min", "max"] as const).map((name) =>
    valueFunction(
      `${name}(a, b)`,
      (context, call) => {
        if (call.arguments.length === 1) return checkReduction(context, call, name);
        refuseExtremeWithAxis(context, call);
        return checkExtremeOfTwo(context, call, name);
      },
      [1, 2],
    ),
  );
  const whole = [...reductions, ...extremes].map((each): ValueFunction => ({
    ...each,
    firstArgument: "whole",
    ifMore: helpForAxis,
  }));
  return [...whole, { ...valueFunction("scan(u)", checkScan), ifMore: helpForAxis }];
}

function checkReduction(context: Context, call: Call, reduction: Reduction): Operand {
  const { cells } = context;
  const { span } = call;
  if (cells && isWholeField(cells))
    return fromOutside(computeFirst(cells, checkReduction(outsideCells(context), call, reduction).value));
  const help = `it runs over a whole field: compute it before the \`forall\`, and keep it in a variable`;
  requireHost(context, span, `\`${reduction}\` of a field`, help);
  noteWholeFieldWork(context.instance);
  const [syntax] = call.arguments;
  const domain = inferDomain(context, syntax);
  const inner = enterCells(context, "whole-field expression", domain);
  const operand = checkExpression(inner, syntax);
  if (!domain) {
    const isExtreme = reduction === "min" || reduction === "max";
    fail(syntax.span, `\`${reduction}\` runs over a field, but ${quote(syntax)} has none`, {
      help: isExtreme
        ? `to compare two values, write \`${reduction}(a, b)\``
        : "for an array or a vector, write a loop or the terms",
    });
  }
  const [value, type] = termAndResult(reduction, operand);
  return { value: { kind: "reduction", reduction, domain, setup: inner.cells.setup, value, type, span } };
}

function termAndResult(reduction: Reduction, operand: Operand): [term: Expression, result: Type] {
  if (reduction === "any" || reduction === "all") return [asCondition(operand), BOOL];
  if (reduction === "count") return [asCondition(operand), LONG];
  if ((reduction === "sum" || reduction === "mean") && isComplex(operand.value.type))
    return [operand.value, operand.value.type];
  const findsPlace = reduction === "argmin" || reduction === "argmax";
  const value = requireTerm(reduction, operand, !findsPlace);
  if (findsPlace) return [value, INT3];
  if (holdsFloating(value.type) || reduction === "min" || reduction === "max") return [value, value.type];
  return reduction === "sum" ? [convert(value, "long"), LONG] : [convert(value, "double"), DOUBLE];
}

function requireTerm(name: string, operand: Operand, takesVectors: boolean): Expression {
  const { type, span } = operand.value;
  if (type.kind === "scalar" || (takesVectors && holdsFloating(type))) return withDefaultType(operand);
  const wanted = takesVectors ? "scalars or floating vectors" : "scalars";
  return fail(
    span,
    `\`${name}\` needs ${wanted}, but ${whatItIs(operand)}`,
    isComplex(type) ? adviceForReal(operand.value) : { help: "take one part of it at a time" },
  );
}

/** The sums go to a field of their own, which the statement then reads. */
function checkScan(context: Context, { arguments: [syntax], span }: Call): Operand {
  const { cells } = context;
  if (cells?.kind !== "whole-field statement") {
    fail(span, "`scan` gives a whole field, so it belongs in an assignment to one", {
      help: "write `a = scan(e);`, outside any `forall`",
    });
  }
  const domain = domainOf(cells);
  requireLine("scan", domain.grid, span, runningSum(domain.grid.name, 0, excerpt(syntax)));
  const inner = enterCells(outsideCells(context), "whole-field expression", domain);
  const term = requireTerm("scan", checkExpression(inner, syntax), false);
  const element = holdsFloating(term.type) ? DOUBLE : LONG;
  const field: Field = { kind: "field", name: "scan", element, ...domain, span };
  const sums = ownNode(field, span);
  const fill: Statement = { kind: "assign", target: sums, value: convert(term, element.scalar), span };
  cells.setup.push(
    ...inner.cells.setup,
    { kind: "declareField", field, span },
    { kind: "forall", domain, body: fill, span },
    { kind: "scan", field, span },
  );
  return {
    value: term.type.kind === "scalar" && element === DOUBLE ? convert(sums, term.type.scalar) : sums,
  };
}

export function requireLine(name: string, grid: Grid, span: Span, help?: string): void {
  if (grid.rank === 1) return;
  fail(span, `\`${name}\` works on a grid with 1 axis, but \`${grid.name}\` has ${axes(grid.rank)}`, {
    help,
    notes: declaredHere(grid.name, grid.span),
  });
}
