/** A kernel's loop that counts up by one to an end that it does not change, which may differ between cells. */
import { isConstant } from "./build.ts";
import type { Expression, Statement, Variable } from "./ir.ts";
import { countSets, expressionsOf, someVariable, variablesSetBy } from "./walk.ts";

export type Loop = Extract<Statement, { kind: "loop" }>;
type If = Extract<Statement, { kind: "if" }>;

/** Its body is `start`, `test`, `turn` and `step`, in that order. */
export interface CountedLoop {
  /** It gives the same in every turn. */
  readonly start: readonly Statement[];
  /** `if counter >= end`, which leaves the loop, perhaps after some checks. */
  readonly test: If;
  readonly turn: readonly Statement[];
  readonly step: Statement;
  /** An `int`. */
  readonly counter: Variable;
  readonly end: Expression;
  /** What `turn` and `step` set. */
  readonly changing: ReadonlyMap<Variable, number>;
}

/** A kernel's loads of elements see the planes as they were, so their order does not matter. */
export function onlyComputes(statement: Statement): boolean {
  return statement.kind === "set" || (statement.kind === "load" && statement.from.kind === "element");
}

function countsUp(statement: Statement | undefined, counter: Variable): statement is Statement {
  if (statement?.kind !== "set" || statement.target !== counter) return false;
  const { value } = statement;
  return (
    value.kind === "binary" && value.operator === "+" && value.left === counter && isConstant(value.right, 1)
  );
}

export function countedLoopOf({ body, label }: Loop): CountedLoop | undefined {
  const changing = countSets(body);
  const isFixed = (value: Expression): boolean => !someVariable(value, (name) => changing.has(name));
  const at = body.findIndex((statement) => !onlyComputes(statement) && statement.kind !== "check");
  const [start, test, step] = [body.slice(0, at), body[at], body.at(-1)];
  for (const statement of start) {
    const targets = variablesSetBy(statement);
    if (!expressionsOf(statement).every(isFixed) || targets.some((target) => changing.get(target) !== 1))
      return undefined;
    for (const target of targets) changing.delete(target);
  }

  if (test?.kind !== "if" || test.otherwise.length > 0 || test.condition.kind !== "compare") return undefined;
  const exit = test.then.find(({ kind }) => kind !== "check");
  const { operator, left: counter, right: end } = test.condition;
  if (exit?.kind !== "break" || exit.label !== label || operator !== ">=" || !isFixed(end)) return undefined;
  if (counter.kind !== "variable" || counter.type !== "int") return undefined;
  if (changing.get(counter) !== 1 || !countsUp(step, counter)) return undefined;
  return { start, test, turn: body.slice(at + 1, -1), step, counter, end, changing };
}
