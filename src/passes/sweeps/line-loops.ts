/**
 * Between foralls, a host loop along a line of elements would wait for the device at each of them. If its turns are
 * independent, its stores become kernels over that line.
 *
 *     loop {
 *       if %i >= %nx { break }                  check the first turn, and the first that leaves a field
 *       %v = load @u[%i, 1]             ⇒       launch part [0 : %nx, 0 : 1] { output @u = load @u[x, 1] }
 *       store @u[%i, 0], %v
 *       %i = %i + 1
 *     }
 */
import type { Span } from "../../diagnostics/span.ts";
import { atTurn, TURN, variesWithTurn, type ClosedForms } from "../../ir/analysis/closed-forms.ts";
import { countOf } from "../../ir/analysis/counting.ts";
import { StableValues } from "../../ir/analysis/stable-values.ts";
import { localsIn, variablesReadBy } from "../../ir/analysis/variables.ts";
import {
  binary,
  compare,
  conjunctsOf,
  convert,
  extent,
  int,
  isConstant,
  long,
  select,
  set,
  variable,
} from "../../ir/build.ts";
import { Code } from "../../ir/code.ts";
import { copyOf } from "../../ir/copy.ts";
import type {
  Element,
  Expression,
  Launch,
  Loop,
  Module,
  Plane,
  Statement,
  StatementOf,
  Variable,
} from "../../ir/ir.ts";
import { planesUsedBy, withTransfers } from "../../ir/plane-uses.ts";
import {
  addressOf,
  expressionsOf,
  mapExpressions,
  mapProcedureBodies,
  mentions,
  rewriteSubexpressions,
  someExpression,
  variablesSetBy,
} from "../../ir/walk.ts";
import { isFloating } from "../../numeric/scalar.ts";
import { formsIn, holdsLaunch, rewriteLoops } from "../canonical/loops.ts";
import { withOwnVariables } from "../canonical/promote-own.ts";
import { isFixedElement } from "./element-stages.ts";
import { inTermsOfCell, onlyCounterOf, rangeVisited, type MovingIndex } from "./turns-as-cells.ts";

type Store = StatementOf<"store"> & { readonly to: Element };

/** No axis is this long, so a loop that goes further fails before it gets there. */
const ENDLESS = 2 ** 31 - 1;

interface Line extends MovingIndex {
  readonly plane: Plane;
}

export function lineLoops(module: Module): Module {
  return mapProcedureBodies(module, (body, procedure) => {
    const localsOf = localsIn(procedure);
    return rewriteLoops(body, (loop, { outer, kernel }) =>
      !kernel && holdsLaunch(outer.slice(0, 2)) ? asLaunches(loop, localsOf(loop.body)) : undefined,
    );
  });
}

function asLaunches(loop: Loop, isLocal: (variable: Variable) => boolean): readonly Statement[] | undefined {
  const [forms, values, code] = [formsIn(loop, isLocal), new StableValues(), new Code()];
  const counter = onlyCounterOf(loop, isLocal);
  if (!counter) return undefined;
  const first = variable("first", counter.type);
  const exit = exitOf(loop, formsIn(loop, isLocal), counter);
  if (!exit) return undefined;
  const count = countOf(
    { ...loop, body: [exit.test, ...exit.work] },
    forms,
    () => first,
    ENDLESS - exit.lastTurn,
  );
  if (count?.counter !== counter) return undefined;
  forms.define(counter, count.form);
  const turn = exit.work.flatMap((statement) => forms.stepOver(statement) ?? []);
  if (!turn.every(suitsKernel) || someExpression(turn, ({ type }) => type === "string")) return undefined;

  const elements = turn.map(addressOf).filter((address) => address?.kind === "element");
  const lines = elements.map((element) => linesOf(element, forms, values));
  if (!lines.every((found) => found !== undefined) || !areTurnsIndependent(turn, lines.flat(), forms, values))
    return undefined;
  const checks = turn.filter((statement) => statement.kind === "check");
  const groups = groupStores(turn, values);
  if (!groups || !checks.every((check) => isForeseeable(check, lines.flat(), forms, values)))
    return undefined;

  code.addAll([set(first, counter), ...exit.checks]);
  const counted = binary("+", count.turns, int(exit.lastTurn));
  const turns = code.bind(select(count.exact, counted, int(ENDLESS)), "turns");
  // If any turn fails, it is the first, or the first in which an index passes an end of its field.
  const firstOutside = lines
    .flat()
    .map(turnsInside)
    .reduce((a, b) => binary("min", a, b), long(ENDLESS));
  for (const which of [int(0), code.bind(convert("int", binary("max", firstOutside, long(0))), "turn")]) {
    for (const check of checks) {
      const made = mapExpressions(check, (expression) => atTurn(expression, which)) as typeof check;
      code.add({ ...made, condition: binary("|", compare(">=", which, turns), made.condition) });
    }
  }
  for (const group of groups) {
    const span =
      checks.findLast((check) => turn.indexOf(check) < turn.indexOf(group.at(-1)!))?.span ?? loop.span;
    code.addAll(withTransfers(launchOf(group, turns, span, code, values)));
  }
  code.add(set(counter, atTurn(count.form, binary("-", turns, int(exit.lastTurn)))));
  return [...code.body, set(counter, exit.counter)];
}

