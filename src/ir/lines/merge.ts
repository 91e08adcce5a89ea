/** Makes one cell's work of several foralls that run at that cell in turn. */
import { ownElement, set, variable } from "../build.ts";
import type { Expression, Kernel, Output, Statement } from "../ir.ts";
import { isOwnElement } from "../plane-uses.ts";
import { rewriteExpressions } from "../walk.ts";
import { isSameLayer, type Layer } from "./chain.ts";

/** `turn` holds launches, scalar statements, and `if`s of both. A read of the own element sees earlier outputs. */
export function mergeForalls(turn: readonly Statement[]): Pick<Kernel, "body" | "outputs"> {
  const outputs: Output[] = [];
  const outputTo = (layer: Layer): Output | undefined => outputs.find((each) => isSameLayer(each, layer));
  const needOldValue = new Set<Output>();

  const merge = (body: readonly Statement[], assigned: Set<Output>): readonly Statement[] =>
    body.flatMap((statement): readonly Statement[] => {
      if (statement.kind === "launch") return inline(statement.kernel, assigned);
      if (statement.kind !== "if") return [statement];
      const arms = [new Set(assigned), new Set(assigned)];
      const [then, otherwise] = [merge(statement.then, arms[0]), merge(statement.otherwise, arms[1])];
      for (const output of arms[0]) if (arms[1].has(output)) assigned.add(output);
      return [{ ...statement, then, otherwise }];
    });

  const inline = (kernel: Kernel, assigned: Set<Output>): readonly Statement[] => {
    const body = rewriteExpressions(kernel.body, (read): Expression => {
      const output = read.kind === "neighbour" && isOwnElement(read) && outputTo(read);
      if (output && !assigned.has(output)) needOldValue.add(output);
      return output ? output.value : read;
    });
    const ends = kernel.outputs.map((made) => {
      if (!outputTo(made)) outputs.push({ ...made, value: variable(made.plane.name, made.plane.type) });
      assigned.add(outputTo(made)!);
      return set(outputTo(made)!.value, made.value);
    });
    return [...body, ...ends];
  };

  const assigned = new Set<Output>();
  const body = merge(turn, assigned);
  const starts = outputs
    .filter((output) => needOldValue.has(output) || !assigned.has(output))
    .map(({ plane, layer, value }) => set(value, ownElement(plane, layer)));
  return { body: [...starts, ...body], outputs };
}
