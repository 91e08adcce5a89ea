// The cases, and the loops that test each schedule and tile, with warps of 64 lanes.
import { describe, expect, test } from "vitest";
import { testCases } from "../cases/suite.ts";
import { build, type Environment } from "../support/scout.ts";
import { FUSED, FUSED_TRIALS } from "../sweeps/fused.ts";
import { LOOPS, programOf } from "../sweeps/loops.ts";
import * as tiling from "../tiling/loops.ts";

async function expectBitsOfCpu(source: string, envs: readonly Environment[], runs: string[][] = [[]]) {
  const program = await build(source, { warp: 64 });
  for (const args of runs) {
    const cpu = await program.run({ args });
    expect(cpu).toMatchObject({ status: 0, stderr: "" });
    for (const env of envs) expect(await program.run({ device: "gpu", args, env })).toEqual(cpu);
  }
}

const SCHEDULES = ["0", "1", "2"].map((SCOUT_SCHEDULE) => ({ SCOUT_SCHEDULE }));

describe("cases", () => testCases(2, undefined, 64));

test.for(Object.keys(LOOPS))("blocked: %s", (name) => expectBitsOfCpu(programOf(LOOPS[name]), SCHEDULES));

test.for(Object.keys(FUSED))("fused: %s", (name) =>
  expectBitsOfCpu(programOf(FUSED[name], FUSED_TRIALS[FUSED[name].rank]), SCHEDULES),
);

test.for(Object.keys(tiling.CASES))("tiled: %s", (name) => {
  const each = tiling.CASES[name];
  return expectBitsOfCpu(
    tiling.programOf(each),
    [{ SCOUT_SIM_MULTIPROCESSORS: "1" }],
    tiling.argumentsFor(each),
  );
});
