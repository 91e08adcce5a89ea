/**
 * Finds the options of a time loop: an `if` around foralls whose condition the loop does not change. The loop is
 * lowered once for each answer, so that in each its step is one piece that can be blocked in time.
 */
import type * as typed from "../../sema/program.ts";
import { descendants } from "../../sema/rules/nodes.ts";
import type { Context } from "./context.ts";
import { assignedIn, summarise } from "./summary.ts";

export type Option = Extract<typed.Statement, { kind: "if" }>;

/** Each doubles the loop's code. In nodes, all its versions together may weigh this much. */
const MOST_OPTIONS = 2;
const MOST_WEIGHT = 10_000;

/** What cannot fail, and costs nothing to compute even if the loop never starts. */
const HARMLESS: ReadonlySet<string> = new Set([
  "constant",
  "variable",
  "member",
  "convert",
  "unary",
  "compare",
  "conditional",
]);

/** These need every step done, so they would stop the blocking anyway. */
const INTERRUPTING: ReadonlySet<string> = new Set(["save", "render", "load", "sort", "scan"]);

function membersOf(node: typed.Statement): readonly typed.Statement[] {
  return node.kind === "block" ? node.body.flatMap(membersOf) : [node];
}

export function nextOptionOf(
  context: Context,
  loop: Extract<typed.Statement, { kind: "loop" }>,
): Option | undefined {
  const { side, decided = new Map(), copies } = context;
  if (side !== "host" || !summarise(loop.body).launches) return undefined;
  if (decided.size >= MOST_OPTIONS || 2 * copies * summarise(loop.body).weight > MOST_WEIGHT)
    return undefined;
  const working = membersOf(loop.body).filter((member) => summarise(member).launches);
  // Alone, each branch is a step of its own. An outer loop's time goes to its inner one.
  if (working.length < 2 || working.some(({ kind }) => kind === "loop")) return undefined;
  const declared = new Set(
    descendants(loop).flatMap((node) => (node.kind === "declare" ? [node.variable] : [])),
  );
  const isFixed = (condition: typed.Expression): boolean =>
    descendants(condition).every(
      (node) =>
        (HARMLESS.has(node.kind) || (node.kind === "binary" && !["/", "%"].includes(node.operator))) &&
        !(node.kind === "variable" && (declared.has(node.variable) || assignedIn(loop).has(node.variable))),
    );
  return working.find(
    (member): member is Option =>
      member.kind === "if" &&
      !decided.has(member) &&
      isFixed(member.condition) &&
      !descendants(member).some(({ kind }) => INTERRUPTING.has(kind)),
  );
}
