/**
 * Reads of one row at an index that follows the cell's, such as `(2 * i + 1) % n` or `i / 2` between the grids of a
 * multigrid method. The lanes' elements lie close together, so whole vectors are loaded and permuted, in a fraction
 * of a gather's time. A lane that turns out to lie elsewhere, as where the index wraps, is loaded by itself.
 */
import { MAX_CELLS_PER_AXIS } from "../../ir/ir.ts";
import type { Value } from "../../llvm/unit.ts";
import { BYTES, type ScalarType } from "../../numeric/scalar.ts";
import { prefetch } from "../prefetch.ts";
import type { Stride } from "../strides.ts";
import { laneReader, varying } from "./bundle.ts";
import type { Lanes } from "./lanes.ts";

/** Each unit of slope takes one more load. */
const STEEPEST = 4;
const WORD = BYTES.int;

/** The index from which vectors are loaded, and each lane's distance from there. Both are `int`s. */
export interface Placement {
  readonly start: Value;
  readonly offsets: Value;
}

/** Gives what `place` would, perhaps without running it. */
export type Recall = (place: () => Placement) => Placement;

/** A row with room for `length` elements, an `i64`, and the `int`s at which the lanes read it. */
export interface StridedRead extends Stride {
  readonly type: ScalarType;
  readonly row: Value;
  readonly length: Value;
  readonly indices: Value;
  readonly recall?: Recall;
}

export function suitsStridedLoad({ count, width }: Lanes, type: ScalarType, slope: number): boolean {
  const fits = BYTES[type] >= WORD && count * BYTES[type] in width.set.permutes;
  return fits && slope !== 0 && Math.abs(slope) <= STEEPEST;
}

export function loadStrided(lanes: Lanes, read: StridedRead, mask: Value): Value {
  const { unit, scalar, vector, memory, count } = lanes;
  const { type, row, length, indices, slope } = read;
  const vectors = Math.ceil(Math.abs(slope));
  const lead = vectors * (slope > 0 ? count / 2 : count / 2 - 1);
  const place = (): Placement => {
    // Jumps come at the ends of a row, so the middle lane is with the majority. If it rests, its index may be any.
    const middle = lanes.extract("int", indices, unit.int32(count / 2));
    const last = unit.int.of(unit.long.min(length, MAX_CELLS_PER_AXIS));
    const start = unit.int.subtract(scalar.binary("min", "unsigned", middle, last), lead);
    return { start, offsets: vector.binary("-", "int", indices, lanes.splat("int", start)) };
  };
  const { start, offsets } = read.recall?.(place) ?? place();
  const isFrom = (nth: number): Value =>
    vector.compare(">=", "unsigned", offsets, vector.constant("int", nth * count));

  const first = memory.advance(type, row, unit.long.of(start));
  // These addresses take long to work out, so few loads are under way at once. The next row of cells reads these.
  const below = memory.advance(type, first, unit.long.multiply(length, vectors));
  for (let n = 0; read.isNewRow && n < vectors; n++)
    prefetch(lanes, memory.advance(type, below, n * count), "second");
  const picked = Array.from({ length: vectors }, (_, n) =>
    permute(lanes, type, lanes.load(type, memory.advance(type, first, n * count)), offsets),
  ).reduce((earlier, later, n) => vector.select(isFrom(n), later, earlier));
  return withStrays(lanes, read, { start, offsets }, picked, unit.builder.CreateAnd(mask, isFrom(vectors)));
}

/** Each lane takes the one at its offset, modulo their number. */
function permute(
  { unit, vector, count, width }: Lanes,
  type: ScalarType,
  values: Value,
  offsets: Value,
): Value {
  const { builder } = unit;
  const bytes = count * BYTES[type];
  const [name, word] = width.set.permutes[bytes]!;
  const [words, places] = [word, "i32"].map((each) => `<${bytes / WORD} x ${each}>`);
  let chosen = offsets;
  if (BYTES[type] > WORD) {
    const long = (value: bigint): Value => vector.constant("long", value);
    const low = builder.CreateShl(vector.convert("unsigned", "long", offsets), long(1n));
    chosen = builder.CreateOr(low, builder.CreateShl(builder.CreateOr(low, long(1n)), long(32n)));
  }
  const permuted = unit.call(
    unit.declare(name, words, [words, places]),
    builder.CreateBitCast(values, unit.type(words)),
    builder.CreateBitCast(chosen, unit.type(places)),
  );
  return builder.CreateBitCast(permuted, vector.type(type));
}

function withStrays(
  lanes: Lanes,
  { type, row }: StridedRead,
  { start, offsets }: Placement,
  picked: Value,
  strays: Value,
): Value {
  const { unit, vector, memory } = lanes;
  const values = unit.slot(picked);
  unit.seldom(lanes.any(strays), () => {
    const offsetIn = laneReader(lanes, varying("int", offsets));
    lanes.forEach(strays, (lane) => {
      const value = memory.load(type, memory.advance(type, row, unit.int.add(start, offsetIn(lane))));
      const isLane = vector.compare("==", "int", lanes.countFrom(unit.int32(0)), lanes.splat("int", lane));
      unit.builder.CreateStore(vector.select(isLane, lanes.splat(type, value), unit.read(values)), values);
    });
  });
  return unit.read(values);
}
