/**
 * A host loop whose foralls each cover the next slice of a grid becomes one launch for each of them. If a turn reads
 * what an earlier one wrote, as in a tridiagonal solve, they become one kernel that marches: it takes the cells of each
 * line in order.
 *
 * The loop of a `forall … along` need not tell which turn fails first, so its kernel may keep its checks. It may also
 * hold loops, scatters and gathers.
 *
 *     loop {
 *       if %k >= %n { break }
 *       launch part [:, %k : %k + 1] { … @d{0, -1} … }    ⇒    launch part [:, 0 : %n] marching up y { … @d{0, -1} … }
 *       %k = %k + 1
 *     }
 */
import { atTurn, ClosedForms, TURN, variesWithTurn } from "../../ir/analysis/closed-forms.ts";
import { countOf, throughout } from "../../ir/analysis/counting.ts";
import { StableValues } from "../../ir/analysis/stable-values.ts";
import { localsIn, variablesReadBy } from "../../ir/analysis/variables.ts";
import {
  allOf,
  binary,
  compare,
  convert,
  int,
  isConstant,
  long,
  ownElement,
  select,
  set,
  variable,
} from "../../ir/build.ts";
import { Code } from "../../ir/code.ts";
import { copyOf } from "../../ir/copy.ts";
import {
  MAX_CELLS_PER_AXIS,
  type AxisRange,
  type Expression,
  type Kernel,
  type Launch,
  type Loop,
  type March,
  type Module,
  type Neighbour,
  type Statement,
  type Variable,
} from "../../ir/ir.ts";
import { gathersOutputs, hasIndexedHazards, isOnLine, movesAlong, writes } from "../../ir/lines/chain.ts";
import { mergeForalls } from "../../ir/lines/merge.ts";
import { rangeAlong } from "../../ir/parts.ts";
import { neighboursIn, onlyHasOutputs, planesUsedBy } from "../../ir/plane-uses.ts";
import { SPARE_TURNS } from "../../ir/spare-turns.ts";
import {
  countSets,
  launchesIn,
  mapBodies,
  mapExpressions,
  mapKernelBody,
  mapProcedureBodies,
  mentions,
  rewriteExpressions,
  rewriteStatements,
  someExpression,
  someStatement,
  someVariable,
  variablesSetBy,
} from "../../ir/walk.ts";
import { formsIn, rewriteLoops } from "../canonical/loops.ts";
import { withScreen } from "../checks/screen-checks.ts";
import { inTermsOfCell, onlyCounterOf, type MovingIndex } from "../sweeps/turns-as-cells.ts";
import { linesAreIndependent, obstacleToMarch, storesOwn } from "./other-lines.ts";

export function planeLoops(module: Module, { mpi }: { readonly mpi?: boolean }): Module {
  return mapProcedureBodies(module, (body, procedure) => {
    const localsOf = localsIn(procedure);
    return rewriteLoops(body, (loop, { kernel }) => {
      if (kernel) return undefined;
      const isLocal = localsOf(loop.body);
      const fixed = fixedIn(loop, isLocal);
      const copies = arrayCopiesIn(loop);
      const turn = loop.body.filter((each) => !fixed.includes(each) && !copies.includes(each));
      const made = joined({ ...loop, body: turn }, isLocal, mpi);
      const releases = copies.filter(({ kind }) => kind === "release");
      return made && [...fixed, ...copies.filter(({ kind }) => kind !== "release"), ...made, ...releases];
    });
  });
}

/** The statements that set the same value in every turn. */
function fixedIn({ body }: Loop, isLocal: (variable: Variable) => boolean): readonly Statement[] {
  const changing = countSets(body);
  return body.filter((statement) => {
    if (statement.kind !== "set" || changing.get(statement.target) !== 1 || !isLocal(statement.target))
      return false;
    return !someVariable(statement.value, (read) => changing.has(read)) && changing.delete(statement.target);
  });
}

/** What makes, fills and frees the planes through which kernels read host arrays. Once is enough for a loop that joins. */
function arrayCopiesIn({ body }: Loop): readonly Statement[] {
  const planes = body.flatMap((statement) => (statement.kind === "arrayToPlane" ? statement.plane : []));
  return body.filter(
    (each) =>
      (each.kind === "create" || each.kind === "arrayToPlane" || each.kind === "release") &&
      planes.includes(each.plane),
  );
}

/** A marching kernel can also take over the host's choices, and its reads of single elements. */
const ALLOWED = {
  always: ["set", "check", "upload", "launch", "progress"] as readonly Statement["kind"][],
  inMarch: ["if", "load"] as readonly Statement["kind"][],
};

