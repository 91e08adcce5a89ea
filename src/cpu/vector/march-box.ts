/**
 * A march along x, with a row in each lane. It goes a block of columns at a time: the block's reads are transposed
 * onto the stack, its columns run in order, and its outputs are transposed back. What a cell needs of those behind it
 * stays in registers.
 */
import type { CellExpression, Kernel, Neighbour, Output, Variable } from "../../ir/ir.ts";
import { isSameLayer } from "../../ir/lines/chain.ts";
import { neighboursIn } from "../../ir/plane-uses.ts";
import { storedType } from "../../llvm/arithmetic.ts";
import type { PlaneAddress } from "../../llvm/body.ts";
import { emitOutside } from "../../llvm/edges.ts";
import { capturedValue, cellsAlong, stepAlong } from "../../llvm/frame.ts";
import type { Unit, Value } from "../../llvm/unit.ts";
import { BYTES, type ScalarType } from "../../numeric/scalar.ts";
import { SCOUT_PREFETCHES_PER_COLUMN } from "../../runtime/abi/kernels.ts";
import type { Box } from "../box.ts";
import { Errands } from "../errands.ts";
import { prefetch } from "../prefetch.ts";
import { turnsBehind, type RowMarch } from "../row-march.ts";
import { VectorBody, type VectorSurroundings } from "./body.ts";
import { uniform, varying, type Bundle } from "./bundle.ts";
import { extraColumns } from "./footprint.ts";
import { Lanes } from "./lanes.ts";
import type { VectorLibrary } from "./library.ts";
import { placesIn, type Places } from "./memory.ts";
import { Row } from "./row.ts";
import { Slice } from "./slice.ts";
import { transpose } from "./transposition.ts";

const BYTES_AHEAD = 192;

/** What one read or output has on the stack. */
interface Track {
  readonly type: ScalarType;
  /** The address of each lane's row. */
  readonly starts: Value;
  /** A vector for each column of a block. */
  readonly columns: Value;
}

interface ReadTrack extends Track {
  readonly read: Neighbour;
  /** If the march wrote what is read: slots with that for this turn and the next few. */
  readonly queue: readonly Value[];
}

export class MarchBox implements VectorSurroundings {
  private readonly unit: Unit;
  private readonly kernel: Kernel;
  private readonly lanes: Lanes;
  /** Along a row of a block. */
  private readonly across: Lanes;
  private readonly reads = new Map<string, ReadTrack>();
  private readonly outputs: readonly (Track & { readonly output: Output })[];
  /** Of the running cells: the lanes' y, their x, and their z. */
  private position: readonly Bundle[] = [];
  private values = new Map<string, Value>();

  constructor(
    private readonly box: Box,
    private readonly library: VectorLibrary,
    private readonly march: RowMarch,
  ) {
    const { unit } = box;
    const { lanes } = library;
    const { kernel } = box.layout;
    const { set } = lanes.width;
    const sizes = [...neighboursIn(kernel), ...kernel.outputs].map(({ plane }) => BYTES[plane.type]);
    this.unit = unit;
    this.kernel = kernel;
    this.lanes = lanes;
    this.across = new Lanes(unit, {
      set,
      lanes: Math.min(lanes.count, set.vectorBytes / Math.max(...sizes)),
    });
    this.outputs = kernel.outputs.map((output) => ({ ...this.track(output.plane.type), output }));
    for (const read of neighboursIn(kernel)) {
      if (this.reads.has(this.keyOf(read))) continue;
      const slot = (): Value => unit.alloca(lanes.vector.type(read.type));
      const queue = Array.from({ length: turnsBehind(kernel, read) }, slot);
      this.reads.set(this.keyOf(read), { ...this.track(read.type), read, queue });
    }
  }

  emit(): void {
    const { box, unit } = this;
    const emitSlice = (...z: Value[]): void =>
      unit.count(box.low(1), box.high(1), unit.long.multiply(stepAlong(box, 1), this.lanes.count), (y) =>
        this.emitRows(y, z),
      );
    if (this.kernel.grid.size.length < 3) emitSlice();
    else unit.count(box.low(2), box.high(2), stepAlong(box, 2), emitSlice);
    unit.builder.CreateRetVoid();
  }

  capture(variable: Variable): Value {
    return capturedValue(this.box, variable);
  }

