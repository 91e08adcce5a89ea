import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { execute, installation, scratchFolder } from "../support/scout.ts";

const HERE = dirname(fileURLToPath(import.meta.url));
const RUNTIME = join(HERE, "../../src/runtime");

async function buildDriver(name: string, ...flags: string[]): Promise<string> {
  const sources = readdirSync(RUNTIME).filter((file) =>
    /^(cpu(_machine|_sums|_threads)?|sum_share)\.c$/.test(file),
  );
  const program = join(scratchFolder(), name);
  const outcome = await execute([
    installation.tools.cc,
    ...["-std=gnu11", "-O2", "-Wall", "-Wextra", "-Werror", "-pthread", `-I${RUNTIME}`, ...flags],
    ...[join(HERE, `${name}.c`), ...sources.map((file) => join(RUNTIME, file)), "-o", program],
  ]);
  expect(outcome).toMatchObject({ status: 0 });
  return program;
}

describe("threads", () => {
  const stdout = [
    "every cell once, and sums in order",
    "huge grids",
    "tiny work wakes nobody",
    "idle threads take over\n",
  ].join("\n");

  test("touch only their own memory, and work after a fork", async () => {
    const program = await buildDriver("runtime", "-fsanitize=address,undefined");
    expect(await execute([program, "fork"])).toMatchObject({ status: 0, stdout });
  });

  test("do not race", async ({ skip }) => {
    const outcome = await execute([await buildDriver("runtime", "-fsanitize=thread")]);
    skip(
      outcome.stderr.includes("unexpected memory mapping"),
      "this kernel's address layout defeats ThreadSanitizer",
    );
    expect(outcome).toEqual({ status: 0, stdout, stderr: "" });
  });
});

describe("the machine", async () => {
  const machine = await buildDriver("machine");
  const UNLIMITED = 2 ** 31 - 1;

  test.each([
    ["version 2", "0::/\n", { "cpu.max": "250000 100000\n" }, 3],
    ["version 2 without a limit", "0::/\n", { "cpu.max": "max 100000\n" }, UNLIMITED],
    ["a tighter ancestor", "0::/a/b\n", { "a/cpu.max": "200000 100000", "a/b/cpu.max": "800000 100000" }, 2],
    ["a group that the container hides", "0::/pods/7\n", { "cpu.max": "10000 100000" }, 1],
    [
      "version 1",
      "5:cpuset:/\n4:cpu,cpuacct:/job\n",
      { "cpu,cpuacct/job/cpu.cfs_quota_us": "400000", "cpu,cpuacct/job/cpu.cfs_period_us": "100000" },
      4,
    ],
    [
      "version 1 without a limit",
      "1:cpu:/\n",
      { "cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "1" },
      UNLIMITED,
    ],
    ["files that make no sense", "what\n\n0::/\n", { "cpu.max": "5 0" }, UNLIMITED],
  ])("quota: %s", async (_, membership, files, cores) => {
    const mount = scratchFolder();
    for (const [path, text] of Object.entries({ ...files, membership })) {
      mkdirSync(dirname(join(mount, path)), { recursive: true });
      writeFileSync(join(mount, path), text);
    }
    expect((await execute([machine, join(mount, "membership"), mount])).stdout).toBe(String(cores));
  });

  test("the affinity mask limits the cores", async () => {
    const [, core] = /Cpus_allowed_list:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))!;
    expect((await execute(["taskset", "-c", core, machine])).stdout).toMatch(/^cores 1 /);
  });

  test("SCOUT_CPU_LEVEL caps the level, and a wrong value is pointed out", async () => {
    expect((await execute([machine], { env: { SCOUT_CPU_LEVEL: "0" } })).stdout).toMatch(/level 0$/);
    expect((await execute([machine], { env: { SCOUT_CPU_LEVEL: "avx" } })).stderr).toBe(
      "warning: SCOUT_CPU_LEVEL is 'avx', but must be 0 (x86-64), 1 (AVX2) or 2 (AVX-512)\n",
    );
  });
});
