/** Holds the PTX that LLVM selects for scalar expressions to the values that they have on the CPU. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { generate } from "../../src/driver/toolchain/back-end.ts";
import { layoutFor } from "../../src/driver/toolchain/layout.ts";
import { llvmArguments } from "../../src/driver/toolchain/targets.ts";
import { HEADER, VIEW, type KernelLayout } from "../../src/llvm/abi.ts";
import { bitcastScalar } from "../../src/numeric/arithmetic.ts";
import { BYTES } from "../../src/numeric/scalar.ts";
import { repair, REPAIRS } from "../../src/ptx/repair.ts";
import { installation } from "../support/scout.ts";
import type { Sample, Type } from "./expressions.ts";
import { interpreterOf, kernelsOf, type Memory } from "./interpreter.ts";
import { buildExpressions, OPERANDS, OPTIONS, type Built } from "./program.ts";

/** A field's address is the number of its view's first word, times this. */
const FIELD_SPACING = 1n << 40n;

/** A launch over one cell. */
function parameterWord(index: number): bigint {
  if (index < HEADER.words) return index >= HEADER.low && index < HEADER.low + 3 ? 0n : 1n;
  return (index - HEADER.words) % VIEW.words === VIEW.address ? BigInt(index) * FIELD_SPACING : 1n;
}

/** What the program prints for an element with these bits. */
function printed(type: Type, bits: bigint): bigint {
  if (type !== "float" && type !== "double")
    return (type === "int" || type === "long" ? BigInt.asIntN : BigInt.asUintN)(8 * BYTES[type], bits);
  const value = Number(bitcastScalar("long", type, bits));
  return Number.isNaN(value) ? -1n : BigInt(bitcastScalar("double", "long", value));
}

/** By the entry that each is stored in. */
function resultsOf(run: (memory: Memory) => void, layout: KernelLayout, pair: readonly bigint[]): bigint[] {
  const planes = new Map([...layout.readViews, ...layout.writeViews].map(([plane, word]) => [word, plane]));
  const placeOf = (address: bigint): { type: Type; entry: number; byte: number } => {
    const type = planes.get(Number(address / FIELD_SPACING))!.type;
    const offset = Number(address % FIELD_SPACING);
    return { type, entry: Math.floor(offset / BYTES[type]), byte: offset % BYTES[type] };
  };
  const results: bigint[] = [];
  run({
    load(space, address) {
      if (space === "param") return parameterWord(Number(address / 8n)) >> (8n * (address % 8n));
      const { type, entry, byte } = placeOf(address);
      const operand = pair[entry % 2];
      return type === "bool" ? BigInt((operand & 255n) !== 0n) : operand >> BigInt(8 * byte);
    },
    store(address, width, bits) {
      const { type, entry } = placeOf(address);
      results[entry] = printed(type, BigInt.asUintN(width, bits));
    },
  });
  return results;
}

export interface Trial extends Built {
  /** From the CPU: for each expression, its value at each pair of operands. */
  readonly expected: readonly (readonly bigint[])[];
}

export async function trialOf(samples: readonly Sample[], folder: string): Promise<Trial> {
  const path = join(folder, "expressions");
  const built = await buildExpressions(samples, path);
  const output = execFileSync(path, { env: { SCOUT_DEVICE: "cpu" }, encoding: "utf8", maxBuffer: Infinity });
  return { ...built, expected: output.split("\n").map((line) => line.trim().split(" ").map(BigInt)) };
}

/** The PTX for optimised LLVM IR, with all repairs but the one named. */
export function selectFor(llvm: string, without?: string): string {
  const repairs = REPAIRS.filter(({ name }) => name !== without);
  const selected = execFileSync(join(installation.tools.llvm, "llc"), llvmArguments("gpu", OPTIONS).llc, {
    input: repair("llvm", llvm, repairs),
    encoding: "utf8",
    maxBuffer: Infinity,
  });
  return repair("ptx", selected, repairs);
}

export async function withoutRepair(trial: Trial, name: string): Promise<Trial> {
  const llvm = String(await generate(trial.module, "llvm-gpu", OPTIONS, installation));
  return { ...trial, ptx: selectFor(llvm, name) };
}

/** A line for each expression whose PTX gives a wrong value. */
export function wrongSelections({ batches, module, ptx, expected }: Trial): string[] {
  const kernels = kernelsOf(ptx);
  const layouts = [...layoutFor(module, OPTIONS).kernels.values()];
  const lines = [...expected];
  return batches.flatMap((batch, n) => {
    const run = interpreterOf(kernels.get(layouts[n].name)!);
    const found = OPERANDS.map((pair) => resultsOf(run, layouts[n], pair));
    return batch.flatMap(({ text }, entry) => {
      const right = lines.shift()!;
      const at = found.findIndex((results, k) => results[entry] !== right[k]);
      if (at < 0) return [];
      return `${text} at a, b = ${OPERANDS[at].join(", ")} gives ${found[at][entry]}, not ${right[at]}`;
    });
  });
}
