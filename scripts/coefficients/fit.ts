/** Fits polynomials by weighted least squares at Chebyshev nodes, which comes close to the least worst error. */
import type { FloatingType } from "../../src/numeric/scalar.ts";
import { cos, divide, multiply, ONE, PI, real, round, type Real } from "./real.ts";

/** What the polynomial should be at one point, and the relative error in the result per unit that it is off. */
export interface Goal {
  readonly value: Real;
  readonly weight: Real;
}

export interface Fit {
  /** From the constant term up, each exact in the type. */
  readonly coefficients: readonly number[];
  /** The worst weighted error at the nodes, in units of the type's roundoff. */
  readonly error: number;
}

interface Sample extends Goal {
  readonly at: Real;
}

const NODES = 120;
const MOST_TERMS = 30;
const ROUNDOFF = { float: 2 ** -24, double: 2 ** -53 };

/** From 0 to 1. */
const CHEBYSHEV_NODES = Array.from(
  { length: NODES },
  (_, k) => (ONE - cos((PI * BigInt(2 * k + 1)) / BigInt(2 * NODES))) / 2n,
);

/** The shortest polynomial whose error is within the tolerance. */
export function fit(
  type: FloatingType,
  [low, high]: readonly [number, number],
  goal: (at: Real) => Goal,
  tolerance: number,
): Fit {
  const points = CHEBYSHEV_NODES.map((node) => real(low) + multiply(node, real(high) - real(low)));
  const samples = points.map((at) => ({ at, ...goal(at) }));
  const powers = moments(samples, () => ONE);
  const values = moments(samples, (sample) => sample.value);
  for (let terms = 1; terms <= MOST_TERMS; terms++) {
    const coefficients = roundedSolution(type, powers, values, terms);
    const error = worstError(samples, coefficients) / ROUNDOFF[type];
    if (error <= tolerance) return { coefficients, error };
  }
  throw new Error(`no ${type} polynomial on [${low}, ${high}] is within ${tolerance} roundoffs`);
}

/** Entry k is the sum of weight² × factor × at^k. */
function moments(samples: readonly Sample[], factor: (sample: Sample) => Real): Real[] {
  let terms = samples.map((sample) => multiply(sample.weight, sample.weight, factor(sample)));
  const sums: Real[] = [];
  while (sums.length < 2 * MOST_TERMS) {
    sums.push(terms.reduce((sum, term) => sum + term));
    terms = terms.map((term, k) => multiply(term, samples[k].at));
  }
  return sums;
}

/** Rounds one coefficient at a time and fits the rest again, so that they make up for its rounding. */
function roundedSolution(type: FloatingType, powers: Real[], values: Real[], terms: number): number[] {
  const rows = Array.from({ length: terms }, (_, row) => [values[row], ...powers.slice(row, row + terms)]);
  // Eliminating from the last unknown leaves row k in terms of unknowns 0 to k alone.
  for (let pivot = terms - 1; pivot > 0; pivot--) {
    for (let row = 0; row < pivot; row++) {
      const ratio = divide(rows[row][pivot + 1], rows[pivot][pivot + 1]);
      rows[row] = rows[row].slice(0, pivot + 1).map((entry, k) => entry - multiply(ratio, rows[pivot][k]));
    }
  }
  const coefficients: number[] = [];
  for (const [value, ...factors] of rows) {
    const rest = coefficients.reduce((left, known, k) => left - multiply(real(known), factors[k]), value);
    coefficients.push(round(type, divide(rest, factors[coefficients.length])));
  }
  return coefficients;
}

function worstError(samples: readonly Sample[], coefficients: readonly number[]): number {
  const exact = coefficients.map(real);
  const errors = samples.map(({ at, value, weight }) => {
    const fitted = exact.reduceRight((sum, coefficient) => multiply(sum, at) + coefficient);
    return Math.abs(round("double", multiply(fitted - value, weight)));
  });
  return Math.max(...errors);
}
