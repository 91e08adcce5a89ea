/** A program that prints the values of expressions at awkward operands: a line for each, a column for each pair. */
import { rmSync } from "node:fs";
import { renderDiagnostic } from "../../src/diagnostics/render.ts";
import { analyse } from "../../src/driver/front-end.ts";
import { generate } from "../../src/driver/toolchain/back-end.ts";
import { DEFAULT_OPTIONS } from "../../src/driver/options.ts";
import type { Module } from "../../src/ir/ir.ts";
import { buildQuickly } from "../random/builds.ts";
import { times } from "../random/generator/dice.ts";
import { installation } from "../support/scout.ts";
import { longText, TYPES, type Sample, type Type } from "./expressions.ts";

export const OPTIONS = { ...DEFAULT_OPTIONS, level: 0 } as const;

const PER_KERNEL = 16;

/** As `long`s, and as the bits of floating values in either half. */
const EDGES = [
  ...[
    0n,
    1n,
    -1n,
    2n,
    31n,
    33n,
    64n,
    200n,
    -128n,
    2n ** 15n,
    2n ** 31n,
    2n ** 32n - 1n,
    2n ** 63n,
    2n ** 63n - 1n,
  ],
  ...[0x3ff8_0000_bfc0_0000n, 0xc1e5_1234_4f12_3457n, 0x9e37_79b9_7f4a_7c15n, 0x43f0_0001_7f80_0000n],
].map((bits) => BigInt.asIntN(64, bits));

export const OPERANDS = EDGES.flatMap((a) => EDGES.map((b) => [a, b] as const));

function fromBits(type: Type, bits: string): string {
  if (type === "float") return `bits_float(unsigned(${bits}))`;
  if (type === "double") return `bits_double(${bits})`;
  return type === "bool" ? `byte(${bits}) != 0` : `${type}(${bits})`;
}

/** Each expression loads its operands from entries of its own, so that LLVM shares nothing between two. */
function kernelFor(batch: readonly Sample[]): string {
  const blocks = batch.map(({ type, text }, n) => {
    const loads = [...new Set(text.match(/\b(\w+_)?[ab]\b/g))].map((name) => {
      const from = name.slice(0, -2) || "long";
      return `${from} ${name} = ${from}_operands[i][${2 * n + Number(name.endsWith("b"))}];`;
    });
    return `    { ${loads.join(" ")} ${type}_results[i][${n}] = ${text}; }\n`;
  });
  const { type } = batch[0];
  return `  forall cells (i) in G {\n${blocks.join("")}  }\n  show_${type}(${type}_results, ${batch.length});`;
}

export function batchesOf(samples: readonly Sample[]): Sample[][] {
  return TYPES.flatMap((type) => {
    const alike = samples.filter((sample) => sample.type === type);
    return times(Math.ceil(alike.length / PER_KERNEL), (n) =>
      alike.slice(n * PER_KERNEL, (n + 1) * PER_KERNEL),
    );
  });
}

/** Kernel n + 1 computes batch n. */
export function programFor(batches: readonly (readonly Sample[])[]): string {
  const forTypes = (line: (type: Type) => string): string => TYPES.map(line).join("\n");
  const shown = (type: Type): string => (type === "float" || type === "double" ? "bits" : "long");
  return `const long EDGES[${EDGES.length}] = {${EDGES.map(longText).join(", ")}};
long bits(double x) { return isnan(x) ? -1 : double_bits(x); }
${forTypes(
  (type) => `void show_${type}(${type}@cell G[n] results[${PER_KERNEL}], int count) {
  for (int k = 0; k < count; k++) {
    for (int i = 0; i < n; i++) printf("%d ", ${shown(type)}(results[i][k]));
    printf("\\n");
  }
}`,
)}
void main() {
  uniform grid G[${OPERANDS.length}];
${forTypes((type) => `  ${type}@cell G ${type}_operands[${2 * PER_KERNEL}], ${type}_results[${PER_KERNEL}];`)}
  for (int i = 0; i < ${OPERANDS.length}; i++) for (int k = 0; k < ${2 * PER_KERNEL}; k++) {
    long edge = EDGES[k % 2 == 0 ? i / ${EDGES.length} : i % ${EDGES.length}];
${forTypes((type) => `    ${type}_operands[i][k] = ${fromBits(type, "edge")};`)}
  }
${batches.map(kernelFor).join("\n")}
}
`;
}

export interface Built {
  /** In the order of the kernels, and of the output. */
  readonly batches: readonly (readonly Sample[])[];
  readonly module: Module;
  readonly ptx: string;
}

/** The PTX is what `scoutc` makes. LLVM does not optimise the CPU's kernels, so they are an independent reference. */
export async function buildExpressions(
  samples: readonly Sample[],
  path: string,
  { simulate = false, opencl = false } = {},
): Promise<Built> {
  const batches = batchesOf(samples);
  const source = { path: "expressions.scout", text: programFor(batches) };
  const { module, diagnostics } = analyse(source, OPTIONS, installation);
  const error = diagnostics.find(({ severity }) => severity === "error");
  if (!module || error) throw new Error(error && renderDiagnostic(error, { color: false }));
  const ptx = String(await generate(module, "ptx", OPTIONS, installation));
  await buildQuickly(module, 0, {
    path,
    level: OPTIONS.level,
    simulate,
    opencl,
    ptx: simulate ? undefined : ptx,
  });
  rmSync(`${path}-build`, { recursive: true });
  return { batches, module, ptx };
}
