/**
 * An `if` around foralls cuts a time step in pieces, which cannot be blocked in time. So a loop is lowered several
 * times, each with the answers to such questions built in:
 *
 * - an option, as in `if (damped)`, is answered once, before the loop;
 * - a phase, as in `if (t < 100)`, keeps its answer for many turns;
 * - a cycle, as in `if (t % 2 == 0)` or `f[t % 2]`, has its answers repeat, and its turns are lowered as one.
 */
import { spanText } from "../../diagnostics/span.ts";
import type * as typed from "../../sema/program.ts";
import { children, descendants, selection, type Node } from "../../sema/rules/nodes.ts";
import { FALSE, isSameAtom, TRUE } from "../build.ts";
import type { Expression } from "../ir.ts";
import type { Context } from "./context.ts";
import { Foresight, membersOf, type Answers, type Loop } from "./foresight.ts";
import { summarise } from "./summary.ts";

type If = Extract<typed.Statement, { kind: "if" }>;

export interface Variant {
  /** Of consecutive turns. With none at all, it is the loop's turn as written. */
  readonly answers: readonly Answers[];
  /** Which turns it runs, in words. */
  readonly turns: string;
}

export interface Variants {
  readonly foresight: Foresight;
  /** The last one applies wherever no other does. */
  readonly all: readonly Variant[];
}

/** Each option or phase doubles the loop's code. In nodes, all its copies together may weigh this much. */
const MOST_DOUBLINGS = 2;
const MOST_WEIGHT = 10_000;
/** With those that the loops around it make. Even a light forall takes a while to compile. */
const MOST_COPIES = 16;

const PERIODS = [2, 3, 4];
const TRIAL_TURNS = 12;

/** These need every step done, so they would stop the blocking anyway. */
const INTERRUPTING: ReadonlySet<Node["kind"]> = new Set(["save", "render", "load", "sort", "scan"] as const);

/** With the nodes of the program's functions that it calls. */
function reachedFrom(root: Node): readonly Node[] {
  const bodies = new Set([root]);
  const nodes: Node[] = [];
  for (const body of bodies)
    for (const node of descendants(body)) {
      nodes.push(node);
      if (node.kind === "call" && !node.callee.library) bodies.add(node.callee.body);
    }
  return nodes;
}

function interrupts(member: If): boolean {
  return reachedFrom(member).some(({ kind }) => INTERRUPTING.has(kind));
}

function reports(member: If): boolean {
  return interrupts(member) || reachedFrom(member).some(({ kind }) => kind === "print");
}

/** Walls under an `if` join a step as they are. */
function isStepWork(member: If): boolean {
  const isWide = (node: Node): boolean =>
    node.kind === "forall" && !node.part?.some(({ kind }) => kind === "index");
  return reachedFrom(member).some(isWide) && !reports(member);
}

function isSeldom({ condition, otherwise }: If): boolean {
  return !otherwise && condition.kind === "compare" && condition.operator === "==";
}

/** Whether it may cut a turn of the loop around it short. */
function continues(node: Node): boolean {
  if (node.kind === "loop" || node.kind === "forall" || node.kind === "render") return false;
  return node.kind === "continue" || children(node).some(continues);
}

/** The members of a time loop that hold foralls. An outer loop has none, since its time goes to the inner one. */
function workOf({ side }: Context, loop: Loop): readonly typed.Statement[] {
  if (side !== "host" || !summarise(loop.body).launches) return [];
  const working = membersOf(loop.body).filter((member) => summarise(member).launches);
  return working.some(({ kind }) => kind === "loop") ? [] : working;
}

function affords({ copies }: Context, loop: Loop, times: number): boolean {
  return times * copies <= MOST_COPIES && times * copies * summarise(loop.body).weight <= MOST_WEIGHT;
}

/** The `if`s that might double the loop. Alone, each of an `if`'s branches is a step of its own. */
function forksOf(context: Context, loop: Loop): readonly If[] {
  const { decided = new Map() } = context;
  const working = workOf(context, loop);
  if (working.length < 2 || decided.size >= MOST_DOUBLINGS || !affords(context, loop, 2)) return [];
  return working.filter((member): member is If => member.kind === "if" && !decided.has(member.condition));
}

export function nextOptionOf(context: Context, loop: Loop): typed.Expression | undefined {
  const forks = forksOf(context, loop);
  if (forks.length === 0) return undefined;
  const foresight = new Foresight(loop);
  // It is computed even if the loop never starts, so it must not fail.
  const divides = (node: Node): boolean => node.kind === "binary" && ["/", "%"].includes(node.operator);
  const isFixed = (condition: typed.Expression): boolean =>
    foresight.knows(condition) && !foresight.varies(condition) && !descendants(condition).some(divides);
  return forks.find((fork) => isFixed(fork.condition) && !interrupts(fork))?.condition;
}

