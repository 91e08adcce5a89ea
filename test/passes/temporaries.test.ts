// What a loop's memory passes load and store. The right answers come from -O0.
import { describe, expect, test } from "vitest";
import { CPU_LIMITS } from "../../src/cpu/limits.ts";
import { analyse } from "../../src/driver/front-end.ts";
import { DEFAULT_OPTIONS } from "../../src/driver/options.ts";
import { openSources } from "../../src/driver/sources.ts";
import { planMemoryPass } from "../../src/ir/sweep/plan.ts";
import type { Sweep } from "../../src/ir/sweep/sweep.ts";
import { forEachStatement } from "../../src/ir/walk.ts";
import { optimise } from "../../src/passes/index.ts";
import { GPU_LIMITS } from "../../src/ptx/limits.ts";
import { build, installation } from "../support/scout.ts";
import { programWith, TIME_LOOPS } from "./temporaries.ts";

function trafficOf(sweep: Sweep): string {
  const { inputs, outputs } = planMemoryPass(sweep, 1);
  const loaded = inputs.flatMap(({ source }) => (source.kind === "input" ? source.plane.name : []));
  return [...loaded.sort(), ">", ...outputs.map(({ plane }) => plane.name).sort()].join(" ");
}

function passesOf(body: string): string[] {
  const entry = { path: "test.scout", text: programWith([body]) };
  const { module } = analyse(entry, DEFAULT_OPTIONS, installation, openSources());
  const passes: string[] = [];
  for (const procedure of optimise(module!, { level: 2, limits: [GPU_LIMITS, CPU_LIMITS], verify: true })
    .procedures)
    forEachStatement(procedure.body, (step) => step.kind === "step" && passes.push(trafficOf(step.sweep)));
  return passes;
}

const LOOPS = Object.entries(TIME_LOOPS);

test.for(LOOPS)("the passes of %s", ([, { body, passes }]) => {
  expect(passesOf(body)).toEqual(passes);
});

describe("the results are those of the loops as written", async () => {
  const source = programWith(LOOPS.map(([, { body }]) => body));
  const [asWritten, optimised] = await Promise.all([
    build(source, { level: 0, reference: true }),
    build(source),
  ]);
  const ways = [
    { device: "cpu" },
    { device: "cpu", env: { SCOUT_CPU_TILES: "4,0,0,16" } },
    { device: "gpu" },
    { device: "gpu", env: { SCOUT_SIM_SPILLS: "sweep" } },
  ] as const;

  test.for(LOOPS.map(([name], which) => [name, which] as const))("%s", async ([, which]) => {
    for (const stepsAndStop of [
      ["0", "-1"],
      ["11", "-1"],
      ["11", "3"],
    ]) {
      const args = [`${which}`, ...stepsAndStop];
      const expected = await asWritten.run({ args });
      expect(expected.status).toBe(0);
      for (const way of ways) expect(await optimised.run({ ...way, args }), args.join(" ")).toEqual(expected);
    }
  });
});
