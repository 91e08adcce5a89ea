/** The limits of each target on a sweep, and the flags that `opt` and `llc` get for it. */
import { CPU_LIMITS } from "../../cpu/limits.ts";
import { MACHINES } from "../../llvm/machines/index.ts";
import { GPU_LIMITS } from "../../ptx/limits.ts";
import type { CompileOptions } from "../options.ts";

export type Target = "host" | "cpu" | "gpu";

export const SWEEP_LIMITS = [GPU_LIMITS, CPU_LIMITS];

export interface LlvmArguments {
  readonly opt: readonly string[];
  readonly llc: readonly string[];
}

/** Fused multiply-adds are explicit in the IR, so LLVM may make no others unless the user gives up equal bits. */
const EXACT = ["-fp-contract=off"];
const FAST = ["-fp-contract=fast"];
const GPU_EXACT = [...EXACT, "-nvptx-fma-level=0"];
const GPU_FAST = [...FAST, "-nvptx-fma-level=2", "-nvptx-prec-divf32=1", "-nvptx-prec-sqrtf32=0"];

/** LLVM combines instructions in eight passes, and would repeat each over a whole function only to see that it is done. */
const KERNEL_PASSES = ["-O2", "-instcombine-max-iterations=1"];

/**
 * PTX has no syntax for a file's folder, allows only ASCII even in the comments that would name a file, and
 * holds the index of names that LLVM makes only from version 7.5 on.
 */
const GPU_LINES = ["-dwarf-directory=false", "-asm-verbose=false", "-mattr=+ptx75"];

/**
 * LLVM's loop passes take time with the square of a function's length. So long functions get only a few passes
 * that take linear time, and are then hidden from the rest.
 */
function sparing(longFunctions: readonly string[]): string[] {
  const marks = longFunctions.flatMap((name) => [`${name}:noinline`, `${name}:optnone`]);
  return [
    "-passes=always-inline,function(sroa,early-cse,simplifycfg),default<O1>",
    ...marks.map((mark) => `-force-attribute=${mark}`),
  ];
}

/** Scout's level chooses Scout's passes. Kernels get the same treatment from LLVM at every level. */
export function llvmArguments(
  target: Target,
  { fp, debug, machine }: Pick<CompileOptions, "fp" | "debug" | "machine">,
  longFunctions: readonly string[] = [],
): LlvmArguments {
  const fast = fp === "fast";
  const forMachine = [`-mtriple=${MACHINES[machine].triple}`, "-relocation-model=pic"];
  switch (target) {
    case "host": {
      const level = debug ? "-O0" : "-O1";
      const opt = debug || longFunctions.length === 0 ? [level] : sparing(longFunctions);
      return { opt, llc: [level, ...forMachine, ...(fast ? FAST : EXACT)] };
    }
    case "cpu":
      return { opt: KERNEL_PASSES, llc: ["-O2", ...forMachine, ...(fast ? FAST : EXACT)] };
    case "gpu":
      return {
        opt: [...KERNEL_PASSES, "-vectorize-slp=false"],
        llc: [
          "-O2",
          "-mcpu=sm_75",
          "-mattr=+ptx70",
          ...(debug ? GPU_LINES : []),
          ...(fast ? GPU_FAST : GPU_EXACT),
        ],
      };
  }
}
