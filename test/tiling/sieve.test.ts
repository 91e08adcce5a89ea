import { expect, test } from "vitest";
import { build, emit } from "../support/scout.ts";
import { SIEVED, SIEVED_RUNS, sievedProgram } from "./sieved-loops.ts";

const explanationOf = (loop: string): Promise<string> => emit(sievedProgram([loop]), { goal: "explain" });

test("sieved loops give the bits and the errors of the naive translation, at every number of turns", async () => {
  const source = sievedProgram(Object.values(SIEVED));
  const [naive, sieved] = await Promise.all([build(source, { level: 0, simulate: false }), build(source)]);
  const errors: string[] = [];
  for (const args of SIEVED_RUNS) {
    const wanted = await naive.run({ args });
    expect(await sieved.run({ device: "gpu", args }), args.join(" ")).toEqual(wanted);
    errors.push(/\w+\[-?\d+\]/.exec(wanted.stderr)?.[0] ?? "none");
  }
  expect(errors).toEqual(["none", "none", "x[300]", "x[-2]", "counts[9]"]);
});

test.for(Object.keys(SIEVED))("--explain shows the sieve of %s", async (name) => {
  expect(await explanationOf(SIEVED[name])).toMatch(/test.scout:\d+: loop in a forall\n {2}on a GPU: sieved/);
});

test.for([
  ["a cutoff that the work moves", "float d = x[k] - x; if (d < total) total = sqrt(d) / (1 + d * d);"],
  ["work that leaves it", "float d = x[k] - x; if (d < 0.1) { total += sqrt(d) / d; if (total > 3) break; }"],
  ["work in every turn", "float d = x[k] - x; total += d; if (d < 0.1) total += sqrt(d) / (1 + d * d);"],
  ["a test of integers", "float d = x[k] - x; if (k != i) total += sqrt(d) / (1 + d * d);"],
  ["work that costs less than the test", "if (sqrt(x[k]) < x) total += 1;"],
])("a loop with %s is not sieved", async ([, turn]) => {
  expect(await explanationOf(`for (int k = from; k < to; k++) { ${turn} }`)).not.toContain("sieved");
});
