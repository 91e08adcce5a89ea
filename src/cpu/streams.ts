/** The layers that a kernel reads at constant offsets or stores as outputs, each reached through a ScoutCpuStream. */
import type { Kernel, Neighbour, Plane } from "../ir/ir.ts";
import { forEachExpression } from "../ir/walk.ts";

export interface Streams {
  /** One read of each layer. The outputs' streams follow these. */
  readonly reads: readonly Neighbour[];
  readonly indexOf: ReadonlyMap<Neighbour, number>;
}

export function streamsOf({ body }: Kernel): Streams {
  const reads: Neighbour[] = [];
  const indexOf = new Map<Neighbour, number>();
  const byLayer = new Map<Plane, number[]>();
  forEachExpression(body, (read) => {
    if (read.kind !== "neighbour") return;
    const indices = byLayer.get(read.plane) ?? [];
    byLayer.set(read.plane, indices);
    indices[read.layer] ??= reads.push(read) - 1;
    indexOf.set(read, indices[read.layer]);
  });
  return { reads, indexOf };
}
