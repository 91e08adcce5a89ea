/** The tilings that are worth weighing for some steps of a sweep. */
import { readsOf, windowAges, type Plan } from "../../ir/sweep/plan.ts";
import { hasSum, isWhole, reductionsOf, runStagesOf, tracesOf, type Sweep } from "../../ir/sweep/sweep.ts";
import { workPerCell } from "../../ir/sweep/work.ts";
import { someExpression } from "../../ir/walk.ts";
import { memoryPassWords } from "../../llvm/sweep-abi.ts";
import { REGISTERS_PER_LANE, type WarpWidth } from "../../llvm/warps.ts";
import { BYTES } from "../../numeric/scalar.ts";
import { SCOUT_MAX_WORDS } from "../../runtime/abi/gpu.ts";
import { PACKET_BYTES } from "../packet-sizes.ts";
import { bytesInFlight, divides, workPerTurn } from "./cost.ts";
import { registersOf, residentBlocksFor } from "./registers.ts";
import { planFor, tile, type Shape, type Supply, type Tiling } from "./shape.ts";
import { total } from "./total.ts";

/** What the kernels are made for: the width of a warp, and whether they work on an MPI rank's slab. */
export interface Setting {
  readonly lanes: WarpWidth;
  readonly inSlab: boolean;
}

type Block = Pick<Shape, "columns" | "rows" | "warps">;

function blocksOf(widths: readonly number[], sides: readonly (readonly number[])[]): readonly Block[] {
  return widths.flatMap((columns) => sides.map(([rows, warps]) => ({ columns, rows, warps })));
}

// prettier-ignore
const BLOCKS = {
  shuffled: { flat: blocksOf([4, 2], [[1, 1]]), solid: blocksOf([4, 2], [[2, 16], [3, 12], [4, 8], [1, 16], [2, 8]]) },
  direct: { flat: blocksOf([4, 2, 1], [[1, 1]]), solid: blocksOf([4, 2, 1], [[1, 8], [2, 8], [1, 12], [1, 16], [2, 16]]) },
};

const REGISTERS = { thread: 240, flatThread: 200, ownDivision: 140 };

/** What a block can have on each of NVIDIA's GPUs since the Ampere generation, and on AMD's. */
const MOST_SHARED_BYTES: Record<WarpWidth, number> = { 32: 99 << 10, 64: 64 << 10 };

/**
 * In instructions of one lane. They bound the time that compiling takes, and keep a loop in the instruction cache. A
 * lane with one cell of one step has no smaller tiling to turn to.
 */
const MOST_WORK = { turn: 1400, trip: 1500, edgeTrip: 900, ofOneCell: 4000 };

/** With more, a tile that loads directly has too few warps to hide the wait. */
const MOST_DIRECT_STEPS = 2;

/** Thin stages with more work than this in all are skipped by a branch. */
const MOST_THIN_WORK = 24;

/** Of the windows that a loop is unrolled by in full. */
const LONGEST_PERIOD = 5;

/** How far a 2-D memory pass prefetches. Fewer bytes leave it waiting, and more are evicted before their turn. */
const AHEAD = { columnBytes: 28, fewestRows: 2, mostRows: 6 };

/** What a kernel that divides may have, against the estimate. */
const EDGE_REGISTERS = 1.2;

/** One step with no more work a cell waits for memory, so it loads early. */
const LITTLE_WORK = 150;

const FEW_BYTES_IN_FLIGHT = 48 << 10;

const UNREFINED = { division: "native", splitsEdges: false, residentBlocks: 1 } as const;

/** A tile of one warp has no side. */
function isFlat({ seams, stream }: Plan): boolean {
  return seams.length < 3 || stream === 1;
}

/** The commonest length of a window: unrolled by that, ageing it moves nothing. */
function periodOf(plan: Plan): number {
  const lengths = [...windowAges(plan).values()].filter((age) => age > 0).map((age) => age + 1);
  const count = (length: number): number => lengths.filter((other) => other === length).length;
  return lengths.reduce((best, length) => (count(length) > count(best) ? length : best), 2);
}

