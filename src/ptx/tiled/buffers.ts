/** The room that a tile's operands take in shared memory. */
import type { Operand } from "../../ir/tiling/turn.ts";
import { threadCount, tileLength, type TileShape } from "../../llvm/tiled-abi.ts";
import { BYTES, type ScalarType } from "../../numeric/scalar.ts";
import { PACKET_BYTES } from "../packet-sizes.ts";

export type Outline = Pick<TileShape, "threads" | "cells" | "depth">;

export function stagedType({ from: { plane } }: Operand): ScalarType {
  return BYTES[plane.type] < 4 ? "int" : plane.type;
}

export function widthOf({ side }: Operand, shape: Outline): number {
  return side === undefined ? 1 : tileLength(shape, side);
}

/** The padding puts the stores of lanes that are abreast in different banks. */
export function rowBytes(operand: Operand, shape: Outline): number {
  return (
    widthOf(operand, shape) * BYTES[stagedType(operand)] + (operand.side === undefined ? 0 : PACKET_BYTES)
  );
}

export function bufferBytes(operands: readonly Operand[], shape: Outline): number {
  return operands.reduce((bytes, operand) => bytes + shape.depth * rowBytes(operand, shape), 0);
}

export function loadsPerThread(operand: Operand, shape: Outline): number {
  return Math.ceil((shape.depth * widthOf(operand, shape)) / threadCount(shape));
}
