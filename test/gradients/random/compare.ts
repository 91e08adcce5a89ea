/** Builds a random program, and checks its gradients against differences, the dot-product identity and each other. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { analyse } from "../../../src/driver/front-end.ts";
import { DEFAULT_OPTIONS } from "../../../src/driver/options.ts";
import { openSources } from "../../../src/driver/sources.ts";
import { renderDiagnostic } from "../../../src/diagnostics/render.ts";
import type { Level } from "../../../src/passes/index.ts";
import { runRanks } from "../../mpi/support.ts";
import { buildQuickly } from "../../random/builds.ts";
import { Dice, times } from "../../random/generator/dice.ts";
import { HIGHEST_CPU_LEVEL } from "../../support/lean-build.ts";
import { environmentFor, execute, installation, type Outcome } from "../../support/scout.ts";
import { type Cost, DIFFERENCES, type Program, STEP_RATIO } from "./program.ts";

export interface Treatment {
  /** Also at `-O2`, on the CPU and the simulated GPU. */
  readonly optimised: boolean;
  readonly mpi: boolean;
}

/** A run is `rough` if its differences disagree with one another, and `void` if it has no finite result. */
export type Verdict = "difference" | "identity" | "rough" | "void";

const longestStep = ({ single }: Cost): number => (single ? 4e-3 : 1e-5);

/** Throws if the gradient is wrong. */
function judge(cost: Cost, { status, stdout, stderr }: Outcome, mayFail: boolean): Verdict {
  const lines = stdout.split("\n").slice(0, -1);
  assert.equal(lines[1], lines[0], `the call behaves differently under \`grad\`: ${stderr}`);
  if (mayFail && status === 1) return "void";
  assert.equal(status, 0, stderr);
  const [value, , alongDirection, ...beside] = lines.map((line) => Number(line.split(" ")[0]));
  const slope = beside.pop()!;
  if (!Number.isFinite(value)) return "void";
  const isNear = (a: number, b: number, error: number): boolean =>
    Math.abs(a - b) <= error * (1 + Math.abs(b) + Math.abs(value));
  if (cost.linear) {
    const holds = isNear(slope, alongDirection, cost.single ? 1e-4 : 1e-10);
    assert.ok(holds, `the slope is ${slope}, but the direction gives ${alongDirection}`);
    return "identity";
  }
  const error = cost.single ? 3e-3 : 1e-6;
  const differences = times(
    DIFFERENCES,
    (n) => ((beside[2 * n] - beside[2 * n + 1]) * STEP_RATIO ** n) / (2 * longestStep(cost)),
  );
  if (differences.some((each) => isNear(slope, each, error))) return "difference";
  const isSmooth = differences.every((each) => isNear(each, differences[0], error / 2));
  assert.ok(!isSmooth, `the slope is ${slope}, but the differences are ${differences.join(", ")}`);
  return "rough";
}

async function built({ text }: Program, path: string, level: Level, mpi = false): Promise<string> {
  const options = { ...DEFAULT_OPTIONS, level, mpi };
  const { module, diagnostics } = analyse(
    { path: "random.scout", text },
    options,
    installation,
    openSources(),
  );
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  assert.ok(
    module && errors.length === 0,
    errors.map((each) => renderDiagnostic(each, { color: false })).join("\n"),
  );
  await buildQuickly(module, HIGHEST_CPU_LEVEL, { path, level, mpi, simulate: level > 0 && !mpi });
  return path;
}

/** Steps and sizes: the smallest grids, where borders meet, ordinary ones, a wide one, and an empty one. */
function shapesFor(dice: Dice, rank: number): number[][] {
  const shape = (steps: number, least: number, most: number): number[] => [
    steps,
    ...times(rank, () => dice.between(least, most)),
  ];
  const wide = shape(dice.between(6, 9), 3, 5).with(1, dice.between(33, 70));
  return [
    shape(dice.between(0, 2), 1, 3),
    shape(3, 2, 5),
    shape(dice.between(4, 5), 4, 8),
    wide,
    shape(2, 1, 2).with(1, 0),
  ];
}

/** Gives a verdict for each run, and throws at the first fault. */
export async function compare(
  program: Program,
  seed: number,
  how: Treatment,
  folder: string,
): Promise<Verdict[]> {
  const plain = await built(program, join(folder, "plain"), 0);
  const optimised = how.optimised && (await built(program, join(folder, "optimised"), 2));
  const divided = how.mpi && (await built(program, join(folder, "divided"), 2, true));
  const [cpu, gpu] = [await environmentFor("cpu"), await environmentFor("gpu")];
  const machines = [
    { ...cpu, SCOUT_CPU_TILES: "4", SCOUT_THREADS: "2" },
    { ...cpu, SCOUT_CHECKPOINT_BYTES: "0" },
    gpu,
  ];
  const verdicts: Verdict[] = [];
  for (const [which, cost] of program.costs.entries()) {
    for (const [n, shape] of shapesFor(new Dice(seed + which), program.rank).entries()) {
      const args = [which, ...shape, longestStep(cost)].map(String);
      try {
        const expected = await execute([plain, ...args], { env: { ...cpu, SCOUT_THREADS: "1" } });
        verdicts.push(judge(cost, expected, shape.slice(1).includes(0)));
        if (optimised)
          for (const env of machines) {
            const { status, stdout } = await execute([optimised, ...args], { env });
            assert.deepEqual(
              [status, stdout],
              [expected.status, expected.stdout],
              `-O2 differs on ${env === gpu ? "the GPU" : JSON.stringify(env)}`,
            );
          }
        if (divided && n === 2)
          assert.deepEqual(await runRanks(divided, 3, { args }), expected, "3 ranks differ");
      } catch (cause) {
        throw new Error(`with the arguments ${args.join(" ")}: ${String(cause)}`, { cause });
      }
    }
  }
  return verdicts;
}