function joined(
  loop: Loop,
  isLocal: (variable: Variable) => boolean,
  mpi = false,
): readonly Statement[] | undefined {
  const work = loop.body.slice(1);
  if (someStatement(work, ({ kind }) => !ALLOWED.always.includes(kind) && !ALLOWED.inMarch.includes(kind)))
    return undefined;
  const [forms, values, changing] = [formsIn(loop, isLocal), new StableValues(), countSets(loop.body)];
  const counter = onlyCounterOf(loop, isLocal);
  if (!counter) return undefined;
  const first = variable("first", counter.type);
  const count = countOf(loop, forms, () => first, MAX_CELLS_PER_AXIS + 1);
  if (count?.counter !== counter) return undefined;

  forms.define(counter, count.form);
  const branches = work.filter(({ kind }) => kind === "if");
  if ([...countSets(branches).keys()].some((target) => changing.get(target) !== 1)) return undefined;
  const turn = resolved(work, forms).filter((statement) => !variablesSetBy(statement).includes(counter));
  const launches = launchesIn(turn);
  const slices = launches.map((launch) => sliceOf(launch, values));
  const [slice] = slices;
  const isAlike = (other: Slice | undefined, n: number): boolean =>
    other?.axis === slice!.axis &&
    values.difference(other.index, slice!.index) === 0 &&
    launches[n].kernel.grid === launches[0].kernel.grid;
  if (!slice || !slices.every(isAlike)) return undefined;
  const kernels = launches.map(({ kernel }) => kernel);
  const isAlong =
    kernels.length === 1 && kernels[0].along?.axis === slice.axis && kernels[0].span === loop.span;
  if (isAlong ? obstacleToMarch(kernels[0]) : !kernels.every(onlyHasOutputs) || gathersOutputs(kernels))
    return undefined;
  const chooses = someStatement(turn, ({ kind }) => ALLOWED.inMarch.includes(kind));
  const made =
    turnsAreIndependent(kernels, slice.axis) && !(isAlong && chooses)
      ? !chooses && turn
      : asMarch(turn, slice, values);
  // Ranks always divide the last axis, and hand on only what is read at neighbours.
  const isDivided = mpi && slice.axis === kernels[0].stagger.length - 1;
  const canRun = (launch: Launch): boolean =>
    !variablesReadBy(launch).some((read) => changing.has(read)) &&
    !(isDivided && launch.kernel.march && hasIndexedHazards(launch.kernel));
  if (!made || !launchesIn(made).every(canRun)) return undefined;

  // Where a check might fail, the loop stays as it is, and finds the first turn that does.
  const turns = variable("turns", "int");
  const conditions = [turn, ...(isAlong ? [] : kernels.map(({ body }) => body))].flatMap(conditionsIn);
  const inAllTurns = (condition: Expression | undefined): Expression | undefined => {
    if (condition?.kind !== "binary" || !variesWithTurn(condition))
      return condition && throughout(condition, turns, changing);
    const [left, right] = [condition.left, condition.right].map(inAllTurns);
    return left && right && condition.operator !== "^" ? binary(condition.operator, left, right) : undefined;
  };
  const tests = conditions.map(inAllTurns);
  if (!tests.every((test) => test !== undefined)) return undefined;

  const code = new Code();
  const range = rangeOf(slice, count.signedTurns, code);
  const inCell = inTermsOfCell(slice, code.bind(atTurn(slice.index, int(0)), "start"), values);
  for (const statement of made) {
    if (statement.kind === "upload") code.add({ ...statement });
    if (statement.kind !== "launch") continue;
    const body = rewriteStatements(statement.kernel.body, (inner) =>
      inner.kind === "check" && !isAlong ? [] : mapExpressions(inner, inCell),
    );
    const launch = {
      ...statement,
      kernel: { ...statement.kernel, body },
      part: statement.part.with(slice.axis, range),
    };
    const [copy] = launchesIn(copyOf([launch], () => false));
    code.addAll(withScreen(copy) ?? [copy]);
  }
  code.add(set(counter, atTurn(count.form, turns)));
  // With no check, every slice has been proved to lie in the grid. So the counter cannot wrap, and `exact` needs no test.
  const before = [set(first, counter), set(turns, count.turns)];
  if (tests.length === 0) return [...before, ...code.body];
  const label = {
    ...loop.label,
    turns: SPARE_TURNS.asWritten,
  };
  const otherwise = copyOf([loop], () => false, [[loop.label, label]]);
  return [...before, { kind: "if", condition: allOf([count.exact, ...tests]), then: code.body, otherwise }];
}

interface Slice extends MovingIndex {
  readonly slope: March["direction"];
}

/** Undefined unless the part is one cell thick along an axis, moves by one in each turn, and is otherwise fixed. */
function sliceOf({ kernel, part, results }: Launch, values: StableValues): Slice | undefined {
  const moving = [...part.entries()].filter(
    ([, range]) => range && Object.values(range).some(variesWithTurn),
  );
  if (moving.length !== 1 || results.length > 0 || kernel.march) return undefined;
  const [[axis, range]] = moving;
  const { low, high, step } = range!;
  const slope = values.difference(atTurn(low, binary("+", TURN, int(1))), low);
  if (values.difference(high, low) !== 1 || !isConstant(step, 1)) return undefined;
  return slope === 1 || slope === -1 ? { axis, slope, index: low } : undefined;
}

