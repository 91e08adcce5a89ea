import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { schemaFolder } from "../../scripts/schema-header.js";
import { execute, installation, scratchFolder } from "../support/scout.ts";

const HERE = dirname(fileURLToPath(import.meta.url));
const RUNTIME = join(HERE, "../../src/runtime");

async function buildDriver(name: string, ...flags: string[]): Promise<string> {
  const sources = [
    ...["corners", "host", "launch", "lines", "sums", "threads"].map((file) => `devices/cpu/${file}.c`),
    ...["address_space", "control_group", "host_memory", "machine", "stack", "x86_64"].map(
      (file) => `os/${file}.c`,
    ),
    "core/reductions.c",
    "core/region.c",
  ];
  const program = join(scratchFolder(), name);
  const outcome = await execute([
    installation.tools.cc,
    ...["-std=gnu11", "-D_GNU_SOURCE", "-O2", "-Wall", "-Wextra", "-Werror", "-pthread", ...flags],
    ...[RUNTIME, await schemaFolder()].map((folder) => `-I${folder}`),
    ...[join(HERE, `${name}.c`), ...sources.map((file) => join(RUNTIME, file)), "-lm", "-o", program],
  ]);
  expect(outcome).toMatchObject({ status: 0, stderr: "" });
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

  /** Makes up a process's control groups. The mount for `memory` starts at the group `/box`. */
  async function askUnder(what: string, cgroup: string, files: Record<string, string>): Promise<number> {
    const top = scratchFolder();
    const mountinfo = [
      `30 20 0:25 / ${top} rw shared:4 - cgroup2 cgroup2 rw`,
      `31 20 0:26 / ${top}/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct`,
      `32 20 0:26 / ${top}/cpu rw - cgroup cgroup rw,cpu`,
      `33 20 0:27 /box ${top}/the\\040memory rw - cgroup cgroup rw,memory\n`,
    ].join("\n");
    for (const [path, text] of Object.entries({ ...files, cgroup, mountinfo })) {
      mkdirSync(dirname(join(top, path)), { recursive: true });
      writeFileSync(join(top, path), text);
    }
    return Number((await execute([machine, what, top])).stdout);
  }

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
    expect(await askUnder("cores", membership, files)).toBe(cores);
  });

  const V1 = "memory.limit_in_bytes";
  test.each([
    ["no limit", "0::/a\n", { "a/memory.max": "max" }, 1000 + 500],
    ["the own group's", "0::/a/b\n", { "a/memory.max": "max", "a/b/memory.max": "64" }, 64 + 500],
    ["an ancestor's", "0::/a/b\n", { "a/memory.max": "32", "a/b/memory.max": "64" }, 32 + 500],
    ["not a sibling's", "0::/a\n", { "b/memory.max": "32" }, 1000 + 500],
    ["swap that is forbidden", "0::/a/b\n", { "a/memory.swap.max": "0", "a/b/memory.max": "64" }, 64],
    [
      "version 1",
      "3:memory:/box/a/b\n",
      { [`the memory/a/${V1}`]: "48", [`the memory/a/b/${V1}`]: "99" },
      548,
    ],
    ["version 1 with swap", "3:memory:/box\n", { "the memory/memory.memsw.limit_in_bytes": "70" }, 70],
    [
      "not another controller's group",
      "4:cpu:/box/a\n3:memory:/box\n",
      { [`the memory/a/${V1}`]: "8" },
      1500,
    ],
  ])("memory: %s", async (_, membership, files, bytes) => {
    expect(await askUnder("memory", membership, files)).toBe(bytes);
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
