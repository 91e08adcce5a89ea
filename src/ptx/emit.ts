/** The GPU target: every kernel of a program, as LLVM IR. */
import type { Module } from "../ir/ir.ts";
import { hasSum } from "../ir/sweep/sweep.ts";
import { distinctKernels, type ProgramLayout } from "../llvm/abi.ts";
import { Library } from "../llvm/library.ts";
import { gpuScheduleName } from "../llvm/sweep-abi.ts";
import { Unit } from "../llvm/unit.ts";
import { SCOUT_MAX_WORDS } from "../runtime/abi/gpu.ts";
import { Device, type GpuKernel, type Words } from "./device.ts";
import { RARE_DIVISIONS } from "./division.ts";
import { fftKernels } from "./fft/kernels.ts";
import { linesKernel } from "./lines/kernel.ts";
import { NVPTX } from "./nvptx.ts";
import { plainKernel } from "./plain/kernel.ts";
import type { GpuPlatform } from "./platform.ts";
import { sortKernels } from "./sort.ts";
import { streamKernel } from "./stream/kernel.ts";
import type { StreamSchedule } from "./stream/schedules.ts";
import { STRIDED_COPY } from "./strided-copy.ts";
import { sumTreeKernel } from "./sum-tree.ts";
import { tiledKernels } from "./tiled/kernel.ts";

function defineKernel(device: Device, kernel: GpuKernel): void {
  const { unit, global } = device;
  unit.define(unit.function(kernel.name), ([words]) => {
    const direct: Words = (index) => unit.builder.CreateExtractValue(words, [index]);
    const indirect: Words = (index) => global.load("long", global.pointer("long", direct(0), index));
    const given = kernel.words > SCOUT_MAX_WORDS ? indirect : direct;
    const awaited = new Map(kernel.futures?.map((index) => [index, device.bitsOf(given(index))]));
    kernel.emit(device, (index) => awaited.get(index) ?? given(index));
    unit.builder.CreateRetVoid();
  });
}

export function emitGpu(
  module: Module,
  layout: ProgramLayout<StreamSchedule>,
  platform: GpuPlatform = NVPTX,
): string {
  const kernels = distinctKernels(layout.kernels).flatMap((kernel) =>
    kernel.chain
      ? [linesKernel(layout, kernel)]
      : [plainKernel(layout, kernel), ...tiledKernels(layout, kernel)],
  );
  if ([...layout.kernels.keys()].some(({ reductions }) => hasSum(reductions)))
    kernels.push(sumTreeKernel(layout.warp));
  if (!layout.mpi && module.procedures.some(({ standIn }) => standIn))
    kernels.push(...sortKernels(layout.warp));
  kernels.push(...fftKernels(module));
  if (module.exports || module.externals?.length || layout.mpi) kernels.push(STRIDED_COPY);
  for (const { index, gpu } of layout.sweeps)
    for (const [n, schedule] of gpu.entries())
      kernels.push(streamKernel(gpuScheduleName(index, n, schedule), schedule.tiling, layout.mpi));
  const declarations = kernels.map((kernel) => ({
    ...kernel,
    words: kernel.words > SCOUT_MAX_WORDS ? 1 : kernel.words,
  }));
  const unit = new Unit(
    `${platform.prelude(layout.warp)}\n${RARE_DIVISIONS}\n${platform.declareKernels(declarations)}`,
  );
  const device = new Device(new Library(unit, module), layout.warp);
  for (const kernel of kernels) defineKernel(device, kernel);
  return unit.finish();
}
