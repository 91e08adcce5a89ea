/** Decides whether a kernel runs as vector code, and how many cells and rows it takes at once. */
import { StableValues } from "../ir/analysis/stable-values.ts";
import type { Expression, Kernel, Neighbour, Variable } from "../ir/ir.ts";
import { arrayBytesOf } from "../ir/local-arrays.ts";
import { capturesOf, forEachExpression, mentions, someExpression, someStatement } from "../ir/walk.ts";
import type { KernelLayout } from "../llvm/abi.ts";
import type { InstructionSet } from "../llvm/machines/machine.ts";
import { BYTES, isFloating } from "../numeric/scalar.ts";
import { branchesOf, costOf } from "./cost.ts";
import { DENSE_ROWS, isDenseStencil } from "./dense-stencils.ts";
import { flagReadsOf } from "./flags.ts";
import { findShapes, type Shapes } from "./shapes.ts";
import { streamsOf } from "./streams.ts";
import { withoutZeroProducts, type ShortBody } from "./zero-products.ts";

/** One kind of vector. Functions of the math library are shared by the kernels of one width. */
export interface Width {
  readonly set: InstructionSet;
  readonly lanes: number;
}

/** A quicker body for the vectors that it suits. */
export interface Shortcut extends Partial<ShortBody> {
  readonly body: Kernel["body"];
  readonly shapes: Shapes;
  /** If it needs these reads to agree, and no `outside` test to hold. */
  readonly flagReads?: ReadonlySet<Neighbour>;
}

export interface VectorPlan {
  /** The lanes of a vector are as many as a register holds values of this size. */
  readonly laneBytes: number;
  /** Whether functions of the math library are copied in, where their constant arguments fold. */
  readonly inlines: boolean;
  /** Whether it has code for rows that come from memory. */
  readonly prefetches: boolean;
  /** What is known of the kernel's `int`s, if the small ones are computed in fewer bits. */
  readonly narrowing?: StableValues;
  /** For vectors that may touch an edge or have resting lanes. */
  readonly general: Shapes;
  /** For the others, if the body is light enough that a second copy without those cares pays. */
  readonly interior?: Shapes;
  /** Instead, what each vector tries first. */
  readonly shortcut?: Shortcut;
  /** That the interior code computes together, to share their loads. */
  readonly rows: number;
  /** Whether those take turns at each operation. */
  readonly inStep: boolean;
}

/** Every lane has its own copy of the local arrays, and all should stay in cache. */
const MOST_ARRAY_BYTES = 4096;
/** LLVM's time grows with the square of a loop's blocks, and masks multiply the blocks. */
const MOST_BRANCHES = 256;
export const HEAVIEST_WITH_INTERIOR = 200;
const HEAVIEST_WITH_SHORTCUT = 3000;
const FEWEST_PREFETCHED_STREAMS = 3;
const MOST_INLINED_CALLS = 4;
/** A function of the library is one long chain of operations, so two side by side take little more time. */
const HEAVIEST_DOUBLED_FOR_LIBRARY = 200;
export const HEAVIEST_IN_PAIRS = 64;
const HEAVIEST_DOUBLED_LOOP = 100;
const HEAVIEST_QUADRUPLED_LOOP = 40;

