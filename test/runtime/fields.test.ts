import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { DEVICES, scratchFolder, type Device, type Executable, type Outcome } from "../support/scout.ts";
import { buildProgram, lineOf } from "./programs.ts";

interface Stats {
  readonly device: string;
  readonly launches: number;
  readonly copiesToDevice: number;
  readonly bytesToDevice: number;
  readonly copiesToHost: number;
  readonly bytesToHost: number;
  readonly peakFieldBytes: number;
  readonly lines: readonly { readonly line: number; readonly cellUpdates: number }[];
}

const PLANE_BYTES = 304 * 201 * 4;

const [empty, naive, optimised] = await Promise.all([
  buildProgram("empty", { level: 2 }),
  buildProgram("fields", { level: 0 }),
  buildProgram("fields", { level: 1 }),
]);

async function statsOf(program: Executable, device: Device, ...args: string[]): Promise<Stats> {
  const path = join(scratchFolder(), "stats.json");
  expect(await program.run({ device, args, env: { SCOUT_STATS: path } })).toMatchObject({ status: 0 });
  return JSON.parse(readFileSync(path, "utf8")) as Stats;
}

function errorAt(words: string, message: string): RegExp {
  return new RegExp(`^test.scout:${lineOf("fields", words)}:\\d+: error: ${message}`);
}

describe.each(DEVICES)("on the %s", (device) => {
  describe.each([
    [0, naive],
    [1, optimised],
  ])("at -O%i", (_level, program) => {
    const run = (...args: string[]): Promise<Outcome> => program.run({ device, args });

    test.each([
      ["steps", "10", "1024"],
      ["walk", "0", "29880000 29880000"],
      ["share", "3", "1 1 60009 60007"],
      ["share", "300", "1 1 60900 60304"],
      ["box", "0", "5009 5009 6011 6013 7012"],
    ])("%s %s", async (what, n, line) => {
      expect(await run(what, n)).toEqual({ status: 0, stdout: `${line}\n`, stderr: "" });
    });

    test.each([2, 200])("prints every cell of %i rows once, from the old values", async (rows) => {
      const lines = (await run("print", String(rows))).stdout.trimEnd().split("\n");
      expect(lines.pop()).toBe(`total ${300 * rows}`);
      const cells = Array.from({ length: 300 * rows }, (_, n) => `${n % 300} ${Math.floor(n / 300)} 1`);
      expect(lines.sort().join()).toBe(cells.sort().join());
    });

    test("shows what a cell printed before it failed, and nothing later", async () => {
      const { status, stdout, stderr } = await run("fail", "150");
      expect([status, stdout]).toEqual([1, "last words\n"]);
      expect(stderr).toMatch(errorAt('"unlucky"', ".*unlucky, in cell \\(7, 150\\)\n$"));
    });

    test("reports a kernel's failure before a later one of the host", async () => {
      expect((await run("silent")).stderr).toMatch(errorAt("float(1 / (i", ".*, in cell \\(299, 199\\)\n$"));
    });
  });

  test.each([
    ["0", "2e9", "1e4"],
    ["1e4", "0", "2e9"],
    ["2e9", "1e4", "0"],
  ])("a grid of %s x %s x %s cells takes next to no memory", async (...sizes) => {
    const cwd = scratchFolder();
    const outcome = await empty.run({ device, cwd, args: sizes, env: { SCOUT_STATS: "stats.json" } });
    expect(outcome).toEqual({ status: 0, stdout: "0 3\n", stderr: "" });
    expect(JSON.parse(readFileSync(join(cwd, "stats.json"), "utf8")).peakFieldBytes).toBeLessThan(1024);
  });

  test.each(["3e4", "2e9"])("a cube of side %s is out of memory at its line", async (side) => {
    const { status, stderr } = await optimised.run({ device, args: ["huge", side] });
    expect(stderr).toMatch(errorAt("double@cell H w", "out of (GPU )?memory: `w` needs"));
    expect(status).toBe(1);
  });

  test("fields in a loop start at zero, and their memory is reused", async () => {
    expect((await statsOf(optimised, device, "temporaries", "100")).peakFieldBytes).toBeLessThan(PLANE_BYTES);
  });

  test("statistics count each line's work", async () => {
    const stats = await statsOf(optimised, device, "steps", "10");
    expect(stats).toMatchObject({ device, launches: 10, peakFieldBytes: 2 * PLANE_BYTES });
    expect(stats.lines).toMatchObject([{ line: lineOf("fields", "v = west"), cellUpdates: 600_000 }]);
    const { stderr } = await optimised.run({ device, args: ["steps"], env: { SCOUT_STATS: "1" } });
    expect(stderr).toMatch(new RegExp(` 10 +\\S+  test.scout:${lineOf("fields", "v = west")}\n`));
  });
});

describe("copies", () => {
  test.each(["10", "200"])("%s steps move one element each way", async (steps) => {
    expect(await statsOf(optimised, "gpu", "steps", steps)).toMatchObject({
      copiesToDevice: 1,
      bytesToDevice: 4,
      copiesToHost: 1,
      bytesToHost: 4,
    });
  });

  test("-O0 copies around every kernel", async () => {
    const stats = await statsOf(naive, "gpu", "steps", "10");
    expect(Math.min(stats.bytesToDevice, stats.bytesToHost)).toBeGreaterThanOrEqual(19 * PLANE_BYTES);
  });

  test("a host loop over a field moves the field, not its elements", async () => {
    const stats = await statsOf(optimised, "gpu", "walk");
    expect(stats.copiesToDevice + stats.copiesToHost).toBeLessThan(50);
  });

  test("the CPU makes none", async () => {
    expect(await statsOf(naive, "cpu", "walk")).toMatchObject({ copiesToDevice: 0, copiesToHost: 0 });
  });
});

describe("the choice of device", () => {
  const runWith = (env: Record<string, string>): Promise<Outcome> =>
    optimised.run({ device: "gpu", args: ["steps"], env });

  test("`auto` takes the CPU in silence where there is no GPU", async () => {
    const outcome = await runWith({ SCOUT_DEVICE: "auto", SCOUT_SIM_DEVICES: "0" });
    expect(outcome).toEqual({ status: 0, stdout: "1024\n", stderr: "" });
  });

  test("`auto` says why it passes over a GPU", async () => {
    const { stdout, stderr } = await runWith({ SCOUT_DEVICE: "auto", SCOUT_SIM_REFUSE_PTX: "1" });
    expect(stdout).toBe("1024\n");
    expect(stderr).toMatch(/^note: running on the CPU, since the GPU cannot be used: .+\n$/);
  });

  test.each([
    ["gpu", "0"],
    ["gpu:1", "1"],
  ])("`%s` never falls back", async (setting, devices) => {
    const { status, stdout, stderr } = await runWith({ SCOUT_DEVICE: setting, SCOUT_SIM_DEVICES: devices });
    expect([status, stdout]).toEqual([1, ""]);
    expect(stderr).toContain(`error: SCOUT_DEVICE is \`${setting}\`, but there is no usable GPU: `);
  });
});
