/** Which cells a block's tile holds, and which of them are a thread's. All values are `i32`s. */
import { HEADER } from "../../llvm/abi.ts";
import type { KernelFrame } from "../../llvm/frame.ts";
import { launchAxes, threadCount, tileLength, type TileShape, type Tiling } from "../../llvm/tiled-abi.ts";
import type { Value } from "../../llvm/unit.ts";
import type { Device } from "../device.ts";

export class Tile {
  readonly thread: Value;
  /** Per side: how far into the tile the thread's first cell is. */
  readonly firstCell: readonly Value[];
  private readonly axes: readonly number[];

  constructor(
    readonly device: Device,
    readonly frame: KernelFrame,
    readonly tiling: Tiling,
    readonly shape: TileShape,
  ) {
    const { unit } = device;
    this.axes = launchAxes(tiling);
    this.thread = unit.builder.CreateAnd(device.index("thread", 0), unit.int32(threadCount(shape) - 1));
    this.firstCell = this.seat().map((place) => unit.builder.CreateMul(place, unit.int32(shape.run)));
  }

  /** `value / unit % count`, for powers of two. */
  digit(value: Value, unitSize: number, count: number): Value {
    const { unit } = this.device;
    return unit.builder.CreateAnd(
      unit.builder.CreateLShr(value, unit.int32(Math.log2(unitSize))),
      unit.int32(count - 1),
    );
  }

  /** Per side: how far into the tile the thread's n-th cell is. Runs of different threads take turns. */
  offsetsOf(n: Value): readonly Value[] {
    const { unit } = this.device;
    const { builder } = unit;
    const { cells, threads, run } = this.shape;
    return [0, 1].map((side) => {
      const own = this.digit(n, side === 0 ? 1 : cells[0], cells[side]);
      const runs = builder.CreateMul(this.digit(own, run, cells[side]), unit.int32(run * threads[side]));
      return builder.CreateAdd(this.firstCell[side], builder.CreateAdd(runs, this.digit(own, 1, run)));
    });
  }

  isInPart(offsets: readonly Value[]): Value {
    const { builder } = this.device.unit;
    const [across, down] = offsets.map((offset, side) =>
      builder.CreateICmpULE(this.ordinal(side, offset), this.last(side)),
    );
    return builder.CreateAnd(across, down);
  }

  /**
   * By the grid's axes. A place beyond the part stands in for the last cell, so that it computes nothing
   * wild.
   */
  positionAt(offsets: readonly Value[]): readonly Value[] {
    const { unit, arithmetic } = this.device;
    return this.frame.layout.kernel.grid.size.map((_, axis) => {
      const side = this.axes.indexOf(axis);
      const ordinal =
        side === 2
          ? this.device.index("block", 2)
          : arithmetic.binary("min", "unsigned", this.ordinal(side, offsets[side]), this.last(side));
      return unit.builder.CreateAdd(
        this.header(HEADER.low + axis),
        unit.builder.CreateMul(ordinal, this.step(axis)),
      );
    });
  }

  /**
   * The thread's column and row. In a square, a warp is 8 by 4 and each four lanes are 2 by 2: the hardware
   * serves a 16-byte shared load in fewer steps when neighbouring lanes want the same address.
   */
  private seat(): readonly Value[] {
    const { unit } = this.device;
    const [across, down] = this.shape.threads;
    const digits = (...places: readonly (readonly [number, number])[]): Value =>
      places.reduce<Value>(
        (higher, [unitSize, count]) =>
          unit.builder.CreateAdd(
            unit.builder.CreateMul(higher, unit.int32(count)),
            this.digit(this.thread, unitSize, count),
          ),
        unit.int32(0),
      );
    if (across !== 16) return [digits([1, across]), digits([across, down])];
    return [digits([32, 2], [2, 8]), digits([64, down / 4], [16, 2], [1, 2])];
  }

  /** Among the part's cells along a side. */
  private ordinal(side: number, offset: Value): Value {
    const { unit } = this.device;
    const first = unit.builder.CreateMul(
      this.device.index("block", side),
      unit.int32(tileLength(this.shape, side)),
    );
    return unit.builder.CreateAdd(first, offset);
  }

  private last(side: number): Value {
    const { unit } = this.device;
    const axis = this.axes[side];
    const length = unit.builder.CreateSub(this.header(HEADER.high + axis), this.header(HEADER.low + axis));
    return unit.builder.CreateUDiv(unit.builder.CreateSub(length, unit.int32(1)), this.step(axis));
  }

  private step(axis: number): Value {
    return this.frame.layout.strided[axis] ? this.header(HEADER.step + axis) : this.device.unit.int32(1);
  }

  private header(word: number): Value {
    return this.device.arithmetic.fromWord("int", this.frame.word(word));
  }
}
