/**
 * Under MPI, a kernel that gathers or scatters anywhere has companions, which need no replica of those planes.
 *
 * - The survey has no effect but on lists. It requests the elements that its rank lacks, and lists its scatters for
 *   the elements' owners to make. Where it needs a value that has not come yet it guesses, and is run again.
 * - The finish does all but the scatters, and finds the requested elements in a hash table.
 * - The total makes the reductions from terms that the finish has stored, so that the finish may run piece by piece.
 */
import type { Span } from "../../diagnostics/span.ts";
import { IndexRanges } from "../../ir/analysis/index-ranges.ts";
import { StableValues } from "../../ir/analysis/stable-values.ts";
import {
  binary,
  compare,
  fromBits,
  int,
  not,
  ownElement,
  position,
  scalarTypeOf,
  set,
  toBits,
  variable,
} from "../../ir/build.ts";
import { Code } from "../../ir/code.ts";
import {
  indexedPlanesOf,
  SCOUT_FIRST_TERM_PLANE,
  SCOUT_KEYS_PER_OFFSET,
  type Companions,
  type IndexedPlane,
  type Listing,
} from "../../ir/indexed.ts";
import type { Expression, Kernel, Launch, Module, Plane, Statement } from "../../ir/ir.ts";
import { isGather, isScatter, type Gather } from "../../ir/plane-uses.ts";
import { addressOf, capturesOf, forEachStatement, rewriteStatements, someStatement } from "../../ir/walk.ts";
import { removeDeadCode } from "../canonical/dead-code.ts";
import { couriersAt } from "./couriers.ts";
import { Lists, LISTS } from "./lists.ts";

/** A plane of no more elements is always replicated. */
const FEW_ELEMENTS = 4096;

/** After a guess a cell's loops go on only for so many turns, since they might never end on wrong values. */
const MOST_GUESSING_TURNS = 1024;

/** The built-in functions make no checks, so their kernels could not survive a guess. */
export function listingOf(module: Module, isBuiltIn: (span: Span) => boolean): Listing {
  const companions = new Map<Kernel, Companions>();
  const visit = ({ kernel }: Pick<Launch, "kernel">): void => {
    const found = !isBuiltIn(kernel.span) && !companions.has(kernel) && companionsOf(kernel, module.racing);
    if (found) companions.set(kernel, found);
  };
  for (const { body } of module.procedures)
    forEachStatement(body, (statement) => {
      for (const each of statement.kind === "step" ? statement.sweep.stages : [statement])
        if (each.kind === "launch") visit(each);
    });
  const [first] = companions.keys();
  return { companions, couriers: first && couriersAt(first.span) };
}

/** Whether a survey can do without what the cell has stored so far, and what other cells have. */
export function canBeSurveyed(kernel: Kernel): boolean {
  const isInTheWay = (statement: Statement): boolean =>
    statement.kind === "print" ||
    (statement.kind === "store" && statement.old !== undefined) ||
    (statement.kind === "load" && statement.from.kind === "own");
  return (
    !kernel.march &&
    !kernel.chain &&
    indexedPlanesOf(kernel).length < SCOUT_KEYS_PER_OFFSET &&
    !someStatement(outlineOf(kernel, () => true).body, isInTheWay)
  );
}

/** With `racing`, the survey and the finish might round an index differently. */
function companionsOf(kernel: Kernel, racing = false): Companions | undefined {
  const indexed = indexedPlanesOf(kernel);
  const listed = new Set(
    indexed
      .filter(
        (each) => each.access !== "load" || (!racing && mayBeLarge(each, kernel) && !isScanned(each, kernel)),
      )
      .map(({ plane }) => plane),
  );
  if (listed.size === 0 || !canBeSurveyed(kernel)) return undefined;
  const planes = indexed.map(({ plane }) => plane);
  const { grid, stagger } = kernel;
  const terms = kernel.reductions.map((): Plane => ({
    kind: "plane",
    name: "term",
    type: "long",
    layers: 1,
    grid,
    stagger,
  }));
  const finish = finishOf(kernel, planes, listed, terms);
  const onlyChecks =
    finish.outputs.length === 0 && !someStatement(finish.body, (each) => addressOf(each)?.kind === "own");
  return {
    listed,
    survey: surveyOf(kernel, planes, listed),
    finish: onlyChecks && !someStatement(finish.body, ({ kind }) => kind === "check") ? undefined : finish,
    total: terms.length > 0 ? totalOf(kernel, terms) : undefined,
    onlyChecks,
    chases: chases(kernel, listed),
    provided: new Map([...LISTS, ...terms.map((plane, n) => [plane, SCOUT_FIRST_TERM_PLANE - n] as const)]),
  };
}