/** Undefined for a kernel that runs as scalar code everywhere. One that never `repeats` gets less code. */
export function planVectors(layout: KernelLayout, repeats: boolean): VectorPlan | undefined {
  const { body, outputs, reductions } = layout.kernel;
  if (layout.prints || arrayBytesOf(body) > MOST_ARRAY_BYTES || branchesOf(body) > MOST_BRANCHES)
    return undefined;
  const results = [...outputs.map(({ value }) => value), ...reductions.map(({ term }) => term)];
  const shapes = (interior: boolean): Shapes => findShapes({ body, inputs: [], results, interior });
  const general = shapes(false);
  const valueBytes = typicalBytes(layout);
  const inlines = repeats && libraryCallsOf(body) <= MOST_INLINED_CALLS;
  const awaitsLibrary =
    inlines && costOf(body) <= HEAVIEST_DOUBLED_FOR_LIBRARY && callsInEachLane(body, general);
  const registers = Math.max(registersPerValue(layout.kernel, general), awaitsLibrary ? 2 : 1);
  const shortcut = repeats ? findShortcut(layout.kernel, results) : undefined;
  const hasInterior = !shortcut && !layout.strided[0] && gainsFromInterior(body);
  const isGrouped = hasInterior && sharesRows(layout);
  const inStep = isGrouped && repeats && isDenseStencil(layout.kernel);
  return {
    laneBytes: Math.max(valueBytes / registers, 1),
    inlines,
    prefetches:
      repeats &&
      !layout.kernel.thin &&
      (inStep ||
        layout.kernel.march !== undefined ||
        streamsOf(layout.kernel).reads.length + outputs.length >= FEWEST_PREFETCHED_STREAMS),
    narrowing:
      valueBytes < BYTES.int ? new StableValues({ parameters: capturesOf(layout.kernel), body }) : undefined,
    general,
    interior: hasInterior ? shapes(true) : undefined,
    rows: inStep ? DENSE_ROWS : isGrouped && costOf(body) <= HEAVIEST_IN_PAIRS ? 2 : 1,
    inStep,
    shortcut,
  };
}

function findShortcut(kernel: Kernel, results: readonly Variable[]): Shortcut | undefined {
  if (costOf(kernel.body) > HEAVIEST_WITH_SHORTCUT) return undefined;
  const [flagReads, short] = [flagReadsOf(kernel), withoutZeroProducts(kernel.body, results)];
  if (!flagReads && !short) return undefined;
  const { body } = short ?? kernel;
  const shapes = findShapes({
    body,
    inputs: [],
    results: short ? [...results, short.isExact] : results,
    interior: flagReads !== undefined,
    uniformReads: flagReads,
  });
  return { ...short, body, shapes, flagReads };
}

/** Masks alone cost a heavy body little. */
function gainsFromInterior(body: Kernel["body"]): boolean {
  const looksAside = someExpression(
    body,
    (part) => part.kind === "outside" || (part.kind === "neighbour" && part.offsets[0] !== 0),
  );
  return costOf(body) <= (looksAside ? HEAVIEST_WITH_INTERIOR : HEAVIEST_IN_PAIRS);
}

function callsInEachLane(body: Kernel["body"], { variables }: Shapes): boolean {
  const differs = (part: Expression): boolean =>
    part.kind === "variable"
      ? (variables.get(part) ?? "uniform") !== "uniform"
      : part.kind === "neighbour" || (part.kind === "position" && part.axis === 0);
  return someExpression(body, (part) => part.kind === "apply" && mentions(part, differs));
}

function libraryCallsOf(body: Kernel["body"]): number {
  let calls = 0;
  forEachExpression(body, ({ kind }) => void (calls += Number(kind === "apply")));
  return calls;
}

function sharesRows({ kernel, strided }: KernelLayout): boolean {
  if (kernel.march) return false;
  if (kernel.grid.size.length < 2 || strided[1]) return false;
  const { indexOf } = streamsOf(kernel);
  const rowOf = (read: Neighbour, further: number): string =>
    [indexOf.get(read), read.offsets[1] + further, read.offsets[2]].join();
  const rows = new Set([...indexOf.keys()].map((read) => rowOf(read, 0)));
  return [...indexOf.keys()].some((read) => rows.has(rowOf(read, 1)));
}

/** Arithmetic on bytes mostly fits 16 bits. */
function typicalBytes({ kernel, planes }: KernelLayout): number {
  let bytes = planes.reduce((most, { plane }) => Math.max(most, BYTES[plane.type]), planes.length ? 2 : 4);
  forEachExpression(kernel.body, ({ kind, type }) => {
    if (isFloating(type) || type === "long" || kind === "apply") bytes = Math.max(bytes, 4);
  });
  return bytes;
}

/** A short loop mostly waits for its previous turn, so it can work on several registers in the same time. */
function registersPerValue({ body }: Kernel, shapes: Shapes): number {
  if (!someStatement(body, (statement) => statement.kind === "loop") || arrayBytesOf(body) > 0) return 1;
  const cost = costOf(body, 1);
  if (cost <= HEAVIEST_QUADRUPLED_LOOP && shapes.divergent.size === 0) return 4;
  return cost <= HEAVIEST_DOUBLED_LOOP ? 2 : 1;
}