  cell(expression: CellExpression): Bundle {
    if (expression.kind === "neighbour")
      return varying(expression.type, this.values.get(this.keyOf(expression))!);
    const { lanes } = this;
    const { axis } = expression;
    const position = this.position[axis] ?? uniform("int", this.unit.int32(0));
    if (expression.kind === "position") return position;
    const reach = { ...expression, position: position.value, cells: cellsAlong(this.box, [1, 0, 2][axis]) };
    if (axis > 0) return uniform("bool", emitOutside(lanes.scalar, reach));
    return varying("bool", emitOutside(lanes.vector, { ...reach, cells: lanes.splat("int", reach.cells) }));
  }

  places(address: PlaneAddress, writing: boolean, body: VectorBody): Places {
    if (address.kind === "own") throw new Error("a simple march has no `own` element");
    const indices = address.indices.map((index) => body.value(index));
    return placesIn(this.box, address.plane, writing, body.value(address.layer), indices);
  }

  fail(): void {
    throw new Error("a simple march has no check");
  }

  private emitRows(y: Value, z: readonly Value[]): void {
    const { box, unit } = this;
    const { long } = unit;
    const { count } = this.across;
    const rows = varying("int", this.findRows(y, z));
    const outer = z.map((index) => uniform("int", box.toInt(index)));
    const runErrand = new Errands(box, count).along([y], box.low(0));
    this.fillQueues();
    const [first, end] = [long.and(box.low(0), -count), long.and(long.add(box.high(0), count - 1), -count)];
    this.marchOver(first, end, count, (x) => {
      for (const track of this.reads.values()) if (track.queue.length === 0) this.loadBlock(track, x);
      this.marchOver(long.max(x, box.low(0)), long.min(long.add(x, count), box.high(0)), 1, (column) => {
        this.position = [rows, uniform("int", box.toInt(column)), ...outer];
        for (let n = 0; n < SCOUT_PREFETCHES_PER_COLUMN; n++) runErrand();
        this.emitColumn(long.subtract(column, x));
      });
      for (const track of this.outputs) this.storeBlock(track, x);
    });
  }

  /** Gives the lanes' y. Those that are left over repeat the first row, so none needs a mask. */
  private findRows(first: Value, z: readonly Value[]): Value {
    const { box, unit, lanes } = this;
    const { long, builder } = unit;
    const { memory } = lanes;
    const rows = lanes.spill("int", lanes.vector.constant("int", 0));
    const reads = neighboursIn(this.kernel);
    const slice = z.length > 0 ? new Slice(box, z[0], reads) : undefined;
    this.forEachLane(1, (lane) => {
      const next = long.add(first, long.multiply(lane, stepAlong(box, 1)));
      const y = long.choose(long.less(next, box.high(1)), next, first);
      const row = new Row(box, { indices: [y, ...z], slice }, reads);
      const note = ({ starts }: Track, start: Value): void =>
        memory.store("long", memory.advance("long", starts, lane), builder.CreatePtrToInt(start, unit.i64));
      for (const track of this.reads.values()) note(track, row.source(track.read));
      this.outputs.forEach((track, n) => note(track, row.destination(n)));
      memory.store("int", memory.advance("int", rows, lane), box.toInt(y));
    });
    return lanes.load("int", rows);
  }

  private fillQueues(): void {
    const { box, unit } = this;
    const { direction } = this.kernel.march!;
    const first = direction > 0 ? box.low(0) : unit.long.subtract(box.high(0), 1);
    for (const track of this.reads.values())
      track.queue.forEach((slot, turn) => {
        this.loadColumn(track, box.toInt(unit.long.add(first, turn * direction)), track.columns);
        unit.builder.CreateStore(this.lanes.load(track.type, track.columns), slot);
      });
  }

  /** `place` is the column's in its block. */
  private emitColumn(place: Value): void {
    const { unit, lanes, march } = this;
    this.values = new Map([...this.reads].map(([key, track]) => [key, this.valueOf(track, place)]));
    const body = new VectorBody(this.library, march.shapes, lanes.vector.constant("bool", 1), this);
    body.set(march.row, this.position[0]);
    body.emit(march.body);
    for (const track of this.outputs) {
      const made = body.vector(track.output.value);
      lanes.store(track.type, this.inBlock(track, place), made);
      for (const { read, queue } of this.reads.values())
        if (isSameLayer(read, track.output))
          queue.forEach((slot, n) =>
            unit.builder.CreateStore(queue[n + 1] ? unit.read(queue[n + 1]) : made, slot),
          );
    }
  }

