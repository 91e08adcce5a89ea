/**
 * The cells of a chunk that a helping thread takes. The threads lie along x, and each has a few cells side by side: on
 * neighbouring lines if those run along x, and otherwise on one line. A cell outside the middle or the part is computed
 * like the others, and not stored.
 */
import { scalarTypeOf } from "../../ir/build.ts";
import type { Layer } from "../../ir/lines/chain.ts";
import type { Node } from "../../ir/lines/dataflow.ts";
import type { Column } from "../../ir/lines/plan.ts";
import { elementPointer, stridesOf } from "../../llvm/frame.ts";
import type { Value } from "../../llvm/unit.ts";
import { BYTES } from "../../numeric/scalar.ts";
import type { Bundle, Chunk, Stretch } from "./bundle.ts";

export interface Cell {
  /** Where it stands, and the nearest cell that counts. */
  readonly nominal: readonly Value[];
  readonly position: readonly Value[];
  readonly counts: Value;
  entry(column: Column, node: Node): Value;
}

export class Cells {
  /** The axis along which a thread's cells lie. */
  readonly side: number;

  constructor(
    private readonly bundle: Bundle,
    private readonly middle: Stretch,
  ) {
    this.side = Math.min(Math.max(bundle.shape.axis, 1), bundle.frame.layout.kernel.stagger.length - 1);
  }

  of(chunk: Chunk): readonly Cell[] {
    const { bundle, middle } = this;
    const { unit, shape } = bundle;
    const { int } = unit;
    const { axis, helperCells } = shape;
    const helper = int.subtract(bundle.thread, bundle.device.lanes);
    const width = axis === 0 ? shape.chunk : shape.lines;
    const [x, row] = [int.and(helper, width - 1), int.multiply(int.divide(helper, width), helperCells)];
    const [cell, firstLine] = axis === 0 ? [x, row] : [row, x];
    const entries = bundle.entries(chunk, cell, firstLine);
    return Array.from({ length: helperCells }, (_, number) => {
      const [cells, lines] = axis === 0 ? [0, number] : [number, 0];
      const line = bundle.line(firstLine, lines);
      const index = int.add(chunk.start, cell, cells);
      return {
        nominal: line.nominal.with(axis, index),
        position: line.position.with(axis, bundle.nearestIn(middle, index)),
        counts: unit.builder.CreateAnd(line.isInPart, bundle.holds(middle, index)),
        entry: (column, { target }) => entries(column, scalarTypeOf(target), cells, lines),
      };
    });
  }

  /** The step along the side comes last, and in bytes, so that it takes each cell one multiply-add. */
  pointer({ plane, layer }: Layer, indices: readonly Value[]): Value {
    const { side } = this;
    const { unit, frame } = this.bundle;
    const { builder, int, long } = unit;
    const start = elementPointer(frame, plane, false, int.of(layer), indices.with(side, int.of(0)));
    const stride = long.multiply(side === 0 ? 1 : stridesOf(frame, plane)[side - 1], BYTES[plane.type]);
    const byte = frame.memory.advance(
      "byte",
      frame.memory.cast(start, "i8"),
      long.multiply(long.widen(indices[side]), stride),
    );
    return builder.CreateBitCast(byte, start.getType());
  }
}
