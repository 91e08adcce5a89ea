/**
 * A loop that does dear work only for the elements within some cutoff is slow on a GPU, since a warp does that work
 * in each turn in which any of its cells does. A sieved loop first makes only the tests of 32 turns, and keeps a bit
 * for each. Then every cell runs the turns that passed its own test, in order, while the others run theirs.
 */
import type { Span } from "../diagnostics/span.ts";
import { isFloating } from "../numeric/scalar.ts";
import {
  allOf,
  anyOf,
  binary,
  bitcast,
  compare,
  conjunctsOf,
  constant,
  convert,
  int,
  not,
  select,
  set,
  unary,
  variable,
} from "./build.ts";
import { countedLoopOf, onlyComputes, type CountedLoop, type Loop } from "./counted-loop.ts";
import type { Expression, Kernel, Label, Statement, Variable } from "./ir.ts";
import { arithmeticWork } from "./sweep/work.ts";
import {
  countSets,
  expressionsOf,
  forEachStatement,
  operandsOf,
  renameVariables,
  rewriteStatements,
  someStatement,
  someVariable,
  variablesSetBy,
} from "./walk.ts";

export interface Sieving {
  readonly kernel: Kernel;
  readonly loops: readonly Span[];
}

/** Turns for each word of bits, and turns that are tested with no branch between them. */
const WINDOW = 32;
const GROUP = 4;
/** The test is written out for each turn of a window, and is made twice for a turn that passes. */
const DEAREST_TEST = 32;
const LOAD = 2;

/** A turn that is `before; if (passes) work`. */
interface Sieve extends CountedLoop {
  readonly before: readonly Statement[];
  readonly passes: Expression;
  readonly work: readonly Statement[];
  /** What the turn sets, and nothing else does. Such a variable is not carried to the next turn. */
  readonly locals: readonly Variable[];
}

export function sievingOf(kernel: Kernel): Sieving | undefined {
  const sets = countSets(kernel.body);
  const loops: Span[] = [];
  const body = rewriteStatements(kernel.body, (loop) => {
    if (loop.kind !== "loop") return loop;
    const sieve = sieveOf(loop, sets);
    if (!sieve || !pays(sieve)) return loop;
    loops.push(loop.span);
    return sieved(loop, sieve);
  });
  return loops.length > 0 ? { kernel: { ...kernel, body }, loops } : undefined;
}

function sieveOf(loop: Loop, sets: ReadonlyMap<Variable, number>): Sieve | undefined {
  const counted = countedLoopOf(loop);
  const branch = counted?.turn.at(-1);
  if (!counted || branch?.kind !== "if" || (branch.then.length > 0 && branch.otherwise.length > 0))
    return undefined;
  const before = counted.turn.slice(0, -1);
  const conditions = conjunctsOf(branch.then.length > 0 ? branch.condition : not(branch.condition));
  const passes = allOf(conditions.filter(isCutoff));
  const condition = allOf(conditions.filter((each) => !isCutoff(each)));
  const work: Statement[] = [
    { kind: "if", condition, then: [...branch.then, ...branch.otherwise], otherwise: [] },
  ];
  const locals = [...countSets(counted.turn).keys()].filter((name) => sets.get(name) === 1);
  const isCarried = (name: Variable): boolean =>
    name !== counted.counter && counted.changing.has(name) && !locals.includes(name);
  const reads = [...before.flatMap(expressionsOf), ...before.flatMap(variablesSetBy), passes];
  if (!before.every(onlyComputes) || reads.some((read) => someVariable(read, isCarried))) return undefined;
  const labels = new Set<Label>();
  forEachStatement(work, (each) => each.kind === "block" && labels.add(each.label));
  const leaves = someStatement(work, (each) => each.kind === "break" && !labels.has(each.label));
  return leaves ? undefined : { ...counted, before, passes, work, locals };
}

