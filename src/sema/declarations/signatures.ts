/** A function's parameters and result, with the further rules for `main`, `export` and `extern`. */
import { replace } from "../../diagnostics/fixes.ts";
import type * as ast from "../../parser/ast.ts";
import { domainOf, outsideCells } from "../cells.ts";
import { checkInitializer } from "../expressions/constructors.ts";
import type { Context } from "../context.ts";
import { newGrid } from "./declarations.ts";
import { checkIntegerValue } from "../expressions/expressions.ts";
import { attempt, fail, report } from "../faults.ts";
import { newVariable } from "../nodes.ts";
import type { Field, Grid, Parameter, SizePattern, Type, Value } from "../program.ts";
import { declare, find, requireGrid } from "./scopes.ts";
import { resolveSite } from "../sites.ts";
import { declaredType, requireElementType, resolveType } from "./type-syntax.ts";
import { aType, INT, isScalar, STRING, VOID } from "../types.ts";
import { declaredHere, quote } from "../wording.ts";

export interface Signature {
  readonly parameters: readonly Parameter[];
  readonly result: Type;
  readonly callable: boolean;
}

/** Declares the parameters in the context's scope. */
export function checkSignature(context: Context, syntax: ast.FunctionDefinition): Signature {
  const result = attempt(context, () => resolveType(context, syntax.result));
  const checked = syntax.parameters.map((written) => {
    const parameter = attempt(context, () => checkParameter(context, written, syntax));
    if (parameter) attempt(context, () => checkEntryParameter(parameter, written, syntax));
    else declareFaulty(context, written);
    return parameter;
  });
  if (syntax.external && isMain(syntax))
    report(context, syntax.name.span, "`main` cannot be `extern`", {
      help: "write `main` in Scout or, to call Scout from C, make a library with `--library`",
    });
  if (result) checkEntryResult(context, result, syntax);
  if (!isMain(syntax)) checkDefaultsTrail(context, syntax.parameters);
  const parameters = checked.filter((parameter) => parameter !== undefined);
  return { parameters, result: result ?? VOID, callable: !!result && parameters.length === checked.length };
}

function isMain(syntax: ast.FunctionDefinition): boolean {
  return syntax.name.text === "main";
}

/** Its parameters and result cross into another language. */
function facesC(syntax: ast.FunctionDefinition): boolean {
  return syntax.exported || !!syntax.external;
}

/** Of `main`, or of a function that faces C. */
function describeEntry(syntax: ast.FunctionDefinition): string {
  if (syntax.external) return "an `extern` function";
  return isMain(syntax) ? "`main`" : "an exported function";
}

function declareFaulty(context: Context, { placement, declarator }: ast.Parameter): void {
  const sizes = (placement?.sizes ?? []).flatMap((size) => (size.kind === "name" ? [size.name] : []));
  for (const name of [declarator.name, ...(placement?.grid ? [placement.grid] : []), ...sizes])
    if (!context.scope.names.has(name.text)) declare(context, name, { kind: "faulty" });
}

function checkParameter(context: Context, written: ast.Parameter, owner: ast.FunctionDefinition): Parameter {
  const { modifier, placement, declarator } = written;
  const { name } = declarator;
  if (placement) return checkFieldParameter(context, written, placement, owner);
  const type = declaredType(context, written.type, declarator);
  if (modifier === "out" && declarator.value)
    fail(declarator.value.span, `\`${name.text}\` is an \`out\` parameter, so it cannot have a default`);
  const fallback = checkDefault(context, declarator, type);
  const variable = newVariable(name.text, type, name.span);
  const isLocked = type.kind === "array" && modifier !== "out";
  const readOnly = modifier === "const" ? "const" : isLocked ? "array parameter" : undefined;
  declare(context, name, { kind: "variable", variable, readOnly, cells: context.cells });
  return { kind: "value", variable, out: modifier === "out", default: fallback };
}

function checkDefault(context: Context, { name, value }: ast.Declarator, type: Type): Value | undefined {
  if (!value) return undefined;
  const checked = checkInitializer(outsideCells(context), value, type, `the default of \`${name.text}\``);
  if (checked.kind === "constant") return checked.value;
  return fail(value.span, `a default must be a compile-time constant, and ${quote(value)} is not`);
}

function checkFieldParameter(
  context: Context,
  { modifier, type, declarator }: ast.Parameter,
  placement: ast.Placement,
  owner: ast.FunctionDefinition,
): Parameter {
  const { name } = declarator;
  const { grid, sizes } = checkParameterGrid(context, placement, name, owner);
  const element = requireElementType(declaredType(context, type, declarator), type.span);
  const site = resolveSite(placement.site, grid);
  if (declarator.value && !isMain(owner)) {
    fail(declarator.value.span, `\`${name.text}\` is a field, so it cannot have a default`, {
      help: "only `main`'s fields have one: the path of a file",
    });
  }
  const path = checkDefault(context, declarator, STRING);
  const field: Field = { kind: "field", name: name.text, element, grid, site, span: name.span };
  declare(context, name, { kind: "field", field, readOnly: modifier === "const", gridless: !placement.grid });
  const fallback = typeof path === "string" ? path : undefined;
  return { kind: "field", field, access: modifier ?? "mutable", sizes, default: fallback };
}

