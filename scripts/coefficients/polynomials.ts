/** The polynomials that the library evaluates, each by the formula that it completes. */
import type { FloatingType } from "../../src/numeric/scalar.ts";
import type { Goal } from "./fit.ts";
import * as R from "./real.ts";
import { divide, multiply, ONE, type Real } from "./real.ts";

export interface Polynomial {
  readonly name: string;
  readonly type: FloatingType;
  readonly formula: string;
  readonly range: readonly [number, number];
  readonly goal: (v: Real) => Goal;
  /** The error allowed in the formula, in roundoffs. */
  readonly tolerance: number;
}

/** For `exact = base + factor × P`. */
function completing(exact: Real, base: Real, factor: Real): Goal {
  return { value: divide(exact - base, factor), weight: divide(factor, exact) };
}

/** For `f(x) = x + x³ P(x²)`. */
function odd(f: (x: Real) => Real): (v: Real) => Goal {
  return (v) => {
    const x = R.sqrt(v);
    return completing(f(x), x, multiply(x, v));
  };
}

/** For `2 atanh(s) = 2s + s³ P(s²)`. */
function logOfRatio(v: Real): Goal {
  const s = R.sqrt(v);
  return completing(2n * R.atanh(s), 2n * s, multiply(s, v));
}

/** The same, with P's constant term of 2/3 taken out. */
function preciseLogOfRatio(v: Real): Goal {
  const { value, weight } = logOfRatio(v);
  return { value: divide(value - (2n * ONE) / 3n, v), weight: multiply(weight, v) };
}

function erfNearZero(v: Real): Goal {
  const x = R.sqrt(v);
  return completing(R.erf(x), x, x);
}

/** The floor on the weight keeps the fit close where erf is all but 1. */
function erfTail(floor: number): (v: Real) => Goal {
  return (v) => {
    const complement = ONE - R.erf(ONE + v);
    return { value: R.log(complement), weight: complement + R.real(floor) };
  };
}

/** Each range is a little wider than argument reduction leaves it, to allow for that reduction's roundings. */
function polynomialsOf(type: FloatingType): Polynomial[] {
  const single = type === "float";
  const entry = (
    name: string,
    formula: string,
    range: readonly [number, number],
    goal: (v: Real) => Goal,
    tolerance = 0.2,
  ): Polynomial => ({ name, type, formula, range, goal, tolerance });
  const oddEntry = (name: string, f: (x: Real) => Real, high: number): Polynomial =>
    entry(name, `${name}(x) = x + x³ P(x²)`, [0, high], odd(f));
  const angleSquared = single ? 0.637 : 0.617;

  return [
    entry("exp", "exp(v) = 1 + v + v² P(v)", [-0.3467, 0.3467], (v) =>
      completing(R.exp(v), ONE + v, multiply(v, v)),
    ),
    entry("exp2", "exp2(v) = 1 + v P(v)", [-0.5, 0.5], (v) => completing(R.exp(multiply(v, R.LN2)), ONE, v)),
    single
      ? entry("log", "log(1 + v) = v + v² P(v)", [-0.293, 0.4143], (v) =>
          completing(R.log(ONE + v), v, multiply(v, v)),
        )
      : entry("log", "2 atanh(s) = 2s + s³ P(s²)", [0, 0.02944], logOfRatio),
    entry(
      "precise_log",
      "2 atanh(s) = 2s + s³ (2/3 + s² P(s²))",
      [0, 0.02944],
      preciseLogOfRatio,
      single ? 0.004 : 0.0005,
    ),
    oddEntry("sin", R.sin, angleSquared),
    entry("cos", "cos(x) = 1 + x² P(x²)", [0, angleSquared], (v) => completing(R.cos(R.sqrt(v)), ONE, v)),
    oddEntry("asin", R.asin, 0.25),
    oddEntry("atan", R.atan, 1),
    oddEntry("sinh", R.sinh, 1),
    oddEntry("tanh", R.tanh, 0.5625),
    entry("erf", "erf(x) = x + x P(x²)", [0, 1], erfNearZero, 0.8),
    entry("erf_tail", "erf(1 + v) = 1 - exp(P(v))", [0, single ? 3 : 5], erfTail(single ? 1e-6 : 1e-15), 0.8),
  ];
}

export const POLYNOMIALS: readonly Polynomial[] = [...polynomialsOf("float"), ...polynomialsOf("double")];
