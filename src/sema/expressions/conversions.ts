/** How values of different types meet: in operators, in assignments and as conditions. */
import { replace, wrap } from "../../diagnostics/fixes.ts";
import { type Span, spanText } from "../../diagnostics/span.ts";
import { highest, lowest } from "../../numeric/arithmetic.ts";
import { isFloating, type ScalarType } from "../../numeric/scalar.ts";
import type { Context, Operand } from "../context.ts";
import { passTo, divideFloating, compareInText } from "../fixes.ts";
import { adviceForReal, adviceWithoutComplex, isOneNumber, toComplex } from "./complex.ts";
import { type Advice, fail, warn } from "../faults.ts";
import { requireConvertible } from "./floating-range.ts";
import { compareWithZero, convert, spread } from "../nodes.ts";
import type { Expression, Type } from "../program.ts";
import { fits } from "./ranges.ts";
import {
  aType,
  holdsFloating,
  isComplex,
  isIntegral,
  isNumeric,
  isScalar,
  sameType,
  scalarOf,
  typeName,
  withScalar,
  type NumericType,
} from "../types.ts";
import { excerpt, quote } from "../wording.ts";

/** "a `float`", "an integer" */
export function describeOperand({ value, untyped }: Operand): string {
  if (!untyped) return aType(value.type);
  if (value.type.kind === "vector") return "a floating vector";
  return holdsFloating(value.type) ? "a floating value" : "an integer";
}

/** "`x` is a `float`" */
export function whatItIs(operand: Operand): string {
  return `${quote(operand.value)} is ${describeOperand(operand)}`;
}

/** The type that a value takes where it meets none. */
export function withDefaultType({ value, untyped }: Operand): Expression {
  return untyped && !holdsFloating(value.type) && fits(value, "int") ? convert(value, "int") : value;
}

export function promoted(scalar: ScalarType): ScalarType {
  return scalar === "bool" || scalar === "byte" ? "int" : scalar;
}

function join(a: ScalarType, b: ScalarType): ScalarType {
  if (a === b) return a;
  return (["double", "float"] as const).find((floating) => a === floating || b === floating) ?? "long";
}

function commonScalar(operands: readonly Operand[]): { scalar: ScalarType; untyped: boolean } {
  const typed = operands
    .filter((operand) => !operand.untyped)
    .map(({ value }) => promoted(scalarOf(value.type)));
  const loose = operands.filter((operand) => operand.untyped).map(({ value }) => value);
  const scalar = typed.length > 0 ? typed.reduce(join) : undefined;
  if (scalar && isFloating(scalar)) return { scalar, untyped: false };
  if (loose.some((value) => holdsFloating(value.type))) return { scalar: "double", untyped: true };
  if (!scalar) return { scalar: "long", untyped: true };
  return { scalar: loose.every((value) => fits(value, scalar)) ? scalar : "long", untyped: false };
}

/** Operands brought to one type. */
export interface Unified extends Pick<Operand, "untyped" | "doubleSource"> {
  readonly type: NumericType;
  readonly values: readonly Expression[];
}

export interface Meeting {
  /** The operator or function in which the operands meet. */
  readonly name: string;
  readonly span: Span;
  /** Whether it computes in floating point even of integers, as `sqrt` does. */
  readonly floating?: boolean;
}

export function unify(context: Context, operands: readonly Operand[], meeting: Meeting): Unified {
  const shape = commonShape(operands, meeting);
  const common = commonScalar(operands);
  const { scalar, untyped } =
    meeting.floating && !isFloating(common.scalar) ? ({ scalar: "double", untyped: true } as const) : common;
  const type = withScalar(shape, scalar);
  const doubleSource = operands.find((operand) => operand.doubleSource)?.doubleSource;
  const widens = operands.some(({ value }) => scalarOf(value.type) === "float" && value.kind !== "constant");
  if (context.cells && doubleSource && widens)
    context.cells.widening ??= { span: meeting.span, source: doubleSource };
  return {
    type,
    untyped,
    doubleSource,
    values: operands.map((operand) => convertImplicitly(context, operand, type)),
  };
}

/** The result of an operation on unified operands. */
export function resultOf({ untyped, doubleSource }: Unified, value: Expression): Operand {
  return { value, untyped, doubleSource };
}

export function requireNumeric(operand: Operand, name: string): NumericType {
  const { type, span } = operand.value;
  if (isNumeric(type)) return type;
  const helps: Partial<Record<Type["kind"], string>> = {
    string: 'to join strings, write `format("%s%s", a, b)`',
    array: "work on its entries, in a loop",
    struct: "work on its members",
  };
  if (isComplex(type))
    fail(
      span,
      `\`${name}\` needs real numbers, but ${whatItIs(operand)}`,
      adviceWithoutComplex(name, operand.value),
    );
  const wanted = type.kind === "string" ? "numbers" : "scalars or vectors";
  return fail(span, `\`${name}\` needs ${wanted}, but ${whatItIs(operand)}`, { help: helps[type.kind] });
}

