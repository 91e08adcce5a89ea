/** Declarations of variables, constants, grids and fields. */
import type * as ast from "../../parser/ast.ts";
import { enterCells, leaveCells, requireHost } from "../cells.ts";
import { checkInitializer } from "../expressions/constructors.ts";
import type { Context, Meaning, Operand } from "../context.ts";
import { checkExpression, checkIntegerValue } from "../expressions/expressions.ts";
import { attempt, checkEach, fail } from "../faults.ts";
import { ownNode } from "../expressions/fields.ts";
import { constantNumber, newVariable } from "../nodes.ts";
import type { Expression, Field, Grid, Statement, Type } from "../program.ts";
import { rememberRange } from "../expressions/ranges.ts";
import { checkGridClauses } from "./grid-clauses.ts";
import { declare, requireGrid } from "./scopes.ts";
import { fieldDomain, resolveSite } from "../sites.ts";
import { declaredType, requireElementType } from "./type-syntax.ts";
import { holdsString } from "../types.ts";
import { quote } from "../wording.ts";

interface Declared {
  readonly meaning: Meaning;
  readonly statements: Statement[];
}

/** A name is declared even if its declaration has an error, so that its uses make no more. */
function declareEach<Declarator extends Pick<ast.Declarator, "name" | "span">>(
  context: Context,
  declarators: readonly Declarator[],
  check: (declarator: Declarator) => Declared,
): Statement[] {
  return declarators.flatMap((declarator) => {
    const declared = attempt(context, () => check(declarator));
    declare(context, declarator.name, declared?.meaning ?? { kind: "faulty" }, declarator.span);
    return declared?.statements ?? [];
  });
}

export function checkDeclaration(context: Context, syntax: ast.Declaration): Statement[] {
  const { type, placement, isConst } = syntax;
  return declareEach(context, syntax.declarators, (declarator) => {
    if (type && placement) return checkField(context, { type, placement, isConst }, declarator);
    if (type && !isConst) return checkVariable(context, type, declarator);
    return checkLocalConstant(context, syntax, declarator);
  });
}

function variableType(context: Context, name: ast.Name, declarator: ast.Declarator): Type {
  const type = declaredType(context, name, declarator);
  if (holdsString(type)) requireHost(context, name.span, "a string", "declare it outside");
  return type;
}

function checkVariable(context: Context, typeName: ast.Name, declarator: ast.Declarator): Declared {
  const { name, value: initial, span } = declarator;
  const variable = newVariable(name.text, variableType(context, typeName, declarator), name.span);
  const value =
    initial && attempt(context, () => checkInitializer(context, initial, variable.type, `\`${name.text}\``));
  return {
    meaning: { kind: "variable", variable, cells: context.cells },
    statements: [{ kind: "declare", variable, value, span }],
  };
}

function checkConstantValue(
  context: Context,
  { type }: ast.Declaration,
  declarator: ast.Declarator,
): Operand {
  const { name, value } = declarator;
  if (!value)
    fail(name.span, `the constant \`${name.text}\` needs a value`, { help: `write \`${name.text} = …\`` });
  if (type)
    return {
      value: checkInitializer(context, value, variableType(context, type, declarator), `\`${name.text}\``),
    };
  if (value.kind === "list" || declarator.dimensions.length > 0)
    fail(declarator.span, "a constant array needs its type and size", {
      help: `write \`const float ${name.text}[3] = {…}\``,
    });
  return checkExpression(context, value);
}

function checkLocalConstant(context: Context, syntax: ast.Declaration, declarator: ast.Declarator): Declared {
  const { value, untyped } = checkConstantValue(context, syntax, declarator);
  if (value.kind === "constant")
    return { meaning: { kind: "constant", operand: { value, untyped } }, statements: [] };
  const variable = newVariable(declarator.name.text, value.type, declarator.name.span);
  if (untyped) rememberRange(variable, value);
  return {
    meaning: { kind: "variable", variable, readOnly: "const", untyped, cells: context.cells },
    statements: [{ kind: "declare", variable, value, span: declarator.span }],
  };
}

export function checkTopLevelConstant(
  context: Context,
  syntax: ast.Declaration,
  declarator: ast.Declarator,
): Operand {
  if (syntax.placement)
    fail(syntax.placement.span, "a field is declared inside a function", {
      help: "move it into `main`, and pass it on",
    });
  const { value, untyped } = checkConstantValue(context, syntax, declarator);
  if (value.kind === "constant") return { value, untyped };
  return fail(value.span, `a top-level \`const\` must be known at compile time, and ${quote(value)} is not`, {
    help: "it can use literals, other constants, operators, casts and math functions, and cannot divide by 0 or index out of range",
  });
}

const DECLARE_OUTSIDE = "declare it before the `forall`; a cell can have local variables and arrays";

function checkField(
  context: Context,
  { type, placement, isConst }: { type: ast.Name; placement: ast.Placement; isConst: boolean },
  declarator: ast.Declarator,
): Declared {
  const { name, value, span } = declarator;
  requireHost(context, placement.span, "a field declaration", DECLARE_OUTSIDE);
  if (!placement.grid) fail(placement.span, `the field \`${name.text}\` needs a grid`);
  const grid = requireGrid(context, placement.grid);
  const element = requireElementType(declaredType(context, type, declarator), type.span);
  const site = resolveSite(placement.site, grid);
  const field: Field = { kind: "field", name: name.text, element, grid, site, span: name.span };
  const fill = value && attempt(context, () => checkInitialValue(context, field, value));
  return {
    meaning: { kind: "field", field, readOnly: isConst, gridless: false },
    statements: [{ kind: "declareField", field, span }, ...(fill ? [{ ...fill, span }] : [])],
  };
}

function checkInitialValue(context: Context, field: Field, syntax: ast.Initializer): Statement {
  const { span } = syntax;
  const domain = fieldDomain(field);
  const inner = enterCells(context, "whole-field statement", domain);
  inner.cells.fields.add(field);
  const value = checkInitializer(inner, syntax, field.element, `each element of \`${field.name}\``);
  const body: Statement = { kind: "assign", target: ownNode(field, field.span), value, span };
  return leaveCells(inner, { kind: "forall", domain, body, span });
}

export function checkGrids(context: Context, declarators: readonly ast.GridDeclarator[]): Statement[] {
  return declareEach(context, declarators, ({ name, sizes: written, clauses, span }) => {
    requireHost(context, span, "a grid declaration", DECLARE_OUTSIDE);
    const grid = newGrid(name, written);
    const sizes = attempt(context, () => checkEach(written, (size) => checkGridSize(context, size)));
    const coordinates = attempt(context, () => checkGridClauses(context, grid, clauses));
    return {
      meaning: { kind: "grid", grid },
      statements: sizes ? [{ kind: "declareGrid", grid, sizes, ...coordinates, span }] : [],
    };
  });
}

export function newGrid({ text, span }: ast.Name, sizes: readonly ast.Expression[]): Grid {
  if (sizes.length > 3) {
    fail(sizes[3].span, `a grid has 1, 2 or 3 axes, but \`${text}\` is given ${sizes.length}`, {
      help: `for a short fourth axis, let each cell hold an array: \`float@cell ${text} f[9];\``,
    });
  }
  return { kind: "grid", name: text, rank: sizes.length, span };
}

function checkGridSize(context: Context, syntax: ast.Expression): Expression {
  const size = checkIntegerValue(context, syntax, "a grid's size");
  const known = constantNumber(size) ?? 0;
  return known >= 0 ? size : fail(syntax.span, `a grid's size is 0 or more, but this is ${known}`);
}
