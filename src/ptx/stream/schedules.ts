/** Chooses the shapes in which a sweep runs on a GPU, from a model of registers, memory traffic and instructions. */
import { planPass, windowWords, type Plan } from "../../ir/sweep/plan.ts";
import { reductionsOf, type Sweep } from "../../ir/sweep/sweep.ts";
import type { GpuSchedule } from "../../llvm/sweep-abi.ts";
import { exchangeDelay, fewestCells, tile, type Shape, type Tiling } from "./shape.ts";

export interface StreamSchedule extends GpuSchedule {
  readonly tiling: Tiling;
}

export function scheduleOf(sweep: Sweep, shape: Shape, cost: number): StreamSchedule {
  const tiling = tile(shape, planPass(sweep, shape.steps, exchangeDelay));
  return {
    tiling,
    plan: tiling.plan,
    owned: tiling.across.map(({ owned }) => owned),
    warps: shape.warps,
    sharedBytes: 2 * tiling.exchangeBytes,
    extraTurns: tiling.stream.high - tiling.stream.low + 3,
    fewestCells: fewestCells(tiling),
    cost,
  };
}

export function gpuSchedules(sweep: Sweep): readonly StreamSchedule[] {
  const solid = sweep.grid.size.length === 3;
  const base = {
    columns: 4,
    rows: solid ? 2 : 1,
    warps: solid ? 8 : 1,
    unroll: 3,
    edgeUnroll: 1,
    loadAhead: 1,
    cacheAhead: 0,
    residentBlocks: 1,
  };
  const tuning = process.env.SCOUTC_SHAPES;
  const shapes: Shape[] = tuning
    ? JSON.parse(tuning).map((shape: Shape) => ({ ...base, ...shape }))
    : (sweep.repeats ? [solid ? 2 : 4, 1] : [1]).map((steps) => ({ ...base, steps }));
  return shapes
    .map((shape) => scheduleOf(sweep, shape, 1 / shape.steps))
    .filter(({ owned }) => owned.every((cells) => cells > 0));
}
