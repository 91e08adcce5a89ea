/**
 * A chain is several foralls over the same lines of a grid, as one kernel. It means its stages, one after another. No
 * stage reads what any writes on another line, so lines are independent, and every plane is written in place.
 */
import type { Element, Kernel, March, Neighbour, Output, Plane, Variable } from "../ir.ts";
import {
  neighboursIn,
  onlyHasOutputs,
  ownElementsWrittenBy,
  planesUsedBy,
  scattersOf,
  type PlaneUse,
} from "../plane-uses.ts";
import { forEachStatement, someStatement } from "../walk.ts";

export interface Chain {
  readonly axis: number;
  /** One, or two in opposite directions. */
  readonly legs: readonly Leg[];
  /** A plane that the chain writes counts as read only if values from before the chain are. */
  readonly uses: readonly PlaneUse[];
  /** Nothing reads what the chain leaves in these. */
  readonly dead: readonly Plane[];
}

/** Stages that give the same results when they take turns at each cell, in one trip along the line. */
export interface Leg {
  readonly direction: March["direction"];
  readonly stages: readonly ChainStage[];
}

export interface ChainStage {
  /** It marches only if it reads its own outputs at other cells of the line, or is not simple. */
  readonly kernel: Kernel;
  /** Its part along the line. */
  readonly low: Variable;
  readonly high: Variable;
  /** Whether that is about all of the line, or a few cells at one end. Only speed depends on it. */
  readonly place: "all" | "low" | "high";
}

export type Layer = Pick<Output, "plane" | "layer">;

export function isSameLayer(a: Layer, b: Layer): boolean {
  return a.plane === b.plane && a.layer === b.layer;
}

export function writes({ outputs }: Pick<Kernel, "outputs">, layer: Layer): boolean {
  return outputs.some((output) => isSameLayer(output, layer));
}

export function stagesOf({ legs }: Chain): readonly ChainStage[] {
  return legs.flatMap(({ stages }) => stages);
}

/** A rule can move an index that has no offset, as `circular` takes the last face to the first. */
export function movesAlong({ offsets, rules }: Neighbour, axis: number): boolean {
  return offsets[axis] !== 0 || rules[axis] !== "inside";
}

export function isOnLine(read: Neighbour, axis: number): boolean {
  return read.offsets.every((_, other) => other === axis || !movesAlong(read, other));
}

/** Those that stay on the cell's own line. */
export function lineReadsOf(kernel: Pick<Kernel, "body">, axis: number): readonly Neighbour[] {
  return neighboursIn(kernel).filter((read) => isOnLine(read, axis));
}

export function isRecurrence(kernel: Kernel, axis: number): boolean {
  return lineReadsOf(kernel, axis).some((read) => movesAlong(read, axis) && writes(kernel, read));
}

export function gathersOutputs(kernels: readonly Kernel[]): boolean {
  const written = new Set(kernels.flatMap(({ outputs }) => outputs.map(({ plane }) => plane)));
  return someStatement(
    kernels.flatMap(({ body }) => body),
    (load) => load.kind === "load" && planesUsedBy(load).some((plane) => written.has(plane)),
  );
}

/** Whether the kernel scatters, or reads by index what it writes. */
export function hasIndexedHazards(kernel: Kernel): boolean {
  return scattersOf(kernel).length > 0 || gathersOfWritten(kernel).length > 0;
}

export function gathersOfWritten(kernel: Kernel): readonly Element[] {
  const [written, found] = [ownElementsWrittenBy(kernel), [] as Element[]];
  forEachStatement(kernel.body, (load) => {
    if (load.kind === "load" && load.from.kind === "element" && written.includes(load.from.plane))
      found.push(load.from);
  });
  return found;
}

/** Whether a cell's work can be cut up and shared among threads. Any other march is the only stage of its chain. */
export function isSimple(kernel: Kernel): boolean {
  return (
    onlyHasOutputs(kernel) &&
    !someStatement(kernel.body, ({ kind }) => kind === "check") &&
    !gathersOutputs([kernel])
  );
}
