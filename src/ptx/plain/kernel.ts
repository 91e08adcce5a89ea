/**
 * A forall as a kernel of its own. A thread takes a short, aligned run of cells along x (run.ts), in one row or in each
 * row of a band along the last axis. devices/gpu/launch.c chooses the launch's shape and the band's length.
 */
import type { Kernel } from "../../ir/ir.ts";
import { hasSum } from "../../ir/sweep/sweep.ts";
import { someStatement } from "../../ir/walk.ts";
import { HEADER, REPORT, type KernelLayout, type ProgramLayout } from "../../llvm/abi.ts";
import { reportPointer, type KernelFrame } from "../../llvm/frame.ts";
import { emitPlainCell } from "../../llvm/plain-cell.ts";
import { canDeferStores } from "../../llvm/row-accesses.ts";
import type { Unit, Value } from "../../llvm/unit.ts";
import { SCOUT_BLOCK_THREADS } from "../../runtime/abi/gpu.ts";
import type { Device, GpuKernel } from "../device.ts";
import { divideQuickly } from "../division.ts";
import { workspaceEntries } from "../workspace.ts";
import { interiorOf } from "./interior.ts";
import { CellWithLoops } from "./loads-ahead.ts";
import { Run } from "./run.ts";
import { Threads, type Share } from "./threads.ts";
import { Totals } from "./totals.ts";

export function plainKernel(program: ProgramLayout, layout: KernelLayout): GpuKernel {
  return {
    name: layout.name,
    words: layout.words + Math.sign(layout.workspaceBytes),
    futures: [...layout.scalars].filter(([{ future }]) => future).map(([, word]) => word),
    cooperative: layout.kernel.reductions.length > 0,
    threads: SCOUT_BLOCK_THREADS,
    residentBlocks: residentBlocksOf(layout),
    emit: (device, word) => {
      const arrayEntry =
        layout.workspaceBytes > 0 ? workspaceEntries(device, layout, word(layout.words)) : undefined;
      const { library, global: memory } = device;
      const frame = { library, memory, program, layout, word, arrayEntry, operation: divideQuickly };
      new PlainKernel(device, frame).emit();
    },
  };
}

/**
 * A loop gains from all the registers that it can get. Left to itself, the assembler saves registers by waiting for some
 * loads before it makes the next. A light run does better with the 80 that three blocks leave it, and any other might spill.
 */
function residentBlocksOf({ kernel, threadCells }: KernelLayout): GpuKernel["residentBlocks"] {
  if (!canDeferStores(kernel)) return 1;
  return threadCells.isLight ? 3 : "any";
}

/** The host learns of a failure late, and a loop over what the failed kernel left might never end. */
export function mayRun(frame: KernelFrame): Value {
  const { unit } = frame.library;
  if (!someStatement(frame.layout.kernel.body, ({ kind }) => kind === "loop")) return unit.builder.getTrue();
  const site = frame.memory.load("long", reportPointer(frame, REPORT.failedSite));
  return unit.long.equal(site, 0);
}

class PlainKernel {
  private readonly unit: Unit;
  private readonly kernel: Kernel;
  private readonly threads: Threads;
  private readonly totals: Totals;

  constructor(
    private readonly device: Device,
    private readonly frame: KernelFrame,
  ) {
    this.unit = device.unit;
    this.kernel = frame.layout.kernel;
    this.threads = new Threads(device, frame);
    this.totals = new Totals(device, frame);
  }

  emit(): void {
    const { unit, threads, totals } = this;
    threads.forEachShare((share) => {
      // Lanes add up a sum by shuffles, so no thread may leave.
      if (hasSum(this.kernel.reductions)) return totals.ofLeaf(share.leaf!, () => this.take(share));
      const interior = interiorOf(this.device, this.frame, share.first);
      const take = (): void => this.take(share);
      unit.when(share.hasCells, () =>
        interior
          ? unit.when(interior.holds, () => this.take({ ...share, isInterior: true }, interior.body), take)
          : take(),
      );
    });
    totals.contribute(this.frame.word(HEADER.results));
  }

  private take(share: Share, body = this.kernel.body): void {
    const { device, frame, unit, threads, totals } = this;
    const run = canDeferStores(this.kernel) ? new Run(device, frame, share, body) : undefined;
    threads.forEachRow(share, (first, isInPart) =>
      totals.ofRow((onTerms) =>
        unit.when(unit.builder.CreateAnd(isInPart, mayRun(frame)), () =>
          run
            ? run.emit(first, onTerms)
            : emitPlainCell(frame, first, (terms) => onTerms([terms]), CellWithLoops),
        ),
      ),
    );
  }
}
