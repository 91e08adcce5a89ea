import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { testCases } from "../cases/suite.ts";
import { scratchFolder, tryCompile } from "../support/scout.ts";
import { caseText } from "./case-text.ts";
import { BUGS } from "./planted/bugs.ts";
import { trialOfSeed, trySeed } from "./search.ts";
import { treatmentOf } from "./treatment.ts";

const SEEDS = [1, 2, 3, 4, 5, 6, 7, 8, 9];

test("generated programs are valid, and stay valid IR through every pass", async () => {
  for (let seed = 100; seed < 150; seed++) {
    const { product, messages } = await tryCompile(trialOfSeed(seed).text, { goal: "ir" });
    expect(product, `seed ${seed}\n${messages}`).toBeDefined();
  }
});

test("every level and device, and the evaluator, agree on the first programs", async () => {
  const feats: string[] = [];
  for (const seed of SEEDS) {
    const finding = await trySeed(
      seed,
      treatmentOf(seed, { full: 5, mpi: 7, wide: 6 }),
      join(scratchFolder(), "random"),
      0,
    );
    if (finding.kind === "fault")
      expect.fail(`seed ${seed}: ${finding.error.stack}\n${caseText(finding.trial)}`);
    feats.push(...finding.verdict.feats);
  }
  for (const feat of ["fused on the cpu", "blocked on the cpu", "fused on the gpu", "blocked on the gpu"])
    expect(feats.filter((each) => each === feat).length, feat).toBeGreaterThanOrEqual(SEEDS.length / 3);
});

test.each(Object.entries(BUGS))("the bug %s still has its place to be planted", (_, { file, right }) => {
  expect(readFileSync(join(import.meta.dirname, "../..", file), "utf8").split(right)).toHaveLength(2);
});

describe("programs that once showed a fault", () => {
  // Their grids are too small for the CPU to block unasked.
  beforeAll(() => void vi.stubEnv("SCOUT_CPU_TILES", "8"));
  afterAll(() => void vi.unstubAllEnvs());
  testCases(2, join(import.meta.dirname, "regressions"));
});
