/** The planes that a kernel reaches by index, and the kernels with which MPI ranks reach them through lists. */
import type { AtomicOperator, Element, Kernel, Plane } from "./ir.ts";
import { addressOf, forEachStatement } from "./walk.ts";

/** The layouts of the lists, which companions share with the runtime. */
export * from "../runtime/abi/indexed.ts";

export interface IndexedPlane {
  readonly plane: Plane;
  /** A kernel has only one for each plane. */
  readonly access: "load" | "store" | AtomicOperator;
  readonly ordered: boolean;
  readonly elements: Element[];
}

/** In the order of first use. */
export function indexedPlanesOf({ body }: Kernel): readonly IndexedPlane[] {
  const found = new Map<Plane, IndexedPlane>();
  forEachStatement(body, (statement) => {
    const element = addressOf(statement);
    if (element?.kind !== "element") return;
    const [{ plane }, store] = [element, statement.kind === "store" ? statement : undefined];
    const access = store ? (store.atomic ?? "store") : "load";
    if (!found.has(plane))
      found.set(plane, { plane, access, ordered: store?.orderedByRanks ?? false, elements: [] });
    found.get(plane)!.elements.push(element);
  });
  return [...found.values()];
}

/** Together they do the work of one kernel: see src/passes/ranks/companions.ts. */
export interface Companions {
  readonly listed: ReadonlySet<Plane>;
  readonly survey: Kernel;
  readonly finish?: Kernel;
  readonly total?: Kernel;
  /** Whether `finish` has no other effect. */
  readonly onlyChecks: boolean;
  /** Whether a loop holds a gather on which a later one may depend. */
  readonly chases: boolean;
  /** The planes that the runtime provides, with their numbers in a ScoutCompanion. */
  readonly provided: ReadonlyMap<Plane, number>;
}

/** They load and store single elements of any plane for the runtime. */
export interface Couriers {
  readonly loader: Kernel;
  readonly storer: Kernel;
  /** The places, the bits, and all memory as elements of 1, 4 and 8 bytes. */
  readonly planes: readonly Plane[];
}

export interface Listing {
  readonly companions: ReadonlyMap<Kernel, Companions>;
  /** Absent if there are no companions. */
  readonly couriers?: Couriers;
}

/** Those that stand for one kernel. */
export function kernelsOf({ survey, finish, total }: Companions): readonly Kernel[] {
  return [survey, finish, total].filter((kernel) => kernel !== undefined);
}
