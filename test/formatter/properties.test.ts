/** What holds for every text. The slow suite `formatter` tries more, and SCOUT_SEED chooses others. */
import fc from "fast-check";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseText } from "../parser/support.ts";
import { trialOf } from "../random/generator/program.ts";
import { recipes } from "../random/generator/recipe.ts";
import { programsUnder, ROOT } from "../support/files.ts";
import { emit } from "../support/scout.ts";
import { expectFaithful, formatted, noises, withNoise } from "./support.ts";
import { nonsense } from "./syntax.ts";

const IS_THOROUGH = process.env.SCOUT_THOROUGH_FORMAT === "1";
const RUNS = IS_THOROUGH ? 4000 : 60;
const share = (part: number) => ({
  seed: Number(process.env.SCOUT_SEED ?? 1),
  numRuns: Math.ceil(part * RUNS),
});

test("any syntax keeps its tree and its comments, and a second run changes nothing", () => {
  const property = fc.property(fc.noShrink(fc.integer()), noises, (seed, noise) => {
    expectFaithful(withNoise(nonsense(seed), noise));
  });
  fc.assert(property, share(1));
});

test("a random program compiles to the same IR, but for line numbers and quotes", async () => {
  // The messages of checks quote the source.
  const irOf = async (text: string): Promise<string> =>
    (await emit(text, { goal: "ir", level: 0 })).replace(/at line \d+|`[^`]*`/g, "");
  const property = fc.asyncProperty(recipes, noises, async (recipe, noise) => {
    const { text } = trialOf(recipe);
    expect(await irOf(expectFaithful(withNoise(text, noise)))).toBe(await irOf(text));
  });
  await fc.assert(property, share(0.05));
});

test("the repository's programs keep their trees and their comments", () => {
  const texts = ["bench", "samples", "src", "test"]
    .flatMap((folder) => programsUnder(join(ROOT, folder)).map((name) => join(ROOT, folder, name)))
    .filter((_, index) => IS_THOROUGH || index % 5 === 0)
    .map((path) => readFileSync(path, "utf8").replace(/^\ufeff/, ""))
    .filter((text) => parseText(text).diagnostics.length === 0);
  expect(texts.length).toBeGreaterThan(40);
  for (const text of texts) expectFaithful(text);
});

test.each([
  ["parentheses", `const A = ${"(1 + ".repeat(190)}1${")".repeat(190)};`],
  ["calls", `const A = ${"function(argument, ".repeat(190)}1${")".repeat(190)};`],
  [
    "levels of precedence",
    `const A = ${"a || b && c | d ^ e & f == g < h << i + j * (".repeat(190)}1${")".repeat(190)};`,
  ],
  ["tables", `const A = ${"{1, ".repeat(190)}1${"}".repeat(190)};`],
  ["blocks", `void f() ${"{ x = 1; ".repeat(190)}${"}".repeat(190)}`],
  ["a sum", `const A = 1${" + 1".repeat(2400)};`],
  ["selectors", `const A = a${"[0].x".repeat(1200)};`],
  ["?:", `const A = ${"a ? b : ".repeat(2400)}c;`],
  ["else if", `void f() { ${"if (a) b++; else ".repeat(2400)} c++; }`],
])("the deepest nesting that the parser takes is no trouble: %s", (_, text) => {
  expect(formatted(text).replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
});

test.runIf(IS_THOROUGH).each([
  ["numbers", `const int A[200000] = {${"7,".repeat(200_000)}};`],
  ["arguments", `const A = f(${"7,".repeat(200_000)}7);`],
  ["statements", `void f() {${"x;".repeat(200_000)}}`],
  ["comments in one gap", `const A = ${"/**/".repeat(200_000)}7;`],
  ["trailing comments", `void f() {${"x;//\n".repeat(130_000)}}`],
  ["stray semicolons", `void f() {${";".repeat(200_000)}}`],
])("a file near the parser's limits is no trouble: %s", (_, text) => {
  expect(formatted(text).replace(/\s/g, "") === text.replace(/\s/g, "")).toBe(true);
});
