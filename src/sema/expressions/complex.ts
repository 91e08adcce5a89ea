/** Operators and conversions of complex numbers. All but division are their formulas, as if written out in parts. */
import type { Span } from "../../diagnostics/span.ts";
import type { ComparisonOperator } from "../../numeric/scalar.ts";
import type { Context, Operand } from "../context.ts";
import { findLibraryFunction } from "../declarations/library.ts";
import { type Advice, fail } from "../faults.ts";
import { passTo, followWith } from "../fixes.ts";
import { build, compare, conditional, fold, member, number, share, truth, unary } from "../nodes.ts";
import type { Expression, Type } from "../program.ts";
import { complexOf, isComplex, scalarType, type ComplexType } from "../types.ts";
import { excerpt } from "../wording.ts";
import { convertImplicitly, unify, whatItIs, type Meeting } from "./conversions.ts";
import { applyArithmetic } from "./operators.ts";
import { shareTerms, termOf, type BasicOperator, type Term } from "./terms.ts";

export function anyComplex(operands: readonly Operand[]): boolean {
  return operands.some(({ value }) => isComplex(value.type));
}

/** A scalar, real or complex. */
export function isOneNumber(type: Type): boolean {
  return type.kind === "scalar" || isComplex(type);
}

export function adviceForReal(value: Expression): Advice {
  const text = excerpt(value);
  const whole = /^[\p{L}\d_.]+$/u.test(text) ? text : `(${text})`;
  return {
    help: `say which real number you mean: \`${whole}.re\`, \`${whole}.im\` or \`abs(${text})\``,
    fixes: [followWith(value.span, ".re"), followWith(value.span, ".im"), passTo("abs", value.span)],
  };
}

/** For an operator or function that takes only reals. */
export function adviceWithoutComplex(name: string, value: Expression): Advice {
  if (name === "pow" || name === "^") return { help: "for a power, multiply, or write `exp(p * log(z))`" };
  if (/^(sin|cos|tan)h?$/.test(name)) return { help: "write it with `exp`, which takes complex numbers" };
  if (/^is(nan|inf|finite)$/.test(name)) return { help: "test `.re` and `.im`" };
  return adviceForReal(value);
}

/** `re` and `im`. The number must be `share`d. */
export function partsOf(z: Expression): Expression[] {
  return [0, 1].map((index) => member(z, index, z.span));
}

export function toComplex(context: Context, operand: Operand, type: ComplexType): Expression {
  const { value } = operand;
  const real = scalarType(type.complex);
  if (value.type === type) return value;
  if (!isComplex(value.type))
    return build([convertImplicitly(context, operand, real), number(0, real, value.span)], type, value.span);
  return share([value], ([z]) => {
    const parts = partsOf(z).map((part) => convertImplicitly(context, { value: part }, real));
    return build(parts, type, value.span);
  });
}

/** The complex type in which numbers meet: that of their real parts. */
function commonType(context: Context, operands: readonly Operand[], meeting: Meeting): ComplexType {
  const other = operands.find(({ value }) => !isOneNumber(value.type));
  if (other) {
    fail(
      meeting.span,
      `\`${meeting.name}\` joins a complex number only with a number, but ${whatItIs(other)}`,
      {
        help:
          other.value.type.kind === "vector"
            ? "build a complex number from its parts: `cdouble(v.x, v.y)`"
            : undefined,
      },
    );
  }
  const reals = operands.map((operand) =>
    isComplex(operand.value.type) ? { ...operand, value: partsOf(operand.value)[0] } : operand,
  );
  return complexOf(unify(context, reals, meeting).type.scalar);
}

export function unifyComplex(context: Context, operands: readonly Operand[], meeting: Meeting): Expression[] {
  const type = commonType(context, operands, meeting);
  return operands.map(({ value }) => toComplex(context, { value }, type));
}

export function signComplex(operator: "+" | "-", { value, doubleSource }: Operand, span: Span): Operand {
  if (operator === "+") return { value: { ...value, span }, doubleSource };
  const negate = (part: Expression): Expression => unary("negate", part, span);
  return { value: share([value], ([z]) => build(partsOf(z).map(negate), value.type, span)), doubleSource };
}

export function applyComplex(
  context: Context,
  operator: BasicOperator,
  operands: readonly Operand[],
  span: Span,
): Operand {
  const type = commonType(context, operands, { name: operator, span });
  const doubleSource = operands.find((operand) => operand.doubleSource)?.doubleSource;
  const [left, right] = operands.map(({ value }) => isComplex(value.type));
  if (operator === "/" && right) {
    const values = operands.map(({ value }) => toComplex(context, { value }, type));
    const callee = findLibraryFunction(context.namespace, `divide_${type.name}`);
    return { value: fold({ kind: "call", callee, arguments: values, type, span }, values), doubleSource };
  }
  const apply = (how: BasicOperator, ...sides: Operand[]): Operand =>
    applyArithmetic(context, how, sides, span);
  const scales = (operator === "*" || operator === "/") && !(left && right);
  const partOf = (operand: Operand, index: number): Operand =>
    isComplex(operand.value.type) ? { ...operand, value: partsOf(operand.value)[index] } : operand;
  const partOfTerm = (term: Term, index: number): Operand => {
    if (index === 1 && !scales && !anyComplex(term))
      return { value: number(0, scalarType(type.complex), span) };
    return term.map((factor) => partOf(factor, index)).reduce((a, b) => apply("*", a, b));
  };
  const terms = operands.map((operand) => termOf(operator, operand));
  const value = shareTerms(terms, (shared) => {
    const [[a, b], [c, d]] = shared.map((term) => [0, 1].map((index) => partOfTerm(term, index)));
    const parts =
      operator === "*" && !scales
        ? [apply("-", apply("*", a, c), apply("*", b, d)), apply("+", apply("*", a, d), apply("*", b, c))]
        : [apply(operator, a, c), apply(operator, b, d)];
    return build(
      parts.map((part) => part.value),
      type,
      span,
    );
  });
  return { value, doubleSource, factors: operator === "*" && scales ? operands : undefined };
}

export function compareComplex(
  context: Context,
  operator: ComparisonOperator,
  operands: readonly Operand[],
  span: Span,
): Operand {
  if (operator !== "==" && operator !== "!=") {
    const [{ value }] = operands.filter((operand) => isComplex(operand.value.type));
    fail(span, `complex numbers have no order, so \`${operator}\` cannot compare them`, adviceForReal(value));
  }
  const value = share(unifyComplex(context, operands, { name: operator, span }), (shared) => {
    const [a, b] = shared.map(partsOf);
    const [re, im] = a.map((part, index) => compare(operator, part, b[index], span));
    return operator === "=="
      ? conditional(re, im, truth(false, span), span)
      : conditional(re, truth(true, span), im, span);
  });
  return { value };
}
