/** Decides whether a march along x runs as vector code, in which each lane follows one row. */
import { position, variable } from "../ir/build.ts";
import type { Kernel, Neighbour, Statement, Variable } from "../ir/ir.ts";
import { isSimple, writes } from "../ir/lines/chain.ts";
import { neighboursIn } from "../ir/plane-uses.ts";
import { rewriteExpressions } from "../ir/walk.ts";
import type { KernelLayout } from "../llvm/abi.ts";
import { BYTES } from "../numeric/scalar.ts";
import { findShapes, type Shapes } from "./shapes.ts";

export interface RowMarch {
  /** The kernel's, with x and y exchanged in positions and `outside` tests, since lanes lie along the first axis. */
  readonly body: readonly Statement[];
  /** Stands for the lanes' y, which need not be consecutive. */
  readonly row: Variable;
  readonly shapes: Shapes;
  /** As in a VectorPlan. */
  readonly laneBytes: number;
}

/** How many turns before the march wrote what is read. 0 for an old value. */
export function turnsBehind(kernel: Kernel, read: Neighbour): number {
  return writes(kernel, read) ? Math.max(-read.offsets[0] * kernel.march!.direction, 0) : 0;
}

/** Outputs reach memory some turns late, so no edge rule may lead to one. */
function isKnownInTime(kernel: Kernel, read: Neighbour): boolean {
  const [rule] = read.rules;
  if (rule === "inside" || !writes(kernel, read)) return true;
  const turns = turnsBehind(kernel, read);
  return turns === 0 ? rule === "clamp" : turns === 1 && !(rule === "circular" && kernel.stagger[0]);
}

export function planRowMarch({ kernel, strided }: KernelLayout): RowMarch | undefined {
  if (kernel.grid.size.length < 2 || strided[0] || !isSimple(kernel)) return undefined;
  if (!neighboursIn(kernel).every((read) => isKnownInTime(kernel, read))) return undefined;
  const row = variable("row", "int");
  const body = rewriteExpressions(kernel.body, (part) => {
    if (part.kind === "position" && part.axis < 2) return part.axis === 0 ? position(1) : row;
    return part.kind === "outside" && part.axis < 2 ? { ...part, axis: 1 - part.axis } : part;
  });
  const results = kernel.outputs.map(({ value }) => value);
  const shapes = findShapes({ body, inputs: [row], results, interior: false });
  // A `double` thus takes two registers, whose recurrences hide each other's latency.
  return { body, row, shapes, laneBytes: BYTES.float };
}
