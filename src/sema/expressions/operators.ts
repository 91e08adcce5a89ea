/** Operators on checked operands, with the rule for fused multiply-adds. */
import type { Fix } from "../../diagnostics/diagnostic.ts";
import { replace } from "../../diagnostics/fixes.ts";
import { type Span, spanText } from "../../diagnostics/span.ts";
import { isFloating, type ArithmeticOperator, type ComparisonOperator } from "../../numeric/scalar.ts";
import type * as ast from "../../parser/ast.ts";
import type { Context, Operand } from "../context.ts";
import { isOperand, callInstead } from "../fixes.ts";
import {
  asCondition,
  commonShape,
  describeOperand,
  promoted,
  requireNumeric,
  resultOf,
  withDefaultType,
  unify,
  whatItIs,
  type Unified,
} from "./conversions.ts";
import { applyToAggregates, isAggregate, signAggregate } from "./aggregates.ts";
import { anyComplex, applyComplex, compareComplex, signComplex, unifyComplex } from "./complex.ts";
import { isBasic } from "./terms.ts";
import { fail } from "../faults.ts";
import { inRange } from "./floating-range.ts";
import { binary, compare, conditional, convert, fold, spread, unary } from "../nodes.ts";
import type { Expression } from "../program.ts";
import {
  BOOL,
  holdsFloating,
  isComplex,
  isNumeric,
  isScalar,
  sameType,
  scalarOf,
  withScalar,
} from "../types.ts";
import { excerpt } from "../wording.ts";

export function applyUnary(operator: ast.UnaryOperator, operand: Operand, span: Span): Operand {
  if (operator === "!") return { value: unary("not", asCondition(operand), span) };
  if (operator !== "~" && isComplex(operand.value.type)) return signComplex(operator, operand, span);
  if (operator !== "~" && isAggregate(operand.value.type)) return signAggregate(operator, operand, span);
  const { scalar } = requireNumeric(operand, operator);
  if (operator === "~") {
    if (scalar === "bool") {
      fail(span, "`~` flips the bits of an integer, and cannot be used on a `bool`", {
        help: `\`!\` means "not": write \`!${excerpt(operand.value)}\``,
        fixes: [replace(span, spanText(span).replace("~", "!"))],
      });
    }
    requireIntegers(operator, [operand]);
  }
  const value = convert(operand.value, promoted(scalar));
  const result =
    operator === "+" ? { ...value, span } : unary(operator === "-" ? "negate" : "not", value, span);
  return { ...operand, value: result, product: undefined };
}

const HELP_FOR_FLOATING: Readonly<Record<string, string>> = {
  "%": "for floating values, write `mod(a, b)`, or `fmod(a, b)` for C's remainder",
  "^": "`^` is exclusive or; for a power, write `pow(a, b)`",
  "&": "to join conditions, write `&&`",
  "|": "to join conditions, write `||`",
};

function fixesForFloating(operator: string, left: Span, right: Span): Fix[] {
  if (operator === "%")
    return ["mod", "fmod"].flatMap((callee) => callInstead(callee, operator, left, right));
  // `^` binds loosely, so in `2 * x ^ 2` its operands are not those of the power that is meant.
  return operator === "^" && isOperand(left) && isOperand(right)
    ? callInstead("pow", operator, left, right)
    : [];
}

function requireIntegers(operator: string, operands: readonly Operand[]): void {
  const floating = operands.find(({ value }) => holdsFloating(value.type));
  if (!floating) return;
  fail(floating.value.span, `\`${operator}\` needs integers, but ${whatItIs(floating)}`, {
    help: HELP_FOR_FLOATING[operator],
    fixes:
      operands.length === 2 ? fixesForFloating(operator, operands[0].value.span, operands[1].value.span) : [],
  });
}

export function applyArithmetic(
  context: Context,
  operator: ArithmeticOperator,
  [left, right]: readonly Operand[],
  span: Span,
): Operand {
  if (!isBasic(operator)) requireIntegers(operator, [left, right]);
  else if (isAggregate(left.value.type) || isAggregate(right.value.type))
    return applyToAggregates(context, operator, [left, right], span);
  else if (anyComplex([left, right])) return applyComplex(context, operator, [left, right], span);
  if (operator === "<<" || operator === ">>") return applyShift(operator, left, right, span);
  const unified = unifyFor(context, operator, [left, right], span);
  const [a, b] = unified.values;
  const floating = isFloating(unified.type.scalar);
  const fusible = floating && !unified.untyped && context.namespace.fuse;
  const fused =
    fusible && (operator === "+" || operator === "-")
      ? fuse(operator, [left, right], unified, span)
      : undefined;
  const result = resultOf(unified, inRange(operator, [a, b], fused ?? binary(operator, a, b, span)));
  if (fusible && operator === "*")
    return { ...result, product: { kind: "binary", operator, left: a, right: b, type: a.type, span } };
  return { ...result, quotient: operator === "/" && !floating };
}

