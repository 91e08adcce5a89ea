/** How many registers a thread of a streaming kernel needs, and how many blocks then fit on a multiprocessor. */
import { windowWords, wordsOf, type Signal } from "../../ir/sweep/plan.ts";
import { reductionsOf } from "../../ir/sweep/sweep.ts";
import { workPerCell } from "../../ir/sweep/work.ts";
import { REGISTERS_PER_LANE } from "../../llvm/warps.ts";
import type { Tiling } from "./shape.ts";
import { total } from "./total.ts";
import { usesOf, type Use } from "./uses.ts";

/** Each has a share of the registers to itself. */
const SCHEDULERS = 4;

/** For addresses, positions and counters. */
const BASE = { shuffled: 36, direct: 28 };

/** Long arithmetic keeps a register busy for so many of its instructions, up to a point. */
const BUSY = { instructions: 10, most: 48 };

/** The budgets at which more warps fit. */
const BUDGETS = [64, 80, 96, 128, 168, 255];

/** The assembler can stay this far under an estimate at little cost. */
const SQUEEZE = 0.93;

/** The ages at which each place is read. */
function agesByPlace(uses: readonly Use[]): readonly (readonly number[])[] {
  const places = new Map<string, number[]>();
  for (const { row, column, age } of uses)
    places.set(`${row} ${column}`, [...(places.get(`${row} ${column}`) ?? []), age]);
  return [...places.values()];
}

/** From one turn to the next. */
function heldWords({ uses, loads, code, shape }: Tiling): number {
  const ofSignal = ([signal, all]: readonly [Signal, readonly Use[]]): number => {
    if (signal.source.kind === "zero") return 0;
    if (signal.source.kind === "node" || !shape.direct) {
      const isOwn = ({ row, column }: Use): boolean =>
        row >= 0 && row < shape.rows && column >= 0 && column < shape.columns;
      const own = agesByPlace(all.filter(isOwn)).map((ages) => Math.max(...ages));
      const others = agesByPlace(all.filter((use) => !isOwn(use))).map(
        (ages) => Math.max(...ages) - Math.min(...ages),
      );
      return wordsOf(signal) * total([...own, ...others]);
    }
    const spans = loads
      .filter((load) => load.signal === signal)
      .map(({ columns, age, oldest }) => columns * (oldest - age));
    return wordsOf(signal) * total(spans);
  };
  const waiting = total([...code.values()].map(({ waitingWords }) => waitingWords));
  return total([...uses].map(ofSignal)) + shape.columns * shape.rows * waiting;
}

/** Within a turn: what the widest node reads, and what its arithmetic keeps busy. */
function workingWords({ plan, shape, code }: Tiling): number {
  const cells = shape.columns * shape.rows;
  const widest = plan.nodes
    .filter(({ stage }) => !stage.thin)
    .map((node) => {
      const uses = usesOf({ plan: { ...plan, nodes: [node], outputs: [] }, shape, code }, true);
      const read = total(
        [...uses].map(([signal, all]) =>
          signal.source.kind === "zero" ? 0 : wordsOf(signal) * agesByPlace(all).length,
        ),
      );
      const busy = Math.min((cells * workPerCell(node.stage.kernel)) / BUSY.instructions, BUSY.most);
      return Math.max(read, busy) + Math.min(read, busy) / 2 + cells * total(node.outputs.map(wordsOf));
    });
  return Math.max(0, ...widest);
}

/** A little under what the thread needs; the assembler can trade the rest for speed. */
export function registersOf(tiling: Tiling): number {
  const { plan, shape, code } = tiling;
  const cells = shape.columns * shape.rows;
  const results = total(
    reductionsOf(plan.sweep.stages).map(
      ({ operator, term }) => wordsOf(term) * (operator === "sum" ? shape.rows : 1),
    ),
  );
  const fixed = BASE[shape.direct ? "direct" : "shuffled"] + plan.steps * results;
  // In a turn about half of the confined planes are in use at once, and all wait from one step to the next.
  const confined =
    cells *
    (plan.steps - 0.5) *
    total([...plan.confined.keys()].map((plane) => plane.layers * wordsOf(plane)));
  if (shape.direct) return fixed + heldWords(tiling) + workingWords(tiling) + confined;
  const widest = Math.max(0, ...plan.nodes.map(({ outputs }) => total(outputs.map(wordsOf))));
  const hasPartials = [...code.values()].some(({ partials }) => partials.size > 0);
  const windows = hasPartials ? heldWords(tiling) + workingWords(tiling) : cells * windowWords(plan);
  return fixed + windows + confined + 2 * cells * widest;
}

/** For a tile that hides its waits by the number of its warps, and so takes no more registers than it must. */
export function residentBlocksFor(tiling: Tiling, allowance = SQUEEZE): number {
  const needed = allowance * registersOf(tiling);
  const budget = BUDGETS.find((registers) => registers >= needed) ?? Infinity;
  const warps = SCHEDULERS * Math.floor(REGISTERS_PER_LANE / SCHEDULERS / budget);
  return Math.floor(warps / tiling.shape.warps);
}
