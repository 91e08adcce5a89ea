/** What a thread of a plain kernel has of each reduction. Sums follow the order of sum_order.h. */
import type { Reduction } from "../../ir/ir.ts";
import { HEADER } from "../../llvm/abi.ts";
import type { KernelFrame } from "../../llvm/frame.ts";
import { combineTerms, reductionIdentity } from "../../llvm/plain-cell.ts";
import type { Value } from "../../llvm/unit.ts";
import type { Device } from "../device.ts";
import { pairwise } from "../sum-tree.ts";
import type { Leaf } from "./threads.ts";

/** Takes the terms of each cell of a run, in the order of the reductions. */
export type OnTerms = (cells: readonly (readonly Value[])[]) => void;

export class Totals {
  private readonly reductions: readonly Reduction[];
  /** Per reduction, a slot. A sum's is for one leaf. */
  private readonly totals: readonly Value[];

  constructor(
    private readonly device: Device,
    private readonly frame: KernelFrame,
  ) {
    this.reductions = frame.layout.kernel.reductions;
    this.totals = this.identities().map((identity) => device.unit.slot(identity));
  }

  ofLeaf({ index, isOwn }: Leaf, emitRows: () => void): void {
    const { device, frame } = this;
    const { unit } = device;
    const { long } = unit;
    const sums = this.totals.filter((_, n) => this.reductions[n].operator === "sum");
    for (const sum of sums) unit.builder.CreateStore(device.arithmetic.constant("double", -0), sum);
    emitRows();
    unit.when(isOwn, () =>
      sums.forEach((sum, n) => {
        const at = long.add(index, long.multiply(frame.word(HEADER.leafCount), n));
        device.storeLeaf(frame.word(HEADER.leaves), at, unit.read(sum));
      }),
    );
  }

  /** The run need not give its terms. With a sum, the whole block comes here. */
  ofRow(emitRun: (onTerms: OnTerms) => void): void {
    const { device, reductions, totals } = this;
    const { unit } = device;
    const combine = (n: number) => (a: Value, b: Value) =>
      combineTerms(device.arithmetic, reductions[n], a, b);
    const ofRun = this.identities().map((identity) => unit.slot(identity));
    emitRun((cells) =>
      ofRun.forEach((slot, n) => {
        const terms = cells.map((terms) => terms[n]);
        unit.builder.CreateStore(pairwise(terms, combine(n)), slot);
      }),
    );
    const lanesOfLeaf = 4 / this.frame.layout.threadCells.run;
    reductions.forEach(({ operator }, n) => {
      const own = unit.read(ofRun[n]);
      const term = operator === "sum" ? device.acrossLanes("double", own, lanesOfLeaf, combine(n)) : own;
      unit.builder.CreateStore(combine(n)(unit.read(totals[n]), term), totals[n]);
    });
  }

  /** Of the reductions that are no sums. The whole block comes here. */
  contribute(results: Value): void {
    const { device } = this;
    this.reductions.forEach((reduction, n) => {
      if (reduction.operator === "sum") return;
      const result = device.global.pointer("long", results, n);
      device.contributeAsBlock(reduction, device.unit.read(this.totals[n]), result);
    });
  }

  private identities(): readonly Value[] {
    return this.reductions.map((reduction) => reductionIdentity(this.device.arithmetic, reduction));
  }
}
