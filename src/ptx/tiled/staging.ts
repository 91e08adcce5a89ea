/**
 * Operands on their way from global memory, through shared memory, to the cells. Shared memory has two
 * buffers of a stage each. In a buffer an operand has one row per turn, with one entry per cell along its
 * side.
 */
import type { Expression } from "../../ir/ir.ts";
import { TURN, variesAlong, variesWithTurn } from "../../ir/analysis/closed-forms.ts";
import { coordinatesOf, type Operand } from "../../ir/tiling/turn.ts";
import { VIEW } from "../../llvm/abi.ts";
import { Body } from "../../llvm/body.ts";
import { capturedValue, elementPointer, viewWord } from "../../llvm/frame.ts";
import { threadCount } from "../../llvm/tiled-abi.ts";
import type { Unit, Value } from "../../llvm/unit.ts";
import { BYTES } from "../../numeric/scalar.ts";
import { PACKET_BYTES } from "../packet-sizes.ts";
import { loadWords } from "../packets.ts";
import { bufferBytes, loadsPerThread, rowBytes, stagedType, widthOf } from "./buffers.ts";
import type { Tile } from "./tile.ts";

/**
 * Where memory runs with the turns, this many lanes load neighbouring turns of one cell: a sector's worth.
 */
const TURNS_ABREAST = 8;

/** In an operand's rows. */
interface Place<Index> {
  readonly row: Index;
  readonly column: Index;
}

/**
 * An entry that this thread brings in, in every stage: at a constant distance from its first of the operand.
 */
interface Errand {
  readonly operand: Operand;
  readonly first: Place<Value>;
  readonly further: Place<number>;
  /** Holds the value between its load and its store. */
  readonly slot: Value;
}

/** Turns are `i32`s. A stage is known by its first turn. */
export class Staging {
  private readonly unit: Unit;
  private readonly errands: readonly Errand[];

  constructor(
    private readonly tile: Tile,
    private readonly operands: readonly Operand[],
    private readonly turns: Value,
  ) {
    this.unit = tile.device.unit;
    this.errands = operands.flatMap((operand) => this.errandsFor(operand));
  }

  /** Brings a stage in, if the loop has it. The loads are in flight while `meanwhile` runs. */
  bring(stage: Value, meanwhile: () => void): void {
    const { unit } = this;
    const { shared } = this.tile.device;
    const exists = unit.builder.CreateICmpSLT(stage, this.turns);
    unit.when(exists, () => {
      for (const errand of this.errands) unit.builder.CreateStore(this.fetch(errand, stage), errand.slot);
    });
    meanwhile();
    for (const { operand, first, further, slot } of this.errands)
      shared.store(stagedType(operand), this.entry(operand, stage, first, further), unit.read(slot));
    unit.call("gpu.barrier");
  }

  /**
   * For `count` turns in order, from a `row` that is a multiple of it: the values for the thread's cells
   * along the side.
   */
  read(operand: Operand, stage: Value, row: Value, count: number): (turn: number) => readonly Value[] {
    const { device, shape, firstCell } = this.tile;
    const { side } = operand;
    const type = stagedType(operand);
    const first = { row, column: side === undefined ? this.unit.int32(0) : firstCell[side] };
    const packet = (further: Place<number>, words: number): Value[] =>
      loadWords(device, device.shared, type, this.entry(operand, stage, first, further), words).map((word) =>
        device.arithmetic.convert(type, operand.from.plane.type, word),
      );
    if (side !== undefined)
      return (turn) =>
        Array.from({ length: shape.cells[side] / shape.run }, (_, n) =>
          packet({ row: turn, column: n * shape.run * shape.threads[side] }, shape.run),
        ).flat();
    const length = Math.min(count, PACKET_BYTES / BYTES[type]);
    let latest: readonly Value[] = [];
    return (turn) => {
      if (turn % length === 0) latest = packet({ row: turn, column: 0 }, length);
      return [latest[turn % length]];
    };
  }

