/** Whether the lines of a part can run without regard to one another. */
import type { Element, Expression, Kernel, Launch, Neighbour, Plane } from "../../ir/ir.ts";
import { gathersOfWritten, gathersOutputs, isOnLine, writes } from "../../ir/lines/chain.ts";
import { arrayBytesOf, MOST_STACK_BYTES } from "../../ir/local-arrays.ts";
import { neighboursIn, ownElementsWrittenBy } from "../../ir/plane-uses.ts";
import { forEachStatement, someStatement } from "../../ir/walk.ts";
import { isFloating } from "../../numeric/scalar.ts";

/** As in a zebra relaxation, where every other line reads the two beside it. */
function fallsBetweenLines({ offsets, rules }: Neighbour, part: Launch["part"], axis: number): boolean {
  return part.some(
    (range, other) =>
      other !== axis &&
      range?.step.kind === "constant" &&
      rules[other] === "inside" &&
      offsets[other] % Number(range.step.value) !== 0,
  );
}

function isPosition(index: Expression, axis: number): boolean {
  return index.kind === "position" && index.axis === axis;
}

/** Where two layers may scatter to one element in an order that matters, they must do so from one line. */
function scattersStayApart(kernel: Kernel, axis: number, across: readonly number[]): boolean {
  const ordered: Element[] = [];
  forEachStatement(kernel.body, (store) => {
    if (store.kind !== "store" || store.to.kind !== "element") return;
    if (!store.atomic || isFloating(store.to.plane.type)) ordered.push(store.to);
  });
  return ordered.every(({ plane, indices }) => {
    const rivals = ordered.filter((other) => other.plane === plane);
    const tellsApart = (along: number): boolean =>
      indices.some((_, n) => rivals.every((other) => isPosition(other.indices[n], along)));
    return tellsApart(axis) || across.every(tellsApart);
  });
}

/** Of kernels that all run over the lines of this part. Only a kernel that is alone may gather what it writes. */
export function linesAreIndependent(kernels: readonly Kernel[], part: Launch["part"], axis: number): boolean {
  const across = [...part.keys()].filter((other) => other !== axis);
  const stored = kernels.flatMap((kernel) =>
    ownElementsWrittenBy(kernel).filter((plane) => storesOwn(kernel, plane)),
  );
  const isHarmless = (read: Neighbour): boolean =>
    isOnLine(read, axis) ||
    fallsBetweenLines(read, part, axis) ||
    !(stored.includes(read.plane) || kernels.some((kernel) => writes(kernel, read)));
  const staysOnLine = ({ indices }: Element): boolean =>
    across.every((other) => isPosition(indices[other], other));
  const indicesAreHarmless =
    kernels.length === 1
      ? gathersOfWritten(kernels[0]).every(staysOnLine) && scattersStayApart(kernels[0], axis, across)
      : !gathersOutputs(kernels);
  return indicesAreHarmless && kernels.flatMap(neighboursIn).every(isHarmless);
}

/** Whether it writes a plane, or this one, as it goes and not by outputs. */
export function storesOwn({ body }: Kernel, plane?: Plane): boolean {
  return someStatement(
    body,
    (store) =>
      store.kind === "store" && store.to.kind === "own" && (plane ?? store.to.plane) === store.to.plane,
  );
}

/** Why one thread cannot take a whole line in place, even if the lines are independent. In words for `--explain`. */
export function obstacleToMarch(kernel: Kernel): string | undefined {
  if (someStatement(kernel.body, ({ kind }) => kind === "print")) return "its layers print in order";
  if (arrayBytesOf(kernel.body) > MOST_STACK_BYTES)
    return `a cell's arrays take more than ${MOST_STACK_BYTES} bytes`;
  return kernel.along?.mayReadOwnStores && storesOwn(kernel)
    ? "it writes an array at an index that is not constant, and may read that field in the same layer"
    : undefined;
}
