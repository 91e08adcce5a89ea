/** One operation on bundles, done once where the lanes agree and on vectors where they do not. */
import type { StableValues } from "../../ir/analysis/stable-values.ts";
import { emitOperation, type Operation } from "../../llvm/body.ts";
import type { Value } from "../../llvm/unit.ts";
import type { ScalarType } from "../../numeric/scalar.ts";
import { combineShapes } from "../shapes.ts";
import { toVector, type Bundle } from "./bundle.ts";
import type { Lanes } from "./lanes.ts";
import { narrowBits } from "./narrowing.ts";

export function emitOnBundles(
  lanes: Lanes,
  operation: Operation,
  operands: readonly Bundle[],
  narrowing?: StableValues,
): Bundle {
  const type = operation.type as ScalarType;
  const shape = combineShapes(
    operation,
    operands.map((operand) => operand.shape),
  );
  if (shape === "varying") return { type, shape, value: emitVarying(lanes, operation, operands, narrowing) };
  const values = operands.map(({ value }) => value);
  return { type, shape, value: emitOperation(lanes.scalar, operation, values) };
}

function emitVarying(
  lanes: Lanes,
  operation: Operation,
  operands: readonly Bundle[],
  narrowing?: StableValues,
): Value {
  const { unit, vector } = lanes;
  const values = operands.map((operand) => toVector(lanes, operand));
  if (isRunTimeDivision(operation)) return emitDivision(lanes, operation.operator, operation.type, values);
  const bits = narrowing && narrowBits(operation, narrowing);
  if (!bits) return emitOperation(vector, operation, values);
  // LLVM cancels the widening of one result against the narrowing of the next operand.
  const narrow = unit.type(`<${lanes.count} x i${bits}>`);
  const narrowed = values.map((value, n) =>
    operands[n].type === "int" ? unit.builder.CreateTrunc(value, narrow) : value,
  );
  const result = emitOperation(vector, operation, narrowed);
  return operation.kind === "compare" ? result : unit.builder.CreateSExt(result, vector.type("int"));
}

function isRunTimeDivision(
  operation: Operation,
): operation is Operation & { operator: "/" | "%"; type: "int" | "unsigned" } {
  return (
    operation.kind === "binary" &&
    (operation.operator === "/" || operation.operator === "%") &&
    (operation.type === "int" || operation.type === "unsigned") &&
    operation.right.kind !== "constant"
  );
}

/**
 * Neither x86 nor Arm divides vectors of integers, but a quotient of 32-bit numbers in `double` truncates to the exact
 * one.
 */
function emitDivision(
  lanes: Lanes,
  operator: "/" | "%",
  type: "int" | "unsigned",
  [left, right]: readonly Value[],
): Value {
  const { vector, unit } = lanes;
  const equals = (value: number): Value => vector.compare("==", type, right, vector.constant(type, value));
  const isMinusOne = type === "int" ? equals(-1) : vector.constant("bool", 0);
  const divisor = vector.select(
    unit.builder.CreateOr(equals(0), isMinusOne),
    vector.constant(type, 1),
    right,
  );
  const [a, b] = [left, divisor].map((operand) => vector.convert(type, "double", operand));
  const exact = vector.binary("/", "double", a, b);
  const quotient = unit.builder[type === "int" ? "CreateFPToSI" : "CreateFPToUI"](exact, vector.type(type));
  if (operator === "/") return vector.select(isMinusOne, vector.unary("negate", type, left), quotient);
  return vector.binary("-", type, left, vector.binary("*", type, quotient, divisor));
}
