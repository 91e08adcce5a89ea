/** Explains one turn of a loop, or one call of a function: its kernels, what they cost, and what to change. */
import { counted, listed } from "../../diagnostics/phrases.ts";
import type { Span } from "../../diagnostics/span.ts";
import type { Kernel, Launch, Loop, Remark, Statement, StatementOf } from "../../ir/ir.ts";
import { planesUsedBy } from "../../ir/plane-uses.ts";
import { excessOf } from "../../ir/sweep/limits.ts";
import { reductionsOf, runStagesOf, type Sweep } from "../../ir/sweep/sweep.ts";
import type { GpuSchedule } from "../../llvm/sweep-abi.ts";
import { GPU_LIMITS } from "../../ptx/limits.ts";
import type { Level } from "../options.ts";
import { bytesMoved, leastPerTurn } from "./bytes.ts";
import { kernelsOf, type Member } from "./members.ts";
import type { MergedLoops } from "./merged-loops.ts";
import { firstChoice, together, type Frame, type Program, type Traffic } from "./traffic.ts";
import { indented, lineOf, linesOf, rounded } from "./words.ts";

export interface Setting extends Program {
  readonly level: Level;
  readonly merged: MergedLoops;
  /** The program's functions that run foralls, by the names of their procedures. */
  readonly working: ReadonlyMap<string, string>;
}

/** Of a pass over the grid. Less is a wall, a source or a receiver. */
const WIDE = 1 / 16;

/** The statement that does most to keep a turn slow. */
interface Culprit {
  readonly line: number;
  /** What it does to the turn. */
  readonly effect: string;
  /** Why, if a pass has said so. */
  readonly cause?: string;
}

function because({ reason, advice }: Remark): string {
  return advice ? `${reason}; ${advice}` : reason;
}

function isSingleKernel({ repeats, stages }: Sweep): boolean {
  return !repeats && runStagesOf(stages).length === 1;
}

export class Turn {
  private readonly work: readonly Member[];
  /** Of the members of the usual turn. */
  private readonly traffic: ReadonlyMap<Member, Traffic>;
  private readonly total: Traffic;
  private readonly remarks: readonly Remark[];

  constructor(
    private readonly setting: Setting,
    private readonly frame: Frame,
    /** Undefined for a call. */
    private readonly loop: Loop | undefined,
    members: readonly Member[],
  ) {
    this.remarks = (setting.module.remarks ?? []).filter(({ within }) =>
      loop ? within === loop.label : within.name === frame.procedure.name,
    );
    this.work = members.filter(({ statement }) =>
      statement.kind === "call"
        ? setting.working.has(statement.callee)
        : statement.kind === "fft" || kernelsOf(statement).some(({ scalar }) => !scalar),
    );
    const usual = members.filter((member) => member.usual);
    this.traffic = new Map(usual.map((member) => [member, frame.trafficOf(member.statement)]));
    this.total = together([...this.traffic.values()]);
  }

