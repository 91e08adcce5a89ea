/**
 * In a loop, a result that only later kernels need stays on the device, as a future, and the scalar code that leads
 * from it to them becomes a scalar kernel, of one cell. The host then launches them all without waiting.
 *
 *     %total = launch { reduce sum @u{0} }        future %p = launch { reduce sum @u{0} }
 *     %scale = 1 / %total                    ⇒    future %q = launch Scalars[1] { reduce or bits(1 / %p) }
 *     launch { output @u = @u{0} * %scale }       launch { output @u = @u{0} * %q }
 *
 * A loop whose steps run ahead of the host is left alone, since it waits for their memory passes in any case.
 */
import { liveVariables, type Liveness } from "../../ir/analysis/liveness.ts";
import type { Loop, Module, Procedure, Statement, Variable } from "../../ir/ir.ts";
import type { Sweep } from "../../ir/sweep/sweep.ts";
import { forEachStatement, mapBodies } from "../../ir/walk.ts";
import { calleesOf, type Callees } from "../sweeps/host-effects.ts";
import { Placement, type Futures } from "./placement.ts";
import { ownStatementsOf, Surroundings } from "./surroundings.ts";

/** Bounds the search for the results that are worth keeping, which takes a trial for each. */
const MOST_SOURCES_TRIED = 24;

/** Each is a kernel to compile, and hundreds of receivers between sources would need one apiece. */
const MOST_SCALAR_KERNELS = 48;

interface Shared {
  readonly callees: Callees;
  readonly procedures: ReadonlyMap<string, Procedure>;
  /** What became of each sweep that now takes futures. */
  readonly sweeps: Map<Sweep, Sweep>;
}

export function keepOnDevice(module: Module, { mpi }: { readonly mpi?: boolean }): Module {
  if (mpi) return module; // ranks combine their results on the host
  const shared: Shared = {
    callees: calleesOf(module),
    procedures: new Map(module.procedures.map((procedure) => [procedure.name, procedure])),
    sweeps: new Map(),
  };
  const procedures = module.procedures.map((procedure) =>
    isWorthTrying(procedure, shared)
      ? { ...procedure, body: new Keeper(procedure, shared).hostOnly(procedure.body) }
      : procedure,
  );
  const remarks = module.remarks?.map((remark) => ({
    ...remark,
    about: ("stages" in remark.about && shared.sweeps.get(remark.about)) || remark.about,
  }));
  return { ...module, procedures, remarks };
}

function runsKernels(loop: Loop): boolean {
  return ownStatementsOf(loop).some(({ kind }) => kind === "launch" || kind === "step");
}

function runsAhead(loop: Loop): boolean {
  return ownStatementsOf(loop).some(({ kind }) => kind === "room");
}

/** In a procedure that calls itself, a future might have to outlast any number of its launch's runs. */
function isWorthTrying(procedure: Procedure, { procedures }: Shared): boolean {
  let launchesInLoop = false;
  forEachStatement(procedure.body, (loop) => (launchesInLoop ||= loop.kind === "loop" && runsKernels(loop)));
  if (!launchesInLoop) return false;
  const reached = new Set<Procedure>();
  const follow = ({ body }: Procedure): void =>
    forEachStatement(body, (call) => call.kind === "call" && reached.add(procedures.get(call.callee)!));
  follow(procedure);
  for (const callee of reached) follow(callee);
  return !reached.has(procedure);
}

function waitsOf({ waits, scalarKernels }: Placement): number {
  return scalarKernels > MOST_SCALAR_KERNELS ? Infinity : waits;
}

/** The fewest of the sources with which the host waits least. */
function worthKeeping(
  sources: readonly Statement[],
  waitsWith: (kept: ReadonlySet<Statement>) => number,
): ReadonlySet<Statement> {
  const kept = new Set(sources);
  if (kept.size === 0) return kept;
  let least = waitsWith(kept);
  for (const source of sources.length <= MOST_SOURCES_TRIED ? sources : []) {
    kept.delete(source);
    const waits = waitsWith(kept);
    if (waits > least) kept.add(source);
    else least = waits;
  }
  return least < waitsWith(new Set()) ? kept : new Set();
}

class Keeper {
  private readonly live: Liveness<Variable>;

  constructor(
    procedure: Procedure,
    private readonly shared: Shared,
  ) {
    this.live = liveVariables(procedure);
  }

  /** Of a body outside any loop of kernels. */
  hostOnly(body: readonly Statement[]): readonly Statement[] {
    return body.flatMap((statement) =>
      statement.kind === "loop"
        ? this.loop(statement)
        : mapBodies(statement, (inner) => this.hostOnly(inner)),
    );
  }

  private loop(loop: Loop): readonly Statement[] {
    if (!runsKernels(loop) || runsAhead(loop)) return [{ ...loop, body: this.hostOnly(loop.body) }];
    const around = new Surroundings(loop, this.live, this.shared);
    const settle = (kept: ReadonlySet<Statement>): { carried: readonly Variable[]; waits: number } => {
      for (let carried: readonly Variable[] = []; ;) {
        const trial = new Placement(around, kept);
        const left = trial.turn(loop, carried).uncarried;
        if (left.length === 0) return { carried, waits: waitsOf(trial) };
        carried = [...carried, ...left];
      }
    };
    const kept = worthKeeping(around.sourcesIn(loop.body), (some) => settle(some).waits);
    const { entry, body } = this.placement(around, kept).turn(loop, settle(kept).carried);
    return [...entry, { ...loop, body }];
  }

  private branch(body: readonly Statement[], around: Surroundings, inherited: Futures): readonly Statement[] {
    const kept = worthKeeping(around.sourcesIn(body), (some) => {
      const trial = new Placement(around, some);
      trial.branch(body, inherited);
      return waitsOf(trial);
    });
    return this.placement(around, kept).branch(body, inherited);
  }

  private placement(around: Surroundings, kept: ReadonlySet<Statement>): Placement {
    return new Placement(around, kept, {
      loop: (loop) => this.loop(loop),
      branch: (body, inherited) => this.branch(body, around, inherited),
      replaced: (old, made) => void this.shared.sweeps.set(old, made),
    });
  }
}
