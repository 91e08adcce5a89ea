/** The shape of a chain's GPU kernel, on which its code and its launch must agree. */
import { scalarTypeOf } from "../ir/build.ts";
import { isSameLayer, isSimple, stagesOf, type Chain, type Layer } from "../ir/lines/chain.ts";
import type { Node } from "../ir/lines/dataflow.ts";
import { planChain, type ChainPlan, type Column, type LegPlan } from "../ir/lines/plan.ts";
import { readOf } from "../ir/lines/split.ts";
import { BYTES } from "../numeric/scalar.ts";
import { SCOUT_CHUNKS_IN_FLIGHT } from "../runtime/abi/kernels.ts";
import type { KernelLayout } from "./abi.ts";
import { REGISTERS_PER_LANE, WARP_WIDTHS, type WarpWidth } from "./warps.ts";

/** A block takes a bundle of neighbouring lines, one chunk of them at a time. */
export interface ChainShape extends ChainPlan {
  /** Lines along each axis of the grid, and in all. */
  readonly bundle: readonly number[];
  readonly lines: number;
  /** Cells along the line. 0 if shared memory is too small or a stage is not simple, so that a line's thread does all of its work. */
  readonly chunk: number;
  /** How many of a chunk's cells each of the block's helping threads takes. */
  readonly helperCells: number;
  /** Whether it loads their elements a turn before it needs them. */
  readonly loadsEarly: boolean;
  readonly threads: number;
  readonly residentBlocks: number;
  /** Where each column starts in a chunk's share of its ring: that of the kept columns, or that of the others. */
  readonly offsets: ReadonlyMap<Column, number>;
  readonly keptBytes: number;
  readonly passingBytes: number;
  readonly passingChunks: number;
}

/** What every GPU that Scout runs on can give a block. NVIDIA's OpenCL gives least: just under 48 KiB. */
const MOST_SHARED_BYTES = 47 << 10;
const WIDEST_ACCESS = 16;
/** For all of a helper's cells. More than `lightBytes` take so many registers that a block has few helpers. */
const MOST = { loadedBytes: 256, lightBytes: 160, nodes: 400 };
const HELPERS = { light: { warps: 8, registers: 72 }, heavy: { warps: 4, registers: 128 } };
/** In cycles. A recurrence that takes longer than `quick` for a cell needs many lines in flight, not long chunks. */
const LATENCY = { narrow: 4, wide: 8, division: 12, call: 40, shared: 6, memory: 1000, quick: 48 };

function latencyOf({ operation, target }: Node): number {
  const simple = BYTES[scalarTypeOf(target)] === 8 ? LATENCY.wide : LATENCY.narrow;
  if (!operation || operation.kind === "apply") return simple * LATENCY.call;
  if (operation.kind === "select") return 0;
  return "operator" in operation && ["/", "%", "sqrt"].includes(operation.operator)
    ? simple * LATENCY.division
    : simple;
}

/** About how many cycles a line's thread takes for a cell. */
function cyclesOf({ recurrence, carried }: LegPlan): number {
  const ready = new Map(carried.flatMap(({ reads }) => reads.map(({ node }) => [node, 0])));
  for (const node of recurrence) {
    const waits = node.operands.flatMap((operand) => ready.get(operand) ?? []);
    if (waits.length > 0) ready.set(node, Math.max(...waits) + latencyOf(node));
  }
  return LATENCY.shared + Math.max(2 * recurrence.length, ...ready.values());
}

export function isQuick(leg: LegPlan): boolean {
  return cyclesOf(leg) <= LATENCY.quick;
}

/** Of one cell, in whichever third and leg has the most. */
function helperWorkOf({ legs }: ChainPlan): { loadedBytes: number; nodes: number } {
  const works = legs.flatMap(({ flow, inputs, after }) => [flow.slice(inputs), after]);
  const loadedBytes = (work: readonly Node[]): number =>
    work.reduce((sum, node) => sum + (readOf(node) ? BYTES[scalarTypeOf(node.target)] : 0), 0);
  return {
    loadedBytes: Math.max(...works.map(loadedBytes)),
    nodes: Math.max(...works.map(({ length }) => length)),
  };
}

/** The bytes from one line of a column to the next. The widest accesses are aligned, and lines meet in no bank. */
export function pitchOf({ bytes }: Column, chunk: number): number {
  return WIDEST_ACCESS * (Math.ceil((chunk * bytes) / WIDEST_ACCESS) | 1);
}

type Sizes = Pick<ChainShape, "lines" | "chunk" | "helperCells" | "loadsEarly"> & {
  readonly warp: WarpWidth;
};

