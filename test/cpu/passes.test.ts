// Time blocking on the CPU, in tiles so small that every kind of boundary between them occurs.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { DEFAULT_OPTIONS } from "../../src/driver/options.ts";
import { compile } from "../../src/driver/pipeline.ts";
import { openSources } from "../../src/driver/sources.ts";
import { build, type Environment, execute, installation, run, scratchFolder } from "../support/scout.ts";
import { LOOPS, programOf } from "./loops.ts";

/** STEPS,WIDTH,HEIGHT,BAND,ROWS. Zeros leave the choice to the runtime. */
const SETTINGS: readonly Environment[] = [
  { SCOUT_THREADS: "1", SCOUT_CPU_TILES: "32" },
  { SCOUT_THREADS: "2", SCOUT_CPU_TILES: "8,16,5,7,3", SCOUT_CPU_LEVEL: "1" },
  { SCOUT_THREADS: "7", SCOUT_CPU_TILES: "32,48,9,30,4" },
  { SCOUT_THREADS: "7", SCOUT_CPU_TILES: "2,1,1,1,1", SCOUT_CPU_LEVEL: "1" },
  { SCOUT_THREADS: "2" },
];

const HAS_VECTORS = /\bavx2\b/.test(readFileSync("/proc/cpuinfo", "utf8"));

async function launchesOf(path: string, args: readonly string[], env: Environment): Promise<number> {
  const stats = join(scratchFolder(), "stats.json");
  await execute([path, ...args], { env: { SCOUT_DEVICE: "cpu", SCOUT_STATS: stats, ...env } });
  return JSON.parse(readFileSync(stats, "utf8")).launches;
}

test.for(Object.keys(LOOPS))("%s: the bits of -O1", async (name) => {
  const source = programOf(LOOPS[name]);
  const [plain, blocked] = await Promise.all([run(source, { level: 1 }), build(source, { simulate: false })]);
  expect(plain).toMatchObject({ status: 0, stderr: "" });
  for (const env of SETTINGS) expect(await blocked.run({ env }), JSON.stringify(env)).toEqual(plain);
  if (!HAS_VECTORS) return;
  const [many, few] = await Promise.all(
    ["0", "32"].map((tiles) => launchesOf(blocked.path, [], { SCOUT_CPU_TILES: tiles })),
  );
  expect(few).toBeLessThan(many / 3);
});

describe("a gather that may fail", async () => {
  const source = `
    void main(int n, int steps, int bad = -1) {
      uniform grid G[n, n];
      uniform grid T[7];
      float@cell T table = position().x;
      int@cell G age = position().x % 3;
      float@cell G u;
      for (int t = 0; t < steps; t++)
        forall cells (i, j) in G {
          age = (east(age, circular) + 1) % 7;
          u = 0.5 * north(u, 1) + table[age + (t == bad && i == 32 && j == 15 ? 7 : 0)];
        }
      printf("%.17g\\n", sum(double(u)));
    }`;
  const [plain, blocked] = await Promise.all(
    ([1, 2] as const).map((level) => build(source, { level, simulate: false })),
  );

  test.for([
    ["-1", 0],
    ["0", 1],
    ["11", 1],
  ] as const)("in step %s does as at -O1", async ([bad, status]) => {
    const args = ["70", "20", `--bad=${bad}`];
    const expected = await plain.run({ args });
    expect(expected.status).toBe(status);
    for (const env of SETTINGS) expect(await blocked.run({ args, env })).toEqual(expected);
  });

  test.runIf(HAS_VECTORS)("is blocked unasked on a grid beyond the caches", async () => {
    expect(await launchesOf(blocked.path, ["2000", "48"], { SCOUT_THREADS: "2" })).toBeLessThan(48 / 3);
  });

  test("a wrong SCOUT_CPU_TILES is pointed out", async () => {
    const { stderr } = await blocked.run({ args: ["9", "1"], env: { SCOUT_CPU_TILES: "8,,x" } });
    expect(stderr).toMatch(/^warning: SCOUT_CPU_TILES is '8,,x', but must be STEPS/);
  });
});

test.runIf(HAS_VECTORS)("steps are blocked only once their parts cover much of the grid", async () => {
  const source = `
    void main(int steps) {
      uniform grid G[2000, 1000];
      float@cell G u = position().x % 7;
      for (int t = 0; t < steps; t++) {
        int reach = t < 20 ? 30 : 1000;
        forall cells in G[0 : 2 * reach, 0 : reach] u = 0.5 * (east(u, 1) + south(u, 2));
      }
      printf("%.17g\\n", sum(double(u)));
    }`;
  const [plain, blocked] = await Promise.all([
    run(source, { level: 1, args: ["52"] }),
    build(source, { simulate: false }),
  ]);
  expect(await blocked.run({ args: ["52"] })).toEqual(plain);
  const launches = await launchesOf(blocked.path, ["52"], { SCOUT_THREADS: "2" });
  expect(launches).toBeGreaterThan(20);
  expect(launches).toBeLessThan(20 + 32 / 2);
});

/** The CPU's part of the runtime is compiled into the program, ahead of the library. */
async function buildSanitized(text: string, sanitizers: string): Promise<string> {
  const [folder, runtime] = [scratchFolder(), join(installation.root, "src/runtime")];
  const [cc, path] = [join(folder, "cc"), join(folder, "program")];
  const sources = readdirSync(runtime).filter((file) => /^cpu.*\.c$/.test(file));
  const flags = [`-fsanitize=${sanitizers}`, "-fno-sanitize-recover=all", "-std=gnu11", "-O1"];
  const words = [installation.tools.cc, ...flags, ...sources.map((file) => join(runtime, file))];
  writeFileSync(cc, `#!/bin/sh\nexec ${words.map((word) => `'${word}'`).join(" ")} "$@"\n`, { mode: 0o755 });
  const sanitizing = { ...installation, tools: { ...installation.tools, cc } };
  const { product } = await compile({ path: "test.scout", text }, DEFAULT_OPTIONS, sanitizing, openSources());
  writeFileSync(path, product!, { mode: 0o755 });
  return path;
}

test.for(["address,undefined", "thread"])(
  "passes are clean under -fsanitize=%s",
  async (sanitizers, { skip }) => {
    const source = programOf(LOOPS["three axes, staggered, with walls and sums"], "trial(37, 11, 13, 9);");
    const [plain, path] = await Promise.all([run(source, { level: 1 }), buildSanitized(source, sanitizers)]);
    for (const env of SETTINGS) {
      const outcome = await execute([path], { env: { SCOUT_DEVICE: "cpu", ...env } });
      skip(
        outcome.stderr.includes("unexpected memory mapping"),
        "this kernel's address layout defeats the sanitizer",
      );
      // The runtime's own stack makes AddressSanitizer print a notice.
      const stderr = outcome.stderr.replace(/^.*fully support makecontext.*\n/, "");
      expect({ ...outcome, stderr }).toEqual(plain);
    }
  },
);
