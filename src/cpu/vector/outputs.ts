/**
 * Stores a vector's outputs. Where the runtime says that the rows come from memory, it also prefetches along each
 * stream, since the processor follows too few by itself, and may write past the caches, which saves reading the old lines.
 */
import type { Neighbour } from "../../ir/ir.ts";
import { isOwnElement } from "../../ir/plane-uses.ts";
import type { Value } from "../../llvm/unit.ts";
import { BYTES, type ScalarType } from "../../numeric/scalar.ts";
import { SCOUT_CACHE_LINE } from "../../runtime/abi/kernels.ts";
import type { Box } from "../box.ts";
import type { VectorPlan } from "../plan.ts";
import { prefetch } from "../prefetch.ts";
import type { Lanes } from "./lanes.ts";
import type { Row } from "./row.ts";

export class Outputs {
  private readonly leadingReads: readonly Neighbour[];
  /** The places of the outputs whose old lines the kernel does not read. */
  private readonly fresh: readonly number[];
  private readonly bypassing: readonly number[];

  constructor(
    private readonly box: Box,
    private readonly lanes: Lanes,
    private readonly plan: VectorPlan,
  ) {
    const { kernel, planes } = box.layout;
    const inPlace = planes.filter((use) => use.reads && !use.readsAround).map(({ plane }) => plane);
    this.leadingReads = box.streams.reads.map((_, stream) => this.leadingRead(stream));
    this.fresh = [...kernel.outputs.keys()].filter((n) => !inPlace.includes(kernel.outputs[n].plane));
    // Part of a line would be written to memory by itself.
    this.bypassing = this.fresh.filter(
      (n) => this.vectorBytes(kernel.outputs[n].plane.type) >= SCOUT_CACHE_LINE,
    );
  }

  store(row: Row, x: Value, values: readonly Value[], mask?: Value): void {
    const { box, lanes, bypassing } = this;
    const { unit, memory } = box;
    const types = box.layout.kernel.outputs.map(({ plane }) => plane.type);
    const place = (n: number): Value => memory.advance(types[n], row.destination(n), x);
    const storeAll = (): void => types.forEach((type, n) => lanes.store(type, place(n), values[n], mask));
    // Rows that run in pairs have three masked copies of their body, for few vectors.
    if (!this.plan.prefetches || (mask && this.plan.rows === 2)) return storeAll();
    const done = unit.block("stored");
    unit.when(unit.builder.CreateNot(box.hasTraffic("cached")), () => {
      for (const read of this.leadingReads) this.prefetch(read.type, row.source(read), x);
      if (bypassing.length > 0)
        unit.when(box.hasTraffic("bypass"), () =>
          unit.when(mask ? lanes.all(mask) : unit.builder.getTrue(), () => {
            types.forEach((type, n) =>
              bypassing.includes(n)
                ? lanes.storePastCaches(type, place(n), values[n])
                : lanes.store(type, place(n), values[n]),
            );
            unit.jump(done);
          }),
        );
      unit.when(bypassing.length > 0 ? box.hasTraffic("memory") : unit.builder.getTrue(), () => {
        for (const n of this.fresh) this.prefetch(types[n], row.destination(n), x);
      });
    });
    storeAll();
    unit.continueAt(done);
  }

  /** Stores past the caches may keep no order with the one that tells another thread of them. */
  finish(): void {
    const { unit } = this.box;
    const { storeFence } = this.lanes.width.set;
    if (storeFence && this.plan.prefetches && this.bypassing.length > 0)
      unit.when(this.box.hasTraffic("bypass"), () => unit.call(unit.declare(storeFence, "void", [])));
  }

  /** The one that meets each row first. Where flags choose, the cell's own value is taken to be the rare choice. */
  private leadingRead(stream: number): Neighbour {
    const reads = [...this.box.streams.indexOf].filter(([, index]) => index === stream).map(([read]) => read);
    const isRare = (read: Neighbour): number =>
      Number(this.plan.shortcut?.flagReads !== undefined && isOwnElement(read));
    const further = (a: Neighbour, b: Neighbour, axis: number): number =>
      (b.offsets.at(axis) ?? 0) - (a.offsets.at(axis) ?? 0);
    return reads.sort((a, b) => isRare(a) - isRare(b) || further(a, b, 2) || further(a, b, 1))[0];
  }

  private prefetch(type: ScalarType, start: Value, x: Value): void {
    const { box } = this;
    const first = box.memory.cast(box.memory.advance(type, start, box.unit.long.add(x, box.lead)), "i8");
    for (let bytes = 0; bytes < this.vectorBytes(type); bytes += SCOUT_CACHE_LINE)
      prefetch(box, box.memory.advance("byte", first, bytes), "first");
  }

  private vectorBytes(type: ScalarType): number {
    return this.lanes.count * BYTES[type];
  }
}