function shapeWith(plan: ChainPlan, rank: number, { warp, ...sizes }: Sizes, registers: number): ChainShape {
  const { lines, chunk, helperCells } = sizes;
  const { axis, columns, legs } = plan;
  const threads = warp + (lines * chunk) / helperCells;
  const offsets = new Map<Column, number>();
  const bytes = { kept: 0, passing: 0 };
  for (const column of columns) {
    const ring = column.kind === "kept" ? "kept" : "passing";
    offsets.set(column, bytes[ring]);
    bytes[ring] += pitchOf(column, chunk) * (column.kind === "common" ? 1 : lines);
  }
  const passesResults = legs.some(({ columnsOut }) =>
    [...columnsOut.values()].some(({ kind }) => kind !== "kept"),
  );
  // A bundle that is thick both ways finds more of a stencil's neighbours in its own cache.
  const thickness = rank === 3 ? 4 : 1;
  return {
    ...plan,
    ...sizes,
    bundle: axis === 0 ? [1, lines / thickness, thickness] : [lines, 1, 1],
    threads,
    residentBlocks: chunk > 0 ? Math.floor((REGISTERS_PER_LANE * warp) / registers / threads) : 1,
    offsets,
    keptBytes: bytes.kept,
    passingBytes: bytes.passing,
    passingChunks: SCOUT_CHUNKS_IN_FLIGHT - (passesResults ? 0 : 1),
  };
}

export function shapeOfChain(chain: Chain, rank: number, warp: WarpWidth): ChainShape {
  const plan = planChain(chain);
  const quick = plan.legs.every(isQuick);
  const isWide = plan.columns.some(({ bytes }) => bytes === 8);
  // A grid of two axes has few lines, which narrow bundles spread over more multiprocessors.
  const isNarrow = rank === 2 || (isWide && (quick || plan.axis === 0));
  const { loadedBytes, nodes } = helperWorkOf(plan);
  const fits = (cells: number): boolean =>
    cells * loadedBytes <= MOST.loadedBytes && cells * nodes <= MOST.nodes;
  const helperCells = rank === 1 ? 1 : ([4, 2].find(fits) ?? 1);
  const isHeavy = quick && helperCells * loadedBytes > MOST.lightBytes;
  const { warps, registers } = isHeavy ? HELPERS.heavy : HELPERS.light;
  const loadsEarly = isHeavy || !quick;
  const canSplit = stagesOf(chain).every(({ kernel }) => isSimple(kernel));
  // A wide warp rather leaves lanes without a line than does without shared memory.
  for (const lanes of WARP_WIDTHS.filter((width) => canSplit && width <= warp).toReversed()) {
    const lines = rank === 1 ? 1 : isNarrow ? lanes / 2 : lanes;
    const longest = Math.min(quick || rank < 3 ? 64 : 16, (warps * warp * helperCells) / lines);
    for (let chunk = longest; chunk >= 8 && lines * chunk >= warp * helperCells; chunk /= 2) {
      const shape = shapeWith(plan, rank, { warp, lines, chunk, helperCells, loadsEarly }, registers);
      const least = shape.passingChunks * shape.passingBytes + SCOUT_CHUNKS_IN_FLIGHT * shape.keptBytes;
      if (least <= MOST_SHARED_BYTES) return shape;
    }
  }
  return shapeWith(
    plan,
    rank,
    { warp, lines: rank === 1 ? 1 : warp, chunk: 0, helperCells: 1, loadsEarly: false },
    registers,
  );
}

/** For a cell: the cycles of its line's thread, and the bytes moved if all is kept, and if nothing is. */
export function demandOf({ legs, chunk }: ChainShape): {
  cycles: number;
  leastBytes: number;
  mostBytes: number;
} {
  const demand = { cycles: 0, leastBytes: 0, mostBytes: 0 };
  const move = (bytes: number, always: boolean): void => {
    demand.mostBytes += bytes;
    if (always) demand.leastBytes += bytes;
  };
  for (const leg of legs) {
    demand.cycles += Math.max(cyclesOf(leg), Math.ceil(LATENCY.memory / Math.max(chunk, 1)));
    for (const { plane } of layersLoadedBy([...leg.flow.slice(leg.inputs), ...leg.after]))
      move(BYTES[plane.type], true);
    for (const { target } of leg.kept) move(BYTES[scalarTypeOf(target)], false);
    for (const { plane, cells } of leg.stores) if (cells !== "ends") move(BYTES[plane.type], cells === "all");
  }
  return demand;
}

export function layersLoadedBy(work: readonly Node[]): readonly Layer[] {
  const reads = work.flatMap((node) => readOf(node) ?? []);
  return reads.filter((read, n) => reads.findIndex((other) => isSameLayer(other, read)) === n);
}

/** Each stage of a chain as a kernel of its own, with the chain's arguments. Any other kernel is its only stage. */
export function stageLayoutsOf(layout: KernelLayout): readonly KernelLayout[] {
  const { chain } = layout.kernel;
  if (!chain) return [layout];
  return stagesOf(chain).map(({ kernel }, n) => ({ ...layout, kernel, name: `${layout.code}_${n}` }));
}
