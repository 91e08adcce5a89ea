/** Which planes a kernel reads and writes, and how much of each. */
import { restoresPlanes } from "./checkpoints.ts";
import type { Element, Kernel, Launch, Neighbour, Plane, Statement, StatementOf } from "./ir.ts";
import { addressOf, forEachExpression, forEachStatement, someStatement } from "./walk.ts";

/** How a kernel uses one plane. */
export interface PlaneUse {
  readonly plane: Plane;
  /** It needs a view of the old values. */
  reads: boolean;
  readsAround: boolean;
  writes: boolean;
  /** Every layer of every element in the part is stored, and no other element. */
  overwrites: boolean;
  /** What its outputs say of the elements outside the part. */
  unreadMargin: boolean;
  zeroMargin: boolean;
}

export type Gather = StatementOf<"load"> & { readonly from: Element };
export type Scatter = StatementOf<"store"> & { readonly to: Element };

export function isGather(statement: Statement): statement is Gather {
  return statement.kind === "load" && statement.from.kind === "element";
}

export function isScatter(statement: Statement): statement is Scatter {
  return statement.kind === "store" && statement.to.kind === "element";
}

/** Of a cell's statement: whether anything outside the cell can tell that it has run. */
export function hasEffect(statement: Statement): boolean {
  return statement.kind === "print" || (statement.kind === "store" && statement.to.kind !== "entry");
}

export function isOwnElement(read: Neighbour): boolean {
  return read.offsets.every((offset, axis) => offset === 0 && read.rules[axis] === "inside");
}

export function neighboursIn({ body }: Pick<Kernel, "body">): readonly Neighbour[] {
  const reads: Neighbour[] = [];
  forEachExpression(body, (read) => read.kind === "neighbour" && reads.push(read));
  return reads;
}

export function scattersOf(kernel: Kernel): readonly Element[] {
  const found: Element[] = [];
  forEachStatement(kernel.body, (statement) => {
    if (isScatter(statement)) found.push(statement.to);
  });
  return found;
}

/** Whether a cell's only effect is its outputs, so that several cells can be computed before any is stored. */
export function onlyHasOutputs({ body }: Kernel): boolean {
  return !someStatement(body, (statement) => {
    const { kind } = statement;
    return kind === "loop" || kind === "print" || kind === "store" || addressOf(statement)?.kind === "own";
  });
}

/** Passes ask often, and a kernel never changes. */
const knownUses = new WeakMap<Kernel, readonly PlaneUse[]>();

/** In the order of first use. */
export function planeUsesOf(kernel: Kernel): readonly Readonly<PlaneUse>[] {
  if (!knownUses.has(kernel)) knownUses.set(kernel, kernel.chain?.uses ?? findUses(kernel));
  return knownUses.get(kernel)!;
}

function findUses(kernel: Kernel): readonly PlaneUse[] {
  const uses = new Map<Plane, PlaneUse>();
  const use = (plane: Plane): PlaneUse => {
    if (!uses.has(plane))
      uses.set(plane, {
        plane,
        reads: false,
        readsAround: false,
        writes: false,
        overwrites: false,
        unreadMargin: false,
        zeroMargin: false,
      });
    return uses.get(plane)!;
  };
  forEachExpression(kernel.body, (expression) => {
    if (expression.kind !== "neighbour" && expression.kind !== "shifted") return;
    use(expression.plane).reads = true;
    if (expression.kind === "shifted" || !isOwnElement(expression)) use(expression.plane).readsAround = true;
  });
  forEachStatement(kernel.body, (statement) => {
    const address = addressOf(statement);
    if (!address || address.kind === "entry") return;
    if (statement.kind === "load" && address.kind === "element")
      Object.assign(use(address.plane), { reads: true, readsAround: true });
    else use(address.plane).writes = true;
  });
  const storedLayers = new Map<Plane, number>();
  for (const { plane } of kernel.outputs) storedLayers.set(plane, (storedLayers.get(plane) ?? 0) + 1);
  for (const [plane, layers] of storedLayers)
    Object.assign(use(plane), { writes: true, overwrites: layers === plane.layers });
  for (const { plane, margin } of kernel.outputs)
    if (margin) use(plane)[margin === "zero" ? "zeroMargin" : "unreadMargin"] = true;
  return [...uses.values()];
}

/** The planes that it writes, but does not scatter to. */
export function ownElementsWrittenBy(kernel: Kernel): readonly Plane[] {
  const scattered = scattersOf(kernel).map(({ plane }) => plane);
  return planeUsesOf(kernel).flatMap(({ plane, writes }) =>
    writes && !scattered.includes(plane) ? plane : [],
  );
}

const ONLY_READING: readonly Statement["kind"][] = [
  "load",
  "upload",
  "download",
  "writeFile",
  "writePicture",
  "planeToArray",
];

/** The planes whose values the statement itself, or its kernels, may change. */
export function planesWrittenBy(statement: Statement): readonly Plane[] {
  if (ONLY_READING.includes(statement.kind)) return [];
  if (statement.kind === "share") return [statement.to];
  if (statement.kind === "checkpoint" && !restoresPlanes(statement)) return [];
  if (statement.kind !== "launch") return planesUsedBy(statement);
  return planeUsesOf(statement.kernel).flatMap(({ plane, writes }) => (writes ? plane : []));
}

/** By the statement itself, or by its kernels. */
export function planesUsedBy(statement: Statement): readonly Plane[] {
  switch (statement.kind) {
    case "load":
      return statement.from.kind === "entry" ? [] : [statement.from.plane];
    case "store":
      return statement.to.kind === "entry" ? [] : [statement.to.plane];
    case "share":
      return [statement.to, statement.from];
    case "swap":
      return [statement.first, statement.second];
    case "launch":
      return planeUsesOf(statement.kernel).map(({ plane }) => plane);
    case "step":
      return [
        ...new Set(
          statement.sweep.stages.flatMap((stage) =>
            planesUsedBy(stage.kind === "launch" ? { ...stage, results: [] } : stage),
          ),
        ),
      ];
    case "fft":
    case "checkpoint":
    case "readFile":
    case "writeFile":
      return statement.planes;
    case "callExternal":
      return statement.arguments.filter((argument) => argument.kind === "plane");
    case "call":
      return statement.arguments.filter((argument) => argument.kind === "plane");
    default:
      return "plane" in statement && statement.kind !== "create" ? [statement.plane] : [];
  }
}

/** The launch, with a copy of each of its planes to the device before it and back after it. */
export function withTransfers(launch: Launch): Statement[] {
  const { span } = launch.kernel;
  const each = (kind: "upload" | "download"): Statement[] =>
    planesUsedBy(launch).map((plane) => ({ kind, plane, span }));
  return [...each("upload"), launch, ...each("download")];
}
