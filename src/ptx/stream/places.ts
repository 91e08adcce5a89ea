/** The positions and addresses of a lane's cells in one of the two loops: the interior's, or that for edges. */
import type { Plane } from "../../ir/ir.ts";
import { FOLD } from "../../llvm/abi.ts";
import type { Value } from "../../llvm/unit.ts";
import { cellsPerWord, loadWords, packCells, storeWords, wordType } from "./packets.ts";
import type { Cell, Tile } from "./tile.ts";

export class Places {
  /** Wrapped, per axis that is not streamed, and per column or row of the lane. */
  private readonly across: readonly (readonly Value[])[];

  constructor(
    readonly tile: Tile,
    readonly interior: boolean,
  ) {
    const { int, origin, periods } = tile;
    const { columns, rows } = tile.tiling.shape;
    this.across = origin.map((first, axis) => {
      const start = interior || tile.rank === 1 ? first : int.modulo(first, periods[axis]);
      const positions = [start];
      while (positions.length < (axis === 0 ? columns : rows)) {
        const next = int.add(positions.at(-1)!, 1);
        positions.push(interior || tile.rank === 1 ? next : int.choose(int.equal(next, periods[axis]), 0, next));
      }
      return positions;
    });
  }

  /** Per axis, for the cell in this row of the stream. */
  position({ row, column }: Cell, streamRow: Value): readonly Value[] {
    const { int, rank } = this.tile;
    if (rank > 1) return [this.across[0][column], ...(rank === 3 ? [this.across[1][row]] : []), this.wrapRow(streamRow)];
    const first = int.add(int.multiply(streamRow, FOLD), this.across[0][0]);
    if (this.interior) return [int.add(first, column)];
    return [this.wrap(int.add(int.modulo(first, this.tile.periods[0]), column), 0)];
  }

  /** Whether a cell that the tile stores is one of the torus, and not a row's padding. */
  isReal({ column }: Cell, streamRow: Value): Value {
    const { tile } = this;
    return this.interior ? tile.all() : tile.int.less(this.unwrappedX(column, streamRow), tile.periods[0]);
  }

  /** One row of the lane's cells, as words. It has no branches. */
  load(address: Value, plane: Plane, layer: number, row: number, streamRow: Value): readonly Value[] {
    const { device, tiling } = this.tile;
    const { global } = device;
    const { columns } = tiling.shape;
    const pointer = (column: number): Value => this.pointer(address, plane, layer, this.position({ row, column }, streamRow));
    if (this.interior) return loadWords(device, global, wordType(plane.type), pointer(0), columns / cellsPerWord(plane.type));
    const type = plane.type === "bool" ? "byte" : plane.type;
    return packCells(device, type, Array.from({ length: columns }, (_, column) => global.load(type, pointer(column))));
  }

  prefetch(address: Value, plane: Plane, layer: number, row: number, streamRow: Value): void {
    const { unit, global } = this.tile.device;
    const pointer = this.pointer(address, plane, layer, this.position({ row, column: 0 }, streamRow));
    unit.call("gpu.prefetch", unit.builder.CreateBitCast(pointer, unit.type(global.pointerName("i8"))));
  }

  /** Of cells that the tile owns, which need no wrapping. */
  store(address: Value, plane: Plane, layer: number, row: number, streamRow: Value, cells: readonly Value[]): void {
    const { device, int, rank, origin } = this.tile;
    const position = [this.unwrappedX(0, streamRow), ...(rank === 3 ? [int.add(origin[1], row)] : []), ...(rank > 1 ? [streamRow] : [])];
    const first = this.pointer(address, plane, layer, position);
    storeWords(device, device.global, wordType(plane.type), first, packCells(device, plane.type, cells));
  }

  private unwrappedX(column: number, streamRow: Value): Value {
    const { int, origin, rank } = this.tile;
    return int.add(origin[0], rank === 1 ? int.multiply(streamRow, FOLD) : 0, column);
  }

  private wrapRow(streamRow: Value): Value {
    return this.interior ? streamRow : this.wrap(streamRow, this.tile.rank - 1);
  }

  /** Of a position less than one period outside. */
  private wrap(position: Value, axis: number): Value {
    const { int, periods } = this.tile;
    const raised = int.choose(int.less(position, 0), int.add(position, periods[axis]), position);
    return int.choose(int.less(raised, periods[axis]), raised, int.subtract(raised, periods[axis]));
  }

  /** What does not change along the stream is added first, so that it leaves the loop. */
  private pointer(address: Value, plane: Plane, layer: number, position: readonly Value[]): Value {
    const { long, device, rank, pitch, streamStride, layerStride } = this.tile;
    const fixed = long.add(long.multiply(layerStride, layer), rank === 3 ? long.multiply(position[1], pitch) : 0, rank > 1 ? position[0] : 0);
    const moving = rank > 1 ? long.multiply(position[rank - 1], streamStride) : long.of(position[0]);
    return device.global.advance(plane.type, device.global.pointer(plane.type, address, fixed), moving);
  }
}
