/**
 * Where the elements around a run are. Border rules are applied to indices, once for each offset, so a run at a border
 * has the same code as any other. An address is the run's own plus one multiply-add for each axis along which it differs.
 */
import type { EdgeRule, Plane } from "../../ir/ir.ts";
import { neighboursIn } from "../../ir/plane-uses.ts";
import { emitOutside, emitRuledIndex } from "../../llvm/edges.ts";
import { cellsAlong, elementPointer, stridesOf, type KernelFrame } from "../../llvm/frame.ts";
import type { Value } from "../../llvm/unit.ts";
import { BYTES } from "../../numeric/scalar.ts";
import { SCOUT_ROW_ALIGNMENT } from "../../runtime/abi/kernels.ts";
import type { Device } from "../device.ts";

/**
 * From the run's lowest cell, along one axis. Along a run of several, `inside` leads to a whole run, and another rule counts an offset
 * that is not negative from the first cell past the run or the plane's end, whichever is nearer.
 */
export interface Move {
  readonly offset: number;
  readonly rule: EdgeRule;
}

export const STAY: Move = { offset: 0, rule: "inside" };

/** Of layers that are each reached from the one before. Every access emits its chain, for LLVM to share. */
const LONGEST_CHAIN = 32;

export interface Place {
  readonly plane: Plane;
  readonly layer: number;
  readonly moves: readonly Move[];
}

export class Addresses {
  /** `i32`s, for each axis. */
  private readonly distances: Map<string, Value>[];
  /** Those that the kernel reads or writes, in order. */
  private readonly layers = new Map<Plane, readonly number[]>();

  constructor(
    private readonly device: Device,
    private readonly frame: KernelFrame,
    private first: readonly Value[],
    private readonly isInterior: boolean,
  ) {
    this.distances = first.map(() => new Map<string, Value>());
    const { kernel } = frame.layout;
    for (const { plane, layer } of [...neighboursIn(kernel), ...kernel.outputs]) {
      const used = this.layers.get(plane) ?? [];
      if (!used.includes(layer))
        this.layers.set(
          plane,
          [...used, layer].toSorted((a, b) => a - b),
        );
    }
  }

  /** The run moves along the last axis. */
  moveTo(first: readonly Value[]): void {
    this.first = first;
    this.distances.at(-1)!.clear();
  }

  /** Comes before any use of these places, and outside all branches. Some rules branch, so it comes before the loads. */
  applyRules(places: readonly Place[]): void {
    for (const { plane, moves } of places)
      moves.forEach((move, axis) => {
        const key = keyOf(plane, move, axis);
        if (!this.stays(move, axis) && !this.distances[axis].has(key))
          this.distances[axis].set(key, this.distance(plane, move, axis));
      });
  }

  pointer({ plane, layer, moves }: Place, writing = false): Value {
    const { frame } = this;
    const { int, long } = this.device.unit;
    const strides = stridesOf(frame, plane);
    let pointer = this.ownPointer(plane, layer, writing);
    for (const [axis, move] of [...moves.entries()].reverse()) {
      if (this.stays(move, axis)) continue;
      const distance = this.distances[axis].get(keyOf(plane, move, axis))!;
      if (axis === 0) pointer = this.advance(plane, pointer, distance, int.of(BYTES[plane.type]));
      else if (axis === 1 && move.rule !== "circular" && !this.isInterior) {
        // Both factors fit 32 bits, however large the plane: only a circular read leads far.
        const scaled = int.multiply(distance, SCOUT_ROW_ALIGNMENT * BYTES[plane.type]);
        pointer = this.advance(plane, pointer, scaled, int.of(long.divide(strides[0], SCOUT_ROW_ALIGNMENT)));
      } else pointer = frame.memory.advance(plane.type, pointer, long.multiply(distance, strides[axis - 1]));
    }
    return pointer;
  }

  /** Each layer in use is reached from the one before. A multiple of the stride for each would take two registers. */
  private ownPointer(plane: Plane, layer: number, writing: boolean): Value {
    const { frame } = this;
    const { int, long } = this.device.unit;
    const stride = stridesOf(frame, plane)[2];
    let [pointer, reached] = [elementPointer(frame, plane, writing, int.of(0), this.first), 0];
    const chainStart = Math.max(1, layer - (layer % LONGEST_CHAIN));
    for (const next of this.layers.get(plane)!.filter((used) => used >= chainStart && used <= layer)) {
      pointer = frame.memory.advance(plane.type, pointer, long.multiply(stride, next - reached));
      reached = next;
    }
    return pointer;
  }

  /** How many of the run's columns are in the plane, as the rule sees it. */
  columnsWithin(plane: Plane, rule: EdgeRule): Value {
    const { int } = this.device.unit;
    const count = int.add(cellsAlong(this.frame, 0), Number(plane.stagger[0] && rule !== "circular"));
    return int.min(int.subtract(count, this.first[0]), this.frame.layout.threadCells.run);
  }

  private stays({ offset, rule }: Move, axis: number): boolean {
    if (offset !== 0 || rule === "inside") return offset === 0;
    return !this.frame.layout.kernel.stagger[axis] && !this.isAlongRun(axis);
  }

  private isAlongRun(axis: number): boolean {
    return axis === 0 && this.frame.layout.threadCells.run > 1;
  }

  private distance(plane: Plane, { offset, rule }: Move, axis: number): Value {
    const { arithmetic } = this.device;
    const { int } = this.device.unit;
    if (axis > 0 && this.isInterior) return int.of(offset);
    const [own, cells] = [this.first[axis], cellsAlong(this.frame, axis)];
    const reach = { position: own, offset, cells, staggered: plane.stagger[axis] };
    // A value from outside the grid is never used, so the run's own will do in its place.
    if (rule === "inside") return int.choose(emitOutside(arithmetic, reach), 0, offset);
    const position =
      this.isAlongRun(axis) && offset >= 0 ? int.add(own, this.columnsWithin(plane, rule)) : own;
    return int.subtract(emitRuledIndex(arithmetic, { ...reach, position }, rule), own);
  }

  private advance({ type }: Plane, pointer: Value, count: Value, bytes: Value): Value {
    const { unit, global } = this.device;
    const moved = unit.call("gpu.advance", global.cast(pointer, "i8"), count, bytes);
    return unit.builder.CreateBitCast(moved, global.pointer(type, unit.int64(0)).getType());
  }
}

function keyOf(plane: Plane, { offset, rule }: Move, axis: number): string {
  return [offset, rule, plane.stagger[axis]].join();
}
