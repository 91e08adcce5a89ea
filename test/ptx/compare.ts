/** Holds the PTX that LLVM selects for scalar expressions to the values that they have on the CPU. */
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { HEADER, VIEW } from "../../src/llvm/abi.ts";
import { emit, tryCompile } from "../support/scout.ts";
import { OPERANDS, programFor } from "./expressions.ts";
import { interpreterOf, kernelsOf, type Memory } from "./interpreter.ts";

const FIELDS = 1n << 40n;

/** A launch over one cell, in which every field lies at one address. */
function parameterWord(index: number): bigint {
  if (index >= HEADER.words) return (index - HEADER.words) % VIEW.words === VIEW.address ? FIELDS : 1n;
  return index >= HEADER.low && index < HEADER.high ? 0n : 1n;
}

function resultOf(run: (memory: Memory) => void, pair: readonly bigint[]): bigint | undefined {
  let result: bigint | undefined;
  run({
    load(space, address) {
      const word =
        space === "param" ? parameterWord(Number(address / 8n)) : pair[Number((address - FIELDS) / 8n)];
      return word >> (8n * (address % 8n));
    },
    store(width, bits) {
      if (width === 64) result = BigInt.asIntN(64, bits);
    },
  });
  return result;
}

async function valuesOnCpu(program: string, folder: string): Promise<bigint[][]> {
  const { product, messages } = await tryCompile(program, { level: 1 });
  if (product === undefined) throw new Error(messages);
  const path = join(folder, "expressions");
  writeFileSync(path, product, { mode: 0o755 });
  const printed = execFileSync(path, { env: { SCOUT_DEVICE: "cpu" }, encoding: "utf8", maxBuffer: Infinity });
  return printed.split("\n").map((line) => line.trim().split(" ").map(BigInt));
}

/** A line for each expression whose PTX gives a wrong value. */
export async function wrongSelections(expressions: readonly string[], folder: string): Promise<string[]> {
  const program = programFor(expressions);
  const [ptx, expected] = await Promise.all([
    emit(program, { level: 1, goal: "ptx" }),
    valuesOnCpu(program, folder),
  ]);
  const kernels = kernelsOf(ptx);
  return expressions.flatMap((text, n) => {
    const run = interpreterOf(kernels.get(`forall${n + 1}`)!);
    const at = OPERANDS.findIndex((pair, k) => resultOf(run, pair) !== expected[n][k]);
    if (at < 0) return [];
    return `${text} at a, b = ${OPERANDS[at].join(", ")} gives ${resultOf(run, OPERANDS[at])}, not ${expected[n][at]}`;
  });
}
