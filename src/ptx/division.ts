/**
 * Correctly rounded floating division, as a multiplication by the reciprocal and one correction:
 *
 *     q = a * r        a / b = fma(fma(-b, q, a), r, q)        where r is 1 / b, rounded
 *
 * NVIDIA's own division takes the same steps, but works out `r` each time, and calls a slow subroutine for a dividend
 * that is zero or tiny, which holds up the whole warp. Here LLVM folds `r` for a constant, shares it among the divisions
 * by one value and moves it out of loops. Zeros take the quick way, and tiny dividends are scaled.
 *
 * Why it is exact, with p bits and both operands scaled into [1, 2): `q` is less than 1.5 units in the last place from
 * a / b. The correction can round wrongly only if a / b is next to a midpoint, which then is half a unit from `q`. So the
 * remainder is exact, and the error that is left, under b * 2^(-2p-1) (half that if a < b), is less than the least
 * distance of a quotient from a midpoint, 2^(1-2p) / b (half that if a < b).
 */
import { isConstant } from "../ir/build.ts";
import { Arithmetic } from "../llvm/arithmetic.ts";
import type { Body, Operation } from "../llvm/body.ts";
import type { llvm, Unit, Value } from "../llvm/unit.ts";
import { bitcastScalar } from "../numeric/arithmetic.ts";
import { isFloating, type FloatingType } from "../numeric/scalar.ts";
import { ORDINARY, ORDINARY_DOUBLE } from "./platform.ts";

/**
 * Exponents. From `least` up, a remainder loses no bits to underflow. `scale` lifts the `smallest` number above that.
 */
const FORMATS = {
  float: { ordinary: ORDINARY.reciprocal, least: -100, smallest: -149, scale: 64, bits: "int" },
  double: { ordinary: ORDINARY_DOUBLE, least: -960, smallest: -1074, scale: 128, bits: "long" },
} as const;

/** For a unit's prelude. As functions, the rare ways take a kernel neither registers nor time to compile. */
export const RARE_DIVISIONS = Object.keys(FORMATS)
  .map((type) => `declare ${type} @divide_${type}(${type}, ${type}) noinline nounwind readnone`)
  .join("\n");

const defined = new WeakMap<Unit, Map<FloatingType, llvm.Function>>();

/** A `Surroundings.operation`. It may end in another block than it began in. */
export function divideQuickly(operation: Operation, body: Body): Value | undefined {
  return guarded(attemptReciprocal(operation, body) ?? attemptDivision(operation, body), body, ({ mend }) =>
    mend(),
  );
}

/** The same, for a kernel that has no registers to spare for a call. Tiny dividends are slow. */
export function divideWithoutCall(operation: Operation, body: Body): Value | undefined {
  return guarded(attemptDivision(operation, body), body, ({ operands: [a, b] }) => {
    body.unit.call("gpu.keepLoads"); // or LLVM would divide first, and select
    return body.unit.builder.CreateFDiv(a, b);
  });
}

function guarded(
  division: Division | undefined,
  { unit }: Body,
  mend: (division: Division) => Value,
): Value | undefined {
  if (!division?.isExact) return division?.quotient;
  const result = unit.slot(division.quotient);
  unit.when(unit.builder.CreateNot(division.isExact), () => unit.builder.CreateStore(mend(division), result));
  return unit.read(result);
}

export interface Division {
  readonly operands: readonly Value[];
  readonly quotient: Value;
  /** Undefined if it always is. */
  readonly isExact?: Value;
  /** Emits the division for rare operands. */
  readonly mend: () => Value;
}

/** It has no branch. */
export function attemptDivision(operation: Operation, body: Body): Division | undefined {
  if (operation.kind !== "binary" || operation.operator !== "/") return undefined;
  const { type, left, right } = operation;
  if (!isFloating(type) || left.kind === "constant") return undefined;
  const known = right.kind === "constant" ? Math.log2(Math.abs(Number(right.value))) : undefined;
  // LLVM multiplies in place of dividing by a power of two.
  if (right.kind === "constant" && Math.abs(Number(right.value)) === 2 ** Math.round(known!))
    return undefined;
  const division = new Divider(body.unit, type).emit(
    body.value(left),
    body.value(right),
    known !== undefined,
  );
  const isWhole = left.kind === "convert" && !isFloating(left.operand.type);
  return isWhole && Math.abs(known ?? Infinity) < TAME_EXPONENT
    ? { ...division, isExact: undefined }
    : division;
}

function attemptReciprocal(operation: Operation, body: Body): Division | undefined {
  if (operation.kind !== "binary" || operation.operator !== "/" || operation.type !== "float")
    return undefined;
  if (!isConstant(operation.left, 1)) return undefined;
  return new Divider(body.unit, "float").emitReciprocal(body.value(operation.right));
}

/** An integer over a constant within this many powers of two of 1 is never rare. */
const TAME_EXPONENT = 60;

interface Attempt {
  readonly quotient: Value;
  readonly isExact: Value;
}

class Divider {
  private readonly arithmetic: Arithmetic;
  private readonly format: (typeof FORMATS)[FloatingType];

  constructor(
    private readonly unit: Unit,
    private readonly type: FloatingType,
  ) {
    this.arithmetic = new Arithmetic(unit);
    this.format = FORMATS[type];
  }

  emit(a: Value, b: Value, isKnown: boolean): Division {
    const { unit } = this;
    const reciprocal = isKnown ? unit.builder.CreateFDiv(this.power(0), b) : this.reciprocal(b);
    const { quotient, isExact } = this.attempt(a, b, reciprocal);
    return { operands: [a, b], quotient, isExact, mend: () => unit.call(this.rareDivision(), a, b) };
  }

