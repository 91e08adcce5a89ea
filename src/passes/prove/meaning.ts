/** Reads integer expressions as linear values and `bool`s as claims. Whatever might wrap becomes a new unknown. */
import { extent } from "../../ir/build.ts";
import type { Expression, Grid, Variable } from "../../ir/ir.ts";
import { highest, lowest } from "../../numeric/arithmetic.ts";
import { BYTES, isFloating, type ComparisonOperator, type ScalarType } from "../../numeric/scalar.ts";
import type { Facts } from "./facts.ts";
import {
  atMost,
  below,
  both,
  exactly,
  keyOf,
  minus,
  negate,
  only,
  OPAQUE,
  plus,
  sizeOf,
  times,
  within,
  type Claim,
  type Linear,
  type Unknown,
} from "./linear.ts";

/** Past these, a value or a condition is not followed further. */
const MAX_TERMS = 6;
const MAX_CLAIM_SIZE = 24;
const MAX_CASE_DEPTH = 4;

const ZERO = exactly(0);

type Binary = Extract<Expression, { kind: "binary" }>;

function isInteger(type: string): boolean {
  return type !== "string" && !isFloating(type);
}

function comparison(operator: ComparisonOperator, a: Linear, b: Linear): Claim {
  if (operator === "==" || operator === "!=")
    return { kind: operator === "==" ? "zero" : "notZero", value: minus(a, b) };
  const [small, large] = operator.startsWith("<") ? [a, b] : [b, a];
  return operator.endsWith("=") ? atMost(small, large) : below(small, large);
}

export class Meaning {
  private readonly values = new Map<Variable, Linear>();
  private readonly claims = new Map<Variable, Claim>();
  /** One operation on the same operands is one unknown. */
  private readonly results = new Map<string, Linear>();
  private count = 0;
  private cell?: { readonly grid: Grid; readonly position: readonly Linear[] };

  constructor(private readonly facts: Facts) {}

  /** Makes the position of a kernel's cell, of which nothing is known yet. */
  enterKernel(grid: Grid): readonly Linear[] {
    this.cell = { grid, position: grid.size.map(() => this.unknown("int")) };
    return this.cell.position;
  }

  define(target: Variable, value: Expression): void {
    if (target.type === "bool") {
      const claim = this.claim(value);
      this.claims.set(target, sizeOf(claim) <= MAX_CLAIM_SIZE ? claim : OPAQUE);
    } else if (isInteger(target.type)) this.values.set(target, this.value(value));
  }

  /** From here on it holds some other value. */
  renew(target: Variable): void {
    this.claims.delete(target);
    if (target.type !== "bool" && isInteger(target.type)) this.values.set(target, this.unknown(target.type));
  }

  /** That position + offset is an index along the axis. */
  isInside(axis: number, offset: number, staggered: boolean): Claim {
    const { grid, position } = this.cell!;
    const count = this.value(extent({ grid, stagger: grid.size.map(() => staggered) }, axis));
    return within(plus(position[axis], exactly(offset)), ZERO, count);
  }

  claim(condition: Expression): Claim {
    switch (condition.kind) {
      case "constant":
        return atMost(exactly(1), exactly(condition.value));
      case "variable":
        return this.claims.get(condition) ?? OPAQUE;
      case "outside":
        return negate(this.isInside(condition.axis, condition.offset, condition.staggered));
      case "unary":
        return condition.operator === "not" ? negate(this.claim(condition.operand)) : OPAQUE;
      case "binary": {
        const { operator, left, right } = condition;
        if (operator !== "&" && operator !== "|") return OPAQUE;
        return { kind: operator === "&" ? "and" : "or", left: this.claim(left), right: this.claim(right) };
      }
      case "compare":
        if (!isInteger(condition.left.type)) return OPAQUE;
        return comparison(condition.operator, this.value(condition.left), this.value(condition.right));
      default:
        return OPAQUE;
    }
  }

