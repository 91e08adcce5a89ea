// A program's kernels on a real driver, and through the compiler for one of AMD's GPUs.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { type Executable, emit, execute, scratchFolder } from "../support/scout.ts";
import { assemblyForAmd, buildForOpenCl, expectSameOnDriver, ON_DRIVER } from "./support.ts";
import { TOUR } from "./tour.ts";

let tour: Executable;

beforeAll(async () => {
  tour = await buildForOpenCl(TOUR);
});

test("a memory pass, reductions, a scatter, many arguments and a save give the CPU's bits", async () => {
  const SCOUT_STATS = join(scratchFolder(), "statistics.json");
  expect(await expectSameOnDriver(tour, { env: { SCOUT_SCHEDULE: "1", SCOUT_STATS } })).toMatchObject({
    status: 0,
  });
  const statistics = readFileSync(SCOUT_STATS, "utf8");
  expect(statistics, "OpenCL does not tell the peak").not.toContain("bandwidthShare");
  expect(JSON.parse(statistics)).toMatchObject({
    device: "opencl",
    sweeps: expect.arrayContaining([expect.objectContaining({ schedule: 1, stepsPerPass: 4 })]),
  });
});

test("a kernel fails as it does on the CPU", async () => {
  const { stderr } = await expectSameOnDriver(tour, {
    args: ["300", "70", "1"],
    env: { SCOUT_SCHEDULE: "1" },
  });
  expect(stderr).toContain("u[300, 0] is outside");
});

test.each([undefined, "auto"])("SCOUT_DEVICE=%s does not even open OpenCL's loader", async (SCOUT_DEVICE) => {
  const env = { ...ON_DRIVER, SCOUT_DEVICE, LD_DEBUG: "files" };
  const { status, stderr } = await execute([tour.path], { env, cwd: scratchFolder() });
  expect(status).toBe(0);
  expect(stderr).toContain("libcuda.so.1");
  expect(stderr).not.toContain("libOpenCL");
});

test.each([32, 64] as const)("clang compiles the kernels for gfx942, with warps of %d", async (warp) => {
  const assembly = await assemblyForAmd(await emit(TOUR, { goal: "opencl", warp }));
  expect(assembly).toMatch(/\.amdhsa_kernel sweep0_0_steps\d/);
  expect(assembly).toContain("ds_bpermute_b32");
});
