/**
 * Where a read's border is a plain value, the places outside the grid can hold that value. A tile at an edge then
 * makes one choice per cell that it computes, instead of one per read.
 */
import { isSameAtom } from "../build.ts";
import type { Expression, Neighbour, Statement } from "../ir.ts";
import { forEachExpression, mapExpressions, mapOperands, rewriteStatements } from "../walk.ts";
import type { Plan, PlanNode, Signal } from "./plan.ts";

export interface Ghosts {
  /** A constant, or a parameter that does not vary. */
  readonly values: ReadonlyMap<Signal, Expression>;
  /** Each node's body, without the choices that ghosts have made. */
  readonly bodies: ReadonlyMap<PlanNode, readonly Statement[]>;
}

interface Bordered {
  readonly read: Neighbour;
  readonly value: Expression;
}

function testsOf(condition: Expression): readonly Expression[] {
  return condition.kind === "binary" && condition.operator === "|"
    ? [...testsOf(condition.left), ...testsOf(condition.right)]
    : [condition];
}

/** Matches `outside(…) ? value : read`, with any number of axes. */
function asBordered(expression: Expression, { wraps, sweep }: Plan): Bordered | undefined {
  if (expression.kind !== "select") return undefined;
  const value = expression.then;
  if (
    value.kind !== "constant" &&
    !sweep.parameters.some(({ variable, varies }) => variable === value && !varies)
  )
    return undefined;
  const tests: Expression[] = [];
  let read: Expression = expression;
  for (; read.kind === "select" && isSameAtom(read.then, value); read = read.otherwise)
    tests.push(...testsOf(read.condition));
  if (read.kind !== "neighbour") return undefined;
  const { offsets, rules, plane } = read;
  const isOwnTest = (test: Expression): boolean =>
    test.kind === "outside" &&
    !wraps[test.axis] &&
    rules[test.axis] === "inside" &&
    test.offset === offsets[test.axis] &&
    test.staggered === plane.stagger[test.axis];
  return tests.every(isOwnTest) ? { read, value } : undefined;
}

function commonest(values: readonly Expression[]): Expression {
  const count = (value: Expression): number => values.filter((other) => isSameAtom(value, other)).length;
  return values.reduce((best, value) => (count(value) > count(best) ? value : best));
}

export function planGhosts(plan: Plan): Ghosts {
  const wanted = new Map<Signal, Expression[]>();
  for (const node of plan.nodes.filter(({ stage }) => !stage.thin)) {
    forEachExpression(node.stage.kernel.body, (expression) => {
      const bordered = asBordered(expression, plan);
      const signal = bordered && node.reads.get(bordered.read)!.signal;
      if (signal && signal.source.kind !== "zero")
        wanted.set(signal, [...(wanted.get(signal) ?? []), bordered.value]);
    });
  }
  const values = new Map([...wanted].map(([signal, all]) => [signal, commonest(all)]));

  const bodyOf = (node: PlanNode): readonly Statement[] => {
    const strip = (expression: Expression): Expression => {
      const bordered = asBordered(expression, plan);
      const ghost = bordered && values.get(node.reads.get(bordered.read)!.signal);
      return ghost && isSameAtom(ghost, bordered.value) ? bordered.read : mapOperands(expression, strip);
    };
    return rewriteStatements(node.stage.kernel.body, (statement) => mapExpressions(statement, strip));
  };
  return { values, bodies: new Map(plan.nodes.map((node) => [node, bodyOf(node)])) };
}
