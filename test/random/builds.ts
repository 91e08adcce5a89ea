/** The two ways to make a random program's executables: as `scoutc` does, or with no more than its runs need. */
import { writeFileSync } from "node:fs";
import { type CompileOptions, DEFAULT_OPTIONS } from "../../src/driver/options.ts";
import type { Module } from "../../src/ir/ir.ts";
import { simulatedGpu } from "../simulator/build.ts";
import { leanLinker } from "../support/lean-build.ts";
import { installation, tryCompile } from "../support/scout.ts";

export interface Order extends Pick<CompileOptions, "level" | "mpi">, Partial<Pick<CompileOptions, "warp">> {
  readonly path: string;
  /** Whether it is to run on the simulated GPU too. */
  readonly simulate: boolean;
  /** Whether it is to run through OpenCL too. */
  readonly opencl?: boolean;
  /** For a real GPU. A quick build makes none itself. */
  readonly ptx?: string;
}

export async function buildInFull(file: string, { path, simulate, ...options }: Order): Promise<void> {
  const extraGpu = simulate ? simulatedGpu(installation) : undefined;
  const { product, messages } = await tryCompile({ file }, { ...options, extraGpu });
  if (product === undefined) throw new Error(`the program does not compile:\n${messages}`);
  writeFileSync(path, product, { mode: 0o755 });
}

/** At `-O0` the kernels are scalar and LLVM does not optimise them, so the reference depends on neither. */
export async function buildQuickly(lowered: Module, cpuLevel: number, order: Order): Promise<void> {
  const { path, level } = order;
  const link = await leanLinker(lowered, {
    ...DEFAULT_OPTIONS,
    ...order,
    verify: true,
    optimised: level > 0 ? ["cpu"] : [],
    store: `${path}-build`,
  });
  await link(level > 0 ? cpuLevel : 0, path);
}
