import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  bitcastScalar,
  convertScalar,
  evaluateBinary,
  evaluateComparison,
  evaluateUnary,
  fusedMultiplyAdd,
  parseFloatLiteral,
} from "../../src/numeric/arithmetic.ts";

const INT_LOWEST = -(2 ** 31);
const LONG_LOWEST = -(2n ** 63n);
const SEEDED = { seed: 1, numRuns: 3000 };

describe("integers", () => {
  test.each([
    ["+", "int", 2 ** 31 - 1, 1, INT_LOWEST],
    ["-", "unsigned", 0, 1, 2 ** 32 - 1],
    ["*", "int", 2 ** 31 - 1, 2 ** 31 - 1, 1],
    ["*", "long", 2n ** 62n, 2n, LONG_LOWEST],
    ["+", "byte", 200, 100, 44],
    ["/", "int", -7, 2, -3],
    ["/", "int", -1, 2, 0],
    ["/", "int", INT_LOWEST, -1, INT_LOWEST],
    ["/", "long", 5n, 0n, 0n],
    ["%", "int", -7, 2, -1],
    ["%", "int", -4, 2, 0],
    ["<<", "int", 1, 33, 2],
    ["<<", "long", 1n, -1n, LONG_LOWEST],
    [">>", "int", -8, 1, -4],
    [">>", "unsigned", 2 ** 31, 31, 1],
    ["^", "bool", 1, 1, 0],
    ["min", "long", -1n, 1n, -1n],
  ] as const)("%s of %s %s and %s", (operator, type, a, b, expected) => {
    expect(evaluateBinary(operator, type, a, b)).toBe(expected);
  });

  test.each([
    ["negate", "int", 0, 0],
    ["negate", "unsigned", 1, 2 ** 32 - 1],
    ["abs", "int", INT_LOWEST, INT_LOWEST],
    ["abs", "long", -3n, 3n],
    ["not", "bool", 0, 1],
    ["not", "bool", 1, 0],
    ["not", "unsigned", 0, 2 ** 32 - 1],
    ["not", "long", 0n, -1n],
  ] as const)("%s of %s %s", (operator, type, a, expected) => {
    expect(evaluateUnary(operator, type, a)).toBe(expected);
  });
});

describe("floating values", () => {
  test("a float operation rounds to float", () => {
    expect(evaluateBinary("+", "float", 2 ** 24, 1)).toBe(2 ** 24);
    expect(evaluateUnary("sqrt", "float", 2)).toBe(Math.fround(Math.SQRT2));
  });

  test("min and max keep a NaN and order the zeros", () => {
    expect(evaluateBinary("min", "double", 0, -0)).toBe(-0);
    expect(evaluateBinary("max", "double", -0, 0)).toBe(0);
    expect(evaluateBinary("max", "float", 1, NaN)).toBe(NaN);
    expect(evaluateUnary("ceil", "float", -0.5)).toBe(-0);
  });

  test("a NaN is unequal to itself, and the zeros are equal", () => {
    expect(evaluateComparison("==", NaN, NaN)).toBe(false);
    expect(evaluateComparison("!=", NaN, NaN)).toBe(true);
    expect(evaluateComparison("==", 0, -0)).toBe(true);
  });
});

describe("fused multiply-add", () => {
  test.each([
    ["double", 1 + 2 ** -52, 1 - 2 ** -52, -1, -(2 ** -104)],
    ["double", Number.MAX_VALUE, 2, -Number.MAX_VALUE, Number.MAX_VALUE],
    ["double", Number.MAX_VALUE, 2, -Infinity, -Infinity],
    ["double", Number.MIN_VALUE, 0.5, Number.MIN_VALUE, 2 * Number.MIN_VALUE],
    ["double", -Number.MIN_VALUE, 0.5, 0, -0],
    ["double", 2, 3, -6, 0],
    ["double", -0, 3, -0, -0],
    ["double", -0, 3, 0, 0],
    ["double", 0, Infinity, 1, NaN],
    ["double", Infinity, 1, -Infinity, NaN],
    ["float", 2 ** 127, 2, 0, Infinity],
    ["float", 2 ** -149, 1.5, 0, 2 ** -148],
    // The product is a tie, which a sum in double would not break.
    ["float", 4097, 4097, 2 ** -60, 4097 ** 2 + 1],
  ] as const)("%s: %s × %s + %s", (type, a, b, c, expected) => {
    expect(fusedMultiplyAdd(type, a, b, c)).toBe(expected);
  });

  test.each([
    ["float", fc.float()],
    ["double", fc.double()],
  ] as const)("%s: it is the plain operation when the other is idle", (type, numbers) => {
    const property = fc.property(numbers, numbers, (a, b) => {
      expect(fusedMultiplyAdd(type, a, b, -0)).toBe(evaluateBinary("*", type, a, b));
      expect(fusedMultiplyAdd(type, a, 1, b)).toBe(evaluateBinary("+", type, a, b));
    });
    fc.assert(property, SEEDED);
  });
});

describe("casts", () => {
  test.each([
    ["double", "int", -0.9, 0],
    ["double", "int", 1e10, 2 ** 31 - 1],
    ["float", "unsigned", -5, 0],
    ["float", "byte", 300, 255],
    ["double", "long", 2 ** 63, 2n ** 63n - 1n],
    ["double", "long", -Infinity, LONG_LOWEST],
    ["double", "long", NaN, 0n],
    ["int", "byte", 300, 44],
    ["long", "int", 2n ** 31n, INT_LOWEST],
    ["unsigned", "long", 2 ** 32 - 1, 2n ** 32n - 1n],
    ["long", "bool", 2n ** 40n, 1],
    ["double", "bool", NaN, 1],
    ["double", "bool", -0, 0],
    // Just above a tie, which rounding to double first would hide.
    ["long", "float", 2n ** 60n + 2n ** 36n + 1n, 2 ** 60 + 2 ** 37],
    ["long", "double", 2n ** 53n + 1n, 2 ** 53],
  ] as const)("%s to %s of %s", (from, to, a, expected) => {
    expect(convertScalar(from, to, a)).toBe(expected);
  });

  test.each([
    ["float", "unsigned", -1, 0xbf800000],
    ["float", "int", -0, INT_LOWEST],
    ["double", "long", -0, LONG_LOWEST],
    ["double", "long", Number.MIN_VALUE, 1n],
  ] as const)("the bits of %s as %s, and back", (from, to, value, bits) => {
    expect(bitcastScalar(from, to, value)).toBe(bits);
    expect(bitcastScalar(to, from, bits)).toBe(value);
  });
});

describe("literals", () => {
  test.each([
    ["0.1", Math.fround(0.1)],
    [".5f", 0.5],
    ["-2.E1", -20],
    ["1.00000005960464477539062500000001", 1 + 2 ** -23],
    ["1.000000059604644775390625", 1],
    ["1e-45", 2 ** -149],
    ["1e-300", 0],
    ["1e39", Infinity],
    ["1e999999999999", Infinity],
    ["text", NaN],
  ])("%s as a float", (text, expected) => {
    expect(parseFloatLiteral("float", text)).toBe(expected);
  });

  test("nine digits give a float back", () => {
    const property = fc.property(fc.float({ min: 2 ** -149, noDefaultInfinity: true, noNaN: true }), (x) => {
      expect(parseFloatLiteral("float", x.toExponential(8))).toBe(x);
    });
    fc.assert(property, SEEDED);
  });
});