function checkParameterGrid(
  context: Context,
  placement: ast.Placement,
  field: ast.Name,
  owner: ast.FunctionDefinition,
): { grid: Grid; sizes?: SizePattern[] } {
  const { grid: name, sizes, site } = placement;
  if (!name) {
    if (context.cells) return { grid: domainOf(context.cells).grid };
    const who = describeEntry(owner);
    fail(placement.span, `\`${field.text}\` names no grid, but ${who} cannot be an element function`, {
      help: `name the grid and its sizes: \`@${site.text} G[nx, ny] ${field.text}\``,
    });
  }
  if (!sizes)
    return {
      grid: requireGrid(
        context,
        name,
        `the first parameter on a grid names its sizes: \`${name.text}[nx, ny]\``,
      ),
    };
  const earlier = context.scope.names.get(name.text);
  if (earlier?.kind === "grid") {
    fail(placement.span, `an earlier parameter has already given the sizes of \`${name.text}\``, {
      help: `for the same grid write \`@${site.text} ${name.text} ${field.text}\`; for another grid, use another name`,
      fixes: [replace(placement.span, `@${site.text} ${name.text}`)],
      notes: declaredHere(name.text, earlier.span),
    });
  }
  const grid = newGrid(name, sizes);
  const patterns = sizes.map((size) => checkSizePattern(outsideCells(context), size));
  declare(context, name, { kind: "grid", grid });
  return { grid, sizes: patterns };
}

function checkSizePattern(context: Context, size: ast.Expression): SizePattern {
  if (size.kind !== "name" || find(context, size.name))
    return { kind: "match", size: checkIntegerValue(context, size, "a grid's size") };
  const variable = newVariable(size.name.text, INT, size.span);
  declare(context, size.name, { kind: "variable", variable, readOnly: "size" });
  return { kind: "bind", variable };
}

function checkDefaultsTrail(context: Context, parameters: readonly ast.Parameter[]): void {
  const first = parameters.findIndex(({ declarator, placement }) => declarator.value && !placement);
  const late = first < 0 ? undefined : parameters.slice(first).find(({ declarator }) => !declarator.value);
  if (!late) return;
  const [name, earlier] = [late, parameters[first]].map(({ declarator }) => declarator.name);
  report(
    context,
    name.span,
    `\`${name.text}\` has no default, but follows \`${earlier.text}\`, which has one`,
    {
      help: "put the parameters with defaults last",
    },
  );
}

/** The parameters of `main`, `export` and `extern` come from outside the program, or go there. */
function checkEntryParameter(
  parameter: Parameter,
  written: ast.Parameter,
  owner: ast.FunctionDefinition,
): void {
  const { text, span } = written.declarator.name;
  if (parameter.kind === "field") {
    const open = parameter.sizes?.some(({ kind }) => kind === "bind");
    if (!isMain(owner) || parameter.access !== "out" || !open) return;
    fail(
      span,
      `\`${text}\` is an \`out\` field, so no file gives the size of \`${parameter.field.grid.name}\``,
      {
        help: "give sizes that are constants or earlier parameters, or put it on the grid of an earlier field",
      },
    );
  }
  if (!isMain(owner) && !facesC(owner)) return;
  const who = describeEntry(owner);
  const { type } = parameter.variable;
  if (parameter.out)
    fail(written.span, `only a field can be an \`out\` parameter of ${who}, and \`${text}\` is not one`);
  if (type.kind === "scalar" || (type.kind === "string" && !facesC(owner))) return;
  const allowed = facesC(owner) ? "scalars and fields" : "scalars, strings and fields";
  fail(span, `the parameters of ${who} are ${allowed}, but \`${text}\` is ${aType(type)}`, {
    help: type.kind === "string" ? undefined : "give each part a parameter of its own",
  });
}

function checkEntryResult(context: Context, result: Type, syntax: ast.FunctionDefinition): void {
  const { span } = syntax.result;
  if (result.kind === "void") return;
  if (isMain(syntax) && !isScalar(result, "int"))
    report(context, span, `\`main\` returns \`void\` or \`int\`, not ${aType(result)}`);
  else if (facesC(syntax) && result.kind !== "scalar")
    report(context, span, `${describeEntry(syntax)} returns a scalar or nothing, not ${aType(result)}`);
}
