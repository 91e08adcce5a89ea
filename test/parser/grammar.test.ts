import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { generatedFiles } from "../../grammar/generator/files.ts";

// Generating them also has Chevrotain check the grammar for ambiguity.
const files = generatedFiles();

test.each(Object.keys(files))("grammar/%s is current (run `npx tsx grammar/generate.ts`)", (path) => {
  expect(readFileSync(new URL(`../../grammar/${path}`, import.meta.url), "utf8")).toBe(files[path]);
});

test("the diagrams link only to one another", () => {
  const svg = files["railroad.svg"];
  const links = Array.from(svg.matchAll(/(?:href|src)="([^"]*)"/g), ([, link]) => link);
  expect(links.length).toBeGreaterThan(0);
  for (const link of links) expect(svg).toContain(`id="${link.slice(1)}"`);
});

test.each([
  ["forall cells (i, j) in G u = 1;", "forall cells (i, j) in", undefined],
  ['renderall cells in G[:, :, k] to "a.png"', "renderall cells in G[:, :, k] to", undefined],
  ["out float@cell G u", "out", "storage.modifier.scout"],
  ["out = cells", "=", "keyword.operator.scout"],
  ["Δif 1.5e-3f", "1.5e-3f", "constant.numeric.scout"],
  ["float3(1)", "float3", "storage.type.scout"],
])("the first thing highlighted in %j", (line, text, scope) => {
  const { patterns } = JSON.parse(files["scout.tmLanguage.json"]) as {
    patterns: { name?: string; match?: string; begin?: string }[];
  };
  const found = patterns.flatMap(({ name, match, begin = "" }) => {
    const hit = new RegExp(match ?? begin, "u").exec(line);
    return hit ? [{ at: hit.index, text: hit[0], scope: name }] : [];
  });
  expect(found.sort((a, b) => a.at - b.at)[0]).toMatchObject({ text, scope });
});
