/**
 * Makes a chain of each march and the launches around it, so that what passes between them can stay in fast memory.
 *
 *     launch { output @d = … }                              launch along z {
 *     launch marching up z { … @d{0, 0, -1} … }       ⇒       up: the first two
 *     launch marching down z { … @d{0, 0, +1} … }             down: the last two
 *     launch { output @u = @u + @d }                        }
 */
import { exactly, plus, ZERO } from "../../ir/analysis/affine.ts";
import { livePlanes } from "../../ir/analysis/liveness.ts";
import { binary, compare, int, position, select, set, variable } from "../../ir/build.ts";
import type {
  AxisRange,
  Expression,
  Kernel,
  Launch,
  Module,
  Neighbour,
  Plane,
  Procedure,
  Statement,
} from "../../ir/ir.ts";
import { isOnLine, isSimple, writes, type ChainStage, type Layer } from "../../ir/lines/chain.ts";
import { rangeAlong } from "../../ir/parts.ts";
import { neighboursIn, planesUsedBy, planeUsesOf, type PlaneUse } from "../../ir/plane-uses.ts";
import { bodiesOf, launchesIn, mapBodies, mapProcedureBodies, rewriteStatements } from "../../ir/walk.ts";
import { boundsIn, covers, type Interval } from "./bounds.ts";
import { findChains, marchOfLeg, type Found, type Member } from "./find-chains.ts";
import { storesOwn } from "./other-lines.ts";

/** `replace` may put several statements, or none, in the place of each of a body's. */
function rewriteChains(
  whole: readonly Statement[],
  replace: (found: Found, places: (readonly Statement[])[]) => void,
): readonly Statement[] {
  if (!launchesIn(whole).some(({ kernel }) => kernel.march)) return whole;
  const bounds = boundsIn(whole);
  const rewrite = (body: readonly Statement[]): readonly Statement[] => {
    const places: (readonly Statement[])[] = body.map((statement) => [mapBodies(statement, rewrite)]);
    for (const found of findChains(body, bounds)) replace(found, places);
    return places.flat();
  };
  return rewrite(whole);
}

/** Lets the foralls of each chain march, which changes no result and keeps them out of sweeps. */
export function reserveLines(module: Module): Module {
  return mapProcedureBodies(module, (body) =>
    rewriteChains(body, ({ march, legs }, places) =>
      legs.forEach((members, leg) => {
        for (const { launch, at } of members)
          places[at] = [{ ...launch, kernel: { ...launch.kernel, march: marchOfLeg(march, leg) } }];
      }),
    ),
  );
}

/** No later pass knows chains, and no target knows a march outside one. */
export function joinLines(module: Module): Module {
  return mapProcedureBodies(module, (body, procedure) => {
    const joined = rewriteChains(body, join);
    if (joined === body) return body;
    const unmarked = rewriteStatements(joined, (each) =>
      each.kind === "launch" ? { ...each, kernel: { ...each.kernel, march: undefined } } : each,
    );
    return withDeadPlanes({ ...procedure, body: unmarked });
  });
}

function join(found: Found, places: (readonly Statement[])[]): void {
  const members = found.legs.flat();
  const [first, last] = [members[0].at, members.at(-1)!.at];
  const releases: Statement[] = [];
  for (let at = first; at < last; at++) {
    const [statement] = places[at];
    if (statement.kind === "release") releases.push(statement);
    if (statement.kind === "release" || statement.kind === "launch") places[at] = [];
  }
  places[last] = [...launchOf(found), ...releases];
}

function launchOf({ march, legs }: Found): readonly Statement[] {
  const { axis } = march;
  const members = legs.flat();
  const before: Statement[] = [];
  const named = (name: string, value: Expression): ChainStage["low"] => {
    const target = variable(name, "int");
    before.push(set(target, value));
    return target;
  };
  const stageOf = ({ launch: { kernel, part }, place, isOrdered }: Member): ChainStage => {
    const { low, high } = rangeAlong(kernel, part, axis);
    const own = { ...kernel, march: isOrdered ? kernel.march : undefined };
    return { kernel: own, low: named("low", low), high: named("high", high), place };
  };
  const chained = legs.map((leg, n) => ({ ...marchOfLeg(march, n), stages: leg.map(stageOf) }));
  const stages = chained.flatMap((leg) => leg.stages);
  // The bounds of an empty stage may lie anywhere.
  const outermost = (end: "low" | "high", operator: "min" | "max", none: number): Expression =>
    stages
      .map((stage) => select(compare("<", stage.low, stage.high), stage[end], int(none)))
      .reduce((a, b) => binary(operator, a, b));
  const hull = (): AxisRange => ({
    low: named("low", outermost("low", "min", 2 ** 31 - 1)),
    high: named("high", outermost("high", "max", 0)),
    step: int(1),
  });

  const { launch } = members.find(({ isOrdered }) => isOrdered)!;
  const { span, grid } = launch.kernel;
  const stagger = launch.kernel.stagger.with(
    axis,
    stages.some(({ kernel }) => kernel.stagger[axis]),
  );
  const chain = { axis, legs: chained, uses: usesOf(members, axis), dead: [] };
  const body = stages.map((stage) => summaryOf(stage, axis));
  const kernel = { span, grid, stagger, body, outputs: [], reductions: [], chain };
  const all = indicesOf(members[0], stagger[axis]);
  const part = launch.part.with(axis, covers(members, all, all) ? undefined : hull());
  return [...before, { ...launch, kernel, part }];
}

