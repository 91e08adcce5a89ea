/**
 * The neighbours that one trip of the interior loop reads. Rows that run together load what they share once. A
 * 64-byte load at an offset always straddles two cache lines, so such reads are cut from aligned vectors instead,
 * which the loop carries along.
 */
import type { Neighbour } from "../../ir/ir.ts";
import type { Value } from "../../llvm/unit.ts";
import { BYTES, type ScalarType } from "../../numeric/scalar.ts";
import { SCOUT_CACHE_LINE } from "../../runtime/abi/kernels.ts";
import type { Lanes } from "./lanes.ts";
import type { Row } from "./row.ts";

/** Each takes two registers. */
const MOST_CARRIED_ROWS = 10;

/** A row of memory, and where the trip reads it. */
interface Source {
  readonly type: ScalarType;
  readonly offsets: Set<number>;
  /** Slots with the vectors before the trip's and at it. */
  carried?: readonly [Value, Value];
}

export class InteriorLoads {
  private readonly sources = new Map<Value, Source>();
  private readonly loaded = new Map<Value, ReadonlyMap<number, Value>>();
  private x?: Value;

  /** Before the loop, which starts at the column `first`. */
  constructor(
    private readonly lanes: Lanes,
    private readonly rows: readonly Row[],
    neighbours: readonly Neighbour[],
    first: Value,
    /** Whether too many rows are read to carry any, so that each is cut where it is used. */
    private readonly isDense: boolean,
  ) {
    for (const row of rows) {
      for (const read of neighbours) {
        const source = this.sources.get(row.source(read)) ?? { type: read.type, offsets: new Set() };
        this.sources.set(row.source(read), source);
        source.offsets.add(read.offsets[0]);
      }
    }
    const worthCarrying = [...this.sources].filter(([, source]) => this.straddles(source));
    for (const [start, source] of worthCarrying.slice(0, isDense ? 0 : MOST_CARRIED_ROWS)) {
      const slot = (offset: number): Value => lanes.unit.slot(this.load(source.type, start, first, offset));
      source.carried = [slot(-lanes.count), slot(0)];
    }
  }

  /** At the top of each trip. */
  advance(x: Value): void {
    this.x = x;
    if (this.isDense) return;
    for (const [start, source] of this.sources) {
      const { type, offsets, carried } = source;
      if (!carried && this.rows.length === 1) continue;
      const at = carried
        ? this.carry(start, source, x)
        : (offset: number): Value => this.load(type, start, x, offset);
      this.loaded.set(start, new Map([...offsets].map((offset) => [offset, at(offset)])));
    }
  }

  /** Undefined for a read that is best loaded where it is used. */
  find(row: Row, read: Neighbour): Value | undefined {
    const [start, offset] = [row.source(read), read.offsets[0]];
    if (!this.isDense || !this.straddles(this.sources.get(start)!))
      return this.loaded.get(start)?.get(offset);
    const { count } = this.lanes;
    const first = offset < 0 ? -count : 0;
    const [low, high] = [first, first + count].map((at) => this.load(read.type, start, this.x!, at));
    return this.lanes.window(read.type, low, high, offset - first);
  }

  private straddles({ type, offsets }: Source): boolean {
    const { count, width } = this.lanes;
    const furthest = Math.max(...[...offsets].map(Math.abs));
    const fillsLine = width.set.vectorBytes === SCOUT_CACHE_LINE && count * BYTES[type] === SCOUT_CACHE_LINE;
    return fillsLine && BYTES[type] >= BYTES.int && furthest > 0 && furthest <= count;
  }

  private carry(start: Value, { type, carried }: Source, x: Value): (offset: number) => Value {
    const { lanes } = this;
    const { unit, count } = lanes;
    const [before, here] = carried!.map((slot) => unit.read(slot));
    const after = this.load(type, start, x, count);
    [here, after].forEach((vector, n) => unit.builder.CreateStore(vector, carried![n]));
    return (offset) =>
      offset < 0 ? lanes.window(type, before, here, count + offset) : lanes.window(type, here, after, offset);
  }

  private load(type: ScalarType, start: Value, x: Value, offset: number): Value {
    const { memory } = this.lanes;
    return this.lanes.load(type, memory.advance(type, memory.advance(type, start, x), offset));
  }
}