/** A loop's test, moved to its top. Its expressions read the counter as it is there. */
interface Exit {
  readonly test: Statement;
  readonly work: readonly Statement[];
  /** Those that the test needs, which are the same in every turn. */
  readonly checks: readonly Statement[];
  /** 1 if the test stood last, so that the turn in which it holds is still run. */
  readonly lastTurn: number;
  /** What the loop leaves in it. */
  readonly counter: Expression;
}

function exitOf({ body }: Loop, forms: ClosedForms, counter: Variable): Exit | undefined {
  const at = body.findIndex(({ kind }) => kind === "if");
  const [test, atTop, isLast] = [body[at], { ...counter }, at === body.length - 1];
  if (test?.kind !== "if") return undefined;
  forms.define(counter, atTop);
  const before = body.slice(0, at).flatMap((statement) => forms.stepOver(statement) ?? []);
  const checks = isLast ? [] : before.filter(({ kind }) => kind !== "set");
  const isFixed = (value: Expression): boolean =>
    forms.isClosed(value) && !mentions(value, (part) => part === atTop);
  if (!checks.every((check) => check.kind === "check" && expressionsOf(check).every(isFixed)))
    return undefined;
  const [condition, left] = [test.condition, counter].map((value) => {
    const form = forms.formOf(value);
    return form && rewriteSubexpressions(form, (part) => (part === atTop ? counter : part));
  });
  const work = body.toSpliced(at, 1);
  return (
    condition &&
    left && { test: { ...test, condition }, work, checks, lastTurn: Number(isLast), counter: left }
  );
}

function suitsKernel(statement: Statement): boolean {
  if (statement.kind === "store") return isFixedElement(statement.to);
  if (statement.kind === "load") return statement.from.kind !== "entry" || !!statement.from.array.table;
  return statement.kind === "set" || statement.kind === "check";
}

/** Undefined unless each index is fixed or moves in a straight line. */
function linesOf(
  { plane, indices }: Element,
  forms: ClosedForms,
  values: StableValues,
): readonly Line[] | undefined {
  const lines = indices.map((index, axis) => {
    const slope = values.difference(atTurn(index, binary("+", TURN, int(1))), index) ?? NaN;
    return { plane, axis, index, slope: forms.isClosed(index) ? slope : NaN };
  });
  return lines.some(({ slope }) => Number.isNaN(slope))
    ? undefined
    : lines.filter(({ slope }) => slope !== 0);
}

/** The order of turns cannot matter if all reach a written field at one moving index, or only store one value to it. */
function areTurnsIndependent(
  turn: readonly Statement[],
  lines: readonly Line[],
  forms: ClosedForms,
  values: StableValues,
): boolean {
  const elements = turn.map(addressOf).filter((address) => address?.kind === "element");
  const stores = turn.filter((statement): statement is Store => statement.kind === "store");
  return (
    stores.length > 0 &&
    stores.every(({ to, value }) => {
      const [line, ...others] = lines.filter(
        ({ plane, axis, index }) => plane === to.plane && index === to.indices[axis],
      );
      const isOnLine = ({ plane, indices }: Element): boolean =>
        plane !== to.plane || values.difference(indices[line.axis], line.index) === 0;
      const storesTheSame = (element: Element): boolean =>
        element.plane !== to.plane ||
        stores.some((other) => other.to === element && values.keyOf(other.value) === values.keyOf(value));
      const isOneValue = forms.isUniform(value) && elements.every(storesTheSame);
      return (
        line && others.every(({ axis }) => axis === line.axis) && (isOneValue || elements.every(isOnLine))
      );
    })
  );
}

