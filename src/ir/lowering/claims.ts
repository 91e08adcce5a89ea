/**
 * Where cells store a value of several scalars with `=` to one element, one whole value must stay, though its scalars
 * lie in different planes. So the forall runs twice: a trial with no other effect marks each element with the highest
 * number of a cell that stores to it, and then only that cell stores. `--debug` does so for a single scalar too,
 * and there any other cell that stores is an error.
 */
import { binary, compare, convert, extent, int, position } from "../build.ts";
import type { Expression, Plane } from "../ir.ts";
import { kernelOf, type Context, type Domain } from "./context.ts";
import { describeTarget, isDebugged, listOf } from "./debug.ts";
import { leavesOf } from "./leaves.ts";
import { long } from "./messages.ts";
import { load, type Place } from "./places.ts";

/** The planes of marks, by the storage of a value's first scalar and by the value's shape. */
export type Claims = Map<object, Map<string, Plane>>;

/** The product of the extents of the axes before this one, a `long`. */
export function elementsBelow(domain: Domain, axis: number): Expression {
  if (axis === 0) return long(1);
  return binary("*", elementsBelow(domain, axis - 1), convert("long", extent(domain, axis - 1)));
}

/** The running cell's place in the order of elements, x fastest, a `long`. */
export function cellNumber(domain: Domain): Expression {
  return domain.stagger
    .map((_, axis) => binary("*", convert("long", position(axis)), elementsBelow(domain, axis)))
    .reduce((sum, term) => binary("+", sum, term));
}

/** Runs `store` in one of the cells that store to the place. */
export function storeWhole(context: Context, place: Place, store: () => void): void {
  const { code } = context;
  const kernel = kernelOf(context);
  const leaves = leavesOf(place.type);
  const isOneScalar = leaves.length === 1 && leaves[0].count === 1;
  if (isOneScalar && !isDebugged(context)) return kernel.isTrial ? undefined : store();
  const [first] = place.stores;
  if (first.kind === "own" || first.kind === "computed")
    throw new Error("an own element is not scattered to");
  const key = first.kind === "element" ? first.plane : first;
  const length = key.kind === "plane" ? key.layers : key.kind === "array" ? key.length : key.scalars.length;
  const places = length / leaves[0].count;
  const shapes = kernel.claims.get(key) ?? new Map<string, Plane>();
  const shape = `${leaves.length} ${places}`;
  const layout =
    key.kind === "plane"
      ? { layers: places, grid: key.grid, stagger: key.stagger }
      : { layers: 1, grid: { name: "entries", size: [int(places)] }, stagger: [false] };
  const plane = shapes.get(shape) ?? { kind: "plane", name: "claims", type: "long", ...layout };
  kernel.claims.set(key, shapes.set(shape, plane));
  const where =
    first.kind === "element"
      ? { layer: place.index, indices: first.indices }
      : { layer: int(0), indices: [place.index] };
  const mark = { kind: "element", plane, ...where } as const;
  const number = cellNumber(kernel.domain);
  if (kernel.isTrial) return code.add({ kind: "store", to: mark, value: number, atomic: "max" });
  const winner = load(code, "winner", "long", mark);
  if (!isDebugged(context)) return code.when(compare("==", winner, number), store);
  const target = describeTarget(first, place.span);
  const rival = listOf(cellOf(kernel.domain, winner));
  const format = `two cells store to one element: cell (${rival.format}) also stores to ${target.format}`;
  code.check(compare("==", winner, number), place.span, format, [...rival.values, ...target.values]);
  store();
}

/** The inverse of `cellNumber`. */
function cellOf(domain: Domain, number: Expression): Expression[] {
  return domain.stagger.map((_, axis) =>
    binary("%", binary("/", number, elementsBelow(domain, axis)), convert("long", extent(domain, axis))),
  );
}