/** A profile, such as `density[k]` in a solid, is small beside the kernel's grid. */
export function mayBeLarge({ plane, elements }: IndexedPlane, kernel: Kernel): boolean {
  const count = plane.grid.size.reduce(
    (all, cells) => all * (cells.kind === "constant" ? Number(cells.value) : Infinity),
    plane.layers,
  );
  if (count <= FEW_ELEMENTS) return false;
  if (plane.stagger.length >= kernel.stagger.length) return true;
  const captures = capturesOf(kernel);
  const values = new StableValues({ parameters: captures, body: kernel.body });
  const origins = [int(0), ...captures, ...kernel.stagger.map((_, axis) => position(axis))];
  const isSimple = (index: Expression): boolean =>
    origins.some((origin) => values.difference(index, origin) !== undefined);
  return !elements.every(({ indices }) => indices.every(isSimple));
}

/** Whether a loop steps through it, as in a product of matrices. Lists would fetch each element for many cells. */
function isScanned({ plane, elements }: IndexedPlane, kernel: Kernel): boolean {
  const gathers = (each: Statement): boolean => isGather(each) && each.from.plane === plane;
  if (!someStatement(kernel.body, (loop) => loop.kind === "loop" && someStatement(loop.body, gathers)))
    return false;
  const ranges = new IndexRanges(kernel);
  return ranges.isBounded(ranges.ofAll(elements.flatMap(({ indices }) => indices)));
}

/** A companion on the kernel's grid, with no dead code. */
function companion(
  { span, grid, stagger }: Kernel,
  work: Pick<Kernel, "body" | "outputs" | "reductions">,
): Kernel {
  const kernel = { span, grid, stagger, ...work, companion: true } as const;
  const body = [{ kind: "launch", kernel, part: [], results: [] } as const];
  return (removeDeadCode({ name: "companion", span, parameters: [], results: [], body }).body[0] as Launch)
    .kernel;
}

/**
 * What a survey must compute. Before each gather stands a store to its element, which only keeps the indices alive. The
 * gather itself remains only if the survey needs its value. `requests` leads from that store to the gather.
 */
function outlineOf(
  kernel: Kernel,
  isListed: (plane: Plane) => boolean,
): { body: readonly Statement[]; requests: ReadonlyMap<Statement, Gather> } {
  const requests = new Map<Statement, Gather>();
  const body = rewriteStatements(kernel.body, (statement) => {
    if (statement.kind === "store" && statement.to.kind === "own") return [];
    if (!isGather(statement) || !isListed(statement.from.plane)) return statement;
    const request: Statement = { kind: "store", to: statement.from, value: int(0) };
    requests.set(request, statement);
    return [request, statement];
  });
  return { body: companion(kernel, { body, outputs: [], reductions: [] }).body, requests };
}

function withoutScatters(body: readonly Statement[]): readonly Statement[] {
  return rewriteStatements(body, (each) => (isScatter(each) ? [] : each));
}

function chases(kernel: Kernel, listed: ReadonlySet<Plane>): boolean {
  const { body } = outlineOf({ ...kernel, body: withoutScatters(kernel.body) }, (plane) => listed.has(plane));
  const isListed = (each: Statement): boolean => isGather(each) && listed.has(each.from.plane);
  return someStatement(body, (loop) => loop.kind === "loop" && someStatement(loop.body, isListed));
}

