/** What the statements of one loop need and do, and which of them could do without the host. */
import type { Span } from "../../diagnostics/span.ts";
import type { Liveness } from "../../ir/analysis/liveness.ts";
import type { Label, Loop, Plane, Procedure, Statement, Variable } from "../../ir/ir.ts";
import { planesUsedBy } from "../../ir/plane-uses.ts";
import { effectsOf, stagesCanFail } from "../../ir/sweep/sweep.ts";
import { bodiesOf, forEachStatement, someStatement, variablesSetBy } from "../../ir/walk.ts";
import { hostEffectsOf, type Callees, type HostEffects } from "../sweeps/host-effects.ts";
import { asKernelCode } from "./kernel-code.ts";
import { isKernelRun, neededByHost } from "./kernel-runs.ts";

/** Of a statement with all that it holds. */
export interface Summary {
  readonly effects: HostEffects;
  readonly reads: readonly Variable[];
  readonly sets: readonly Variable[];
  /** The variables that must have their values on the host when it starts, unless it goes in a scalar kernel. */
  readonly needs: readonly Variable[];
  /** It may hold a loop that ends only because of an assertion before it. */
  readonly mayNotEnd: boolean;
  /** What it would be in a scalar kernel, if it can be in one. */
  readonly code?: readonly Statement[];
}

/** Those in no inner loop. */
export function ownStatementsOf({ body }: Loop): readonly Statement[] {
  const within = (statement: Statement): readonly Statement[] =>
    statement.kind === "loop" ? [] : [statement, ...bodiesOf(statement).flat().flatMap(within)];
  return body.flatMap(within);
}

function writtenByKernelsOf(statement: Statement): readonly Plane[] {
  if (statement.kind === "step") return statement.sweep.stages.flatMap((stage) => effectsOf(stage).writes);
  return statement.kind === "launch" ? effectsOf(statement).writes : [];
}

/** Whether the host waits for its results, and for nothing else. */
function couldPromise(statement: Statement): boolean {
  if (!isKernelRun(statement) || statement.results.length === 0) return false;
  return statement.kind === "step"
    ? !statement.sweep.repeats && !stagesCanFail(statement.sweep.stages)
    : !someStatement(statement.kernel.body, ({ kind }) => kind === "print");
}

export class Surroundings {
  readonly span: Span;
  /** The loop's kernels change these, so they are on the device. */
  private readonly written: ReadonlySet<Plane>;
  /** The host reads these, so a scalar kernel that wrote one would have it copied back. */
  private readonly readByHost = new Set<Plane>();
  private readonly summaries = new Map<Statement, Summary>();

  constructor(
    loop: Loop,
    readonly live: Liveness<Variable>,
    private readonly program: {
      readonly callees: Callees;
      readonly procedures: ReadonlyMap<string, Procedure>;
    },
  ) {
    this.span = loop.span;
    this.written = new Set(ownStatementsOf(loop).flatMap(writtenByKernelsOf));
    forEachStatement(loop.body, (statement) => {
      if (statement.kind === "load" || statement.kind === "call")
        for (const plane of planesUsedBy(statement)) this.readByHost.add(plane);
    });
  }

  /** Whether the host waits for the device at it. */
  isSource(statement: Statement): boolean {
    if (!variablesSetBy(statement).some((target) => this.live.after.get(statement)!.has(target)))
      return false;
    if (statement.kind !== "load") return couldPromise(statement);
    return statement.from.kind === "element" && this.written.has(statement.from.plane);
  }

  sourcesIn(body: readonly Statement[]): readonly Statement[] {
    return body.filter((statement) => this.isSource(statement));
  }

  summaryOf(statement: Statement): Summary {
    if (!this.summaries.has(statement)) this.summaries.set(statement, this.summarise(statement));
    return this.summaries.get(statement)!;
  }

  private summarise(statement: Statement): Summary {
    const effects = hostEffectsOf(statement, this.program.callees);
    const [reads, sets] = [effects.reads, effects.writes].map((all) =>
      [...all].filter((resource) => resource.kind === "variable"),
    );
    const code = effects.pinned
      ? undefined
      : asKernelCode(statement, {
          procedures: this.program.procedures,
          mayLoad: (plane) => this.written.has(plane),
          mayStore: (plane) => !this.readByHost.has(plane),
        });
    const mayNotEnd = !code && someStatement([statement], ({ kind }) => kind === "loop" || kind === "call");
    return { effects, reads, sets, code, mayNotEnd, needs: this.needsOf(statement, reads, sets) };
  }

  private needsOf(
    statement: Statement,
    reads: readonly Variable[],
    sets: readonly Variable[],
  ): readonly Variable[] {
    if (bodiesOf(statement).length === 0 && statement.kind !== "break") return neededByHost(statement);
    // Its paths must agree on where a variable is, so one that only some of them set starts on the host.
    const partlySet = sets.filter((target) => this.live.before.get(statement)!.has(target));
    return statement.kind === "if"
      ? [...neededByHost(statement), ...partlySet]
      : [...reads, ...partlySet, ...this.liveAtExits(statement)];
  }

  private liveAtExits(whole: Statement): readonly Variable[] {
    const [inner, found] = [new Set<Label>(), [] as Variable[]];
    forEachStatement([whole], (statement) => {
      if (statement.kind === "block" || statement.kind === "loop") inner.add(statement.label);
      if (statement.kind === "break" && !inner.has(statement.label))
        found.push(...this.live.before.get(statement)!);
    });
    return found;
  }
}
