/** Which cells a GPU thread takes in a forall's own kernel. The kernel's code and its launch must agree on it. */
import type { Launch, Neighbour } from "../ir/ir.ts";
import { isStrided } from "../ir/parts.ts";
import { neighboursIn } from "../ir/plane-uses.ts";
import type { RunStage } from "../ir/sweep/sweep.ts";
import { workPerCell } from "../ir/sweep/work.ts";
import { someExpression, someStatement } from "../ir/walk.ts";
import { BYTES } from "../numeric/scalar.ts";
import { canDeferStores, rowAccessesIn } from "./row-accesses.ts";

export interface ThreadCells {
  /** The length of its run along x. */
  readonly run: number;
  /** Whether it takes a run in each row of a band along the last axis. A line is folded into rows for that. */
  readonly walks: boolean;
  /** Whether it keeps what it has read in registers, for the next rows of its band. */
  readonly carries: boolean;
  /** Whether all that a run loads fits a few dozen registers, and its work needs few more. */
  readonly isLight: boolean;
}

/** The widest access. */
const RUN = { bytes: 16, cells: 4 };
/** For all the cells of a run, to bound a thread's registers and the time that compiling takes. */
export const MOST_LOADED_BYTES = 480;
const MOST = { work: 600, heldBytes: 256 };
/** With more instructions a cell than this, loads cost little and registers are scarce. */
const MOST_WORK_TO_WALK = 250;
/**
 * The first cache gives some seven times as many bytes as memory. A walk reads memory in a worse order, so it pays only
 * if a run's accesses come near that, and carrying saves many of them.
 */
const TO_CARRY = { accessesPerLayer: 5, savedShare: 0.4 };

/** Whether reads at these distinct offsets lie close enough for every row between them to stay in a register. */
export function isWindow(offsets: readonly number[]): boolean {
  return offsets.length > 1 && spanOf(offsets) < 2 * offsets.length;
}

function spanOf(offsets: readonly number[]): number {
  return Math.max(...offsets) - Math.min(...offsets);
}

/** Bytes for one run: all that it reads, those that a walk would carry, and the loads that this would save. */
function bytesOf(reads: readonly Neighbour[], run: number): Record<"loaded" | "carried" | "saved", number> {
  const lines = new Map<string, { size: number; rows: Set<number> }>();
  for (const { plane, layer, offsets, type } of reads)
    for (let cell = 0; cell < run; cell++) {
      const key = [plane.name, layer, offsets[0] + cell, ...offsets.slice(1, -1)].join();
      if (!lines.has(key)) lines.set(key, { size: BYTES[type], rows: new Set() });
      lines.get(key)!.rows.add(offsets.length > 1 ? offsets.at(-1)! : 0);
    }
  const bytes = { loaded: 0, carried: 0, saved: 0 };
  for (const { size, rows } of lines.values()) {
    bytes.loaded += size * rows.size;
    if (!isWindow([...rows])) continue;
    bytes.carried += Math.max(size, 4) * spanOf([...rows]);
    bytes.saved += size * (rows.size - 1);
  }
  return bytes;
}

/** One for each aligned run that a run reads from. */
function accessesOf(reads: readonly Neighbour[], run: number): number {
  const keys = reads.flatMap(({ plane, layer, offsets: [x, ...rows] }) =>
    [x, x + run - 1].map((column) => [plane.name, layer, Math.floor(column / run), ...rows].join()),
  );
  return new Set(keys).size;
}

export function threadCellsOf(launch: Launch | RunStage): ThreadCells {
  const { kernel, part } = launch;
  const reduces = kernel.reductions.length > 0;
  const isWall = "thin" in launch && launch.thin;
  if (isWall || kernel.scalar || !canDeferStores(kernel))
    return { run: 1, walks: reduces, carries: false, isLight: false };

  const [reads, work, rank] = [neighboursIn(kernel), workPerCell(kernel), kernel.grid.size.length];
  const inRows = rowAccessesIn(kernel.body);
  const types = [...reads, ...[...kernel.outputs, ...inRows.values()].map(({ plane }) => plane)].map(
    ({ type }) => type,
  );
  const widest = types.reduce((most, type) => Math.max(most, BYTES[type]), 1);
  let run = isStrided(part[0]) ? 1 : Math.min(RUN.cells, RUN.bytes / widest);
  while (run > 1 && (run * work > MOST.work || bytesOf(reads, run).loaded > MOST_LOADED_BYTES)) run /= 2;

  const { loaded, carried, saved } = bytesOf(reads, run);
  const layers = new Set(reads.map(({ plane, layer }) => [plane.name, layer].join()));
  const carries =
    work <= MOST_WORK_TO_WALK &&
    !isStrided(part[rank - 1]) &&
    loaded <= MOST_LOADED_BYTES &&
    carried <= MOST.heldBytes &&
    saved > TO_CARRY.savedShare * loaded &&
    accessesOf(reads, run) > TO_CARRY.accessesPerLayer * (layers.size + kernel.outputs.length);
  // A walk works out a gather's indices along the other axes only once.
  const gathers = someStatement(
    kernel.body,
    (each) => each.kind === "load" && each.from.kind === "element" && !inRows.has(each),
  );
  const callsLibrary = someExpression(kernel.body, ({ kind }) => kind === "apply");
  const isLight = !carries && !callsLibrary && loaded <= MOST.heldBytes && run * work <= MOST.work;
  return { run, walks: reduces || carries || (gathers && rank > 1), carries, isLight };
}