/** A long window is moved once a trip, so a few turns a trip save most moves. That takes registers, which 3-D lacks. */
function unrollFor(plan: Plan, period: number, turn: number): number {
  const fitting = Math.floor(MOST_WORK.trip / turn);
  if (period <= LONGEST_PERIOD) return period <= fitting ? period : 1;
  return isFlat(plan) ? Math.max(1, Math.min(fitting, 3)) : 1;
}

function rowsAhead({ inputs }: Plan): number {
  const bytes = total(inputs.map(({ type }) => BYTES[type]));
  return Math.min(Math.max(Math.round(AHEAD.columnBytes / bytes), AHEAD.fewestRows), AHEAD.mostRows);
}

function isLight(plan: Plan): boolean {
  return plan.steps === 1 && isFlat(plan) && plan.inputs.length <= 4;
}

function shapeOf(plan: Plan, supply: Supply, block: Block, lanes: WarpWidth): Shape {
  const stages = runStagesOf(plan.sweep.stages);
  const thin = stages.filter((stage) => stage.thin);
  const skipsThin =
    plan.confined.size > 0 || total(thin.map(({ kernel }) => workPerCell(kernel))) > MOST_THIN_WORK;
  const common = { ...supply, ...block, lanes, skipsThin, ...UNREFINED };
  // The first cache answers in order, so a load for a later turn would hold up those that find their rows there.
  if (supply.direct) return { ...common, unroll: 1, edgeUnroll: 1, loadAhead: 0, cacheAhead: 0 };
  const turn = block.columns * block.rows * workPerTurn(plan);
  const period = periodOf(plan);
  const hasChoices = plan.nodes.some(
    (node) => !isWhole(node.stage) || readsOf(node).some(({ edgeCases }) => edgeCases.flat().length > 0),
  );
  const unroll = unrollFor(plan, period, turn);
  return {
    ...common,
    unroll,
    edgeUnroll: !hasChoices && plan.steps > 1 && period * turn <= MOST_WORK.edgeTrip ? unroll : 1,
    loadAhead: isLight(plan) ? unroll : 1,
    cacheAhead: isLight(plan) || plan.inputs.length > 4 ? 0 : isFlat(plan) ? rowsAhead(plan) : 3,
  };
}

/** Bytes are stored four to a word. A direct load is one access. */
function suits({ inputs, outputs }: Plan, { direct }: Supply, { columns }: Block): boolean {
  const stored = outputs.flatMap(({ layers }) => layers);
  if (columns < 4 && (direct ? stored : [...inputs, ...stored]).some(({ type }) => BYTES[type] === 1))
    return false;
  return (
    !direct ||
    inputs.every(({ type }) => columns * BYTES[type] <= PACKET_BYTES) ||
    stored.some(({ type }) => BYTES[type] === 1)
  );
}

function fits(tiling: Tiling): boolean {
  const { plan, shape, across } = tiling;
  const cells = shape.columns * shape.rows;
  const registers =
    shape.warps > 1 ? Math.min(REGISTERS.thread, REGISTERS_PER_LANE / shape.warps) : REGISTERS.flatThread;
  return (
    across.every(({ owned, size }) => owned >= size / 2) &&
    (shape.direct ? shape.residentBlocks > 0 : registersOf(tiling) <= registers) &&
    2 * tiling.exchangeBytes <= MOST_SHARED_BYTES[shape.lanes] &&
    cells * workPerTurn(plan) <= (cells * plan.steps === 1 ? MOST_WORK.ofOneCell : MOST_WORK.turn) &&
    memoryPassWords(plan).count <= SCOUT_MAX_WORDS
  );
}

