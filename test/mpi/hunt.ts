// npx tsx test/mpi/hunt.ts SEED COUNT: random programs must do the same on several ranks as on one.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { argumentsOf } from "../random/generator/runs.ts";
import { trialOfSeed } from "../random/search.ts";
import { simulatedGpu } from "../simulator/build.ts";
import { installation, type Outcome, type RunOptions, tryCompile } from "../support/scout.ts";
import { runRanks } from "./support.ts";

const MACHINES: readonly [number, RunOptions][] = [
  [3, { env: { SCOUT_CPU_TILES: "4" } }],
  [2, { device: "gpu" }],
  [5, {}],
  [3, { device: "gpu" }],
  [2, { env: { SCOUT_CPU_TILES: "32,16,5,7,3", SCOUT_THREADS: "2" } }],
];

/** Where several cells fail, any of them may be named. */
function summary({ status, stdout, stderr }: Outcome): string {
  return JSON.stringify([status, stdout, stderr.replace(/(:\d+):\d+: error.*/, "$1")]);
}

async function agrees(seed: number, path: string): Promise<boolean> {
  const { text, runs } = trialOfSeed(seed);
  const level = seed % 5 === 0 ? 0 : 2;
  const { product } = await tryCompile(text, { mpi: true, level, extraGpu: simulatedGpu(installation) });
  writeFileSync(path, product!, { mode: 0o755 });
  for (const [n, run] of runs.entries()) {
    const args = argumentsOf(run).map(String);
    const [ranks, options] = MACHINES[(seed + n) % MACHINES.length];
    const expected = summary(await runRanks(path, 1, { args, env: { SCOUT_CPU_TILES: "0" } }));
    const found = summary(await runRanks(path, ranks, { args, ...options }));
    if (found === expected) continue;
    console.log(
      `seed ${seed}, ${args.join(" ")}, ${ranks} ranks, ${JSON.stringify(options)}:\n${found}\n${expected}`,
    );
    return false;
  }
  console.log(`seed ${seed}: ${runs.length} runs agree`);
  return true;
}

const [first = 0, count = 10] = process.argv.slice(2).map(Number);
const folder = mkdtempSync(join(tmpdir(), "scout-hunt-"));
for (let seed = first; seed < first + count; seed++)
  if (!(await agrees(seed, join(folder, "program")))) process.exitCode = 1;
rmSync(folder, { recursive: true });
