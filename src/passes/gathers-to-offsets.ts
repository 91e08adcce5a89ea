/**
 * Where a part fixes an index, a read at another fixed index is at a constant offset, perhaps round the torus.
 *
 *     launch part [:, 0 : 1] { %v = load @u[x, %ny - 2] }   ⇒   launch part [:, 0 : 1] { %v = @u{0, -2 circular} }
 */
import { binary, position, set } from "../ir/build.ts";
import type { EdgeRule, Expression, Launch, Module, Statement } from "../ir/ir.ts";
import { Offsets } from "../ir/offsets.ts";
import { forEachStatement, rewriteStatements } from "../ir/walk.ts";
import { isFixedElement, layerOf } from "./sweeps/element-stages.ts";

const NEAR = 4;

export function gathersToOffsets(module: Module): Module {
  const procedures = module.procedures.map((procedure) => {
    const bodies = [procedure.body];
    forEachStatement(
      procedure.body,
      (statement) => statement.kind === "launch" && void bodies.push(statement.kernel.body),
    );
    const offsets = new Offsets({ ...procedure, body: bodies.flat() });
    const body = rewriteStatements(procedure.body, (launch) => {
      if (launch.kind !== "launch") return launch;
      const inner = rewriteStatements(
        launch.kernel.body,
        (statement) => asOffset(statement, launch, offsets) ?? statement,
      );
      return { ...launch, kernel: { ...launch.kernel, body: inner } };
    });
    return { ...procedure, body };
  });
  return { ...module, procedures };
}

function asOffset(load: Statement, { kernel, part }: Launch, offsets: Offsets): Statement | undefined {
  if (load.kind !== "load" || !isFixedElement(load.from) || load.from.plane.grid !== kernel.grid)
    return undefined;
  const { plane, indices } = load.from;
  const axes = indices.map((index, axis): { offset: number; rule: EdgeRule } | undefined => {
    const range = part[axis];
    const here = [
      position(axis),
      ...(range && offsets.difference(range.high, range.low) === 1 ? [range.low] : []),
    ];
    const cells = kernel.grid.size[axis];
    const round = plane.stagger[axis]
      ? []
      : here.flatMap((own) => [binary("+", own, cells), binary("-", own, cells)]);
    const near = (origins: readonly Expression[]): number | undefined =>
      origins
        .map((origin) => offsets.difference(index, origin))
        .find((offset) => Math.abs(offset ?? Infinity) <= NEAR);
    const [inside, circular] = [near(here), near(round)];
    if (inside !== undefined) return { offset: inside, rule: "inside" };
    return circular === undefined ? undefined : { offset: circular, rule: "circular" };
  });
  if (!axes.every((axis) => axis !== undefined)) return undefined;
  return set(load.target, {
    kind: "neighbour",
    type: plane.type,
    plane,
    layer: layerOf(load.from),
    offsets: axes.map(({ offset }) => offset),
    rules: axes.map(({ rule }) => rule),
  });
}
