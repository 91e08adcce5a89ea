/** What one compilation is asked to make, and how. */
import { MACHINE_NAMES, type MachineName, MACHINES } from "../llvm/machines/index.ts";
import { NVIDIA_WARP, type WarpWidth } from "../llvm/warps.ts";
import type { GpuPlatform } from "../ptx/platform.ts";
import type { PullbackRequest } from "../sema/pullback.ts";

export const TEXT_FORMS = ["ast", "ir", "llvm", "llvm-gpu", "ptx", "opencl", "asm", "sass"] as const;
export const FLOATING_POINT_MODES = ["default", "strict", "fast"] as const;

export type TextForm = (typeof TEXT_FORMS)[number];
export type FloatingPointMode = (typeof FLOATING_POINT_MODES)[number];
export type Level = 0 | 1 | 2;

export interface CompileOptions {
  /** What to make; `check` makes only diagnostics. */
  readonly goal: "check" | "explain" | "executable" | TextForm;
  /** Gives the text of the goal `explain` beside an executable or a library. */
  readonly alsoExplain?: boolean;
  /** Compiles the exported functions instead of `main`, and makes a library instead of an executable. */
  readonly library?: boolean;
  /** The library holds only the backward half of this function. */
  readonly pullback?: PullbackRequest;
  /** Makes an executable that runs as MPI ranks. */
  readonly mpi?: boolean;
  /** The sources, objects and libraries in which `extern` functions are found. */
  readonly link?: readonly string[];
  /** That the product is to run on. */
  readonly machine: MachineName;
  readonly level: Level;
  /** Adds line tables, and checks for NaNs and clashing stores. The level must be 0. */
  readonly debug?: boolean;
  readonly fp: FloatingPointMode;
  /** The lanes of a warp in the GPU's kernels. Only NVIDIA's width gives PTX. */
  readonly warp: WarpWidth;
  readonly defines: ReadonlyMap<string, string>;
  /** For the goal `ir`: a pass, or `lower` for the IR before any. */
  readonly printAfter?: string;
  /** Whether to verify the IR after lowering and after each pass. */
  readonly verify: boolean;
  readonly extraGpu?: ExtraGpu;
}

/** Another platform for which an executable's kernels are built as well, such as a simulated GPU. */
export interface ExtraGpu {
  readonly platform: GpuPlatform;
  /** Takes the kernels' LLVM IR for that platform, and their PTX. Gives what the executable is to hold as its PTX. */
  build(llvm: string, ptx: Promise<string>): Promise<string>;
}

/** The one that the compiler runs on. Set-up has refused any other. */
export const OWN_MACHINE = MACHINE_NAMES.find((name) => MACHINES[name].nodeArch === process.arch)!;

export const DEFAULT_OPTIONS: CompileOptions = {
  goal: "executable",
  machine: OWN_MACHINE,
  level: 2,
  fp: "default",
  warp: NVIDIA_WARP,
  defines: new Map(),
  verify: false,
};