  private valueOf(track: ReadTrack, place: Value): Value {
    const { unit, lanes } = this;
    const { read, queue, type } = track;
    if (queue.length > 0) return unit.read(queue[0]);
    const column = this.inBlock(track, place);
    if (read.rules[0] !== "inside") {
      const [position, cells] = [this.position[1].value, cellsAlong(this.box, 0)];
      const reach = { position, cells, offset: read.offsets[0], staggered: extraColumns(read) > 0 };
      unit.when(emitOutside(lanes.scalar, reach), () => this.loadColumn(track, position, column));
    }
    return lanes.load(type, column);
  }

  /** What the cells at `x`, an `i32`, read under the edge rule. */
  private loadColumn(track: ReadTrack, x: Value, to: Value): void {
    const index = this.box.ruledIndex(track.read, 0, x);
    this.forEachLane(1, (lane) =>
      this.lanes.copyEntry(track.type, to, lane, this.inRow(track, lane, 0), index),
    );
  }

  private loadBlock(track: ReadTrack, x: Value): void {
    const { unit, across } = this;
    const { type, read } = track;
    const column = unit.long.add(x, read.offsets[0]);
    this.forEachLane(across.count, (lane) => {
      const rows = this.inSquare((n) => across.load(type, this.visit(track, unit.long.add(lane, n), column)));
      transpose(across, type, rows).forEach((values, n) =>
        across.store(type, this.inBlock(track, n, lane), values),
      );
    });
  }

  private storeBlock(track: Track, x: Value): void {
    const { box, unit, across } = this;
    const { type } = track;
    const fromLow = (column: Value): Value => box.toInt(unit.long.subtract(column, box.low(0)));
    const width = across.splat("int", fromLow(box.high(0)));
    const inBox = across.vector.compare("<", "unsigned", across.countFrom(fromLow(x)), width);
    this.forEachLane(across.count, (lane) => {
      const columns = this.inSquare((n) => across.load(type, this.inBlock(track, n, lane)));
      transpose(across, type, columns).forEach((values, n) =>
        across.store(type, this.visit(track, unit.long.add(lane, n), x), values, inBox),
      );
    });
  }

  private inSquare(load: (n: number) => Value): Value[] {
    return Array.from({ length: this.across.count }, (_, n) => load(n));
  }

  /** A processor foresees only a few rows at once, so this prefetches further along. */
  private visit(track: Track, lane: Value, column: Value): Value {
    const { lanes } = this;
    const place = this.inRow(track, lane, column);
    const further = (this.kernel.march!.direction * BYTES_AHEAD) / BYTES[track.type];
    prefetch(lanes, lanes.memory.advance(track.type, place, further), "second");
    return place;
  }

  private inRow({ type, starts }: Track, lane: Value, column: Value | number): Value {
    const { memory } = this.lanes;
    return memory.pointer(type, memory.load("long", memory.advance("long", starts, lane)), column);
  }

  private inBlock({ type, columns }: Track, place: Value | number, lane: Value | number = 0): Value {
    const { long } = this.unit;
    return this.lanes.memory.advance(type, columns, long.add(long.multiply(place, this.lanes.count), lane));
  }

  /** From `low` up to `high`, or the same places in the other order. */
  private marchOver(low: Value, high: Value, step: number, emit: (x: Value) => void): void {
    const { unit } = this;
    const last = unit.long.add(low, high, -step);
    unit.count(low, high, unit.int64(step), (x) =>
      emit(this.kernel.march!.direction > 0 ? x : unit.long.subtract(last, x)),
    );
  }

  private forEachLane(step: number, emit: (lane: Value) => void): void {
    const { unit } = this;
    unit.count(unit.int64(0), unit.int64(this.lanes.count), unit.int64(step), emit);
  }

  private track(type: ScalarType): Track {
    const { unit, lanes } = this;
    const columns = unit.allocaArray(lanes.vector.type(storedType(type)), this.across.count);
    return { type, starts: unit.allocaArray(unit.i64, lanes.count), columns: lanes.firstOf(type, columns) };
  }

  private keyOf(read: Neighbour): string {
    return [this.box.streams.indexOf.get(read), read.offsets, read.rules].join();
  }
}
