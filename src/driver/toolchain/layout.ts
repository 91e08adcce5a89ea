/** Asks each target for its schedules and tilings. None of that needs LLVM. */
import { cpuSchedules } from "../../cpu/schedules.ts";
import type { Kernel, Module } from "../../ir/ir.ts";
import { layOut, type ProgramLayout } from "../../llvm/abi.ts";
import type { Tiling } from "../../llvm/tiled-abi.ts";
import { listingOf } from "../../passes/ranks/companions.ts";
import type { Sweep } from "../../ir/sweep/sweep.ts";
import { plainCost } from "../../ptx/stream/cost.ts";
import { gpuSchedules, type StreamSchedule } from "../../ptx/stream/schedules.ts";
import { tilingOf } from "../../ptx/tiled/shapes.ts";
import { isBuiltIn } from "../explain/ranks.ts";
import type { CompileOptions } from "../options.ts";

export function layoutFor(
  module: Module,
  { level, fp, mpi, warp }: CompileOptions,
): ProgramLayout<StreamSchedule> {
  const tiling = (kernel: Kernel): Tiling | undefined =>
    level === 2 ? tilingOf(kernel, fp !== "fast") : undefined;
  const gpu = (sweep: Sweep): readonly StreamSchedule[] =>
    gpuSchedules(sweep, { lanes: warp, inSlab: mpi ?? false });
  const listing = mpi ? listingOf(module, isBuiltIn) : undefined;
  return { ...layOut(module, { warp, gpu, plain: plainCost, cpu: cpuSchedules, tiling }, listing), mpi };
}
