/** How thoroughly the program of a seed is built and run. The dear parts fall to a share of the seeds. */
import type { WarpWidth } from "../../src/llvm/warps.ts";
import { HIGHEST_CPU_LEVEL } from "../support/lean-build.ts";
import { Dice } from "./generator/dice.ts";

export interface Treatment {
  /** The one x86 level to compile for. Without it, the program is built just as `scoutc` builds it. */
  readonly cpuLevel?: number;
  /** With which it is also built for MPI, if at all. */
  readonly mpiLevel?: 0 | 2;
  readonly warp: WarpWidth;
  /** Whether it also runs on a real OpenCL driver. */
  readonly opencl?: boolean;
}

export interface Shares {
  /** One seed in so many is built in full; 0 for none. */
  readonly full: number;
  readonly mpi: number;
  /** With `--warp=64`. */
  readonly wide: number;
  readonly opencl?: number;
}

export function treatmentOf(seed: number, { full, mpi, wide, opencl = 0 }: Shares): Treatment {
  const dice = new Dice(seed);
  const cpuLevel = Math.min(dice.pick([0, 1, 1, 1, 2, 2, 2]), HIGHEST_CPU_LEVEL);
  const mpiLevel = dice.pick([0, 2, 2, 2, 2] as const);
  return {
    cpuLevel: seed % full === 0 ? undefined : cpuLevel,
    mpiLevel: seed % mpi === 0 ? mpiLevel : undefined,
    warp: seed % wide === 0 ? 64 : 32,
    opencl: seed % opencl === 0,
  };
}