/** A statement with all that the stage computes. */
function summaryOf({ kernel, low, high }: ChainStage, axis: number): Statement {
  const condition = binary("&", compare(">=", position(axis), low), compare("<", position(axis), high));
  const ends = kernel.outputs.map(({ value }) => set({ ...value }, value));
  return { kind: "if", condition, then: [...kernel.body, ...ends], otherwise: [] };
}

function indicesOf({ cells }: Member, isStaggered: boolean): Interval {
  return { low: ZERO, high: plus(cells, exactly(Number(isStaggered))) };
}

/** Of a stage that is not simple, where it is not known which reads see old values. */
function usesInPlace(kernel: Kernel): readonly PlaneUse[] {
  return planeUsesOf(kernel).map((use) => {
    if (!use.writes) return use;
    const reads = use.reads || storesOwn(kernel, use.plane);
    return { ...use, reads, readsAround: false, overwrites: use.overwrites && !reads };
  });
}

function usesOf(members: readonly Member[], axis: number): readonly PlaneUse[] {
  if (!isSimple(members[0].launch.kernel)) return usesInPlace(members[0].launch.kernel);
  const writersOf = (layer: Layer, among: readonly Member[]): readonly Member[] =>
    among.filter(({ launch }) => writes(launch.kernel, layer));
  const isWrittenFirst = (read: Neighbour, n: number): boolean => {
    const { low, high, isOrdered, launch } = members[n];
    const [offset, all] = [read.offsets[axis], indicesOf(members[n], read.plane.stagger[axis])];
    if (!isOnLine(read, axis)) return false;
    if (read.rules[axis] !== "inside") return covers(writersOf(read, members.slice(0, n)), all, all);
    const looksBack = isOrdered && offset * launch.kernel.march!.direction < 0;
    const needed = { low: plus(low, exactly(offset)), high: plus(high, exactly(offset)) };
    return covers(writersOf(read, members.slice(0, n + Number(looksBack))), needed, all);
  };
  const readsOld = (plane: Plane): boolean =>
    members.some(({ launch }, n) =>
      neighboursIn(launch.kernel).some((read) => read.plane === plane && !isWrittenFirst(read, n)),
    );
  const fills = (plane: Plane, layer: number): boolean =>
    members.every((member) =>
      covers(
        writersOf({ plane, layer }, members),
        member,
        indicesOf(member, member.launch.kernel.stagger[axis]),
      ),
    );

  const uses = members.flatMap(({ launch }) => planeUsesOf(launch.kernel));
  return [...new Set(uses.map(({ plane }) => plane))].map((plane) => {
    const own = uses.filter((use) => use.plane === plane);
    if (!own.some(({ writes }) => writes))
      return { ...own[0], readsAround: own.some((use) => use.readsAround) };
    const reads = readsOld(plane);
    const layers = Array.from({ length: plane.layers }, (_, layer) => layer);
    const overwrites = !reads && layers.every((layer) => fills(plane, layer));
    return {
      plane,
      reads,
      readsAround: false,
      writes: true,
      overwrites,
      unreadMargin: false,
      zeroMargin: own.some((use) => use.zeroMargin),
    };
  });
}

/** Notes the planes that nothing reads after a chain. Those that it does not read either need no upload. */
function withDeadPlanes(procedure: Procedure): readonly Statement[] {
  const { after } = livePlanes(procedure);
  const rewrite = (body: readonly Statement[]): readonly Statement[] => {
    const scratch = new Set<Plane>();
    const noted = (launch: Launch): Launch => {
      const { chain } = launch.kernel;
      if (!chain || !isSimple(chain.legs[0].stages[0].kernel)) return launch;
      const unread = chain.uses.filter(({ plane, writes }) => writes && !after.get(launch)!.has(plane));
      for (const { plane, reads } of unread) if (!reads) scratch.add(plane);
      const dead = unread.map(({ plane }) => plane);
      return { ...launch, kernel: { ...launch.kernel, chain: { ...chain, dead } } };
    };
    const backwards = body.toReversed().flatMap((statement) => {
      if (statement.kind === "upload") return scratch.has(statement.plane) ? [] : [statement];
      if (bodiesOf(statement).length > 0) scratch.clear();
      for (const plane of planesUsedBy(statement)) scratch.delete(plane);
      return [statement.kind === "launch" ? noted(statement) : mapBodies(statement, rewrite)];
    });
    return backwards.reverse();
  };
  return rewrite(procedure.body);
}
