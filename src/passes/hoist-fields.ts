/**
 * A field that a loop declares anew every turn is made once, outside, so that its end does not cut a sweep short.
 *
 *     loop {                     create @flux
 *       create @flux             loop {
 *       …                ⇒         clear @flux
 *       release @flux              …
 *     }                          }
 *                                release @flux
 */
import type { Label, Module, Plane, Statement } from "../ir/ir.ts";
import { countSets, forEachStatement, mapProcedureBodies, rewriteStatements } from "../ir/walk.ts";
import { obstacleIn } from "./sweeps/obstacles.ts";

type Loop = Extract<Statement, { kind: "loop" }>;
type Create = Extract<Statement, { kind: "create" }>;

export function hoistFields(module: Module): Module {
  return mapProcedureBodies(module, (body) =>
    rewriteStatements(body, (statement) => (statement.kind === "loop" ? hoistFrom(statement) : statement)),
  );
}

function hoistFrom(loop: Loop): Statement | readonly Statement[] {
  const creates = hoistable(loop);
  if (creates.length === 0) return loop;
  const planes = new Set<Plane>(creates.map(({ plane }) => plane));
  const releases = creates.map(({ plane }): Statement => ({ kind: "release", plane }));
  const inner = new Set<Label>([loop.label]);
  forEachStatement(loop.body, (statement) => "body" in statement && void inner.add(statement.label));
  const body = rewriteStatements(loop.body, (statement) => {
    if (statement.kind === "break" && !inner.has(statement.label)) return [...releases, statement];
    if (statement.kind === "release" && planes.has(statement.plane)) return [];
    return statement.kind === "create" && planes.has(statement.plane)
      ? { kind: "clear", plane: statement.plane }
      : statement;
  });
  return [...creates, { ...loop, body }, ...releases];
}

/** Only in a loop that is a plain list of stencil work, or several temporaries would hold their memory at once. */
function hoistable(loop: Loop): readonly Create[] {
  const changed = countSets(loop.body);
  const direct = loop.body.flatMap((statement) =>
    statement.kind === "block" ? statement.body : [statement],
  );
  const launches = direct.filter((statement) => statement.kind === "launch");
  return direct
    .filter((statement) => statement.kind === "create")
    .filter(({ plane: { grid } }) => {
      const isFixed = grid.size.every(
        (size) => size.kind === "constant" || (size.kind === "variable" && !changed.has(size)),
      );
      const onGrid = launches.filter(({ kernel }) => kernel.grid === grid);
      return isFixed && onGrid.length > 0 && onGrid.every(({ kernel }) => !obstacleIn(kernel));
    });
}
