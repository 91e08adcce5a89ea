// What a compiled program does when the GPU lets it down.
import { beforeAll, describe, expect, test } from "vitest";
import { build, type Environment, type Executable, type Outcome } from "../support/scout.ts";

const PROGRAM = `void main(int steps = 20) {
  uniform grid G[300, 300];
  float@cell G u = 1.0;
  for (int t = 0; t < steps; t++) u = 0.5 * (east(u, circular) + north(u, circular));
  printf("%g\\n", sum(u));
}`;
const RIGHT = { status: 0, stdout: "90000\n", stderr: "" };

let program: Executable;
beforeAll(async () => {
  program = await build(PROGRAM);
});

function runWith(env: Environment): Promise<Outcome> {
  return program.run({ device: "gpu", env });
}

function oneLine(kind: string, words: string): unknown {
  return expect.stringMatching(new RegExp(`^[^\\n]*${kind}: [^\\n]*${words}[^\\n]*\\n$`));
}

describe.for([
  ["no device", { SCOUT_SIM_DEVICES: "0" }, "no device"],
  ["a stub for a driver", { SCOUT_SIM_INIT_STATUS: "34" }, "stub"],
] as const)("with %s", ([, env, why]) => {
  test("auto takes the CPU and says nothing", async () => {
    expect(await runWith({ ...env, SCOUT_DEVICE: "auto" })).toEqual(RIGHT);
  });

  test("gpu is an error", async () => {
    expect(await runWith(env)).toEqual({ status: 1, stdout: "", stderr: oneLine("error", why) });
  });
});

describe.for([
  ["a mismatched driver", { SCOUT_SIM_INIT_STATUS: "803" }, "does not match"],
  ["an old driver", { SCOUT_SIM_DRIVER_VERSION: "10020" }, "unsupported PTX version"],
  ["an old GPU", { SCOUT_SIM_CAPABILITY: "61" }, "compute capability 6.1"],
  ["PTX refused", { SCOUT_SIM_REFUSE_PTX: "1" }, "refused on request"],
] as const)("with %s", ([, env, why]) => {
  test("auto takes the CPU and says why", async () => {
    expect(await runWith({ ...env, SCOUT_DEVICE: "auto" })).toEqual({
      ...RIGHT,
      stderr: oneLine("note", why),
    });
  });

  test("gpu is an error", async () => {
    expect(await runWith(env)).toEqual({ status: 1, stdout: "", stderr: oneLine("error", why) });
  });
});

test.for([
  ["too little memory", { SCOUT_SIM_MEMORY: "200000" }, "memory"],
  ["a failed launch", { SCOUT_SIM_FAIL_LAUNCH: "2" }, "launch failure"],
  ["a GPU that is not there", { SCOUT_DEVICE: "gpu:1" }, "no GPU number 1"],
] as const)("%s is an error", async ([, env, why]) => {
  expect(await runWith(env)).toEqual({ status: 1, stdout: "", stderr: oneLine("error", why) });
});

test.for([
  { SCOUT_SIM_SPILLS: "" },
  { SCOUT_SIM_MULTIPROCESSORS: "1" },
  { SCOUT_SIM_MULTIPROCESSORS: "132" },
  { SCOUT_SIM_DEVICES: "2", SCOUT_DEVICE: "gpu:1" },
])("the result is the same with %j", async (env) => {
  expect(await runWith(env)).toEqual(RIGHT);
});
