/**
 * The turns of a `forall … along` need no records. Each writes one layer, so it saw the final values in the layers behind
 * it, and the first ones in all others.
 */
import type { Code } from "../../ir/code.ts";
import type { Expression, Loop, Plane, Statement } from "../../ir/ir.ts";
import { planesWrittenBy, scattersOf } from "../../ir/plane-uses.ts";
import { withSlopeOf } from "../../ir/slopes.ts";
import {
  addressOf,
  forEachStatement,
  launchesIn,
  mapKernelBody,
  rewriteExpressions,
  rewriteStatements,
  someExpression,
  someStatement,
} from "../../ir/walk.ts";
import { initialise } from "./storage.ts";

export interface Layers {
  /** It takes its values from copies, and passes its derivatives to the planes themselves. */
  readonly turn: readonly Statement[];
  /** Make those copies. */
  readonly before: readonly Statement[];
  readonly after: readonly Statement[];
}

/** `direction` is the sign of the loop's step. A loop around the `forall` has another span than its own. */
export function layersIn(loop: Loop, turn: readonly Statement[], direction: number): Layers | undefined {
  const launches = launchesIn(turn);
  const [launch] = launches;
  if (launches.length !== 1 || !launch.kernel.along || scattersOf(launch.kernel).length > 0) return undefined;
  const { along, body, span } = launch.kernel;
  if (span !== loop.span) return undefined;
  const written = planesWrittenBy(launch);
  const isInAnyLayer = (read: Expression): boolean =>
    "plane" in read &&
    written.includes(read.plane) &&
    (read.kind === "shifted" || read.rules[along.axis] !== "inside");
  const gathers = (statement: Statement): boolean => {
    const address = addressOf(statement);
    return address?.kind === "element" && written.includes(address.plane);
  };
  if (someExpression(body, isInAnyLayer) || someStatement(body, gathers)) return undefined;
  const [first, final] = [0, 1].map(() => written.map((plane): Plane => ({ ...plane })));
  const fromCopy = (read: Expression): Expression => {
    if (read.kind !== "neighbour" || !written.includes(read.plane)) return read;
    const copies = read.offsets[along.axis] * direction < 0 ? final : first;
    return withSlopeOf({ ...read, plane: copies[written.indexOf(read.plane)] }, read);
  };
  const [before, after] = [first, final].map((copies) =>
    copies.flatMap((copy, n) => initialise(copy, written[n], span)),
  );
  const reading = mapKernelBody(launch, (cell) => rewriteExpressions(cell, fromCopy));
  return { turn: rewriteStatements(turn, (each) => (each === launch ? reading : each)), before, after };
}

/** A layer's temporaries are written before they are read, so one of each, made in `code`, serves all layers. */
export function withTemporariesIn(code: Code, turn: readonly Statement[]): Statement[] {
  forEachStatement(turn, (each) => each.kind === "create" && code.add(each));
  return [...rewriteStatements(turn, (each) => (each.kind === "create" ? [] : each))];
}
