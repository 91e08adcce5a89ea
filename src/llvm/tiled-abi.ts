/** What the host program and the tiled kernels of src/ptx/tiled agree on. */
import type { TiledLoops } from "../ir/tiling/loops.ts";

/** How a block of threads covers a tile. Every number but the bytes is a power of two. */
export interface TileShape {
  /** Along the tile's two sides. */
  readonly threads: readonly number[];
  /** Of one thread, likewise. */
  readonly cells: readonly number[];
  /** How many of a thread's cells are next to one another. */
  readonly run: number;
  /** The turns of a stage, whose operands are in shared memory together. */
  readonly depth: number;
  readonly residentBlocks: number;
  readonly sharedBytes: number;
}

export interface Tiling extends TiledLoops {
  /** The largest first. */
  readonly shapes: readonly TileShape[];
  /** Whether division and square roots must round correctly. */
  readonly exact: boolean;
}

type Sides = Pick<TileShape, "threads" | "cells">;

export function threadCount({ threads }: Sides): number {
  return threads[0] * threads[1];
}

export function cellsPerThread({ cells }: Sides): number {
  return cells[0] * cells[1];
}

export function tileLength({ threads, cells }: Sides, side: number): number {
  return threads[side] * cells[side];
}

export function tiledName(kernelName: string, shape: TileShape): string {
  return `${kernelName}_tiled${tileLength(shape, 0)}x${tileLength(shape, 1)}`;
}

/** The grid's axes in the order of a launch's: the tile's sides, and then the rest. */
export function launchAxes({ axes }: TiledLoops): readonly number[] {
  return axes[1] === 2 ? [0, 2, 1] : [0, 1, 2];
}
