/** The value of an expression in all lanes, held as compactly as its shape allows. */
import type { Value } from "../llvm/unit.ts";
import type { ScalarType } from "../numeric/scalar.ts";
import type { Lanes } from "./lanes.ts";
import type { Range } from "./ranges.ts";
import type { Shape } from "./shapes.ts";

export interface Bundle {
  readonly type: ScalarType;
  readonly shape: Shape;
  /** A vector if it is varying, and otherwise the first lane's scalar. */
  readonly value: Value;
  /** Of an `int`, in the running lanes. */
  readonly range?: Range;
}

export function uniform(type: ScalarType, value: Value): Bundle {
  return { type, shape: "uniform", value };
}

export function varying(type: ScalarType, value: Value): Bundle {
  return { type, shape: "varying", value };
}

export function toVector(lanes: Lanes, { type, shape, value }: Bundle): Value {
  if (shape === "varying") return value;
  return shape === "uniform" ? lanes.splat(type, value) : lanes.countFrom(value);
}

/** Prepares here for picking single lanes later, as in a loop over them. */
export function laneReader(lanes: Lanes, { type, shape, value }: Bundle): (lane: Value) => Value {
  if (shape === "uniform") return () => value;
  if (shape === "consecutive") return (lane) => lanes.scalar.binary("+", type, value, lane);
  const spilled = lanes.spill(type, value);
  return (lane) => lanes.memory.load(type, lanes.memory.advance(type, spilled, lane));
}
