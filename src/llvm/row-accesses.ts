/**
 * Loads and stores at the cell's own x, in a row that neighbours along x share, as in `movie[i, j, frame] = u`. Cells
 * side by side reach elements side by side, so a GPU thread can take several with one wide access.
 */
import type { Element, Expression, Kernel, Statement, Variable } from "../ir/ir.ts";
import { onlyHasOutputs, planeUsesOf } from "../ir/plane-uses.ts";
import { addressOf, countSets, mentions } from "../ir/walk.ts";

export type RowAddress = Element;

/** Of the statements that every cell runs. */
export function rowAccessesIn(body: readonly Statement[]): ReadonlyMap<Statement, RowAddress> {
  const sets = countSets(body);
  const shared = new Set<Variable>();
  const differs = (part: Expression): boolean =>
    part.kind === "neighbour" ||
    (part.kind === "variable" ? sets.has(part) && !shared.has(part) : "axis" in part && part.axis === 0);
  const isShared = (value: Expression): boolean => !mentions(value, differs);
  const accesses = new Map<Statement, RowAddress>();
  for (const statement of body) {
    if (statement.kind === "set" && sets.get(statement.target) === 1 && isShared(statement.value))
      shared.add(statement.target);
    const address = addressOf(statement);
    if (address?.kind !== "element" || (statement.kind === "store" && statement.atomic)) continue;
    const [x, ...others] = address.indices;
    if (x.kind === "position" && x.axis === 0 && [address.layer, ...others].every(isShared))
      accesses.set(statement, address);
  }
  return accesses;
}

/** Whether several cells can be computed before any is stored. */
export function canDeferStores(kernel: Kernel): boolean {
  if (onlyHasOutputs(kernel)) return true;
  const accesses = rowAccessesIn(kernel.body);
  const isOnlyStored = ({ plane }: RowAddress): boolean =>
    !planeUsesOf(kernel).some((use) => use.plane === plane && use.reads) &&
    !kernel.outputs.some((output) => output.plane === plane);
  const body = kernel.body.filter((each) => !(accesses.has(each) && isOnlyStored(accesses.get(each)!)));
  return onlyHasOutputs({ ...kernel, body });
}
