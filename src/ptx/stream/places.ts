/** The positions and addresses of a lane's cells in one of the two loops: the interior's, or that for edges. */
import type { Plane } from "../../ir/ir.ts";
import type { Signal } from "../../ir/sweep/plan.ts";
import { SCOUT_FOLD as FOLD } from "../../runtime/abi/kernels.ts";
import type { Value } from "../../llvm/unit.ts";
import { BYTES, type ScalarType } from "../../numeric/scalar.ts";
import { cellsPerWord, wordType } from "../packet-sizes.ts";
import { loadWords, packCells, storeCellsIf } from "../packets.ts";
import { Encounters } from "./encounters.ts";
import { WIDE_ROW } from "./shape.ts";
import type { Cell, Tile } from "./tile.ts";

/** In a window a byte fills a register, so that arithmetic need not widen it again at every use. */
export function heldType(type: ScalarType): ScalarType {
  return BYTES[type] === 1 ? "int" : type;
}

export class Places {
  /** Per axis: whether positions go round the torus. If not, they may lie outside the grid. */
  private readonly wraps: readonly boolean[];
  /** Like the tile's, but on the torus. */
  private readonly origin: readonly Value[];
  /** Where thin stages are skipped. */
  readonly encounters?: Encounters;

  constructor(
    readonly tile: Tile,
    readonly interior: boolean,
    wrappedOrigin?: readonly Value[],
  ) {
    const { int, origin, periods, tiling } = tile;
    // It lets LLVM see that neighbouring cells halve their positions alike.
    if (interior && tile.rank > 1) for (const index of origin) tile.device.unit.assume(int.atMost(0, index));
    this.wraps = tiling.plan.wraps.map((wraps) => wraps && !interior);
    this.origin =
      wrappedOrigin ??
      tiling.across.map(({ axis }, n) =>
        this.wraps[axis] && tile.rank > 1 ? int.modulo(origin[n], periods[axis]) : origin[n],
      );
    if (!interior && !wrappedOrigin && tiling.shape.skipsThin) this.encounters = new Encounters(this);
  }

  /** Per axis, for the cell in this row of the stream. */
  position({ row, column }: Cell, streamRow: Value): readonly Value[] {
    const { tile } = this;
    const { int, rank, periods } = tile;
    if (rank === 1) {
      const first = this.unwrappedX(0, streamRow);
      return [this.wrap(int.add(this.wraps[0] ? int.modulo(first, periods[0]) : first, column), 0)];
    }
    const across = tile.tiling.across.map(({ axis }, n) => {
      const move = n === 0 ? column : row;
      return move === 0 ? this.origin[n] : this.wrap(int.add(this.origin[n], move), axis, Math.sign(move));
    });
    return tile.byAxis(across, this.wrap(streamRow, tile.tiling.plan.stream));
  }

  /**
   * The same places, but LLVM cannot tell. It would take every test on a position out of the loop, and those of a dozen
   * slabs would fill the registers.
   */
  disguised(): Places {
    const { unit } = this.tile.device;
    const origin = this.origin.map((index) => unit.call("gpu.opaque", index));
    return new Places(this.tile, this.interior, origin);
  }

  /** Whether a position on this axis may lie beyond the torus. */
  mayStray(axis: number): boolean {
    return !this.interior && !this.wraps[axis];
  }

  /** A cell of a signal as its window holds it. */
  toHeld(signal: Signal, cell: Cell, streamRow: Value, value: Value): Value {
    const ghosted = this.withGhost(signal, cell, streamRow, value);
    return this.tile.device.arithmetic.convert(signal.type, heldType(signal.type), ghosted);
  }

  /** Gives a cell of a signal its ghost value if it lies outside the grid. */
  private withGhost(signal: Signal, cell: Cell, streamRow: Value, value: Value): Value {
    const { tile } = this;
    const { int } = tile;
    const { arithmetic } = tile.device;
    const ghost = tile.tiling.ghosts.values.get(signal);
    if (!ghost || this.interior) return value;
    // Masks and not conditions: a thread has few predicate registers, and one instruction joins three masks.
    const masks = this.position(cell, streamRow).flatMap((index, axis) => {
      if (!this.mayStray(axis)) return [];
      const last = int.add(tile.cells[axis], signal.stagger[axis] ? 0 : -1);
      const beyond = arithmetic.binary("|", "int", index, int.subtract(last, index));
      return [arithmetic.unary("not", "int", arithmetic.binary(">>", "int", beyond, int.of(31)))];
    });
    const inside = masks.reduceRight((all, mask) => int.and(all, mask));
    const isZero = ghost.kind === "constant" && (ghost.value === 0n || Object.is(ghost.value, 0));
    if (!isZero || BYTES[signal.type] === 1)
      return arithmetic.select(int.less(inside, 0), value, tile.argument(ghost, 0));
    const bits = BYTES[signal.type] === 8 ? "long" : "int";
    const kept = arithmetic.binary(
      "&",
      bits,
      arithmetic.bitcast(bits, value),
      arithmetic.convert("int", bits, inside),
    );
    return arithmetic.bitcast(signal.type, kept);
  }