/** `startOf` need only guess a variable's value before the loop. */
export function variantsOf(
  context: Context,
  loop: Loop,
  startOf: (name: typed.Variable) => Expression,
): Variants | undefined {
  const working = workOf(context, loop);
  const isTimeLoop = (node: Node): boolean => node.kind === "loop" && summarise(node).launches;
  const callsTimeLoop = working.some(
    (member) => member.kind !== "if" && reachedFrom(member).some(isTimeLoop),
  );
  if (working.length === 0 || callsTimeLoop) return undefined;
  const foresight = new Foresight(loop);
  const all = cycleOf(context, loop, foresight, startOf) ?? phasesOf(context, loop, foresight);
  return all && { foresight, all };
}

function phasesOf(context: Context, loop: Loop, foresight: Foresight): readonly Variant[] | undefined {
  const phases = forksOf(context, loop)
    .filter((fork) => foresight.knowsThisTurn(fork.condition, fork) && foresight.varies(fork.condition))
    .filter((fork) => !isSeldom(fork) && isStepWork(fork))
    .slice(0, MOST_DOUBLINGS - (context.decided?.size ?? 0))
    .filter((_, n) => affords(context, loop, 2 << n));
  if (phases.length === 0) return undefined;
  return Array.from({ length: 1 << phases.length }, (_, bits) => {
    const answers = phases.map(({ condition }, n) => [condition, (bits >> n) & 1 ? FALSE : TRUE] as const);
    const words = answers.map(
      ([{ span }, answer]) => `\`${spanText(span).replace(/\s+/g, " ")}\` is ${answer === TRUE}`,
    );
    return { answers: [new Map(answers)], turns: `while ${words.join(" and ")}` };
  });
}

/** The subscripts that choose among the entries of a field's element. */
function layerIndicesIn(member: typed.Statement): readonly typed.Expression[] {
  return descendants(member).flatMap((node) =>
    node.kind === "entry" && selection(node).root.kind === "own" ? [node.index] : [],
  );
}

function cycleOf(
  context: Context,
  loop: Loop,
  foresight: Foresight,
  startOf: (name: typed.Variable) => Expression,
): readonly Variant[] | undefined {
  if (!loop.testFirst || !foresight.knows(loop.condition) || continues(loop.body)) return undefined;
  const members = membersOf(loop.body);
  const ifs = members.filter((member): member is If => member.kind === "if");
  const questions = [
    ...ifs.filter(isStepWork).map(({ condition }) => condition),
    ...members.flatMap(layerIndicesIn),
  ].filter((question) => foresight.knows(question) && foresight.varies(question));
  if (questions.length === 0) return undefined;

  let trial: readonly Answers[] = [];
  const start = new Map([...foresight.followed].map((name) => [name, startOf(name)]));
  context.code.collect(() => (trial = foresight.answers(context, new Set(questions), TRIAL_TURNS, start)));
  const repeats = (question: typed.Expression, period: number): boolean =>
    trial.every((turn, n) => {
      const answer = turn.get(question)!;
      return answer.kind === "constant" && isSameAtom(answer, trial[n % period].get(question)!);
    });
  const cycling = questions.filter(
    (question) => !repeats(question, 1) && PERIODS.some((period) => repeats(question, period)),
  );
  const period = PERIODS.find((length) => cycling.every((question) => repeats(question, length)));
  if (cycling.length === 0 || !period || !affords(context, loop, period + 1)) return undefined;

  // These would come between the cycle's turns, so they are left to the turn as written.
  const occasions = ifs.filter(
    (member) =>
      foresight.knows(member.condition) &&
      !context.decided?.has(member.condition) &&
      ((isSeldom(member) && foresight.varies(member.condition)) || (!member.otherwise && reports(member))),
  );
  const cycle = trial
    .slice(0, period)
    .map(
      (turn, n): Answers =>
        new Map([
          ...(n > 0 ? [[loop.condition, TRUE] as const] : []),
          ...occasions.map(({ condition }) => [condition, FALSE] as const),
          ...cycling.map((question) => [question, turn.get(question)!] as const),
        ]),
    );
  return [
    { answers: cycle, turns: `in cycles of ${period} turns, each of which is one step` },
    { answers: [new Map()], turns: "in the turns that fit no cycle" },
  ];
}
