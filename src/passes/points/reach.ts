/** A trial of a point kernel over a batch, with no effect but to find which cells it reaches, and when it would fail. */
import { binary, identityOf, int, not, set, unary, variable } from "../../ir/build.ts";
import { Code } from "../../ir/code.ts";
import { isInBounds } from "../../ir/in-bounds.ts";
import type { Element, Expression, Launch, Reduction, Statement, Variable } from "../../ir/ir.ts";
import { planesUsedBy, withTransfers } from "../../ir/plane-uses.ts";
import { addressOf, rewriteStatements } from "../../ir/walk.ts";
import { removeDeadCode } from "../canonical/dead-code.ts";
import { MOST_TURNS, type BatchKernels } from "./batch-kernels.ts";
import type { LookAhead } from "./look-ahead.ts";
import type { PointKernel } from "./point-kernels.ts";

/** The least box around the cells that a kernel reaches. Its bounds are `int`s of the host. */
export type Box = readonly { readonly low: Expression; readonly width: Expression }[];

export interface Reach {
  readonly box: Box;
  /** How many turns pass before a cell fails. */
  readonly safeTurns: Expression;
}

/** The element of the loop's fields that a statement of a point kernel reads as a receiver, or writes as a source. */
export function reachedBy(statement: Statement, { role, grid }: PointKernel): Element | undefined {
  const address = addressOf(statement);
  const isReach = statement.kind === (role === "sources" ? "store" : "load");
  return isReach && address?.kind === "element" && address.plane.grid === grid ? address : undefined;
}

/** Adds the trial to the host's code. Gives nothing if an address or a check depends on what the loop changes. */
export function tryReach(
  host: Code,
  kernels: BatchKernels,
  turns: Expression,
  ahead: LookAhead,
): Reach | undefined {
  const { points, span } = kernels;
  const greatest = (name: string): Reduction => ({ operator: "max", term: variable(name, "int") });
  // A reduction finds only maxima, so least values are negated.
  const failure = greatest("failure");
  const sides = points.grid.size.map(() => [greatest("low"), greatest("high")]);
  const reductions = [failure, ...sides.flat()];
  const raise = ({ term }: Reduction, value: Expression): Statement => set(term, binary("max", term, value));

  const watched = (body: readonly Statement[], turn: Expression): readonly Statement[] => {
    const label = { name: "cell" };
    const watch = (statement: Statement): readonly Statement[] => {
      const [cell, address] = [new Code(), addressOf(statement)];
      const holds = statement.kind === "check" ? statement.condition : address && isInBounds(address);
      if (!holds) return [statement];
      cell.when(not(holds), () =>
        cell.addAll([raise(failure, unary("negate", turn)), { kind: "break", label }]),
      );
      reachedBy(statement, points)?.indices.forEach((index, axis) =>
        cell.addAll([raise(sides[axis][0], unary("negate", index)), raise(sides[axis][1], index)]),
      );
      if (statement.kind === "load" || address?.kind === "entry") cell.add(statement);
      return cell.body;
    };
    const starts = reductions.map((reduction) => set(reduction.term, identityOf(reduction)));
    return [...starts, { kind: "block", label, body: rewriteStatements(body, watch) }];
  };
  const results = reductions.map(({ term }): Variable => ({ ...term }));
  const whole = { ...kernels.spread(host, turns, watched, reductions), results };
  const [trial] = removeDeadCode({ name: "trial", span, parameters: [], results, body: [whole] }).body;
  if (planesUsedBy(trial).some((plane) => ahead.changed.has(plane))) return undefined;

  host.addAll(withTransfers(trial as Launch));
  const least = (negated: Expression, most: Expression): Expression =>
    unary("negate", binary("max", negated, unary("negate", most)));
  const box = sides.map((_, axis) => {
    const high = host.bind(binary("+", binary("max", results[2 + 2 * axis], int(-1)), int(1)), "high");
    const low = host.bind(least(results[1 + 2 * axis], high), "low");
    return { low, width: host.bind(binary("-", high, low), "width") };
  });
  return { box, safeTurns: least(results[0], int(MOST_TURNS)) };
}
