/** The loads that a lane makes in each turn of the stream, and the reads that each of them serves. */
import type { Plan, Signal } from "../../ir/sweep/plan.ts";
import type { RunStage } from "../../ir/sweep/sweep.ts";
import { cellsPerWord } from "../packet-sizes.ts";
import type { Shape } from "./shape.ts";
import type { Cell } from "./tile.ts";
import type { Use, Uses } from "./uses.ts";

/** Some neighbouring cells of one row of an input. `cell` is the first, and is aligned to their number. */
export interface Load {
  readonly signal: Signal;
  readonly cell: Cell;
  readonly columns: number;
  /** What is loaded has this age already, and serves the reads from here to `oldest`. */
  readonly age: number;
  readonly oldest: number;
  /** It is the first to touch its row and would wait for memory, so it is made early. */
  readonly leads: boolean;
}

/** Uses in one lane's width of one row share a load, unless they are too many turns apart. */
function groupsOf(uses: readonly Use[], { columns, longestWait }: Shape): readonly (readonly Use[])[] {
  const packets = new Map<string, Use[][]>();
  for (const use of uses.toSorted((a, b) => a.age - b.age)) {
    const key = `${use.row} ${Math.floor(use.column / columns)}`;
    const groups = packets.get(key) ?? packets.set(key, [[use]]).get(key)!;
    if (use.age - groups.at(-1)!.at(-1)!.age > longestWait) groups.push([]);
    groups.at(-1)!.push(use);
  }
  return [...packets.values()].flat();
}

function loadFor(signal: Signal, uses: readonly Use[], laneColumns: number): Omit<Load, "leads"> {
  const [{ row, age }] = uses;
  const [first, last] = [Math.min, Math.max].map((pick) => pick(...uses.map(({ column }) => column)));
  let columns = Math.min(cellsPerWord(signal.type), laneColumns);
  while (Math.floor(first / columns) !== Math.floor(last / columns)) columns *= 2;
  const cell = { row, column: Math.floor(first / columns) * columns };
  return { signal, cell, columns, age, oldest: uses.at(-1)!.age };
}

/** Only a tile that meets one of these stages loads the signal. Undefined if all do. */
export function confiningStagesOf({ confined }: Plan, { source }: Signal): readonly RunStage[] | undefined {
  return source.kind === "input" ? confined.get(source.plane) : undefined;
}

export function loadsOf(plan: Plan, shape: Shape, uses: Uses): readonly Load[] {
  const { rows, columns } = shape;
  const mayLead = (signal: Signal): boolean => !confiningStagesOf(plan, signal);
  if (!shape.direct) {
    const lane = Array.from({ length: rows }, (_, row) => ({ row, column: 0 }));
    return plan.inputs.flatMap((signal) =>
      lane.map((cell) => ({ signal, cell, columns, age: 0, oldest: Infinity, leads: mayLead(signal) })),
    );
  }
  const isOwn = ({ cell: { row, column } }: Pick<Load, "cell">): boolean =>
    row >= 0 && row < rows && column >= 0 && column < columns;
  return plan.inputs.flatMap((signal) => {
    const loads = groupsOf(uses.get(signal) ?? [], shape).map((group) => loadFor(signal, group, columns));
    const youngest = loads.filter(({ age }) => loads.every((other) => other.age >= age));
    const leading = youngest.some(isOwn) ? youngest.filter(isOwn) : youngest;
    return loads.map((load) => ({ ...load, leads: mayLead(signal) && leading.includes(load) }));
  });
}