  /**
   * Neighbouring lanes take neighbouring addresses. With fewer entries than threads, several bring the same.
   */
  private errandsFor(operand: Operand): Errand[] {
    const { unit, tile } = this;
    const { shape, tiling, thread, device } = tile;
    const [fastest] = operand.from.indices;
    const followsCells = operand.side !== undefined && variesAlong(fastest, tiling.axes[operand.side]);
    const abreast = variesWithTurn(fastest) && !followsCells ? TURNS_ABREAST : 1;
    const width = widthOf(operand, shape);
    const band = tile.digit(thread, abreast * width, shape.depth / abreast);
    const first = {
      row: unit.int.add(unit.int.multiply(band, abreast), tile.digit(thread, 1, abreast)),
      column: tile.digit(thread, abreast, width),
    };
    return Array.from({ length: loadsPerThread(operand, shape) }, (_, n) => {
      const columns = (n * threadCount(shape)) / abreast;
      const further = { row: Math.floor(columns / width) * abreast, column: columns % width };
      return { operand, first, further, slot: unit.slot(device.arithmetic.constant(stagedType(operand), 0)) };
    });
  }

  private fetch({ operand, first, further }: Errand, stage: Value): Value {
    const { unit, tile } = this;
    const { int } = unit;
    const { frame, device } = tile;
    const { plane } = operand.from;
    const row = int.add(first.row, further.row);
    const column = int.add(first.column, further.column);
    const last = int.subtract(this.turns, 1);
    const turn = device.arithmetic.binary("min", "int", int.add(stage, row), last);
    const position = tile.positionAt([0, 1].map((side) => (side === operand.side ? column : unit.int32(0))));
    const body = new Body(frame.library, [], {
      capture: (variable) => (variable === TURN ? turn : capturedValue(frame, variable)),
      cell: (part) => position[(part as Extract<Expression, { kind: "position" }>).axis] ?? unit.int32(0),
    });
    const coordinates = coordinatesOf(operand.from).map((index) => body.value(index));
    const pointer = elementPointer(frame, plane, false, coordinates.at(-1)!, coordinates.slice(0, -1));
    const value = device.global.load(plane.type, operand.certain ? pointer : this.confine(operand, pointer));
    return device.arithmetic.convert(plane.type, stagedType(operand), value);
  }

  /** No cell uses what lies outside the plane, so its first element will do for that. */
  private confine({ from: { plane } }: Operand, pointer: Value): Value {
    const { builder, long, i64 } = this.unit;
    const { frame, device } = this.tile;
    const first = viewWord(frame, plane, false, VIEW.address);
    const layerStride = viewWord(frame, plane, false, VIEW.layerStride);
    const bytes = long.multiply(layerStride, plane.layers * BYTES[plane.type]);
    const inside = long.within(builder.CreatePtrToInt(pointer, i64), first, bytes);
    return builder.CreateSelect(inside, pointer, device.global.pointer(plane.type, first));
  }

  /** The constant is added last, and so becomes part of the instruction. */
  private entry(
    operand: Operand,
    stage: Value,
    { row, column }: Place<Value>,
    further: Place<number>,
  ): Value {
    const { unit, tile, operands } = this;
    const { shape, device } = tile;
    const { shared, arithmetic } = device;
    const type = stagedType(operand);
    const steps: readonly (readonly [Value, number])[] = [
      [tile.digit(stage, shape.depth, 2), bufferBytes(operands, shape)],
      [row, rowBytes(operand, shape)],
      [column, BYTES[type]],
    ];
    const offset = steps.reduce(
      (sum, [index, bytes]) => unit.int.add(sum, unit.int.multiply(index, bytes)),
      unit.int.of(bufferBytes(operands.slice(0, operands.indexOf(operand)), shape)),
    );
    const constant = further.row * rowBytes(operand, shape) + further.column * BYTES[type];
    const pointer = shared.advance("byte", device.sharedEntry("byte", offset), constant);
    return shared.cast(pointer, arithmetic.typeName(type));
  }
}
