/** Chooses the few shapes in which a sweep is compiled for a GPU: the best, and shorter memory passes for what is left over. */
import { excessOf } from "../../ir/sweep/limits.ts";
import { planesOf, reductionsOf, runStagesOf, type Sweep } from "../../ir/sweep/sweep.ts";
import type { GpuSchedule } from "../../llvm/sweep-abi.ts";
import { GPU_LIMITS } from "../limits.ts";
import { candidatesFor, type Setting } from "./candidates.ts";
import { memoryPassCost, plainCost, weigh } from "./cost.ts";
import { fewestCells, WIDE_ROW, type Tiling } from "./shape.ts";
import { total } from "./total.ts";

export interface StreamSchedule extends GpuSchedule {
  readonly tiling: Tiling;
}

/** Beyond 8, the wider halo and the fewer resident warps take back what the memory traffic saves. */
const STEPS = [1, 2, 3, 4, 6, 8];

/** A longer memory pass must gain this much to be worth its code and its longer start. */
const WORTHWHILE = 0.98;

/** The model may be wrong by this much, and a small grid also gains from fewer launches. */
const DOUBT = 1.15;

/** Turns that starting a band costs, beyond filling its windows. */
const START_TURNS = 3;

/** A plain kernel over this many cells takes about as long as a launch does. */
const CELLS_PER_LAUNCH = 2 ** 20;

/** Direct loads count the stride between layers in 32 bits, in units of WIDE_ROW. Padding may nearly quadruple it. */
const MOST_LAYERED_CELLS = (2 ** 31 * WIDE_ROW) / 4;

/**
 * The largest grid on which a plan pays. One step that holds one forall and otherwise only thin stages moves no fewer
 * bytes than plain kernels do. It saves only launches, unless partial results spare it most of its reads.
 */
function mostCellsFor({ plan: { steps, sweep }, code }: Tiling): number {
  const stages = runStagesOf(sweep.stages);
  const savesTraffic = steps > 1 || stages.filter(({ thin }) => !thin).length > 1;
  const savesReads = [...code.values()].some(({ partials }) => partials.size > 0);
  return savesTraffic || savesReads || reductionsOf(stages).length > 0
    ? Number.MAX_SAFE_INTEGER
    : stages.length > 1
      ? stages.length * CELLS_PER_LAUNCH
      : 0;
}

function scheduleOf(tiling: Tiling): StreamSchedule {
  const { plan, shape, across, stream } = tiling;
  const demand = memoryPassCost(tiling);
  const isLayered = shape.direct && planesOf(plan.sweep).some(({ layers }) => layers > 1);
  return {
    tiling,
    plan,
    owned: across.map(({ owned }) => owned),
    warps: shape.warps,
    splitsEdges: shape.splitsEdges,
    sharedBytes: 2 * tiling.exchangeBytes,
    extraTurns: stream.high - stream.low + START_TURNS,
    fewestCells: fewestCells(tiling),
    mostCells: Math.min(mostCellsFor(tiling), isLayered ? MOST_LAYERED_CELLS : Infinity),
    demand,
    cost: weigh(demand),
  };
}

function cheapest(schedules: readonly StreamSchedule[]): StreamSchedule | undefined {
  return schedules.reduce<StreamSchedule | undefined>(
    (best, schedule) => (!best || schedule.cost < WORTHWHILE * best.cost ? schedule : best),
    undefined,
  );
}

export function gpuSchedules(sweep: Sweep, setting: Setting): readonly StreamSchedule[] {
  if (sweep.device === "cpu" || excessOf(sweep)(GPU_LIMITS)) return [];
  const plain = total(plainCost(sweep).map(weigh));
  const candidates = (sweep.repeats ? STEPS : [1]).flatMap((steps) => {
    const best = cheapest(candidatesFor(sweep, steps, setting).map(scheduleOf));
    return best && best.mostCells > 0 && best.cost < DOUBT * plain ? [best] : [];
  });
  const longest = cheapest(candidates)?.plan.steps ?? 0;
  const upTo = (steps: number): StreamSchedule | undefined =>
    cheapest(candidates.filter(({ plan }) => plan.steps <= steps));
  return [...new Set([longest, Math.ceil(longest / 2), 1].flatMap((steps) => upTo(steps) ?? []))];
}
