/** What the compiler knows of the machine that its programs run on: x86-64 Linux. For the runtime, see src/runtime/os. */

export const MACHINE_PRELUDE = `
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
`;

export const LLC_MACHINE = ["-mtriple=x86_64-unknown-linux-gnu", "-relocation-model=pic"];

export const CACHE_LINE = 64;

export interface InstructionSet {
  readonly name: string;
  readonly registerBytes: number;
  /** Whether a store of any type can leave out lanes at no cost. */
  readonly hasMaskRegisters: boolean;
  readonly attributes: string;
}

const BASELINE: InstructionSet = {
  name: "baseline",
  registerBytes: 16,
  hasMaskRegisters: false,
  attributes: `"target-cpu"="x86-64"`,
};

const AVX2: InstructionSet = {
  name: "avx2",
  registerBytes: 32,
  hasMaskRegisters: false,
  attributes: `"target-cpu"="x86-64-v3" "target-features"="+fast-gather"`,
};

const AVX512: InstructionSet = {
  name: "avx512",
  registerBytes: 64,
  hasMaskRegisters: true,
  attributes: `"target-cpu"="x86-64-v4" "prefer-vector-width"="512" "min-legal-vector-width"="512"`,
};

/**
 * For each of the runtime's levels, the set for a kernel that runs as scalar code, and for one that can use vectors.
 * Scalar code gains from AVX2, whose processors fuse multiply-adds without a call. AVX-512 adds nothing to it.
 */
export const LEVELS = [
  { scalar: BASELINE },
  { scalar: AVX2, vector: AVX2 },
  { scalar: AVX2, vector: AVX512 },
];

export const LIBRARIES = ["-Wl,--gc-sections", "-Wl,--as-needed", "-pthread", "-ldl", "-lm"];

/** Threads wait in a library's code between calls, so it is never unloaded. */
export const SHARED = ["-shared", "-Wl,-z,nodelete", "-Wl,-Bsymbolic"];