  lines(): readonly string[] {
    // A function of one forall has nothing to add to what its callers say.
    const isLeaf = !this.loop && this.work.length === 1 && kernelsOf(this.work[0].statement).length === 1;
    if (this.work.length === 0 || isLeaf) return [];
    const entries = new Map<string, { details: readonly string[]; things: { span: Span }[] }>();
    for (const member of this.work) {
      const { statement } = member;
      const things = this.sourcesOf(statement);
      const details = this.describe(member);
      // Lone kernels and calls that fare alike share a line, and so do the copies of a sweep.
      const key = [kernelsOf(statement).length > 1 ? linesOf(things) : "", ...details].join("\n");
      entries.set(key, { details, things: [...(entries.get(key)?.things ?? []), ...things] });
    }
    const lines = [...entries.values()].flatMap(({ details: [first, ...rest], things }) => {
      const isShared =
        /^(a kernel|one sweep \(1 kernel)/.test(first) &&
        new Set(things.map(({ span }) => lineOf(span))).size > 1;
      return [`${linesOf(things)}: ${isShared ? "each " : ""}${first}`, ...indented(rest)];
    });
    return [...lines, ...this.summary()];
  }

  /** The few phrases of `lines` that say how fast the turn is, and what holds it back. */
  gist(): readonly string[] {
    const wide = this.wide();
    if (wide.length === 0) return this.lines().slice(0, 1);
    const [{ statement }] = wide;
    const pace = wide.length === 1 && statement.kind === "step" ? this.gpuPace(statement.sweep) : [];
    const culprit = this.seeksCulprit() ? this.culprit() : undefined;
    return [
      ...pace,
      this.cost(),
      ...(culprit ? [`the statement to change: line ${culprit.line}`] : []),
      ...(culprit?.cause ? [culprit.cause] : []),
    ];
  }

  /** The kernels for a loop's single elements bear the loop's own place, which says little. */
  private sourcesOf(statement: Statement): readonly { readonly span: Span }[] {
    if (statement.kind === "call" || statement.kind === "fft") return [statement];
    const foralls = kernelsOf(statement).filter(({ span }) => span !== this.loop?.span);
    return foralls.length > 0 ? foralls : kernelsOf(statement);
  }

  private choiceFor(sweep: Sweep): GpuSchedule | undefined {
    return firstChoice(this.setting.layout, sweep, this.frame.sizes.cellsOf(sweep.grid));
  }

  private remarkAbout(subject: Remark["about"]): Remark | undefined {
    return this.remarks.find(({ about }) => about === subject);
  }

  private describe(member: Member): readonly string[] {
    const { statement, conditional } = member;
    const when = conditional ? `, on some ${this.loop ? "turns" : "calls"}` : "";
    if (statement.kind === "call")
      return [`a call of \`${this.setting.working.get(statement.callee)}\`${when}`];
    if (statement.kind === "fft") return [`a Fourier transform${when}, with at least one pass for each axis`];
    const chain = statement.kind === "launch" && statement.kernel.chain;
    if (chain)
      return [`one kernel${when}, which takes the cells of each line along ${"xyz"[chain.axis]} in order`];
    if (statement.kind === "launch") return [`a kernel of its own${when}${this.whyAlone(statement)}`];
    const step = statement as StatementOf<"step">;
    const { sweep } = step;
    const runs = runStagesOf(sweep.stages);
    const renamings = sweep.stages.length - runs.length;
    const parts = [
      counted(runs.length, "kernel", "kernels fused"),
      ...(renamings > 0 ? [counted(renamings, "copy as a renaming", "copies as renamings")] : []),
    ];
    const apart = this.remarkAbout(runs[0].kernel.span);
    // Where a turn has several passes, it says nothing new that each stands in the way of the others.
    const unblocked = this.wide().every((other) => other === member) ? this.remarkAbout(sweep) : undefined;
    const enders = this.passEnders(step);
    return [
      `one sweep (${parts.join(", ")})${when}`,
      ...this.paces(sweep),
      ...(apart ? [`not fused with what is before it: ${because(apart)}`] : []),
      ...(unblocked ? [`not blocked in time: ${because(unblocked)}`] : []),
      ...(sweep.repeats && reductionsOf(sweep.stages).length > 0
        ? ["it runs ahead of the host, which takes each step's results from a queue"]
        : []),
      ...(enders.length > 0 ? [`a pass ends early on each turn that runs ${linesOf(enders)}`] : []),
    ];
  }

  private whyAlone(launch: Launch): string {
    if (this.setting.level < 2) return ": only -O2 fuses and blocks";
    const remark = this.remarkAbout(launch.kernel.span);
    if (remark) return `: ${because(remark)}`;
    if (launch.kernel.span === this.loop?.span && !launch.kernel.along)
      return ", for the loop's single elements";
    return this.setting.merged.loopOf(launch, this.frame.sizes) ? ": its loop is one launch" : "";
  }

  private paces(sweep: Sweep): readonly string[] {
    if (isSingleKernel(sweep)) return [];
    const { cpu } = this.setting.layout.sweeps.find((each) => each.sweep === sweep)!;
    const cpuSteps = Math.max(0, ...cpu.map(({ plan }) => plan.steps));
    return [
      ...this.gpuPace(sweep),
      ...(cpuSteps > 1 ? [`on a CPU: up to ${cpuSteps} steps a pass, as the caches allow`] : []),
    ];
  }

  private gpuPace(sweep: Sweep): readonly string[] {
    if (isSingleKernel(sweep)) return [];
    const best = this.choiceFor(sweep);
    if (best) return sweep.repeats ? [`on a GPU: ${counted(best.plan.steps, "step")} a pass`] : [];
    const { gpu } = this.setting.layout.sweeps.find((each) => each.sweep === sweep)!;
    const excess = gpu.length > 0 ? undefined : excessOf(sweep)(GPU_LIMITS);
    return [
      `on a GPU: one forall at a time, since ${excess ?? "a fused pass would be no faster on a large grid"}`,
    ];
  }

  private passEnders(step: StatementOf<"step">): readonly Kernel[] {
    const planes = planesUsedBy(step);
    return (step.sweep.repeats ? this.work : [])
      .filter(
        ({ statement }) =>
          statement !== step && planesUsedBy(statement).some((plane) => planes.includes(plane)),
      )
      .flatMap(({ statement }) => kernelsOf(statement));
  }

  /** The members of the usual turn that cover much of its grid. */
  private wide(): readonly Member[] {
    return this.work.filter((member) => this.isWide(this.traffic.get(member)?.widest.covered ?? 0));
  }

  private isWide(cells: number): boolean {
    return this.perCell(cells) >= WIDE;
  }

  private perCell(amount: number): number {
    return amount / this.total.widest.grid;
  }

  private summary(): readonly string[] {
    const { accesses } = this.total;
    if (this.wide().length === 0) return [];
    const { parameters } = this.frame.procedure;
    const passed = new Set(
      parameters.flatMap((each) => (each.kind === "plane" ? this.frame.storageOf(each) : [])),
    );
    const least = rounded(
      this.perCell(
        this.loop ? leastPerTurn(accesses) : bytesMoved(accesses, (storage) => passed.has(storage)),
      ),
    );
    return [
      `${this.cost()}; the least for one pass is ${least}`,
      ...(this.seeksCulprit() ? [this.statementToChange()] : []),
    ];
  }

  private innerLoops(): readonly Loop[] {
    return this.total.loops.filter(({ span }) => span !== this.loop?.span);
  }

  private seeksCulprit(): boolean {
    return this.setting.level === 2 && this.innerLoops().length === 0;
  }

  private cost(): string {
    const { cells, bytes } = this.total;
    const inner = this.innerLoops();
    const apart =
      inner.length > 0 ? `, apart from the ${inner.length > 1 ? "loops" : "loop"} at ${linesOf(inner)}` : "";
    const taken = listed([
      counted(rounded(this.perCell(cells)), "pass", "passes"),
      `${counted(rounded(this.perCell(bytes)), "byte")} a cell`,
    ]);
    return `a ${this.loop ? "step" : "call"} takes ${taken}${apart}`;
  }

  /** Those that the members make, where a sweep that is not fused makes one for each stage. */
  private passes(): readonly { span: Span; bytes: number; kind: Statement["kind"] }[] {
    const statements = this.wide().flatMap(({ statement }): readonly Statement[] =>
      statement.kind === "step" && !this.choiceFor(statement.sweep)
        ? runStagesOf(statement.sweep.stages).map((stage) => ({ ...stage, results: [] }))
        : [statement],
    );
    return statements.flatMap((statement) => {
      const { bytes, widest } = this.frame.trafficOf(statement);
      const [{ span }] = this.sourcesOf(statement);
      const recurses = statement.kind === "call" && statement.callee === this.frame.procedure.name;
      return this.isWide(widest.covered) && !recurses && statement.kind !== "fft"
        ? { span, bytes, kind: statement.kind }
        : [];
    });
  }

  private statementToChange(): string {
    const culprit = this.culprit();
    return culprit
      ? `the statement to change: line ${culprit.line}, which ${culprit.effect}`
      : "no statement to change";
  }

  private culprit(): Culprit | undefined {
    const passes = this.passes();
    const [{ statement }] = this.wide();
    if (passes.length === 0) return undefined;
    if (passes.length === 1 && passes[0].kind !== "call") {
      const remark = this.remarkAbout(statement.kind === "step" ? statement.sweep : passes[0].span);
      return (
        remark && {
          line: lineOf(remark.at ?? passes[0].span),
          effect: "keeps steps from sharing a pass",
          cause: because(remark),
        }
      );
    }
    // One pass has to be. Of the others, take the dearest of those for which there is most to go on.
    const ranked = passes.map(({ span, bytes, kind }, n) => {
      const remark = this.remarkAbout(span);
      return {
        span,
        bytes,
        rank: [remark?.advice, kind === "call", remark && kind === "launch", remark, n > 0, true].findIndex(
          Boolean,
        ),
      };
    });
    const [{ span, bytes }] = ranked.sort((a, b) => a.rank - b.rank || b.bytes - a.bytes);
    const remark = this.remarkAbout(span);
    return {
      line: lineOf(span),
      effect: `runs apart and takes ${rounded(this.perCell(bytes))} of those bytes`,
      cause: remark && because(remark),
    };
  }
}