/** Whether it is the same in all turns, but for testing that one of the lines is inside its field. */
function isForeseeable(
  check: StatementOf<"check">,
  lines: readonly Line[],
  forms: ClosedForms,
  values: StableValues,
): boolean {
  const testsLine = (test: Expression): boolean => {
    if (test.kind !== "compare" || isFloating(test.left.type)) return false;
    const index = test.left.kind === "convert" && test.left.type === "long" ? test.left.operand : test.left;
    // A `long` could leave the field at a turn where its low half does not.
    const isSteady = index.type !== "long" || !mentions(index, mayJump);
    const isBound = ({ plane, axis }: Line): boolean =>
      test.operator === ">="
        ? isConstant(test.right, 0)
        : test.operator === "<" && values.difference(test.right, extent(plane, axis)) === 0;
    return isSteady && lines.some((line) => values.difference(index, line.index) === 0 && isBound(line));
  };
  return (
    expressionsOf(check).every((expression) => forms.isClosed(expression)) &&
    conjunctsOf(check.condition).every((test) => !variesWithTurn(test) || testsLine(test))
  );
}

/** Whether this part of a `long` index could change by more than its low half shows. */
function mayJump(part: Expression): boolean {
  if (part.kind !== "binary" || !variesWithTurn(part)) return false;
  const isStride = part.operator === "*" && part.left.kind === "convert" && part.left.operand === TURN;
  return part.type !== "long" || !(isStride || part.operator === "+" || part.operator === "-");
}

/** A `long`. It means nothing if the line starts outside. */
function turnsInside({ plane, axis, index, slope }: Line): Expression {
  const first = convert("long", atTurn(index, int(0)));
  const last = binary("-", convert("long", extent(plane, axis)), long(1));
  const room = slope > 0 ? binary("-", last, first) : first;
  return binary("+", binary("/", room, long(Math.abs(slope))), long(1));
}

/**
 * For each run of stores to one element: those, after the statements that compute their values. Undefined if such a
 * value is loaded before an earlier run changes it, since each run goes along the whole line before the next starts.
 */
function groupStores(turn: readonly Statement[], values: StableValues): readonly Statement[][] | undefined {
  const groups: Store[][] = [];
  let open: Store[] = [];
  for (const statement of turn) {
    if (open.some(({ to }) => statement.kind === "load" && planesUsedBy(statement).includes(to.plane)))
      open = [];
    if (statement.kind !== "store" || statement.to.kind !== "element") continue;
    const { plane, indices } = statement.to;
    const isBeside = ({ to }: Store): boolean =>
      to.plane.grid === plane.grid &&
      to.plane.stagger.join() === plane.stagger.join() &&
      indices.every((index, axis) => values.difference(index, to.indices[axis]) === 0);
    if (open.length === 0 || !isBeside(open[0])) groups.push((open = []));
    open.push(statement as Store);
  }
  const slices = groups.map((stores) => {
    const [needed, changed] = [new Set<Variable>(), new Set<Plane>()];
    const slice: Statement[] = [];
    for (const statement of turn.slice(0, turn.indexOf(stores.at(-1)!) + 1).toReversed()) {
      const isOwn = stores.some((store) => store === statement);
      if (statement.kind === "store" && !isOwn) changed.add(planesUsedBy(statement)[0]);
      if (!isOwn && !variablesSetBy(statement).some((target) => needed.delete(target))) continue;
      if (statement.kind === "load" && planesUsedBy(statement).some((plane) => changed.has(plane)))
        return undefined;
      for (const read of variablesReadBy(statement)) needed.add(read);
      slice.unshift(statement);
    }
    return slice;
  });
  return slices.every((slice) => slice !== undefined) ? slices : undefined;
}

function launchOf(
  group: readonly Statement[],
  turns: Expression,
  span: Span,
  code: Code,
  values: StableValues,
): Launch {
  const { plane, indices } = (group.at(-1) as Store).to;
  const slopes = indices.map((index) => values.difference(atTurn(index, int(1)), atTurn(index, int(0)))!);
  const along = slopes.findIndex((slope) => slope !== 0);
  const firsts = indices.map((index) => code.bind(atTurn(index, int(0)), "first"));
  const line = { axis: along, index: indices[along], slope: slopes[along] };
  const last = code.bind(atTurn(line.index, binary("-", turns, int(1))), "last");
  const part = firsts.map((first, axis) =>
    axis === along
      ? rangeVisited(line, [first, last], turns, code)
      : { low: first, high: binary("+", first, int(1)), step: int(1) },
  );
  const inCell = inTermsOfCell(line, firsts[along], values);
  const body = group.map((statement) =>
    mapExpressions(
      statement.kind === "store" && statement.to.kind === "element"
        ? { ...statement, to: { kind: "own", plane: statement.to.plane, layer: statement.to.layer } }
        : statement,
      inCell,
    ),
  );
  const kernel = {
    span,
    grid: plane.grid,
    stagger: plane.stagger,
    body: copyOf(body, () => true),
    outputs: [],
    reductions: [],
  };
  return withOwnVariables({ kind: "launch", kernel, part, results: [] });
}
