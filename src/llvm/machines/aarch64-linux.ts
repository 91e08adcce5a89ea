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

/**
 * LLVM 14 makes `fnmadd` of `-fma(a, b, c)`. That negates the terms instead of their sum, and so gives +0 for −0
 * where they cancel. A fence keeps the two operations apart. Vectors have no such instruction.
 */
function fenceMultiplyAdds(llvm: string): string {
  const helpers = new Set<string>();
  const fenced = llvm.replace(
    /= call (float|double) @llvm\.fma\.(f\d+)\(/g,
    (_, type: string, suffix: string) => {
      const operands = `${type} %a, ${type} %b, ${type} %c`;
      helpers.add(`declare ${type} @llvm.arithmetic.fence.${suffix}(${type})
      define private ${type} @fenced.fma.${suffix}(${operands}) alwaysinline nounwind readnone {
        %sum = call ${type} @llvm.fma.${suffix}(${operands})
        %r = call ${type} @llvm.arithmetic.fence.${suffix}(${type} %sum)
        ret ${type} %r
      }`);
      return `= call ${type} @fenced.fma.${suffix}(`;
    },
  );
  return [fenced, ...helpers].join("\n");
}

export const AARCH64_LINUX: Machine = {
  processor: "aarch64",
  nodeArch: "arm64",
  elfNumber: 183,
  triple: "aarch64-unknown-linux-gnu",
  dataLayout: "e-m:e-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128",
  levels: [{ scalar: BASELINE }, { scalar: BASELINE, vector: NEON }, { scalar: BASELINE, vector: NEON }],
  repair: fenceMultiplyAdds,
};
