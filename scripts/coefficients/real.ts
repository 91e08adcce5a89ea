/** Real numbers in fixed point, wide enough for all the digits of 2/π that reducing a `double` needs. */
import { roundExact, toExact } from "../../src/numeric/rounding.ts";
import type { FloatingType } from "../../src/numeric/scalar.ts";

/** The value times 2^FRACTION_BITS, so that `+`, `-` and scaling by an integer are bigint's own. */
export type Real = bigint;

export const FRACTION_BITS = 1280n;
export const ONE: Real = 1n << FRACTION_BITS;

export function real(value: number): Real {
  const { significand, exponent } = toExact(value);
  return significand << (FRACTION_BITS + BigInt(exponent));
}

export function round(type: FloatingType, value: Real): number {
  return roundExact(type, { significand: value, exponent: -Number(FRACTION_BITS) });
}

export function multiply(...factors: Real[]): Real {
  return factors.reduce((product, factor) => (product * factor) >> FRACTION_BITS);
}

export function divide(a: Real, b: Real): Real {
  return (a << FRACTION_BITS) / b;
}

export function sqrt(x: Real): Real {
  let root = x + ONE;
  for (;;) {
    const next = (root + divide(x, root)) / 2n;
    if (next >= root) return root;
    root = next;
  }
}

/** Sums a series in which `next` makes term k from the one before, until the terms vanish. */
function series(first: Real, next: (term: Real, k: bigint) => Real): Real {
  let sum = 0n;
  for (let term = first, k = 1n; term > 1n || term < -1n; term = next(term, k++)) sum += term;
  return sum;
}

export function exp(x: Real): Real {
  return series(ONE, (term, k) => multiply(term, x) / k);
}

export function sin(x: Real): Real {
  return series(x, (term, k) => -multiply(term, x, x) / (2n * k * (2n * k + 1n)));
}

export function cos(x: Real): Real {
  return series(ONE, (term, k) => -multiply(term, x, x) / (2n * k * (2n * k - 1n)));
}

export function sinh(x: Real): Real {
  return (exp(x) - exp(-x)) / 2n;
}

export function tanh(x: Real): Real {
  return divide(exp(2n * x) - ONE, exp(2n * x) + ONE);
}

/** Euler's series, which converges for every x. */
export function atan(x: Real): Real {
  const spread = ONE + multiply(x, x);
  const ratio = divide(multiply(x, x), spread);
  return series(divide(x, spread), (term, k) => (multiply(term, ratio) * 2n * k) / (2n * k + 1n));
}

export function asin(x: Real): Real {
  return atan(divide(x, sqrt(ONE - multiply(x, x))));
}

export function atanh(x: Real): Real {
  return series(x, (term, k) => (multiply(term, x, x) * (2n * k - 1n)) / (2n * k + 1n));
}

export const PI = 4n * atan(ONE);
export const LN2 = 2n * atanh(ONE / 3n);

export function log(x: Real): Real {
  if (x > 2n * ONE) return log(x / 2n) + LN2;
  if (x < ONE / 2n) return log(x * 2n) - LN2;
  return 2n * atanh(divide(x - ONE, x + ONE));
}

const ROOT_OF_PI = sqrt(PI);

export function erf(x: Real): Real {
  const sum = series(x, (term, k) => (2n * multiply(term, x, x)) / (2n * k + 1n));
  return divide(2n * multiply(sum, exp(-multiply(x, x))), ROOT_OF_PI);
}
