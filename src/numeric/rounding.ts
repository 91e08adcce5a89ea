/** Exact binary numbers, and their one rounding to `float` or `double`. */
import type { FloatingType } from "./scalar.ts";

/** The value `significand × 2^exponent`. */
export interface Exact {
  readonly significand: bigint;
  readonly exponent: number;
}

/** `lowestExponent` is that of the smallest subnormal. */
const FORMATS = {
  float: { precision: 24, lowestExponent: -149 },
  double: { precision: 53, lowestExponent: -1074 },
} as const;

const view = new DataView(new ArrayBuffer(8));

/** Of a finite number. A zero loses its sign. */
export function toExact(value: number): Exact {
  view.setFloat64(0, Math.abs(value));
  const bits = view.getBigUint64(0);
  const biased = Number(bits >> 52n);
  const magnitude = BigInt.asUintN(52, bits) | (biased === 0 ? 0n : 1n << 52n);
  return { significand: value < 0 ? -magnitude : magnitude, exponent: Math.max(biased, 1) - 1075 };
}

export function addExact(a: Exact, b: Exact): Exact {
  const exponent = Math.min(a.exponent, b.exponent);
  const aligned = (term: Exact): bigint => term.significand << BigInt(term.exponent - exponent);
  return { significand: aligned(a) + aligned(b), exponent };
}

export function multiplyExact(a: Exact, b: Exact): Exact {
  return { significand: a.significand * b.significand, exponent: a.exponent + b.exponent };
}

/** To nearest, ties to even. */
export function roundExact(type: FloatingType, { significand, exponent }: Exact): number {
  if (significand === 0n) return 0;
  if (significand < 0n) return -roundExact(type, { significand: -significand, exponent });
  const { precision, lowestExponent } = FORMATS[type];
  const dropped = Math.max(bitLength(significand) - precision, lowestExponent - exponent, 0);
  return narrow(type, Number(shiftToNearest(significand, dropped)) * powerOfTwo(exponent + dropped));
}

/** Rounds a quotient once. The denominator is positive. */
export function roundQuotient(type: FloatingType, numerator: bigint, denominator: bigint): number {
  if (numerator < 0n) return -roundQuotient(type, -numerator, denominator);
  const shift = bitLength(denominator) + 64;
  const scaled = numerator << BigInt(shift);
  // A last bit that records any remainder keeps an inexact quotient from looking like a tie.
  const sticky = scaled % denominator === 0n ? 0n : 1n;
  return roundExact(type, { significand: (scaled / denominator) | sticky, exponent: -shift });
}

export function narrow(type: FloatingType, value: number): number {
  return type === "float" ? Math.fround(value) : value;
}

function bitLength(value: bigint): number {
  return value.toString(2).length;
}

function shiftToNearest(value: bigint, count: number): bigint {
  if (count === 0) return value;
  const shift = BigInt(count);
  const odd = (value >> shift) & 1n;
  return (value + (1n << (shift - 1n)) - 1n + odd) >> shift;
}

/** Built from bits, since JavaScript does not promise that `2 ** n` is exact. */
function powerOfTwo(exponent: number): number {
  if (exponent > 1023) return Infinity;
  view.setBigUint64(0, exponent < -1022 ? 1n << BigInt(exponent + 1074) : BigInt(exponent + 1023) << 52n);
  return view.getFloat64(0);
}
