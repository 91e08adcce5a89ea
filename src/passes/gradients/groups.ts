/**
 * A backward turn that needs the state is a memory pass of its own. So a light stencil's turns are reversed several at a
 * time: one sweep recomputes the states in between, which then never reach memory.
 */
import { weightOf } from "../../ir/analysis/weight.ts";
import type { Statement } from "../../ir/ir.ts";
import { onlyHasOutputs } from "../../ir/plane-uses.ts";
import { addressOf, bodiesOf, someStatement } from "../../ir/walk.ts";

const TURNS = 4;
/** Of a turn's kernels. */
const MOST_WEIGHT = 400;

function isStage(statement: Statement): boolean {
  if (statement.kind !== "launch")
    return bodiesOf(statement).length === 0 && !["call", "fft"].includes(statement.kind);
  const { kernel, results } = statement;
  return (
    results.length === 0 && onlyHasOutputs(kernel) && !someStatement(kernel.body, (each) => !!addressOf(each))
  );
}

/** The turns of a group. Halos in three axes would cost more than the passes that they save. */
export function groupOf(turn: readonly Statement[]): { size: number; body: readonly Statement[] } {
  const grids = new Set(
    turn.flatMap((each) =>
      each.kind === "launch" ? each.kernel.grid : each.kind === "create" ? each.plane.grid : [],
    ),
  );
  const [grid] = grids;
  const isLocal = turn.some((each) => each.kind === "set" && grid?.size.includes(each.target));
  if (
    grids.size !== 1 ||
    grid.size.length > 2 ||
    isLocal ||
    !turn.every(isStage) ||
    weightOf(turn.filter(({ kind }) => kind === "launch")) > MOST_WEIGHT
  )
    return { size: 1, body: turn };
  const later = turn.map((each): Statement =>
    each.kind === "create" ? { kind: "clear", plane: each.plane } : each,
  );
  return { size: TURNS, body: [turn, ...Array<Statement[]>(TURNS - 1).fill(later)].flat() };
}
