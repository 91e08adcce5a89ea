// Kernels for warps of 64 lanes. The slow suite `wide-warps` tries many more.
import { join } from "node:path";
import { expect, test } from "vitest";
import { readCommandLine } from "../../src/driver/command-line.ts";
import { build, emit } from "../support/scout.ts";

const SMALL = `void main(int n = 100) {
  uniform grid G[n];
  int@cell G u = position().x;
  printf("%d\\n", sum(u));
}`;

test("each kind of kernel gives the CPU's bits", async () => {
  const program = await build({ file: join(import.meta.dirname, "wide-warps.scout") }, { warp: 64 });
  const env = { SCOUT_SIM_TRACE: "1", SCOUT_SIM_MULTIPROCESSORS: "1", SCOUT_SCHEDULE: "0" };
  const [cpu, gpu] = await Promise.all([program.run(), program.run({ device: "gpu", env })]);
  expect(cpu).toMatchObject({ status: 0, stderr: "" });
  expect(gpu).toMatchObject({ status: 0, stdout: cpu.stdout });
  for (const kernel of [/sweep0/, /sweep1/, /tiled/, /sum_tree/, /sort_move/, /fft_pass/])
    expect(gpu.stderr).toMatch(kernel);
});

test("a whole build runs on a GPU of its width, and one of another width refuses it", async () => {
  const program = await build(SMALL, { warp: 64, whole: true });
  const right = { status: 0, stdout: "4950\n" };
  expect(await program.run({ device: "gpu" })).toEqual({ ...right, stderr: "" });
  const on = (SCOUT_DEVICE: string) =>
    program.run({ device: "gpu", env: { SCOUT_DEVICE, SCOUT_SIM_WARP: "32" } });
  const why = (kind: string): unknown => expect.stringMatching(new RegExp(`${kind}: .*32 lanes.*--warp=64`));
  expect(await on("auto")).toEqual({ ...right, stderr: why("note") });
  expect(await on("gpu")).toEqual({ status: 1, stdout: "", stderr: why("error") });
});

test("there is no PTX to show, and no third width", async () => {
  for (const goal of ["ptx", "sass"] as const)
    await expect(emit(SMALL, { goal, warp: 64 })).rejects.toThrow(`cannot go with --warp=64`);
  expect(readCommandLine(["run", "--warp=64", "p.scout"])?.options.warp).toBe(64);
  expect(() => readCommandLine(["--warp=48", "p.scout"])).toThrow("32, 64");
});
