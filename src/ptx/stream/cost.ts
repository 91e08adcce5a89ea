/**
 * What a tiling asks of a GPU per cell and step, and what that is expected to cost. The constants were fitted to the
 * programs of bench/gpu on Hopper; docs/contributing/sweep-costs.md has the method.
 */
import type { Kernel } from "../../ir/ir.ts";
import { planeUsesOf } from "../../ir/plane-uses.ts";
import { denseInputsOf, denseOutputsOf, readsOf, wordsOf, type Plan } from "../../ir/sweep/plan.ts";
import { runStagesOf, type Sweep } from "../../ir/sweep/sweep.ts";
import { doublesPerCell, workPerCell } from "../../ir/sweep/work.ts";
import { someExpression } from "../../ir/walk.ts";
import type { Demand } from "../../llvm/sweep-abi.ts";
import { BYTES, isFloating } from "../../numeric/scalar.ts";
import { registersOf } from "./registers.ts";
import { isLoaded, type Tiling } from "./shape.ts";
import { total } from "./total.ts";

/** Instructions that a GPU can issue in the time that it moves a byte. */
const SLOTS_PER_BYTE = 10;

/** Likewise in the time of a `double` instruction. `workPerCell` counts one as so many. */
const SLOTS_PER_DOUBLE = 2;

/** The share of the slots that a well-fed kernel fills. */
const ISSUE_RATE = 0.8;

/** With more registers, only two warps share a scheduler. If each lane has few `double`s, it often finds both waiting. */
const FEW_CELLS = { registers: 128, issue: 0.6 };

/** NVIDIA's own division is slow on zeros, and fields often hold some. */
const NATIVE_DIVISION = 0.92;

/** The share of a halo's loads that miss the cache. */
const HALO_MISSES = 0.6;

/**
 * A tile that loads directly gets half of the slots with so many resident warps, and half of the bandwidth with so many
 * bytes on their way to a multiprocessor. A block that is alone there leaves it idle at barriers. An access takes
 * the first cache as long as so many instructions take, and a turn has so many of its own. Quotients make long chains,
 * so a tile with many of them loses more by having few warps.
 */
const DIRECT = {
  halfWarps: 6,
  halfWarpsDividing: 12,
  access: 16,
  turn: 40,
  enoughWarps: 16,
  halfBytes: 4096,
  alone: 0.85,
  haloMisses: 0.3,
};

/** What a slab with planes of its own adds to a row of a lane, on average over a grid of some hundred cells a side. */
const PER_SLAB = 30;

/** A plain kernel's indexing, per cell and per read, its share of the slots, and that of a streaming kernel's bandwidth. */
const PLAIN = { cell: 20, read: 6, issue: 0.7, bandwidth: 0.9 };

/** The larger of the two, and more where they are close, since they never overlap perfectly. */
function overlapped(compute: number, memory: number): number {
  return (compute ** 4 + memory ** 4) ** (1 / 4);
}

/** In instruction slots of a Hopper, to prune by. The runtime weighs a demand alike, by the rates of its own GPU. */
export function weigh({ bytes, instructions, doubles }: Demand): number {
  return overlapped(instructions + SLOTS_PER_DOUBLE * doubles, SLOTS_PER_BYTE * bytes);
}

/** Of one cell in one turn of the interior loop. */
export function workPerTurn({ nodes }: Plan): number {
  return total(nodes.filter(({ stage }) => !stage.thin).map(({ stage }) => workPerCell(stage.kernel)));
}

/** That the resident warps of a multiprocessor load in one turn. */
export function bytesInFlight({ plan, shape }: Tiling): number {
  const cells = shape.residentBlocks * shape.warps * shape.lanes * shape.columns * shape.rows;
  return cells * total(denseInputsOf(plan).map(({ type }) => BYTES[type]));
}

