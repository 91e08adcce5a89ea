/** Loops. Short ones with a constant course are unrolled, so that their counters are constants. */
import type * as typed from "../../sema/program.ts";
import { descendants } from "../../sema/rules/nodes.ts";
import { allOf, compare, FALSE, isConstant, not, TRUE, zero } from "../build.ts";
import type { Expression, Label, Statement } from "../ir.ts";
import { exitTo, lookUp, type Context } from "./context.ts";
import { componentType, lowerScalar } from "./expressions.ts";
import type { Loop } from "./foresight.ts";
import { lineLoopOf, lowerLineLoop } from "./line-loops.ts";
import { placeOf, valueOf, write, type Place } from "./places.ts";
import { countOf, reportProgress, type Count } from "./progress.ts";
import { lowerScope, lowerStatements } from "./statements.ts";
import { assignedIn, summarise, type Summary } from "./summary.ts";
import { nextOptionOf, variantsOf, type Variant, type Variants } from "./variants.ts";

/** The value of each counter at the start of one turn. */
type Counters = ReadonlyMap<typed.Variable, Expression>;

const MAX_KERNEL_TURNS = 32;
/** On the host, unrolling only serves to put an inner loop's foralls, or its sources and receivers, in one step. */
const MAX_HOST_TURNS = { foralls: 4, elements: 8 };
/** In nodes: what one nest of loops may grow to, and all the loops of a kernel or procedure. */
const MAX_NEST_WEIGHT = 10_000;
const MAX_UNROLLED_WEIGHT = 40_000;

/** `before` is the code that leads to it, or to the choice among its versions. */
export function lowerLoop(context: Context, loop: Loop, before = context.code.body): void {
  const course = foresee(context, loop, turnLimit(context, loop));
  if (course) return unroll(context, loop, course);
  const line = lineLoopOf(context, loop);
  if (line) return lowerLineLoop(context, line);
  const option = nextOptionOf(context, loop);
  if (option) return lowerVersions(context, loop, option, before);
  const variants = variantsOf(context, loop, (name) => {
    const place = context.frame.variables.get(name);
    return (place && startOf(before, place)) ?? zero(componentType(name.type));
  });
  const count = countOf(context, loop);
  if (!count) return keepLoop(context, loop, variants);
  const returnTo = context.returnTo && { ...context.returnTo, endsProgress: true };
  context.code.add({ kind: "startProgress", span: loop.span });
  keepLoop({ ...context, showsProgress: true, returnTo }, loop, variants, count);
  context.code.add({ kind: "endProgress" });
}

function lowerVersions(
  context: Context,
  loop: Loop,
  option: typed.Expression,
  before: readonly Statement[],
): void {
  const condition = lowerScalar(context, option);
  const copies = context.copies * (condition.kind === "constant" ? 1 : 2);
  const version = (answer: Expression) => (): void =>
    lowerLoop({ ...context, copies, decided: new Map(context.decided).set(option, answer) }, loop, before);
  context.code.when(condition, version(TRUE), version(FALSE));
}

function keepLoop(context: Context, loop: Loop, variants: Variants | undefined, count?: Count): void {
  const inner = { ...context, inLoop: true, amongForalls: summarise(loop.body).launches };
  context.code.loop(
    loop.span,
    (end) =>
      variants ? lowerVariants(inner, loop, end, variants, count) : lowerWholeTurn(inner, loop, end, count),
    variants?.all.at(-1)?.turns,
  );
}

/** Each variant is a loop of its own, which runs for as long as its answers are the right ones. */
function lowerVariants(
  context: Context,
  loop: Loop,
  end: Label,
  { foresight, all }: Variants,
  count?: Count,
): void {
  const { code, decided = new Map() } = context;
  const copies = context.copies * all.flatMap(({ answers }) => answers).length;
  const applies = ({ answers: variant }: Variant): Expression => {
    const questions = new Set(variant.flatMap((answers) => [...answers.keys()]));
    const found = foresight.answers(context, questions, variant.length);
    return allOf(
      variant.flatMap((answers, turn) =>
        [...answers].map(([question, answer]) => compare("==", found[turn].get(question)!, answer)),
      ),
    );
  };
  const lowerTurns = (variant: Variant): void =>
    variant.answers.forEach((answers, turn) => {
      const within = { ...context, copies, decided: new Map([...decided, ...answers]) };
      lowerWholeTurn(within, loop, end, turn === 0 ? count : undefined);
    });
  const repeat = (variant: Variant): void => {
    if (variant.answers[0].size === 0) return lowerTurns(variant);
    code.loop(
      loop.span,
      (label) => {
        lowerTurns(variant);
        code.when(not(applies(variant)), () => code.leave(label));
      },
      variant.turns,
    );
  };
  const choose = ([first, ...others]: readonly Variant[]): void =>
    code.when(
      others.length > 0 ? applies(first) : TRUE,
      () => repeat(first),
      () => choose(others),
    );
  choose(all);
}

