/** Finds the loops of a kernel that can be tiled. docs/contributing/tiling.md describes the method. */
import { ClosedForms } from "../analysis/closed-forms.ts";
import { countOf, type Count } from "../analysis/counting.ts";
import { allOf, anyOf, compare, int, isConstant, set, TRUE, variable, zero } from "../build.ts";
import type { Expression, Kernel, Label, Loop, Statement, Variable } from "../ir.ts";
import { hasEffect, isGather } from "../plane-uses.ts";
import { countSets, forEachExpression, forEachStatement, someExpression, someStatement } from "../walk.ts";
import { TurnBuilder, type Operand, type Turn } from "./turn.ts";

export interface TiledLoop {
  readonly original: Loop;
  readonly count: Count;
  /** The kernel's body up to the loop, which has no effects. It sets `inputs`, `carried` and `safe`. */
  readonly approach: readonly Statement[];
  /** Whether the checks that `turn` has lost are sure to pass. */
  readonly safe: Variable;
  readonly turn: readonly Statement[];
  readonly operands: readonly Operand[];
  /** The cell's variables that a turn only reads, and those that it hands to the next turn. */
  readonly inputs: readonly Variable[];
  readonly carried: readonly Variable[];
}

export interface TiledLoops {
  /** Those of the grid that a tile spans: one or two. */
  readonly axes: readonly number[];
  /** In the order in which they run. */
  readonly loops: readonly TiledLoop[];
  /** Over the kernel's arguments: whether all the loops can be counted, and one is long enough. */
  readonly applies: Expression;
}

/** Each has a copy of all that is before it. */
const MOST_LOOPS = 4;

/** A shorter loop does not repay the work before and after it. */
const FEWEST_TURNS = 32;

/** By the rank. A tile always spans x, along which memory runs. */
const AXES = [
  [[0]],
  [[0, 1]],
  [
    [0, 1],
    [0, 2],
  ],
];

export function tiledLoopsOf(kernel: Kernel): TiledLoops | undefined {
  if (!someStatement(kernel.body, ({ kind }) => kind === "loop")) return undefined;
  const operandCount = ({ loops }: TiledLoops): number => loops.flatMap(({ operands }) => operands).length;
  return AXES[kernel.grid.size.length - 1]
    .map((axes) => {
      const loops = new Search(kernel, axes).run();
      const long = anyOf(loops.map(({ count }) => compare(">=", count.turns, int(FEWEST_TURNS))));
      return { axes, loops, applies: allOf([long, ...loops.map(({ count }) => count.exact)]) };
    })
    .filter(({ applies }) => !isConstant(applies, 0))
    .sort((a, b) => operandCount(b) - operandCount(a))
    .at(0);
}

/** Whether a cell's state is all in variables, and only the test at the top ends the loop. */
function isSelfContained(body: readonly Statement[]): boolean {
  const labels = new Set<Label>();
  forEachStatement(body, (statement) => {
    if (statement.kind === "block" || statement.kind === "loop") labels.add(statement.label);
  });
  return !someStatement(body, (statement) => {
    if (statement.kind === "load") return statement.from.kind === "entry" && !statement.from.array.table;
    return statement.kind === "break"
      ? !labels.has(statement.label)
      : ["store", "print"].includes(statement.kind);
  });
}

/** Whether a cell that never comes to the loop may run its turns all the same, at no risk and little cost. */
function isHarmless(turn: readonly Statement[]): boolean {
  if (someStatement(turn, ({ kind }) => kind === "load" || kind === "check" || kind === "loop")) return false;
  return !someExpression(turn, (part) => {
    const operator = part.kind === "unary" || part.kind === "binary" ? part.operator : undefined;
    return part.kind === "apply" || part.kind === "neighbour" || operator === "/" || operator === "sqrt";
  });
}

/** The kernel's body up to some place, and then the given statements. */
type Approach = (arrival: readonly Statement[]) => readonly Statement[];

function tiledLoop(
  original: Loop,
  count: Count,
  { body, operands, premise }: Turn,
  approach: Approach,
  conditional: boolean,
): TiledLoop {
  const [safe, arrived] = [variable("safe", "bool"), variable("arrived", "bool")];
  const guarded = conditional && !isHarmless(body);
  const turn: readonly Statement[] = guarded
    ? [{ kind: "if", condition: arrived, then: body, otherwise: [] }]
    : body;
  const before = approach([set(safe, premise), set(arrived, TRUE)]);

  const [earlier, changed, read] = [countSets(before), countSets(turn), new Set<Variable>()];
  forEachExpression(turn, (part) => part.kind === "variable" && read.add(part));
  const carried = [...changed.keys()].filter((target) => earlier.has(target));
  const inputs = [...read].filter((source) => earlier.has(source) && !changed.has(source));
  const defaults = [
    set(safe, TRUE),
    ...[...inputs, ...carried].map((target) => set(target, zero(target.type))),
  ];
  return { original, count, approach: [...defaults, ...before], safe, turn, operands, inputs, carried };
}

class Search {
  private readonly forms: ClosedForms;
  private readonly loops: TiledLoop[] = [];
  private afterEffect = false;
  private afterCheck = false;
  /** A loop of loads that is not tiled needs the many threads of a plain kernel. */
  private wantsPlain = false;

  constructor(
    private readonly kernel: Kernel,
    private readonly axes: readonly number[],
  ) {
    this.forms = new ClosedForms(countSets(kernel.body));
  }

  run(): readonly TiledLoop[] {
    this.body(this.kernel.body, (arrival) => arrival, false);
    return this.wantsPlain ? [] : this.loops;
  }

  private body(statements: readonly Statement[], outer: Approach, conditional: boolean): void {
    statements.forEach((statement, index) => {
      const here: Approach = (arrival) => outer([...statements.slice(0, index), ...arrival]);
      if (statement.kind === "if") {
        this.body(statement.then, (then) => here([{ ...statement, then, otherwise: [] }]), true);
        this.body(statement.otherwise, (otherwise) => here([{ ...statement, then: [], otherwise }]), true);
      } else if (statement.kind === "block")
        this.body(statement.body, (body) => here([{ ...statement, body }]), true);
      else if (statement.kind === "loop") this.loop(statement, here, conditional);
      else this.forms.stepOver(statement);
      this.afterEffect ||= hasEffect(statement);
      this.afterCheck ||= statement.kind === "check";
    });
    this.forms.forgetSetIn(statements);
  }

  private loop(loop: Loop, approach: Approach, conditional: boolean): void {
    const { forms } = this;
    const starts = new Map([...countSets(loop.body).keys()].map((target) => [target, forms.resolve(target)]));
    forms.forgetSetIn(loop.body);
    const possible =
      !this.afterEffect &&
      !this.wantsPlain &&
      this.loops.length < MOST_LOOPS &&
      isSelfContained(loop.body.slice(1));
    const count = possible && countOf(loop, forms, (counter) => starts.get(counter)!);
    this.afterCheck ||= someStatement(loop.body, ({ kind }) => kind === "check");
    const turn =
      count && new TurnBuilder(loop, count, forms, this.axes).build(!conditional && !this.afterCheck);
    if (turn && turn.operands.length > 0)
      this.loops.push(tiledLoop(loop, count, turn, approach, conditional));
    else this.wantsPlain ||= someStatement(loop.body, isGather);
    this.afterEffect ||= someStatement(loop.body, hasEffect);
  }
}
