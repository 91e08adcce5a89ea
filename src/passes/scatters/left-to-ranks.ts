/** Under MPI, the owner of an element orders the scatters to it, and may need to hear of them twice. */
import { copyOf } from "../../ir/copy.ts";
import type { Kernel, Launch, Plane, Statement } from "../../ir/ir.ts";
import { hasEffect, withTransfers } from "../../ir/plane-uses.ts";
import { rewriteStatements, someStatement } from "../../ir/walk.ts";
import { removeDeadCode } from "../canonical/dead-code.ts";
import { canBeSurveyed } from "../ranks/companions.ts";
import { isUnordered } from "./clashes.ts";

/** A launch with only the scatters to these planes, and one with the rest. Nothing, if the first could not be listed. */
export function leftToRanks(launch: Launch, planes: readonly Plane[]): readonly Statement[] | undefined {
  const { kernel } = launch;
  const needsOrder = (statement: Statement): boolean =>
    isUnordered(statement) && planes.includes(statement.to.plane);
  const body = rewriteStatements(kernel.body, (statement) => {
    if (statement.kind === "store" && needsOrder(statement)) return { ...statement, orderedByRanks: true };
    return hasEffect(statement) ? [] : statement;
  });
  // Without `along`, no pass joins its layers in one launch, which would make one sum of theirs.
  const alone: Kernel = { ...kernel, body, outputs: [], reductions: [], along: undefined };
  const scatters = pruned(copyOf([{ ...launch, kernel: alone, results: [] }], () => false)[0] as Launch);
  if (!canBeSurveyed(scatters.kernel)) return undefined;
  const others = rewriteStatements(kernel.body, (statement) => (needsOrder(statement) ? [] : statement));
  const hasRest = kernel.outputs.length + kernel.reductions.length > 0 || someStatement(others, hasEffect);
  const rest = pruned({ ...launch, kernel: { ...kernel, body: others } });
  return [...withTransfers(scatters), ...(hasRest ? withTransfers(rest) : [])];
}

function pruned(launch: Launch): Launch {
  const { kernel, results } = launch;
  return removeDeadCode({ name: "scatters", span: kernel.span, parameters: [], results, body: [launch] })
    .body[0] as Launch;
}
