/** A block's bundle of lines: where they lie, how they divide along their length, and their shared memory. */
import type { ChainStage } from "../../ir/lines/chain.ts";
import type { Column } from "../../ir/lines/plan.ts";
import { HEADER } from "../../llvm/abi.ts";
import { storedType } from "../../llvm/arithmetic.ts";
import { pitchOf, type ChainShape } from "../../llvm/chain-abi.ts";
import { capturedValue, stepAlong, type KernelFrame } from "../../llvm/frame.ts";
import type { Integer } from "../../llvm/integers.ts";
import type { Unit, Value } from "../../llvm/unit.ts";
import type { ScalarType } from "../../numeric/scalar.ts";
import { ScoutChainCut, ScoutStretch } from "../../runtime/abi/kernels.ts";
import type { Device } from "../device.ts";

const CUT = ScoutChainCut.offsets;
const STRETCH = ScoutStretch.offsets;

/** Cells along the lines, as `i32`s. */
export interface Stretch {
  readonly low: Value;
  readonly high: Value;
}

export interface Chunk {
  /** Its lowest cell. */
  readonly start: Value;
  /** Its places in the two rings of shared memory: that of the passing columns, and that of the kept ones. */
  readonly slots: readonly Value[];
}

export interface Line {
  /** It may lie outside the part, but is not negative. */
  readonly nominal: readonly Value[];
  /** The nearest line in the part. The index along the line is left open. */
  readonly position: readonly Value[];
  readonly isInPart: Value;
}

/** A cell of a chunk in shared memory, from which its neighbours there lie at constant distances. */
export type Entries = (column: Column, type: ScalarType, cells: number, lines?: number) => Value;

export class Bundle {
  readonly unit: Unit;
  readonly shape: ChainShape;
  readonly thread: Value;
  readonly hasLine: Value;
  readonly helps: Value;
  readonly whole: Stretch;
  /** See ScoutChainCut. */
  readonly middles: readonly Stretch[];
  readonly inner: Stretch;
  readonly kept: Stretch;
  /** Per axis: the bundle's number. */
  private readonly numbers: readonly Value[];
  /** The length of the ring of kept columns. */
  private readonly keptChunks: Value;

  constructor(
    readonly device: Device,
    readonly frame: KernelFrame,
  ) {
    const { unit } = device;
    const { int } = unit;
    const shape = frame.layout.chain!;
    this.unit = unit;
    this.shape = shape;
    this.thread = device.index("thread", 0);
    this.hasLine = int.below(this.thread, shape.lines);
    this.helps = int.atMost(device.lanes, this.thread);
    this.whole = this.part(shape.axis);
    const word = (field: number): Value => int.of(frame.word(frame.layout.words + field));
    const stretch = (field: number): Stretch => ({
      low: word(field + STRETCH.low),
      high: word(field + STRETCH.high),
    });
    this.middles = shape.legs.map((_, leg) => stretch(CUT.middles + leg * STRETCH.words));
    this.inner = stretch(CUT.inner);
    this.kept = stretch(CUT.kept);
    this.keptChunks = word(CUT.keptChunks);

    const { stagger } = frame.layout.kernel;
    const block = device.index("block", 0);
    const row = stagger.length === 3 ? int.divide(block, word(CUT.bundlesInRow)) : int.of(0);
    const across = [int.subtract(block, int.multiply(row, word(CUT.bundlesInRow))), row];
    this.numbers = across.toSpliced(shape.axis, 0, int.of(0)).slice(0, stagger.length);
  }

  stretchOf({ low, high }: ChainStage): Stretch {
    return { low: capturedValue(this.frame, low), high: capturedValue(this.frame, high) };
  }

  holds({ low, high }: Stretch, index: Value): Value {
    return this.unit.int.within(index, low, this.unit.int.subtract(high, low));
  }

  /** Of a stretch that is not empty. */
  nearestIn({ low, high }: Stretch, index: Value): Value {
    const { int } = this.unit;
    return int.max(low, int.min(index, int.subtract(high, 1)));
  }

