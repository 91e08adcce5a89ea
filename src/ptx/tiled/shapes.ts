/**
 * Chooses tiles for a kernel: the largest whose cells fit a thread's registers, and a smaller one for small
 * grids.
 */
import type { Kernel, Variable } from "../../ir/ir.ts";
import { workPerCell } from "../../ir/sweep/work.ts";
import { tiledLoopsOf, type TiledLoop } from "../../ir/tiling/loops.ts";
import { someStatement } from "../../ir/walk.ts";
import { cellsPerThread, threadCount, type TileShape, type Tiling } from "../../llvm/tiled-abi.ts";
import { BYTES, type ScalarType } from "../../numeric/scalar.ts";
import { SCOUT_MAX_TILE_SHAPES } from "../../runtime/abi/kernels.ts";
import { PACKET_BYTES } from "../packet-sizes.ts";
import { takesShortcuts } from "./shortcuts.ts";
import { bufferBytes, loadsPerThread, stagedType, type Outline } from "./buffers.ts";

/** For operands that vary along a side: each is used by a whole row or column of a thread's cells. */
const SQUARES: readonly Outline[] = [
  { threads: [16, 16], cells: [8, 8], depth: 8 },
  { threads: [16, 16], cells: [4, 8], depth: 8 },
  { threads: [16, 16], cells: [4, 4], depth: 16 },
  { threads: [16, 16], cells: [4, 4], depth: 8 },
  { threads: [16, 16], cells: [2, 2], depth: 16 },
  { threads: [16, 16], cells: [2, 2], depth: 8 },
  { threads: [16, 16], cells: [1, 1], depth: 16 },
];

/** For operands that all cells share, by the number of the tile's axes. */
const BROADCASTS: readonly (readonly Outline[])[] = [
  [4, 2, 1].map((cells) => ({ threads: [128, 1], cells: [cells, 1], depth: 128 })),
  [4, 2, 1].map((cells) => ({ threads: [32, 4], cells: [1, cells], depth: 128 })),
];

const REGISTER_FILE = 65536;
const REGISTERS = 128;
/** For addresses, counters and a turn's intermediate values. */
const SPARE_REGISTERS = 32;
const SHARED_BYTES = 48 << 10;

/** Instructions of one thread: in a turn, beyond which more cells gain nothing, and in an unrolled loop. */
const MOST_TURN_WORK = 320;
const MOST_UNROLLED_WORK = 1100;
const MOST_UNROLLED_TURNS = 16;

/** Likewise before or after a loop. Cells have much of that work in common. */
const MOST_CELLS_WORK = 5000;
const STORE_WORK = 8;

function wordsOf(values: readonly Variable[]): number {
  return values.reduce((words, { type }) => words + Math.ceil(BYTES[type as ScalarType] / 4), 0);
}

function turnWork(kernel: Kernel, { turn }: TiledLoop, shape: Outline): number {
  return cellsPerThread(shape) * Math.max(1, workPerCell({ ...kernel, body: turn, reductions: [] }));
}

export function unrolledTurns(kernel: Kernel, loop: TiledLoop, shape: TileShape): number {
  if (someStatement(loop.turn, ({ kind }) => kind === "loop")) return 1;
  const fitting = 2 ** Math.floor(Math.log2(MOST_UNROLLED_WORK / turnWork(kernel, loop, shape)));
  return Math.max(1, Math.min(fitting, shape.depth, MOST_UNROLLED_TURNS));
}

/** Whether code that runs once for each of a thread's cells is short enough to be written out for each. */
export function unrollsCells(kernel: Kernel, shape: TileShape): boolean {
  const work = cellsPerThread(shape) * (workPerCell(kernel) + STORE_WORK * kernel.outputs.length);
  return work <= MOST_CELLS_WORK && !someStatement(kernel.body, ({ kind }) => kind === "loop");
}

function registersFor(loop: TiledLoop, shape: Outline): number {
  const perCell = wordsOf(loop.inputs) + wordsOf(loop.carried) * (takesShortcuts(loop) ? 2 : 1);
  return loop.operands.reduce(
    (total, operand) => {
      const held = operand.side === undefined ? 1 : shape.cells[operand.side];
      return total + wordsOf([operand.variable]) * (held + loadsPerThread(operand, shape));
    },
    SPARE_REGISTERS + cellsPerThread(shape) * perCell,
  );
}

function suits(kernel: Kernel, loop: TiledLoop, shape: TileShape): boolean {
  if (shape.sharedBytes > SHARED_BYTES || registersFor(loop, shape) > REGISTERS) return false;
  if (cellsPerThread(shape) === 1) return true;
  const branches = someStatement(
    loop.turn,
    ({ kind }) => kind === "loop" || kind === "check" || kind === "load",
  );
  return turnWork(kernel, loop, shape) <= MOST_TURN_WORK && (!branches || cellsPerThread(shape) <= 4);
}

export function tilingOf(kernel: Kernel, exact: boolean): Tiling | undefined {
  const found = kernel.reductions.length === 0 ? tiledLoopsOf(kernel) : undefined;
  if (!found) return undefined;
  const { axes, loops } = found;
  const sided = loops.flatMap(({ operands }) => operands).filter(({ side }) => side !== undefined);
  const run = Math.min(...sided.map((operand) => PACKET_BYTES / BYTES[stagedType(operand)]));
  const [largest, ...others] = (sided.length > 0 ? SQUARES : BROADCASTS[axes.length - 1])
    .map((outline) => ({
      ...outline,
      run: sided.length > 0 ? Math.min(run, ...outline.cells) : 1,
      residentBlocks: REGISTER_FILE / REGISTERS / threadCount(outline),
      sharedBytes: 2 * Math.max(...loops.map(({ operands }) => bufferBytes(operands, outline))),
    }))
    .filter((shape) => loops.every((loop) => suits(kernel, loop, shape)));
  if (!largest) return undefined;
  const small = others.find((shape) => 4 * cellsPerThread(shape) <= cellsPerThread(largest));
  return { ...found, shapes: [largest, small ?? []].flat().slice(0, SCOUT_MAX_TILE_SHAPES), exact };
}
