/** What the compiler knows of a machine that its programs run on. For the runtime, see src/runtime/os. */

export interface InstructionSet {
  readonly name: string;
  /** Of the vectors that kernels compute on. */
  readonly vectorBytes: number;
  /** Which stores can leave out lanes: none, those of wider types than bytes, or any and at no cost. */
  readonly maskedStores: "none" | "wide" | "free";
  /** Whether one instruction packs a mask's lanes into the bits of an integer. */
  readonly packsMasks: boolean;
  /** By a vector's bytes: the intrinsic that picks any of its words for each place, and their type there. */
  readonly permutes: Readonly<Record<number, readonly [string, string] | undefined>>;
  /** The intrinsic that orders stores past the caches, if the runtime's releases do not. */
  readonly storeFence?: string;
  readonly attributes: string;
}

/** The set for a kernel that runs as scalar code, and for one that can use vectors. */
export interface CpuLevel {
  readonly scalar: InstructionSet;
  readonly vector?: InstructionSet;
}

export interface Machine {
  /** As `uname -m` and `process.arch` name its processor. */
  readonly processor: string;
  readonly nodeArch: string;
  /** The `e_machine` of its ELF files. */
  readonly elfNumber: number;
  readonly triple: string;
  readonly dataLayout: string;
  /** One for each of the runtime's SCOUT_CPU_LEVELS. */
  readonly levels: readonly [CpuLevel, CpuLevel, CpuLevel];
  /** Rewrites the LLVM IR that its back end would translate wrongly. */
  readonly repair: (llvm: string) => string;
}

export function preludeOf({ dataLayout, triple }: Machine): string {
  return `target datalayout = "${dataLayout}"\ntarget triple = "${triple}"`;
}