  /** The line with this number in the bundle, or one that is `further` along the bundle's first axis. */
  line(number: Value, further = 0): Line {
    const { frame, shape, unit } = this;
    const { builder, int, long } = unit;
    let [rest, isInPart]: Value[] = [number, builder.getTrue()];
    const indices = this.numbers.map((bundle, axis) => {
      if (axis === shape.axis) return [bundle, bundle];
      const [size, { low, high }] = [shape.bundle[axis], this.part(axis)];
      const turn = int.add(int.multiply(bundle, size), int.and(rest, size - 1), further);
      [rest, further] = [int.divide(rest, size), 0];
      if (!frame.layout.strided[axis]) {
        const index = int.add(this.origin(axis), turn);
        const isInside = this.holds({ low, high }, index);
        isInPart = builder.CreateAnd(isInPart, isInside);
        return [index, int.choose(isInside, index, low)];
      }
      const index = long.add(low, long.multiply(long.widen(turn), stepAlong(frame, axis)));
      isInPart = builder.CreateAnd(isInPart, long.less(index, high));
      const nearest = int.choose(long.less(index, high), index, low);
      return [nearest, nearest];
    });
    return {
      nominal: indices.map(([index]) => index),
      position: indices.map(([, index]) => index),
      isInPart,
    };
  }

  chunkAt(number: Value): Chunk {
    const { builder, int } = this.unit;
    return {
      start: int.multiply(number, this.shape.chunk),
      slots: this.ringLengths().map((length) => builder.CreateURem(number, length)),
    };
  }

  /** So many chunks further up the line. */
  chunkAfter(chunk: Chunk, distance: number): Chunk {
    if (distance === 0) return chunk;
    const { int } = this.unit;
    const way = Math.sign(distance);
    const slots = this.ringLengths().map((length, ring) => {
      const moved = int.add(chunk.slots[ring], way);
      return int.choose(int.below(moved, length), moved, way > 0 ? 0 : int.subtract(length, 1));
    });
    return this.chunkAfter({ start: int.add(chunk.start, way * this.shape.chunk), slots }, distance - way);
  }

  /** Around a cell of a chunk, on a line of the bundle. */
  entries({ slots }: Chunk, cell: Integer, line: Value): Entries {
    const { device, shape } = this;
    const { int } = this.unit;
    const passing = int.multiply(slots[0], shape.passingBytes);
    const kept = int.add(int.multiply(slots[1], shape.keptBytes), shape.passingChunks * shape.passingBytes);
    return (column, type, cells, lines = 0) => {
      const pitch = column.kind === "common" ? 0 : pitchOf(column, shape.chunk);
      const start = int.add(
        column.kind === "kept" ? kept : passing,
        int.multiply(line, pitch),
        int.multiply(cell, column.bytes),
      );
      const distance = shape.offsets.get(column)! + lines * pitch + cells * column.bytes;
      const byte = device.shared.advance("byte", device.sharedEntry("byte", start), distance);
      return device.shared.cast(byte, device.arithmetic.typeName(storedType(type)));
    };
  }

  /** A loop that LLVM leaves as it is, since it cannot tell that the step is constant. */
  repeat(from: Value, to: Value, body: (n: Value) => void): void {
    this.unit.count(from, to, this.device.index("blockSize", 1), body);
  }

  private ringLengths(): readonly Value[] {
    return [this.unit.int.of(this.shape.passingChunks), this.keptChunks];
  }

  private part(axis: number): Stretch {
    const [low, high] = [HEADER.low, HEADER.high].map((bound) =>
      this.unit.int.of(this.frame.word(bound + axis)),
    );
    return { low, high };
  }

  /** Bundles start at aligned addresses. */
  private origin(axis: number): Value {
    const { low } = this.part(axis);
    return axis > 0 || this.frame.layout.strided[0] ? low : this.unit.int.and(low, -this.shape.lines);
  }
}
