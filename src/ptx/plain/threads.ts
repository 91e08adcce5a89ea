/**
 * Which cells of the part are a thread's. Threads are numbered along the sides of the launch: by runs along x, by rows
 * along y, and by bands along the last axis, as `count_threads` of devices/gpu/launch.c counts them. With a sum, a
 * band is the rows of a leaf (sum_order.h), so threads start where leaves do, and pass over cells between the steps.
 */
import { hasSum } from "../../ir/sweep/sweep.ts";
import { HEADER } from "../../llvm/abi.ts";
import { stepAlong, type KernelFrame } from "../../llvm/frame.ts";
import type { Integer } from "../../llvm/integers.ts";
import type { ThreadCells } from "../../llvm/thread-cells.ts";
import type { Unit, Value } from "../../llvm/unit.ts";
import { SCOUT_FOLD as FOLD } from "../../runtime/abi/kernels.ts";
import type { Device } from "../device.ts";

const LEAF_COLUMNS = 4;

export interface Leaf {
  /** An `i64`. */
  readonly index: Value;
  /** Whether this thread is the one to store it. */
  readonly isOwn: Value;
}

export interface Share {
  /** The lowest cell of its first run, in `i32`s. Along x it may lie before the part. */
  readonly first: readonly Value[];
  readonly hasCells: Value;
  /** How far along the last axis the part goes on from there, within the band; an `i64`. */
  readonly length: Value;
  readonly leaf?: Leaf;
  /** It is known to read nothing beyond a border along y or z. */
  readonly isInterior?: true;
}

export class Threads {
  private readonly unit: Unit;
  private readonly cells: ThreadCells;
  private readonly sums: boolean;
  private readonly last: number;
  /** Whether a line is taken as rows of FOLD cells. */
  private readonly isFolded: boolean;

  constructor(
    private readonly device: Device,
    private readonly frame: KernelFrame,
  ) {
    const { kernel, threadCells } = frame.layout;
    this.unit = device.unit;
    this.cells = threadCells;
    this.sums = hasSum(kernel.reductions);
    this.last = kernel.grid.size.length - 1;
    this.isFolded = this.last === 0 && threadCells.walks;
  }

  /** A thread has one, unless its arrays need a workspace: that has room for fewer threads than there are shares. */
  forEachShare(take: (share: Share) => void): void {
    const { device, frame } = this;
    const { builder, long } = this.unit;
    const sides = Array.from({ length: this.isFolded ? 2 : this.last + 1 }, (_, side) => side);
    if (frame.layout.workspaceBytes === 0) {
      const numbers = sides.map((side) => long.widen(this.numberAlong(side)));
      return take(this.shareOf(numbers, builder.getTrue()));
    }
    const ranges = sides.map((side) => ({ from: long.of(0), to: frame.word(HEADER.threads + side) }));
    device.stride(ranges, (active, numbers) => take(this.shareOf(numbers, active)));
  }

  /** With a sum, every lane takes as many turns, and `isInPart` says which of them count. */
  forEachRow(
    { first, hasCells, length }: Share,
    take: (first: readonly Value[], isInPart: Value) => void,
  ): void {
    const { unit, last, sums } = this;
    const { builder, int, long } = unit;
    if (!this.cells.walks) return take(first, builder.getTrue());
    const counter = this.frame.layout.strided[last] && !sums ? long : int;
    const end = counter.of(sums ? this.bandLength() : length);
    unit.count(counter.of(0), end, counter.of(this.rowPace()), (done) => {
      const index = int.add(first[last], done);
      const tests = sums ? [hasCells, int.less(done, length), this.meetsPart(index, last)] : [];
      take(first.with(last, index), this.all(tests));
    });
  }

  private numberAlong(side: number): Value {
    const { device } = this;
    const { int } = this.unit;
    const skipped = side === 0 ? 0 : this.frame.word(HEADER.firstBlock + side);
    const block = int.add(device.index("block", side), skipped);
    if (side === 2) return block;
    return int.add(int.multiply(block, device.index("blockSize", side)), device.index("thread", side));
  }