/** The two sides of an operator, in the type that it computes in. */
export function unifyFor(context: Context, name: string, operands: readonly Operand[], span: Span): Unified {
  const isBitwise = ["&", "|", "^"].includes(name);
  if (isBitwise) requireIntegers(name, operands);
  const values = operands.map(({ value }) => value);
  if (isBitwise && values.every(({ type }) => isScalar(type, "bool"))) return { type: BOOL, values };
  return unify(context, operands, { name, span });
}

/** The fused sum, if just one operand is written as a product of the result's type. */
function fuse(
  operator: "+" | "-",
  operands: readonly Operand[],
  unified: Unified,
  span: Span,
): Expression | undefined {
  const { type, values } = unified;
  const [first, second] = operands.map(({ product }): Expression | undefined => {
    if (!product || scalarOf(product.type) !== type.scalar) return undefined;
    return product.type.kind === type.kind
      ? product
      : { kind: "repeat", operand: product, type, span: product.span };
  });
  if (!first === !second) return undefined;
  const [left, right] = [first ?? values[0], second ?? values[1]];
  return fold({ kind: "binary", operator, left, right, fused: first ? "left" : "right", type, span }, values);
}

function applyShift(operator: "<<" | ">>", left: Operand, right: Operand, span: Span): Operand {
  const shape = commonShape([left, right], { name: operator, span });
  const untyped = left.untyped && right.untyped;
  const shifted = untyped ? left.value : withDefaultType(left);
  const type = withScalar(shape, promoted(scalarOf(shifted.type)));
  const [a, b] = [shifted, right.value].map((value) => spread(convert(value, type.scalar), type));
  return { value: binary(operator, a, b, span), untyped };
}

export function applyComparison(
  context: Context,
  operator: ComparisonOperator,
  operands: readonly Operand[],
  span: Span,
): Operand {
  const [left, right] = operands.map(({ value }) => value);
  if (left.type.kind === "string" && right.type.kind === "string") {
    if (operator === "==" || operator === "!=") return { value: compare(operator, left, right, span) };
    fail(span, `strings cannot be compared with \`${operator}\``, { help: "they have only `==` and `!=`" });
  }
  if (anyComplex(operands)) return compareComplex(context, operator, operands, span);
  if (left.type.kind !== "scalar" || right.type.kind !== "scalar") {
    const [first, second] = operands.map(describeOperand);
    const vectors = [left, right].some(({ type }) => type.kind === "vector");
    fail(span, `\`${operator}\` cannot compare ${first} with ${second}`, {
      help: vectors
        ? "compare components, such as `.x`, or lengths"
        : "it compares two numbers or two strings",
    });
  }
  const [a, b] = unify(context, operands, { name: operator, span }).values;
  return { value: compare(operator, a, b, span) };
}

export function applyChoice(
  context: Context,
  condition: Expression,
  sides: readonly Operand[],
  span: Span,
): Operand {
  const [then, otherwise] = sides.map(({ value }) => value);
  if (sides.every(({ untyped }) => !untyped) && sameType(then.type, otherwise.type)) {
    const doubleSource = sides[0].doubleSource ?? sides[1].doubleSource;
    return { value: conditional(condition, then, otherwise, span), doubleSource };
  }
  if (anyComplex(sides)) {
    const [first, second] = unifyComplex(context, sides, { name: "?:", span });
    return { value: conditional(condition, first, second, span) };
  }
  if (!isNumeric(then.type) || !isNumeric(otherwise.type)) {
    const [first, second] = sides.map(describeOperand);
    fail(span, `the two sides of \`?:\` must have one type, but they are ${first} and ${second}`);
  }
  const unified = unify(context, sides, { name: "?:", span });
  return resultOf(unified, conditional(condition, unified.values[0], unified.values[1], span));
}