  value(expression: Expression): Linear {
    const { type } = expression;
    if (expression.kind === "constant") return exactly(expression.value);
    if (type === "bool") return this.either(type, this.claim(expression), exactly(1), ZERO);
    switch (expression.kind) {
      case "variable":
        if (!this.values.has(expression)) this.renew(expression);
        return this.values.get(expression)!;
      case "position":
        return this.cell!.position[expression.axis];
      case "convert":
        return isInteger(expression.operand.type)
          ? this.wrapped(type, this.value(expression.operand))
          : this.unknown(type);
      case "unary": {
        const operand = this.value(expression.operand);
        const negated = this.wrapped(type, times(operand, -1n));
        if (expression.operator === "abs") return this.either(type, atMost(ZERO, operand), operand, negated);
        return expression.operator === "negate" ? negated : this.unknown(type);
      }
      case "binary":
        return this.binary(expression, this.value(expression.left), this.value(expression.right));
      case "select": {
        const condition = this.claim(expression.condition);
        const then = this.valueIf(condition, expression.then);
        return this.either(type, condition, then, this.valueIf(negate(condition), expression.otherwise));
      }
      default:
        return this.unknown(type);
    }
  }

  private valueIf(condition: Claim, expression: Expression): Linear {
    return this.facts.scope(() => {
      this.facts.assume(condition);
      return this.value(expression);
    });
  }

  private unknown(type: Expression["type"], cases?: Unknown["cases"]): Linear {
    const scalar = type as ScalarType;
    const range = { id: this.count++, lowest: BigInt(lowest(scalar)), highest: BigInt(highest(scalar)) };
    const depths = (cases ?? []).flatMap(({ value }) => value.terms.map(([{ depth }]) => depth + 1));
    const depth = Math.max(0, ...depths);
    return only(depth > MAX_CASE_DEPTH ? { ...range, depth: 0 } : { ...range, depth, cases });
  }

  private either(type: Expression["type"], when: Claim, then: Linear, otherwise: Linear): Linear {
    return this.unknown(type, [
      { when, value: then },
      { when: negate(when), value: otherwise },
    ]);
  }

  private resultOf(operation: string, type: Expression["type"], ...operands: Linear[]): Linear {
    const key = [operation, type, ...operands.map(keyOf)].join(" ");
    if (!this.results.has(key)) this.results.set(key, this.unknown(type));
    return this.results.get(key)!;
  }

  /** An exact result, once it is stored in a type. */
  private wrapped(type: Expression["type"], exact: Linear): Linear {
    const scalar = type as ScalarType;
    const fits = both(atMost(exactly(lowest(scalar)), exact), atMost(exact, exactly(highest(scalar))));
    return exact.terms.length <= MAX_TERMS && this.facts.proves(fits)
      ? exact
      : this.resultOf("wrap", type, exact);
  }

  private binary({ operator, type }: Binary, a: Linear, b: Linear): Linear {
    if (operator === "+") return this.wrapped(type, plus(a, b));
    if (operator === "-") return this.wrapped(type, minus(a, b));
    if (operator === "*" && a.terms.length === 0) return this.wrapped(type, times(b, a.constant));
    if (operator === "*" && b.terms.length === 0) return this.wrapped(type, times(a, b.constant));
    if (operator === "min") return this.either(type, atMost(a, b), a, b);
    if (operator === "max") return this.either(type, atMost(b, a), a, b);
    const isShift = b.terms.length === 0 && b.constant >= 0n && b.constant < 8 * BYTES[type];
    if (operator === "<<" && isShift) return this.wrapped(type, times(a, 1n << b.constant));
    const result = this.resultOf(operator, type, a, b);
    if (operator === ">>" && isShift) this.learnQuotient(result, a, exactly(1n << b.constant));
    else if (operator === "/") this.learnQuotient(result, a, b);
    else if (operator === "%") this.learnRemainder(result, a, b);
    else if (operator === "&") for (const mask of [a, b]) this.learnNoLarger(result, mask);
    return result;
  }

  /** Where the bound is not negative, the result lies from 0 to it. */
  private learnNoLarger(result: Linear, bound: Linear): boolean {
    const known = this.facts.proves(atMost(ZERO, bound));
    if (known) this.facts.assume(both(atMost(ZERO, result), atMost(result, bound)));
    return known;
  }

  private learnQuotient(quotient: Linear, a: Linear, b: Linear): void {
    if (!this.facts.proves(below(ZERO, b)) || !this.learnNoLarger(quotient, a) || b.terms.length > 0) return;
    this.facts.assume(within(minus(a, times(quotient, b.constant)), ZERO, b));
  }

  private learnRemainder(remainder: Linear, a: Linear, b: Linear): void {
    if (!this.facts.proves(below(ZERO, b))) return;
    this.facts.assume(both(below(remainder, b), below(times(b, -1n), remainder)));
    this.learnNoLarger(remainder, a);
  }
}