  private shareOf(numbers: readonly Value[], active: Value): Share {
    const { last, sums, isFolded } = this;
    const { builder, int, long } = this.unit;
    const column = long.multiply(numbers[0], long.multiply(this.pace(0), this.cells.run));
    const starts = numbers.slice(0, last + 1).map((number, axis) => {
      if (axis === last && this.cells.walks)
        return long.add(this.origin(axis), long.multiply(numbers.at(-1)!, this.bandLength()));
      return long.add(this.origin(axis), axis === 0 ? column : long.multiply(number, this.pace(axis)));
    });
    const isBeforeEnd = (indices: readonly Value[]): Value =>
      this.all([active, ...indices.map((index, axis) => long.less(index, this.high(axis)))]);

    let start = isFolded ? long.add(starts[0], column) : starts[last];
    if (sums && !isFolded) start = long.max(start, this.low(last));
    const end = long.min(long.add(starts[last], this.bandLength()), this.high(last));
    const wide = starts.with(last, start);
    const first = wide.map((index) => int.of(index));
    const share = { first, hasCells: isBeforeEnd(wide), length: long.subtract(end, start) };
    if (!sums) return share;
    const leaf = this.leafOf(isFolded ? column : starts[0], starts, isBeforeEnd(starts));
    if (isFolded) return { ...share, leaf };
    return { ...share, leaf, hasCells: builder.CreateAnd(share.hasCells, this.meetsPart(first[0], 0)) };
  }

  private leafOf(column: Value, starts: readonly Value[], isInPart: Value): Leaf {
    const { int, long } = this.unit;
    const columns = this.isFolded ? long.min(this.extent(0), FOLD) : this.extent(0);
    const quads = long.divide(long.add(columns, LEAF_COLUMNS - 1), LEAF_COLUMNS);
    const band = long.widen(int.divide(starts[this.last], this.bandLength()));
    const line = this.last === 2 ? long.add(long.multiply(band, this.extent(1)), starts[1]) : band;
    return {
      index: long.add(long.multiply(line, quads), long.divide(column, LEAF_COLUMNS)),
      isOwn: this.all([
        isInPart,
        long.less(column, columns),
        long.equal(long.and(column, LEAF_COLUMNS - 1), 0),
      ]),
    };
  }

  /** Of an index before the part's end: whether its run, or its row, has a cell of the part. */
  private meetsPart(index: Value, axis: number): Value {
    const { builder, int } = this.unit;
    const distance = int.subtract(index, this.low(axis));
    const isOnStep = int.equal(builder.CreateURem(distance, int.of(stepAlong(this.frame, axis))), 0);
    return builder.CreateAnd(int.less(axis === 0 ? -this.cells.run : -1, distance), isOnStep);
  }

  /** Where the first thread starts. */
  private origin(axis: number): Value {
    const { long } = this.unit;
    const low = this.low(axis);
    if (this.sums && axis === this.last) return long.and(low, long.subtract(0, this.bandLength()));
    return axis === 0 ? long.and(low, this.sums ? -LEAF_COLUMNS : -this.cells.run) : low;
  }

  /** From one cell that threads visit to the next. */
  private pace(axis: number): Integer {
    return this.sums && (axis === 0 || axis === this.last) ? 1 : stepAlong(this.frame, axis);
  }

  private rowPace(): Value {
    return this.unit.long.multiply(this.pace(this.last), this.isFolded ? FOLD : 1);
  }

  private bandLength(): Value {
    return this.unit.long.multiply(this.frame.word(HEADER.bandRows), this.rowPace());
  }

  private low(axis: number): Value {
    return this.word(HEADER.low + axis);
  }

  private high(axis: number): Value {
    return this.word(HEADER.high + axis);
  }

  private extent(axis: number): Value {
    return this.unit.long.add(this.word(HEADER.cells + axis), Number(this.frame.layout.kernel.stagger[axis]));
  }

  /** One that holds an index. Knowing that it is short lets LLVM compute in 32 bits where it can. */
  private word(index: number): Value {
    return this.unit.long.widen(this.unit.int.of(this.frame.word(index)));
  }

  private all(tests: readonly Value[]): Value {
    const { builder } = this.unit;
    return tests.reduce((all, test) => builder.CreateAnd(test, all), builder.getTrue());
  }
}
