/** The `spacing` and `origin` in a grid's declaration. */
import { remove } from "../../diagnostics/fixes.ts";
import type * as ast from "../../parser/ast.ts";
import type { Context } from "../context.ts";
import { checkValue } from "../expressions/expressions.ts";
import { checkEach, fail } from "../faults.ts";
import { divideFloating } from "../fixes.ts";
import type { Coordinates, Expression, Grid } from "../program.ts";
import { DOUBLE } from "../types.ts";

export function checkGridClauses(
  context: Context,
  grid: Grid,
  clauses: readonly ast.GridClause[],
): Coordinates {
  const checked = new Map<string, Expression[]>();
  for (const { word, values, span } of clauses) {
    if (checked.has(word.text))
      fail(span, `\`${grid.name}\` has its \`${word.text}\` already`, {
        help: "leave out one of the two",
        fixes: [remove(span)],
      });
    if (values.length !== grid.rank) {
      fail(
        span,
        `\`${word.text}\` has one number for each axis, so \`${grid.name}\` needs ${grid.rank}, not ${values.length}`,
        {
          help: `write \`${word.text} (${[..."xyz".slice(0, grid.rank)].map((axis) => (word.text === "spacing" ? "d" : "") + axis).join(", ")})\``,
        },
      );
    }
    checked.set(
      word.text,
      checkEach(values, (value) => checkNumber(context, word.text, value)),
    );
  }
  return Object.fromEntries(checked);
}

function checkNumber(context: Context, word: string, syntax: ast.Expression): Expression {
  const value = checkValue(context, syntax, DOUBLE, `a grid's ${word}`);
  if (value.kind !== "constant") return value;
  const known = Number(value.value);
  if (Number.isFinite(known) && (word === "origin" || known > 0)) return value;
  const demand = word === "origin" ? "finite" : "positive and finite";
  const dividesIntegers = known === 0 && syntax.kind === "binary" && syntax.operator === "/";
  return fail(syntax.span, `a grid's ${word} is ${demand}, but this is ${known}`, {
    help: dividesIntegers ? "a quotient of integers is rounded towards zero: write `1.0 / n`" : undefined,
    fixes: dividesIntegers ? divideFloating(syntax.span, "double") : [],
  });
}