function lowerWholeTurn(context: Context, loop: Loop, end: Label, count?: Count): void {
  const { code } = context;
  const test = (): void => code.when(not(lowerScalar(context, loop.condition)), () => code.leave(end));
  if (loop.testFirst) test();
  if (count) reportProgress(context, count);
  lowerTurn(context, loop, end);
  lowerStatements(context, loop.step);
  if (!loop.testFirst) test();
}

function lowerTurn(context: Context, loop: Loop, end: Label): void {
  context.code.block("turn", (label) =>
    lowerScope({ ...context, breakTo: exitTo(context, end), continueTo: exitTo(context, label) }, loop.body),
  );
}

function hostTurnLimit({ inLoop, amongForalls }: Context, { launches, worksOnFields }: Summary): number {
  if (launches) return inLoop ? MAX_HOST_TURNS.foralls : 0;
  return amongForalls && worksOnFields ? MAX_HOST_TURNS.elements : 0;
}

function turnLimit(context: Context, loop: Loop): number {
  const { side, copies, growth } = context;
  const summary = summarise(loop.body);
  const { weight, walksField, wantsConstants } = summary;
  // The inner loop takes the time, and copies of it only fill the instruction cache.
  if (side !== "host" && walksField && !wantsConstants) return 0;
  return Math.min(
    side === "host" ? hostTurnLimit(context, summary) : MAX_KERNEL_TURNS,
    MAX_NEST_WEIGHT / (copies * weight),
    (MAX_UNROLLED_WEIGHT - growth.unrolled) / weight,
  );
}

/** The constant that the statements just before gave to a scalar variable. */
function startOf(before: readonly Statement[], { stores: [store] }: Place): Expression | undefined {
  const target = store.kind === "scalars" ? store.scalars[0] : undefined;
  const last = before.findLast((statement) => statement.kind !== "set" || statement.target === target);
  return last?.kind === "set" && last.value.kind === "constant" ? last.value : undefined;
}

function withCounters<Result>({ frame }: Context, counters: Counters, emit: () => Result): Result {
  const places = [...counters].map(([counter, value]) => {
    const place = lookUp(frame.variables, counter);
    frame.variables.set(counter, placeOf(place.type, place.span, valueOf([value])));
    return [counter, place] as const;
  });
  const result = emit();
  for (const [counter, place] of places) frame.variables.set(counter, place);
  return result;
}

function evaluate(
  context: Context,
  counters: Counters,
  node: typed.Expression,
  target?: typed.Variable,
): Expression | undefined {
  let value: Expression | undefined;
  const statements = context.code.collect(() =>
    withCounters(context, counters, () => {
      value = lowerScalar({ ...context, current: target && lookUp(context.frame.variables, target) }, node);
    }),
  );
  return statements.length === 0 && value?.kind === "constant" ? value : undefined;
}

/** Whether lowering it on trial leaves no trace. */
function isPlain(node: typed.Expression): boolean {
  return descendants(node).every(
    ({ kind }) => !["call", "reduction", "own", "neighbour", "element"].includes(kind),
  );
}

/** The counters before each turn and after the last, if they are constants and the turns are few enough. */
function foresee(context: Context, loop: Loop, limit: number): Counters[] | undefined {
  if (limit < 1 || !loop.testFirst || !isPlain(loop.condition)) return undefined;
  const steps: [typed.Variable, typed.Expression][] = [];
  const counters = new Map<typed.Variable, Expression>();
  for (const step of loop.step) {
    if (step.kind !== "assign" || step.target.kind !== "variable" || !isPlain(step.value)) return undefined;
    const counter = step.target.variable;
    if (counter.type.kind !== "scalar" || assignedIn(loop.body).has(counter)) return undefined;
    const start = startOf(context.code.body, lookUp(context.frame.variables, counter));
    if (!start) return undefined;
    counters.set(counter, start);
    steps.push([counter, step.value]);
  }
  for (const course = [new Map(counters)]; course.length <= limit + 1; course.push(new Map(counters))) {
    const goesOn = evaluate(context, counters, loop.condition);
    if (!goesOn) return undefined;
    if (isConstant(goesOn, 0)) return course;
    for (const [counter, value] of steps) {
      const next = evaluate(context, counters, value, counter);
      if (!next) return undefined;
      counters.set(counter, next);
    }
  }
  return undefined;
}

function unroll(context: Context, loop: Loop, course: readonly Counters[]): void {
  const turns = course.length - 1;
  context.growth.unrolled += turns * summarise(loop.body).weight;
  const inner = { ...context, copies: context.copies * turns };
  context.code.block("loop", (end) => {
    for (let turn = 0; turn < turns; turn++) {
      withCounters(inner, course[turn], () => lowerTurn(inner, loop, end));
      // The counters may be read after the loop.
      for (const [counter, value] of course[turn + 1]) {
        write(inner, lookUp(inner.frame.variables, counter), valueOf([value]));
      }
    }
  });
}
