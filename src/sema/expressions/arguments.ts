/** Matches a call's arguments to the function's parameters. */
import { counted } from "../../diagnostics/phrases.ts";
import type * as ast from "../../parser/ast.ts";
import { markParameter } from "../fixes.ts";
import type { Call } from "./calls.ts";
import type { Context } from "../context.ts";
import { whatItIs } from "./conversions.ts";
import { checkValue } from "./expressions.ts";
import { checkEach, fail, type Advice } from "../faults.ts";
import { requireOwnGrid } from "./fields.ts";
import { constant } from "../nodes.ts";
import { headOf } from "./paths.ts";
import type {
  Argument,
  Expression,
  Field,
  FunctionDefinition,
  Grid,
  Parameter,
  Variable,
} from "../program.ts";
import { requireFieldOrPart } from "./field-parts.ts";
import { checkCarriedArgument } from "../builtins/computed-neighbours.ts";
import { fieldTypeName, sameSite } from "../sites.ts";
import { checkTarget } from "../statements/targets.ts";
import { aType, sameType } from "../types.ts";
import { axes, declaredHere, quote } from "../wording.ts";

export type ArgumentCount = readonly [least: number, most: number];

export function requireArgumentCount(call: Call, [least, most]: ArgumentCount, advice: Advice): void {
  const given = call.arguments.length;
  if (given >= least && given <= most) return;
  const between = `${least} ${most === least + 1 ? "or" : "to"} ${most} arguments`;
  const atLeast = `${most === least ? "" : "at least "}${counted(least, "argument")}`;
  const wanted = most === least || most === Infinity ? atLeast : between;
  fail(call.span, `\`${call.callee.text}\` takes ${wanted}, but is given ${given}`, advice);
}

export function checkArguments(context: Context, callee: FunctionDefinition, call: Call): Argument[] {
  const firstOnGrid = new Map<Grid, Field>();
  return checkEach(callee.parameters, (parameter, index): Argument => {
    const syntax = call.arguments.at(index);
    if (parameter.kind === "field")
      return checkFieldArgument(context, callee, parameter, call.arguments[index], firstOnGrid);
    const { variable } = parameter;
    if (!syntax) return constant(parameter.default ?? [], variable.type, call.span);
    if (parameter.out) return checkOutArgument(context, variable, syntax);
    const value = checkValue(
      context,
      syntax,
      variable.type,
      `\`${callee.name}\`'s parameter \`${variable.name}\``,
    );
    checkCarriedArgument(context, parameter, syntax, value);
    return value;
  });
}

function checkOutArgument(context: Context, parameter: Variable, syntax: ast.Expression): Expression {
  const subject = `the \`out\` parameter \`${parameter.name}\``;
  const notes = declaredHere(parameter.name, parameter.span);
  const help = "pass a local variable, and store it afterwards";
  if (headOf(syntax).kind !== "name")
    fail(syntax.span, `${subject} needs a variable, and ${quote(syntax)} is not one`, { help, notes });
  const { value, role } = checkTarget(context, syntax);
  if (role === "outer")
    fail(syntax.span, `every cell would write ${quote(syntax)} through ${subject}`, { help, notes });
  if (role === "element")
    fail(syntax.span, `${subject} cannot be an element picked by index`, { help, notes });
  if (sameType(value.type, parameter.type)) return value;
  return fail(syntax.span, `${subject} is ${aType(parameter.type)}, but ${whatItIs({ value })}`, {
    help: "an `out` argument is not converted: pass a variable of just that type",
    notes,
  });
}

function checkFieldArgument(
  context: Context,
  callee: FunctionDefinition,
  parameter: Extract<Parameter, { kind: "field" }>,
  syntax: ast.Expression,
  firstOnGrid: Map<Grid, Field>,
): Field {
  const { field, readOnly } = requireFieldOrPart(context, syntax, callee.name);
  const wanted = parameter.field;
  const subject = `\`${callee.name}\`'s parameter \`${wanted.name}\``;
  const notes = declaredHere(wanted.name, wanted.span);
  const first = firstOnGrid.get(wanted.grid);
  const namesGrid = callee.parameters.some(
    (each) => each.kind === "field" && each.sizes && each.field.grid === wanted.grid,
  );
  if (context.cells && !namesGrid) requireOwnGrid(context.cells, field, syntax.span);
  if (field.grid.rank !== wanted.grid.rank)
    fail(
      syntax.span,
      `${subject} has ${axes(wanted.grid.rank)}, but \`${field.name}\` has ${field.grid.rank}`,
      { notes },
    );
  if (!sameType(field.element, wanted.element) || !sameSite(field.site, wanted.site)) {
    fail(
      syntax.span,
      `${subject} is \`${fieldTypeName(wanted)}\`, but \`${field.name}\` is \`${fieldTypeName(field)}\``,
      {
        help: "a field is passed by reference, so it is not converted: copy it to a field of that type first",
        notes,
      },
    );
  }
  if (namesGrid && first && first.grid !== field.grid) {
    const places = `\`${first.name}\` is on \`${first.grid.name}\` and \`${field.name}\` on \`${field.grid.name}\``;
    fail(syntax.span, `\`${callee.name}\` needs two fields of one grid, but ${places}`, { notes });
  }
  if (readOnly && parameter.access !== "const") {
    const help = `if \`${callee.name}\` only reads it, mark the parameter \`const\``;
    fail(syntax.span, `\`${field.name}\` is \`const\`, but ${subject} is not`, {
      help,
      fixes: markParameter(wanted.span, "const"),
      notes,
    });
  }
  firstOnGrid.set(wanted.grid, first ?? field);
  return field;
}