function surveyOf(kernel: Kernel, indexed: readonly Plane[], listed: ReadonlySet<Plane>): Kernel {
  const { body, requests } = outlineOf(kernel, (plane) => listed.has(plane));
  const needed = new Set<Statement>();
  forEachStatement(body, (each) => isGather(each) && listed.has(each.from.plane) && needed.add(each));
  const opening = new Code();
  const lists = new Lists(opening, indexed, kernel.span);
  const [label, guessingTurns] = [{ name: "cell" }, variable("guessing", "int")];
  const endIf = (code: Code, condition: Expression, before = (): void => {}): void =>
    code.when(condition, () => (before(), code.leave(label)));

  const gather = (code: Code, load: Gather): void =>
    code.when(
      lists.isHeld(load.from),
      () => code.add(load),
      () => {
        const key = lists.keyOf(code, load.from);
        code.when(lists.lookUp(code, key, load.target, load.from.plane.type), () => {
          lists.request(code, key);
          lists.note(code, "guessed");
          code.add(set(guessingTurns, binary("max", guessingTurns, int(1))));
        });
      },
    );
  const surveyed = rewriteStatements(body, (statement) => {
    const [code, requested] = [new Code(), requests.get(statement)];
    if (requested) {
      const { from } = requested;
      if (!needed.has(requested))
        code.when(not(lists.isHeld(from)), () => lists.request(code, lists.keyOf(code, from)));
    } else if (needed.has(statement)) {
      gather(code, statement as Gather);
    } else if (statement.kind === "store" && statement.to.kind === "element") {
      const rank = statement.orderedByRanks && !statement.atomic ? kernel.stagger.length : 0;
      lists.update(code, lists.keyOf(code, statement.to), statement.value, rank);
    } else if (statement.kind === "check") {
      endIf(code, not(statement.condition), () => lists.note(code, "failed"));
    } else if (statement.kind === "loop" && needed.size > 0) {
      code.add(set(guessingTurns, binary("+", guessingTurns, binary("min", guessingTurns, int(1)))));
      endIf(code, compare(">", guessingTurns, int(MOST_GUESSING_TURNS)));
      return { ...statement, body: [...code.body, ...statement.body] };
    } else {
      return statement;
    }
    return code.body;
  });
  opening.addAll([set(guessingTurns, int(0)), { kind: "block", label, body: surveyed }]);
  return companion(kernel, { body: opening.body, outputs: [], reductions: [] });
}

function finishOf(
  kernel: Kernel,
  indexed: readonly Plane[],
  listed: ReadonlySet<Plane>,
  terms: readonly Plane[],
): Kernel {
  const stored = terms.map((plane) => ({ plane, layer: 0, value: variable("term", "long") }));
  const outputs = [...kernel.outputs, ...stored];
  const unscattered = [
    ...withoutScatters(kernel.body),
    ...stored.map(({ value }, n) => set(value, toBits(kernel.reductions[n].term))),
  ];
  const opening = new Code();
  const lists = new Lists(opening, indexed, kernel.span);
  const body = rewriteStatements(
    companion(kernel, { body: unscattered, outputs, reductions: [] }).body,
    (load) => {
      if (!isGather(load) || !listed.has(load.from.plane)) return load;
      const [code, { from, target }] = [new Code(), load];
      code.when(
        lists.isHeld(from),
        () => code.add(load),
        () => lists.lookUp(code, lists.keyOf(code, from), target, from.plane.type),
      );
      return code.body;
    },
  );
  return companion(kernel, { body: [...opening.body, ...body], outputs, reductions: [] });
}

function totalOf(kernel: Kernel, terms: readonly Plane[]): Kernel {
  const reductions = kernel.reductions.map(({ operator, term }) => ({
    operator,
    term: variable("term", term.type),
  }));
  const body = reductions.map(({ term }, n) =>
    set(term, fromBits(scalarTypeOf(term), ownElement(terms[n], 0))),
  );
  return companion(kernel, { body, outputs: [], reductions });
}
