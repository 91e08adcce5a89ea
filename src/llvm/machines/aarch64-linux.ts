import { repairForArm } from "./aarch64-repairs.ts";
import type { InstructionSet, Machine } from "./machine.ts";

/** A vector is two of the 32 registers, since sums need four lanes even of `double`s. */
const NEON: InstructionSet = {
  name: "neon",
  vectorBytes: 32,
  maskedStores: "none",
  packsMasks: false,
  permutes: {},
  attributes: `"target-cpu"="generic" "target-features"="+neon"`,
};

const BASELINE: InstructionSet = { ...NEON, name: "baseline" };

export const AARCH64_LINUX: Machine = {
  processor: "aarch64",
  nodeArch: "arm64",
  elfNumber: 183,
  triple: "aarch64-unknown-linux-gnu",
  dataLayout: "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128",
  levels: [{ scalar: BASELINE }, { scalar: BASELINE, vector: NEON }, { scalar: BASELINE, vector: NEON }],
  repair: repairForArm,
};