  /** A `float`'s needs no correction, and the result shows whether the operand was ordinary. */
  emitReciprocal(b: Value): Division {
    const [one, quotient] = [this.power(0), this.reciprocal(b)];
    const isExact = this.hasSize(quotient, ">=", 1 - this.format.ordinary.to);
    return { operands: [one, b], quotient, isExact, mend: () => this.unit.call(this.rareDivision(), one, b) };
  }

  private reciprocal(b: Value): Value {
    return this.unit.call(this.type === "float" ? "gpu.reciprocal" : "gpu.reciprocal.double", b);
  }

  private attempt(a: Value, b: Value, reciprocal: Value): Attempt {
    const { arithmetic, type } = this;
    const { builder } = this.unit;
    const { ordinary, least, bits } = this.format;
    const estimate = builder.CreateFMul(a, reciprocal);
    const corrected = arithmetic.fma(type, [this.remainder(a, b, estimate), reciprocal, estimate]);
    // The correction turns −0 into +0.
    const sign = builder.CreateAnd(this.bitsOf(estimate), this.signBit());
    const quotient = arithmetic.bitcast(type, builder.CreateOr(this.bitsOf(corrected), sign));
    const isZero =
      type === "float"
        ? builder.CreateFCmpOEQ(a, arithmetic.constant(type, 0))
        : builder.CreateICmpEQ(
            builder.CreateAnd(this.bitsOf(a), builder.CreateNot(this.signBit())),
            arithmetic.constant(bits, 0),
          );
    const isLarge = builder.CreateAnd(this.hasSize(a, ">=", least), this.hasSize(estimate, ">=", least));
    // Waves are divided by 1 wherever nothing damps them, and fade into subnormals there.
    const isOne = type === "float" ? builder.CreateFCmpOEQ(b, this.power(0)) : builder.getFalse();
    const tests = [
      this.hasSize(b, ">=", ordinary.from),
      this.hasSize(b, "<", ordinary.to),
      builder.CreateOr(builder.CreateOr(isLarge, isZero), isOne),
      this.hasSize(estimate, "<", ordinary.to),
    ];
    return { quotient, isExact: tests.reduce((all, test) => builder.CreateAnd(all, test)) };
  }

  private rareDivision(): llvm.Function {
    const { unit, type } = this;
    const { builder } = unit;
    const functions = defined.get(unit) ?? defined.set(unit, new Map()).get(unit)!;
    if (functions.has(type)) return functions.get(type)!;
    const division = unit.function(`divide_${type}`);
    unit.define(division, ([a, b]) => {
      const scaled = builder.CreateFMul(a, this.power(this.format.scale));
      const { quotient, isExact } = this.attempt(scaled, b, this.reciprocal(b));
      const result = unit.slot(this.scaledBack(scaled, b, quotient));
      unit.when(builder.CreateNot(isExact), () => builder.CreateStore(builder.CreateFDiv(a, b), result));
      builder.CreateRet(unit.read(result));
    });
    functions.set(type, division);
    return division;
  }

  /** A subnormal result is rounded twice. That goes wrong only at a tie, which the remainder then settles. */
  private scaledBack(a: Value, b: Value, quotient: Value): Value {
    const { arithmetic, type } = this;
    const { builder } = this.unit;
    const { scale, smallest, bits } = this.format;
    const rounded = builder.CreateFMul(quotient, this.power(-scale));
    const lost = builder.CreateFSub(quotient, builder.CreateFMul(rounded, this.power(scale)));
    const isTie = builder.CreateFCmpOEQ(
      arithmetic.unary("abs", type, lost),
      this.power(smallest - 1 + scale),
    );
    const remainder = this.remainder(a, b, quotient);
    const signs = [remainder, b, lost].map((x) => this.bitsOf(x)).reduce((x, y) => builder.CreateXor(x, y));
    const liesBeyond = builder.CreateAnd(
      builder.CreateFCmpUNE(remainder, arithmetic.constant(type, 0)),
      builder.CreateICmpSGE(signs, arithmetic.constant(bits, 0)),
    );
    const other = builder.CreateFMul(builder.CreateFAdd(quotient, lost), this.power(-scale));
    return arithmetic.select(builder.CreateAnd(isTie, liesBeyond), other, rounded);
  }

  private remainder(a: Value, b: Value, quotient: Value): Value {
    return this.arithmetic.fma(this.type, [this.unit.builder.CreateFNeg(b), quotient, a]);
  }

  /**
   * Compares a magnitude with 2^exponent; false for a NaN. The high word of a `double`, read as a `float`, has the
   * same order, and most GPUs compare that far sooner.
   */
  private hasSize(x: Value, order: "<" | ">=", exponent: number): Value {
    const { arithmetic, unit } = this;
    let bound = 2 ** exponent;
    if (this.type === "double") {
      const high = unit.builder.CreateLShr(this.bitsOf(x), unit.int64(32));
      x = arithmetic.bitcast("float", unit.int.of(high));
      bound = Number(bitcastScalar("int", "float", (exponent + 1023) << 20));
    }
    const magnitude = arithmetic.unary("abs", "float", x);
    return arithmetic.compare(order, "float", magnitude, arithmetic.constant("float", bound));
  }

  private power(exponent: number): Value {
    return this.arithmetic.constant(this.type, 2 ** exponent);
  }

  private bitsOf(x: Value): Value {
    return this.arithmetic.bitcast(this.format.bits, x);
  }

  private signBit(): Value {
    return this.bitsOf(this.arithmetic.constant(this.type, -0));
  }
}
