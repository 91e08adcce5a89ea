import { expect, test } from "vitest";
import {
  binary,
  compare,
  constant,
  convert,
  FALSE,
  fma,
  int,
  not,
  select,
  variable,
} from "../../src/ir/build.ts";

const x = variable("x", "float");
const n = variable("n", "int");
const float = (value: number): ReturnType<typeof constant> => constant("float", value);

test("constants fold as they run", () => {
  expect(binary("+", int(2 ** 31 - 1), int(1))).toEqual(int(-(2 ** 31)));
  expect(convert("long", int(-3))).toEqual(constant("long", -3n));
  expect(fma(float(1 + 2 ** -12), float(1 + 2 ** -12), float(-1))).toEqual(float(2 ** -11 + 2 ** -24));
});

test("identities that keep every bit are applied", () => {
  expect(binary("+", float(-0), x)).toBe(x);
  expect(binary("-", x, float(0))).toBe(x);
  expect(binary("*", n, int(0))).toEqual(int(0));
  expect(convert("float", convert("double", x))).toBe(x);
  expect(compare("<", n, n)).toEqual(FALSE);
  expect(select(not(variable("c", "bool")), n, int(1))).toMatchObject({ then: int(1), otherwise: n });
});

test("identities that fail for −0, NaN or large values are not", () => {
  expect(binary("+", x, float(0)).kind).toBe("binary");
  expect(binary("*", x, float(0)).kind).toBe("binary");
  expect(compare("==", x, x).kind).toBe("compare");
  expect(not(compare("<", x, float(1))).kind).toBe("unary");
  expect(convert("int", convert("float", n)).kind).toBe("convert");
  expect(convert("int", convert("byte", n)).kind).toBe("convert");
});