/** The shares of the GPU's instruction slots and of its bandwidth that the tile is expected to use. */
function ratesOf(tiling: Tiling): { issue: number; bandwidth: number } {
  const { shape } = tiling;
  if (!shape.direct) {
    const hasDoubles = tiling.plan.inputs.some(({ type }) => type === "double");
    const isIdle =
      hasDoubles && shape.warps === 1 && shape.columns < 4 && registersOf(tiling) > FEW_CELLS.registers;
    const mayStall =
      shape.division === "native" && tiling.plan.nodes.some(({ stage }) => divides(stage.kernel));
    return {
      issue: (isIdle ? FEW_CELLS.issue : ISSUE_RATE) * (mayStall ? NATIVE_DIVISION : 1),
      bandwidth: 1,
    };
  }
  const warps = shape.warps * shape.residentBlocks;
  const awake = shape.residentBlocks > 1 ? 1 : DIRECT.alone;
  const inFlight = Math.max(DIRECT.halfBytes, (1 + shape.cacheAhead) * bytesInFlight(tiling));
  const filled = (count: number, half: number): number => count / (count + half);
  const { halfWarps, halfWarpsDividing, enoughWarps } = DIRECT;
  const half = shape.division === "optimistic" ? halfWarpsDividing : halfWarps;
  return {
    issue: (awake * filled(enoughWarps, halfWarps) * filled(warps, half)) / filled(enoughWarps, half),
    bandwidth:
      (inFlight / (inFlight + DIRECT.halfBytes)) * Math.min(1, (warps / enoughWarps) ** 0.25) * awake,
  };
}

export function memoryPassCost(tiling: Tiling): Demand {
  const { plan, shape, across, exchanges, loads } = tiling;
  const owned = across.reduce((share, axis) => (share * axis.owned) / axis.size, 1);
  const [loaded, stored] = [denseInputsOf(plan), denseOutputsOf(plan)];
  const [loadBytes, storeBytes] = [loaded, stored].map((signals) =>
    total(signals.map(({ type }) => BYTES[type])),
  );
  const acrossX = plan.nodes
    .flatMap(readsOf)
    .filter(({ signal, reach: [{ low, high }] }) => (low !== 0 || high !== 0) && !isLoaded(shape, signal));
  const shuffled = [...new Set(acrossX.map(({ signal }) => signal))].map(wordsOf);
  const accesses = loads.filter(({ signal }) => loaded.includes(signal)).length / shape.rows + stored.length;
  const skipped = plan.confined.size > 0 ? plan.nodes.filter(({ stage }) => stage.thin).length : 0;
  const moves =
    2 * total(shuffled) +
    (shape.direct ? DIRECT.access : 6) * accesses +
    (8 * exchanges.size) / shape.rows +
    PER_SLAB * skipped;
  const rates = ratesOf(tiling);
  const compute =
    (workPerTurn(plan) + (moves + (shape.direct ? DIRECT.turn / shape.rows : 0)) / shape.columns) /
    owned /
    rates.issue;
  const wide = plan.nodes.filter(({ stage }) => !stage.thin);
  const doubles = total(wide.map(({ stage }) => doublesPerCell(stage.kernel))) / owned;
  const misses = shape.direct ? DIRECT.haloMisses : HALO_MISSES;
  return {
    bytes: (storeBytes + loadBytes * (1 + misses * (1 / owned - 1))) / rates.bandwidth / plan.steps,
    instructions: (compute - SLOTS_PER_DOUBLE * doubles) / plan.steps,
    doubles: doubles / plan.steps,
  };
}

/** Of running the stages one by one: a demand for each launch. */
export function plainCost({ stages }: Sweep): readonly Demand[] {
  return runStagesOf(stages).map(({ kernel, thin }) => {
    if (thin) return { bytes: 0, instructions: 0, doubles: 0 };
    const uses = planeUsesOf(kernel).filter(({ plane }) => plane.grid === kernel.grid);
    const bytes = total(
      uses.map(
        ({ plane, reads, writes }) => plane.layers * BYTES[plane.type] * (Number(reads) + Number(writes)),
      ),
    );
    const reads = total(
      uses.map(({ plane, readsAround }) => plane.layers + (readsAround ? 2 * kernel.stagger.length : 0)),
    );
    const compute = (workPerCell(kernel) + PLAIN.cell + PLAIN.read * reads) / PLAIN.issue;
    const doubles = doublesPerCell(kernel);
    return { bytes: bytes / PLAIN.bandwidth, instructions: compute - SLOTS_PER_DOUBLE * doubles, doubles };
  });
}

/** Whether ../division.ts has anything to offer the kernel. */
export function divides({ body }: Kernel): boolean {
  return someExpression(
    body,
    (part) =>
      part.kind === "binary" &&
      part.operator === "/" &&
      isFloating(part.type) &&
      part.left.kind !== "constant",
  );
}