/** Where no stage looks along z, the slices are so many 2-D grids. Sums and MPI's slabs need the last axis. */
function streamAxisOf(sweep: Sweep, inSlab: boolean): number {
  const last = sweep.grid.size.length - 1;
  const looksUp = someExpression(
    runStagesOf(sweep.stages).flatMap(({ kernel }) => kernel.body),
    (read) => read.kind === "neighbour" && (read.offsets[last] !== 0 || read.rules[last] !== "inside"),
  );
  return last === 2 && !looksUp && !inSlab && !hasSum(reductionsOf(sweep.stages)) ? 1 : last;
}

/** Settles what depends on the registers that the tiling takes. */
function refined(tiling: Tiling): Tiling {
  const { plan, shape } = tiling;
  const wide = runStagesOf(plan.sweep.stages).filter(({ thin }) => !thin);
  const isNative =
    !wide.some(({ kernel }) => divides(kernel)) ||
    (!shape.direct && (!isFlat(plan) || registersOf(tiling) > REGISTERS.ownDivision));
  // A wrong quotient might send a trace to a place that the second run does not mend.
  const mayDoubt = isFlat(plan) && tracesOf(wide).length === 0;
  const division = isNative ? "native" : mayDoubt ? "optimistic" : "guarded";
  const splitsEdges = isFlat(plan) && !shape.direct && tiling.sponges.size > 0;
  const settled: Tiling = { ...tiling, shape: { ...shape, division, splitsEdges } };
  if (shape.direct) return keptBusy(settled);
  if (isNative) return settled;
  // Its edge loop would take twice the registers that its interior needs.
  const residentBlocks = residentBlocksFor(settled, EDGE_REGISTERS);
  return tile({ ...settled.shape, residentBlocks, cacheAhead: 2 * shape.cacheAhead }, plan);
}

/** With as many resident warps as can be. If those ask for few bytes at a time, they also prefetch. */
function keptBusy(tiling: Tiling): Tiling {
  const { plan } = tiling;
  const shape = { ...tiling.shape, residentBlocks: residentBlocksFor(tiling) };
  const isStarved = bytesInFlight({ ...tiling, shape }) <= FEW_BYTES_IN_FLIGHT;
  return tile({ ...shape, cacheAhead: isStarved ? (isFlat(plan) ? 2 : 1) : 0 }, plan);
}

function tilingsWith(
  sweep: Sweep,
  steps: number,
  direct: boolean,
  { lanes, inSlab }: Setting,
): readonly Tiling[] {
  const work = total(runStagesOf(sweep.stages).map(({ kernel }) => workPerCell(kernel)));
  // Beside long arithmetic a load costs nothing, and a register much.
  const supply = {
    stream: streamAxisOf(sweep, inSlab),
    direct,
    prompt: direct,
    longestWait: work > MOST_WORK.turn ? 0 : 2,
  };
  const plan = planFor(sweep, steps, supply, inSlab);
  if (plan.nodes.length === 0 || workPerTurn(plan) > MOST_WORK.ofOneCell) return [];
  return BLOCKS[direct ? "direct" : "shuffled"][isFlat(plan) ? "flat" : "solid"]
    .filter((block) => suits(plan, supply, block))
    .map((block) => tile(shapeOf(plan, supply, block, lanes), plan))
    .map(refined)
    .filter(fits);
}

/** A tile of several steps has a wide halo anyway and few warps, so it loads early and shuffles if it has the registers. */
export function candidatesFor(sweep: Sweep, steps: number, setting: Setting): readonly Tiling[] {
  const shuffled = tilingsWith(sweep, steps, false, setting);
  const waits = ({ plan }: Tiling): boolean => isFlat(plan) && workPerTurn(plan) <= LITTLE_WORK;
  if (shuffled.length > 0 && (steps > 1 || waits(shuffled[0]))) return shuffled;
  const direct = steps <= MOST_DIRECT_STEPS ? tilingsWith(sweep, steps, true, setting) : [];
  return direct.length > 0 ? direct : shuffled;
}