  /** Whether a cell that the tile stores is one of the torus, and not a row's padding. */
  isReal({ column }: Cell, streamRow: Value): Value {
    const { tile } = this;
    return this.interior ? tile.all() : tile.int.less(this.unwrappedX(column, streamRow), tile.periods[0]);
  }

  /** The conditions for the tile to store this cell. */
  owned(cell: Cell, streamRow: Value): readonly Value[] {
    return [this.tile.ownsRow(cell.row), this.isReal(cell, streamRow), this.tile.ownsTurn(streamRow)];
  }

  /** So many cells of a row, as words. It has no branches. */
  load(address: Value, plane: Plane, layer: number, first: Cell, count: number, streamRow: Value): Value[] {
    const { device } = this.tile;
    const { global } = device;
    const pointer = (column: number, aligned: number): Value =>
      this.loadPointer(address, plane, layer, { row: first.row, column }, aligned, streamRow);
    if (!this.wraps[0] && count >= cellsPerWord(plane.type)) {
      const words = count / cellsPerWord(plane.type);
      return loadWords(device, global, wordType(plane.type), pointer(first.column, count), words);
    }
    const type = plane.type === "bool" ? "byte" : plane.type;
    const cells = Array.from({ length: count }, (_, n) => global.load(type, pointer(first.column + n, 1)));
    return [...packCells(device, type, cells)];
  }

  prefetch(address: Value, plane: Plane, layer: number, first: Cell, count: number, streamRow: Value): void {
    const { unit, global } = this.tile.device;
    const pointer = this.loadPointer(address, plane, layer, first, this.wraps[0] ? 1 : count, streamRow);
    unit.call("gpu.prefetch", global.cast(pointer, "i8"));
  }

  /** Of cells that the tile owns, which need no wrapping. */
  storeIf(
    wanted: Value,
    address: Value,
    plane: Plane,
    layer: number,
    row: number,
    streamRow: Value,
    cells: readonly Value[],
  ): void {
    const { tile } = this;
    const across = [this.unwrappedX(0, streamRow), ...tile.origin.slice(1).map((y) => tile.int.add(y, row))];
    const first = this.pointer(address, plane, layer, tile.byAxis(across, streamRow));
    storeCellsIf(tile.device, wanted, plane.type, first, cells);
  }

  private unwrappedX(column: number, streamRow: Value): Value {
    const { int, origin, rank } = this.tile;
    return int.add(origin[0], rank === 1 ? int.multiply(streamRow, FOLD) : 0, column);
  }

  /** A place outside the grid may hold anything, so it is loaded from the nearest that there is, and that is as aligned. */
  private loadPointer(
    address: Value,
    plane: Plane,
    layer: number,
    { row, column }: Cell,
    aligned: number,
    streamRow: Value,
  ): Value {
    const { int, cells, device } = this.tile;
    const fromOrigin = this.interior ? column : 0; // a constant that becomes part of the instruction
    const position = this.position({ row, column: column - fromOrigin }, streamRow).map((index, axis) => {
      if (!this.mayStray(axis)) return index;
      return int.max(int.min(index, axis === 0 ? int.and(cells[0], -aligned) : cells[axis]), 0);
    });
    return device.global.advance(plane.type, this.pointer(address, plane, layer, position), fromOrigin);
  }

  /** Of a position less than one period outside: below if `side` is −1, above if it is 1, and otherwise either. */
  private wrap(position: Value, axis: number, side = 0): Value {
    const { int, periods } = this.tile;
    if (!this.wraps[axis]) return position;
    const period = periods[axis];
    const raised =
      side > 0 ? position : int.choose(int.less(position, 0), int.add(position, period), position);
    return side < 0 ? raised : int.choose(int.less(raised, period), raised, int.subtract(raised, period));
  }

  /**
   * What does not change along the stream is added to the address first, so that it leaves the loop. Direct loads are
   * too many for each to keep its own, so there the planes share their offsets.
   */
  private pointer(address: Value, plane: Plane, layer: number, position: readonly Value[]): Value {
    const { long, device, rank, strides, layerStride, tiling } = this.tile;
    const along = (axis: number): Value =>
      axis === 0 ? long.of(position[0]) : long.multiply(position[axis], strides[axis - 1]);
    const across = rank > 1 ? tiling.across.map(({ axis }) => along(axis)) : [];
    const { direct } = tiling.shape;
    const fixed = direct ? long.of(0) : long.add(long.multiply(layerStride, layer), ...across);
    const start = device.global.pointer(plane.type, address, fixed);
    const offset = long.add(0, ...(direct ? across : []), along(tiling.plan.stream));
    const pointer = device.global.advance(plane.type, start, offset);
    return direct && layer > 0 ? this.inLayer(pointer, plane, layer) : pointer;
  }

  /** One multiply-add, which stays in the loop. The layers' own addresses would take two registers each. */
  private inLayer(pointer: Value, { type }: Plane, layer: number): Value {
    const { int, long, device, layerStride } = this.tile;
    const { unit, global } = device;
    const units = int.of(long.divide(layerStride, WIDE_ROW));
    const bytes = int.of(layer * WIDE_ROW * BYTES[type]);
    const moved = unit.call("gpu.advance", global.cast(pointer, "i8"), units, bytes);
    return unit.builder.CreateBitCast(moved, pointer.getType());
  }
}