export function commonShape(operands: readonly Operand[], { name, span }: Meeting): NumericType {
  const types = operands.map((operand) => requireNumeric(operand, name));
  const vectors = types.filter((type) => type.kind === "vector");
  const other = vectors.find((vector) => vector.size !== vectors[0].size);
  if (other)
    fail(span, `\`${name}\` needs vectors of one size, but has ${aType(vectors[0])} and ${aType(other)}`);
  return vectors[0] ?? types[0];
}

export function convertImplicitly(context: Context, operand: Operand, type: NumericType): Expression {
  const { value } = operand;
  if (operand.quotient && isFloating(type.scalar)) {
    warn(
      context,
      value.span,
      `${quote(value)} divides integers, so it drops the fraction before it becomes floating`,
      {
        help: `make one side floating, as in \`1.0 / n\` or \`${type.scalar}(a) / b\`; if you mean to drop it, cast the quotient`,
        fixes: [...divideFloating(value.span, type.scalar), passTo(type.scalar, value.span)],
      },
    );
  }
  requireConvertible(value, type.scalar);
  return spread(convert(value, type.scalar), type);
}

/** Converts as an assignment, an argument or `return` does. `target` names what receives the value. */
export function convertForAssignment(
  context: Context,
  operand: Operand,
  type: Type,
  target: string,
): Expression {
  const { value } = operand;
  if (!operand.untyped && sameType(value.type, type)) return value;
  const mismatch = `${target} is ${aType(type)}, but ${whatItIs(operand)}`;
  if (isComplex(type) && isOneNumber(value.type)) return toComplex(context, operand, type);
  if (!isNumeric(type) || !isNumeric(value.type)) fail(value.span, mismatch, adviceForMismatch(value, type));
  if (value.type.kind === "vector" && (type.kind !== "vector" || type.size !== value.type.size))
    fail(value.span, mismatch, { help: "pick the components that you want, such as `.x`" });
  if (type.scalar === "bool") {
    const help =
      value.kind === "constant" ? "write `true` or `false`" : "compare it with 0, or cast it with `bool(…)`";
    const fix =
      value.kind === "constant" && /^[01]$/.test(spanText(value.span))
        ? replace(value.span, String(Boolean(value.value)))
        : passTo("bool", value.span);
    fail(value.span, mismatch, { help, fixes: [fix] });
  }
  if (!isFloating(type.scalar)) requireIntegerFor(operand, type, mismatch);
  return convertImplicitly(context, operand, type);
}

function adviceForMismatch(value: Expression, type: Type): Advice | undefined {
  if (isComplex(value.type) && isNumeric(type)) return adviceForReal(value);
  if (type.kind === "struct") return { help: `build one with \`${type.name}(…)\`` };
  if (type.kind === "array" && value.type.kind !== "array")
    return { help: "set its entries one by one, in a loop" };
  if (type.kind === "string" && value.type.kind === "scalar")
    return {
      help: `write \`format("%g", ${excerpt(value)})\``,
      fixes: [wrap(value.span, 'format("%g", ', ")")],
    };
  return undefined;
}

function requireIntegerFor(operand: Operand, type: NumericType, mismatch: string): void {
  const { value, untyped } = operand;
  const cast = `\`${typeName(type)}(${excerpt(value)})\``;
  if (holdsFloating(value.type))
    fail(value.span, mismatch, {
      help: `to drop the fraction, cast it: ${cast}`,
      fixes: [passTo(typeName(type), value.span)],
    });
  if (!untyped || fits(value, type.scalar)) return;
  const subject = value.kind === "constant" ? `${String(value.value)} does` : `${quote(value)} may`;
  const range = `${lowest(type.scalar)} to ${highest(type.scalar)}`;
  fail(value.span, `${subject} not fit in ${aType(type)}, which holds ${range}`, {
    help: `use a wider type or, to wrap it around, cast it: ${cast}`,
    fixes: [passTo(typeName(type), value.span)],
  });
}

export function asCondition(operand: Operand): Expression {
  const { value } = operand;
  if (isScalar(value.type, "bool")) return value;
  if (isIntegral(value.type)) return compareWithZero("!=", withDefaultType(operand));
  return fail(value.span, `a condition is a \`bool\` or an integer, but ${whatItIs(operand)}`, {
    help: value.type.kind === "scalar" ? `compare it: \`${excerpt(value)} != 0\`` : undefined,
    fixes: value.type.kind === "scalar" ? [compareInText(value.span)] : [],
  });
}

/** An index, size, bound or offset: an `int` or a `long`. */
export function asInteger(operand: Operand, role: string): Expression {
  if (!isIntegral(operand.value.type)) {
    const { value } = operand;
    fail(value.span, `${role} must be an integer, but ${whatItIs(operand)}`, {
      help:
        value.type.kind === "scalar"
          ? `to drop the fraction, cast it: \`int(${excerpt(value)})\``
          : undefined,
      fixes: value.type.kind === "scalar" ? [passTo("int", value.span)] : [],
    });
  }
  const value = withDefaultType(operand);
  return convert(value, promoted(scalarOf(value.type)) === "int" ? "int" : "long");
}
