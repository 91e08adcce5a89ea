/**
 * Keeps of some code only what certain values need: no output, and no check unless it guards an address. That is how a
 * gradient recomputes in silence, and how it finds the little that it has to keep.
 *
 * `livenessOf` cannot serve, since what a statement reads is live here only if the statement is kept.
 */
import { endsOf, forEachReadBy } from "../../ir/analysis/variables.ts";
import { restoresPlanes } from "../../ir/checkpoints.ts";
import { variable } from "../../ir/build.ts";
import type { Label, Launch, Plane, Statement } from "../../ir/ir.ts";
import { planeUsesOf } from "../../ir/plane-uses.ts";
import { addressOf, bodiesOf, labelsIn, someStatement, variablesSetBy } from "../../ir/walk.ts";
import { usedBy, type Storage, type Writes } from "./storage.ts";

export interface Slice {
  readonly body: Statement[];
  /** What it reads before it sets it. */
  readonly inputs: Set<Storage>;
}

export interface SliceOptions {
  readonly writes: Writes;
  readonly inKernel: boolean;
  /** Statements that stay whole, whether their values are needed or not. */
  isPinned?(statement: Statement): boolean;
}

/** Stands among the live storage where an address is still to be used. Cells in a halo compute wild ones. */
const ADDRESSES = variable("addresses", "bool");

export function slice(body: readonly Statement[], wanted: Iterable<Storage>, options: SliceOptions): Slice {
  const slicer = new Slicer(new Set(wanted), options);
  const kept = slicer.body(body);
  slicer.live.delete(ADDRESSES);
  return { body: kept, inputs: slicer.live };
}

class Slicer {
  private readonly liveAfter = new Map<Label, ReadonlySet<Storage>>();
  /** An inner loop goes on from what it had found, or each loop around it would multiply the work. */
  private readonly liveAtTop = new Map<Statement, Set<Storage>>();
  private readonly mentioned: Set<Storage>;

  constructor(
    public live: Set<Storage>,
    private readonly options: SliceOptions,
  ) {
    this.mentioned = new Set(live);
  }

  body(statements: readonly Statement[]): Statement[] {
    return statements
      .toReversed()
      .flatMap((statement) => this.statement(statement) ?? [])
      .reverse();
  }

  private statement(statement: Statement): Statement | undefined {
    if (statement.kind === "break") {
      this.live = new Set(this.liveAfter.get(statement.label));
      return statement;
    }
    if (bodiesOf(statement).length > 0) return this.compound(statement);
    const isPinned = this.options.isPinned?.(statement);
    if (!isPinned && !this.isNeeded(statement)) return undefined;
    const kept = statement.kind === "launch" && !isPinned ? this.launch(statement) : statement;
    this.pass(kept);
    return kept;
  }

  private isNeeded(statement: Statement): boolean {
    if (statement.kind === "check") return this.live.has(ADDRESSES);
    if (statement.kind === "create") return this.mentioned.has(statement.plane);
    if (statement.kind === "checkpoint" && ["push", "keep"].includes(statement.action))
      return this.live.has(statement.arguments[0] as Storage);
    return this.options.writes.by(statement).some((written) => this.live.has(written));
  }

  /** From what is live after a statement to what is live before it. */
  private pass(statement: Statement): void {
    const { live } = this;
    const used = usedBy(statement);
    for (const each of used) this.mentioned.add(each);
    if (statement.kind === "swap") {
      const wasLive = [statement.second, statement.first].map((plane) => live.delete(plane));
      [statement.first, statement.second].forEach((plane, n) => wasLive[n] && live.add(plane));
      return;
    }
    const unread = new Set(unreadBy(statement));
    for (const each of [...variablesSetBy(statement), ...overwrittenBy(statement)]) live.delete(each);
    // In a kernel, what is live of a plane is what the kernel is to leave there.
    for (const each of used)
      if (!unread.has(each) && !(this.options.inKernel && each.kind === "plane")) live.add(each);
    if (this.options.inKernel && addressOf(statement)) live.add(ADDRESSES);
  }

  private compound(statement: Statement): Statement | undefined {
    if (statement.kind === "if") {
      const after = new Set(this.live);
      const otherwise = this.body(statement.otherwise);
      const beforeOtherwise = this.live;
      this.live = after;
      const then = this.body(statement.then);
      for (const each of beforeOtherwise) this.live.add(each);
      if (then.length + otherwise.length === 0) return undefined;
      forEachReadBy(statement, (read) => void this.live.add(read));
      return { ...statement, then, otherwise };
    }
    if (statement.kind !== "block" && statement.kind !== "loop") return undefined;
    if (!this.matters(statement)) return undefined;
    this.liveAfter.set(statement.label, new Set(this.live));
    if (statement.kind === "block") return { ...statement, body: this.body(statement.body) };
    const atTop = this.liveAtTop.get(statement) ?? new Set();
    this.liveAtTop.set(statement, atTop);
    for (;;) {
      this.live = new Set(atTop);
      const [body, known] = [this.body(statement.body), atTop.size];
      for (const each of this.live) atTop.add(each);
      if (atTop.size === known) return { ...statement, body };
    }
  }

  private matters(compound: Statement): boolean {
    const labels = labelsIn([compound]);
    return someStatement([compound], (each) => {
      if (each.kind === "break") return !labels.has(each.label);
      return bodiesOf(each).length === 0 && (this.options.isPinned?.(each) || this.isNeeded(each));
    });
  }

  private launch(launch: Launch): Launch {
    const isWanted = (_: unknown, n: number): boolean => this.live.has(launch.results[n]);
    const outputs = launch.kernel.outputs.filter(({ plane }) => this.live.has(plane));
    // Without its promise about failures, a layer of `along` is a launch like any other.
    const { along: _, ...rest } = launch.kernel;
    const kernel = { ...rest, outputs, reductions: rest.reductions.filter(isWanted) };
    const planes = planeUsesOf(launch.kernel).flatMap(({ plane }) => (this.live.has(plane) ? plane : []));
    const options = { writes: this.options.writes, inKernel: true };
    const { body } = slice(kernel.body, [...endsOf(kernel), ...planes], options);
    return { ...launch, kernel: { ...kernel, body }, results: launch.results.filter(isWanted) };
  }
}

function overwrittenBy(statement: Statement): readonly Storage[] {
  switch (statement.kind) {
    case "create":
    case "clear":
    case "arrayToPlane":
      return [statement.plane];
    case "planeToArray":
      return [statement.array];
    case "share":
      return [statement.to];
    case "readFile":
      return statement.planes;
    case "checkpoint":
      return restoresPlanes(statement) ? statement.planes : [];
    case "launch":
      return statement.part.some(Boolean)
        ? []
        : planeUsesOf(statement.kernel).flatMap(({ plane, overwrites }): Plane[] =>
            overwrites ? [plane] : [],
          );
    default:
      return [];
  }
}

/** What it uses, but whose values it does not need. */
function unreadBy(statement: Statement): readonly Storage[] {
  if (statement.kind !== "launch") return overwrittenBy(statement);
  return planeUsesOf(statement.kernel).flatMap(({ plane, reads }) => (reads ? [] : plane));
}
