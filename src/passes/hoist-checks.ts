/**
 * In a kernel, a loop that first checks its counter as an index stops where that check would fail, and checks there.
 * Its turns then have one exit, and the error is the same.
 *
 *     loop {                                  %end = load @first[x + 1]
 *       %end = load @first[x + 1]             %limit = %e >= 0 ? min(%end, %n) : %e
 *       if %e >= %end { break }               loop {
 *       check %e >= 0 & %e < %n         ⇒       if %e >= %limit { check %e >= %end | …; break }
 *       …                                       …
 *       %e = %e + 1                             %e = %e + 1
 *     }                                       }
 */
import { binary, compare, conjunctsOf, select, set, variable } from "../ir/build.ts";
import { countedLoopOf, onlyComputes, type Loop } from "../ir/counted-loop.ts";
import type { Expression, Module, Statement } from "../ir/ir.ts";
import { tiledLoopsOf } from "../ir/tiling/loops.ts";
import { rewriteLaunches, rewriteStatements, someVariable } from "../ir/walk.ts";

type Check = Extract<Statement, { kind: "check" }>;

export function hoistChecks(module: Module): Module {
  return rewriteLaunches(module, (launch) => {
    const { kernel } = launch;
    if (tiledLoopsOf(kernel)) return launch; // tiling hoists them in its own way
    const body = rewriteStatements(kernel.body, (each) => (each.kind === "loop" && hoistFrom(each)) || each);
    return { ...launch, kernel: { ...kernel, body } };
  });
}

function hoistFrom(loop: Loop): readonly Statement[] | undefined {
  const counted = countedLoopOf(loop);
  if (counted?.test.then.length !== 1) return undefined;
  const { start, test, turn, step, counter, end, changing } = counted;
  const isFixed = (value: Expression): boolean => !someVariable(value, (name) => changing.has(name));
  const isBound = (claim: Expression): boolean =>
    claim.kind === "compare" &&
    claim.left === counter &&
    (claim.operator === "<" || claim.operator === ">=") &&
    isFixed(claim.right);
  const isIndexCheck = (statement: Statement): statement is Check =>
    statement.kind === "check" &&
    conjunctsOf(statement.condition).every(isBound) &&
    statement.message.values.every(
      (value) => !someVariable(value, (name) => name !== counter && changing.has(name)),
    );
  // Any other check, or output, must keep its place in the order.
  const other = turn.findIndex((each) => !onlyComputes(each) && !isIndexCheck(each));
  const checks = turn.slice(0, other < 0 ? undefined : other).filter(isIndexCheck);
  if (checks.length === 0) return undefined;

  const bounds = checks
    .flatMap(({ condition }) => conjunctsOf(condition))
    .filter((claim) => claim.kind === "compare");
  const highest = bounds.reduce(
    (most, claim) => (claim.operator === "<" ? binary("min", most, claim.right) : most),
    end,
  );
  const limit = variable("limit", "int");
  const atExit = checks.map((check) => ({
    ...check,
    condition: binary("|", test.condition, check.condition),
  }));
  const body: Statement[] = [
    { ...test, condition: compare(">=", counter, limit), then: [...atExit, ...test.then] },
    ...turn.filter((statement) => !checks.some((check) => check === statement)),
    step,
  ];
  return [
    ...start,
    set(
      limit,
      bounds.reduce(
        (most, claim) => (claim.operator === ">=" ? select(claim, most, counter) : most),
        highest,
      ),
    ),
    { ...loop, body },
  ];
}
