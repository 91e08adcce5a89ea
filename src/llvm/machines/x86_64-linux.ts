import type { InstructionSet, Machine } from "./machine.ts";

const BASELINE: InstructionSet = {
  name: "baseline",
  vectorBytes: 16,
  maskedStores: "none",
  packsMasks: true,
  permutes: {},
  storeFence: "llvm.x86.sse.sfence",
  attributes: `"target-cpu"="x86-64"`,
};

const AVX2: InstructionSet = {
  ...BASELINE,
  name: "avx2",
  vectorBytes: 32,
  maskedStores: "wide",
  permutes: { 16: ["llvm.x86.avx.vpermilvar.ps", "float"], 32: ["llvm.x86.avx2.permd", "i32"] },
  attributes: `"target-cpu"="x86-64-v3" "target-features"="+fast-gather"`,
};

const AVX512: InstructionSet = {
  ...AVX2,
  name: "avx512",
  vectorBytes: 64,
  maskedStores: "free",
  permutes: { ...AVX2.permutes, 64: ["llvm.x86.avx512.permvar.si.512", "i32"] },
  attributes: `"target-cpu"="x86-64-v4" "prefer-vector-width"="512" "min-legal-vector-width"="512"`,
};

export const X86_64_LINUX: Machine = {
  processor: "x86_64",
  nodeArch: "x64",
  elfNumber: 62,
  triple: "x86_64-pc-linux-gnu",
  dataLayout: "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-f80:128-n8:16:32:64-S128",
  // Scalar code gains from AVX2, whose processors fuse multiply-adds without a call. AVX-512 adds nothing to it.
  levels: [{ scalar: BASELINE }, { scalar: AVX2, vector: AVX2 }, { scalar: AVX2, vector: AVX512 }],
  repair: (llvm) => llvm,
};