/** Other tests, such as `j != i`, mostly pass. */
function isCutoff(condition: Expression): boolean {
  if (condition.kind !== "compare") return operandsOf(condition).some(isCutoff);
  return isFloating(condition.left.type) && condition.operator !== "==" && condition.operator !== "!=";
}

function pays({ before, passes, work }: Sieve): boolean {
  const loads = before.filter(({ kind }) => kind === "load").length;
  const cost = arithmeticWork([...before, set(variable("passes", "bool"), passes)]) + LOAD * loads;
  return isCutoff(passes) && loads > 0 && cost <= Math.min(DEAREST_TEST, arithmeticWork(work));
}

const word = (value: number): Expression => constant("unsigned", value);
const leaveIf = (condition: Expression, label: Label): Statement => ({
  kind: "if",
  condition,
  then: [{ kind: "break", label }],
  otherwise: [],
});

/** With variables of its own in place of those that only it sets, and with `counter` at `turn`. */
function copyAt(
  turn: Expression,
  counter: Variable,
  own: readonly Variable[],
  body: readonly Statement[],
): readonly Statement[] {
  const copies = new Map([counter, ...own].map((name) => [name, variable(name.name, name.type)]));
  return [set(copies.get(counter)!, turn), ...renameVariables(body, (name) => copies.get(name) ?? name)];
}

/** Sets a bit of `passed` for each of the first `turns` that passes. Only turns of the loop are tested. */
function tests(
  { counter, before, passes, locals }: Sieve,
  turns: Variable,
  passed: Variable,
): readonly Statement[] {
  // LLVM folds constant offsets into the addresses only if it sees that the index cannot wrap.
  const group = (first: Expression, bit: number): readonly Statement[] =>
    Array.from({ length: GROUP }, (_, n) =>
      copyAt(binary("+", binary("&", first, int(2 ** 31 - 1)), int(bit + n)), counter, locals, [
        ...before,
        set(passed, select(passes, binary("|", passed, word(2 ** (bit + n))), passed)),
      ]),
    ).flat();
  const label = { name: "groups" };
  const whole = Array.from({ length: WINDOW / GROUP - 1 }, (_, n) => [
    leaveIf(compare("<=", turns, int((n + 1) * GROUP)), label),
    ...group(counter, n * GROUP),
  ]);
  const last = binary("-", turns, int(GROUP));
  return [
    set(passed, word(0)),
    ...group(binary("+", counter, last), 0),
    set(passed, binary("<<", passed, convert("unsigned", last))),
    { kind: "block", label, body: whole.flat() },
  ];
}

/** A power of two is exact as a `float`. */
function placeOf(bit: Expression): Expression {
  return binary("-", binary(">>", bitcast("int", convert("float", bit)), int(23)), int(127));
}

/** The loop as written takes the last turns, if they are fewer than a group. */
function sieved(loop: Loop, sieve: Sieve): readonly Statement[] {
  const { start, test, turn, step, counter, end, before, work } = sieve;
  const [first, turns] = [variable("first", "int"), variable("turns", "int")];
  const [passed, bit] = [variable("passed", "unsigned"), variable("bit", "unsigned")];
  const [windows, passers] = [{ name: "windows" }, { name: "passers" }];
  const pass: Statement[] = [
    leaveIf(compare("==", passed, word(0)), passers),
    set(bit, binary("&", passed, unary("negate", passed))),
    set(passed, binary("^", passed, bit)),
    set(counter, binary("+", first, placeOf(bit))),
    ...before,
    ...work,
  ];
  const window: Statement[] = [
    set(turns, binary("min", binary("-", end, counter), int(WINDOW))),
    leaveIf(anyOf([test.condition, compare("<", counter, int(0)), compare("<", turns, int(GROUP))]), windows),
    ...tests(sieve, turns, passed),
    set(first, counter),
    { ...loop, label: passers, body: pass },
    set(counter, binary("+", first, turns)),
  ];
  return [...start, { ...loop, label: windows, body: window }, { ...loop, body: [test, ...turn, step] }];
}
