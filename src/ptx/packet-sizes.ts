/** How cells fit the words and packets in which a lane moves them. */
import { BYTES, type ScalarType } from "../numeric/scalar.ts";

export const PACKET_BYTES = 16;

/** Bytes are packed four to a word. */
export function wordType(type: ScalarType): ScalarType {
  return BYTES[type] === 1 ? "unsigned" : type;
}

export function cellsPerWord(type: ScalarType): number {
  return BYTES[type] === 1 ? 4 : 1;
}
