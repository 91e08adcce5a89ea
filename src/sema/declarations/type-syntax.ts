/** Types as they are written: names, array sizes and structs. */
import { add, before } from "../../diagnostics/fixes.ts";
import type { Span } from "../../diagnostics/span.ts";
import type * as ast from "../../parser/ast.ts";
import type { Context } from "../context.ts";
import { checkIntegerValue } from "../expressions/expressions.ts";
import { checkEach, fail } from "../faults.ts";
import { constantNumber } from "../nodes.ts";
import type { Member, Type } from "../program.ts";
import { reportRepeat } from "./scopes.ts";
import { findType } from "./top-level.ts";
import { BUILT_IN_TYPES, contentsOf, holdsString, typeName } from "../types.ts";
import { didYouMean, meant, quote } from "../wording.ts";

/** Every scalar of a value is a register, a stack slot or a plane of its own. */
const MOST_SCALARS = 2 ** 20;

const HINTS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    byte: ["char", "uchar", "uint8", "uint8_t"],
    int: ["short", "integer", "int32", "int32_t"],
    unsigned: ["uint", "uint32", "uint32_t"],
    long: ["size_t", "int64", "int64_t", "uint64_t"],
    float: ["real", "float32", "half"],
    double: ["float64"],
    bool: ["logical", "boolean"],
    float2: ["vec2"],
    cfloat: ["complex64", "fcomplex", "cuComplex", "cuFloatComplex", "cufftComplex", "ComplexF32"],
    cdouble: [
      "complex",
      "Complex",
      "complex128",
      "dcomplex",
      "cuDoubleComplex",
      "fftw_complex",
      "ComplexF64",
    ],
    float3: ["vec3"],
    float4: ["vec4"],
    const: ["auto", "let", "var"],
  }).flatMap(([ours, theirs]) => theirs.map((name) => [name, ours] as const)),
);

export function typeNamed(context: Context, name: ast.Name): Type | undefined {
  return findType(context.namespace, name) ?? BUILT_IN_TYPES.get(name.text);
}

export function resolveType(context: Context, name: ast.Name): Type {
  const type = typeNamed(context, name);
  if (type) return type;
  if (name.text === "grid") {
    fail(name.span, "`grid` is not a type", {
      help: "declare a grid as `uniform grid G[nx, ny];`; a function gets it with a field: `float@cell G[nx, ny] u`",
      fixes: [add(before(name.span, "uniform "))],
    });
  }
  if (name.text === "along") {
    fail(name.span, "`along` is not a type", {
      help: "in a `forall`, its axis is followed by a body that starts with a word or `{`",
    });
  }
  const ours = HINTS.get(name.text);
  const known = [...context.namespace.types.keys(), ...BUILT_IN_TYPES.keys()];
  return fail(
    name.span,
    `there is no type named \`${name.text}\``,
    ours ? meant(name.span, ours) : didYouMean(name, known),
  );
}

/** The type that `type declarator` gives to a variable, a member or a field's elements. */
export function declaredType(context: Context, type: ast.Name, declarator: ast.Declarator): Type {
  const base = resolveType(context, type);
  if (base.kind === "void")
    fail(type.span, `\`${declarator.name.text}\` cannot be \`void\``, {
      help: "only a function's result can be",
    });
  const lengths = checkEach(declarator.dimensions, (size) => arrayLength(context, size));
  const whole = lengths.reduceRight<Type>((element, length) => ({ kind: "array", element, length }), base);
  return withinLimit(whole, declarator.name);
}

function arrayLength(context: Context, syntax: ast.Expression): number {
  const length = constantNumber(checkIntegerValue(context, syntax, "an array's size"));
  if (length === undefined) {
    fail(syntax.span, `an array's size must be a compile-time constant, and ${quote(syntax)} is not`, {
      help: "for a size that is known only at run time, use a field: `uniform grid L[n]; float@cell L a;`",
    });
  }
  return length >= 1
    ? length
    : fail(syntax.span, `an array needs at least 1 entry, but its size is ${length}`);
}

function withinLimit(type: Type, name: ast.Name): Type {
  if (contentsOf(type).count <= MOST_SCALARS) return type;
  return fail(name.span, `\`${name.text}\` is too large: one value holds at most ${MOST_SCALARS} scalars`, {
    help: "keep large data in a field: `uniform grid L[n]; float@cell L a;`",
  });
}

export function requireElementType(type: Type, span: Span): Type {
  if (!holdsString(type)) return type;
  const culprit = type.kind === "string" ? "strings" : `\`${typeName(type)}\`, which holds a string`;
  return fail(span, `a field cannot hold ${culprit}`, {
    help: "keep a number in each cell, and the strings in an array",
  });
}

export function checkStruct(context: Context, { name, members }: ast.StructDefinition): Type {
  if (members.length === 0) fail(name.span, `the struct \`${name.text}\` needs at least one member`);
  const seen = new Map<string, ast.Name>();
  const checked = checkEach(members, ({ type, declarator }): Member => {
    const earlier = seen.get(declarator.name.text);
    if (earlier) reportRepeat(context, declarator.name, earlier);
    else seen.set(declarator.name.text, declarator.name);
    return { name: declarator.name.text, type: declaredType(context, type, declarator) };
  });
  return withinLimit({ kind: "struct", name: name.text, members: checked }, name);
}