/** The statements in terms of the turn. */
function resolved(body: readonly Statement[], forms: ClosedForms): readonly Statement[] {
  const resolve = (inner: Statement): Statement => mapExpressions(inner, (value) => forms.resolve(value));
  return body.flatMap((statement) => {
    if (statement.kind === "if") return mapBodies(resolve(statement), (arm) => resolved(arm, forms));
    if (statement.kind !== "launch") return forms.stepOver(statement) ?? [];
    return resolve(mapKernelBody(statement, (inner) => rewriteStatements(inner, resolve)));
  });
}

/** The range of all the slices. Its end is `turns > 0 ? low + count : low`, the form that `boundsIn` recognises. */
function rangeOf({ index, slope }: Slice, turns: Expression, code: Code): AxisRange {
  const count = code.bind(convert("int", turns), "count");
  const low = code.bind(atTurn(index, slope > 0 ? int(0) : binary("-", count, int(1))), "low");
  const high = select(compare(">", turns, long(0)), binary("+", low, count), low);
  return { low, high: code.bind(high, "high"), step: int(1) };
}

function turnsAreIndependent(kernels: readonly Kernel[], axis: number): boolean {
  const isWritten = (read: Neighbour): boolean =>
    kernels.some((kernel) => writes(kernel, read) || storesOwn(kernel, read.plane));
  return (
    !kernels.some(hasIndexedHazards) &&
    !kernels.flatMap(neighboursIn).some((read) => movesAlong(read, axis) && isWritten(read))
  );
}

/** The whole turn as one launch, after its uploads. */
function asMarch(
  turn: readonly Statement[],
  { axis, slope }: Slice,
  values: StableValues,
): readonly Statement[] | undefined {
  const launches = launchesIn(turn);
  const [{ kernel, part }] = launches;
  const hasSameCells = (other: Launch): boolean =>
    other.kernel.stagger.join() === kernel.stagger.join() &&
    part.every((_, each) => {
      const [a, b] = [part, other.part].map((ranges) => rangeAlong(kernel, ranges, each));
      return (["low", "high", "step"] as const).every((bound) => values.difference(a[bound], b[bound]) === 0);
    });
  // A rule may lead back to the own slice, whose new values are stored only when the turn ends.
  const mayMeetTurn = (read: Neighbour, reader: Launch): boolean =>
    read.rules[axis] !== "inside" &&
    isOnLine(read, axis) &&
    launches.slice(0, launches.indexOf(reader)).some((earlier) => writes(earlier.kernel, read));
  const isForeseen = ({ rules, offsets }: Neighbour): boolean =>
    rules[axis] === "clamp" || (rules[axis] === "symmetric" && Math.abs(offsets[axis]) === 1);
  const hasSurprise = (reader: Launch): boolean =>
    neighboursIn(reader.kernel).some((read) => mayMeetTurn(read, reader) && !isForeseen(read));
  if (!launches.every(hasSameCells) || launches.some(hasSurprise)) return undefined;

  const scalarWork = rewriteStatements(turn, (each) => {
    if (each.kind !== "launch") return ["upload", "progress", "check"].includes(each.kind) ? [] : each;
    return mapKernelBody(each, (body) =>
      rewriteExpressions(body, (read) =>
        read.kind === "neighbour" && mayMeetTurn(read, each) ? withOwnAtBorder(read, axis) : read,
      ),
    );
  });
  const merged = { ...kernel, ...mergeForalls(scalarWork), march: { axis, direction: slope } };
  if (!linesAreIndependent([merged], part, axis)) return undefined;
  const launch: Launch = { ...launches[0], kernel: merged };
  const readsHostArray = (each: Statement): boolean =>
    each.kind === "load" &&
    each.from.kind === "entry" &&
    (!each.from.array.table || each.target.type === "string");
  if (
    someStatement(scalarWork, readsHostArray) ||
    someExpression(merged.body, ({ type }) => type === "string")
  )
    return undefined;
  return [
    ...planesUsedBy(launch).map((plane): Statement => ({ kind: "upload", plane, span: kernel.span })),
    launch,
  ];
}

/** Of a read that the border clamps: at the outermost cell, it is one of the own element. */
function withOwnAtBorder(read: Neighbour, axis: number): Expression {
  const [own, offset] = [ownElement(read.plane, read.layer), Math.sign(read.offsets[axis])];
  const staggered = read.plane.stagger[axis];
  return offset === 0 ? own : select({ kind: "outside", type: "bool", axis, offset, staggered }, own, read);
}

/** What its checks demand; undefined for one that depends on the cell, or that only some cells make. */
function conditionsIn(body: readonly Statement[]): readonly (Expression | undefined)[] {
  const forms = new ClosedForms(countSets(body.filter(({ kind }) => kind !== "launch")));
  return body.flatMap<Expression | undefined>((statement) => {
    if (statement.kind !== "check") {
      forms.follow([statement]);
      return someStatement([statement], ({ kind }) => kind === "check") ? [undefined] : [];
    }
    const condition = forms.resolve(statement.condition);
    const isOfCell = !forms.isClosed(condition) || mentions(condition, ({ kind }) => kind === "position");
    return [isOfCell ? undefined : condition];
  });
}
