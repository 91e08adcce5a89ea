import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { renderGeneratedFiles } from "../../scripts/coefficients/render.ts";

test("the library's generated files are what the script makes", { timeout: 60_000 }, () => {
  const files = renderGeneratedFiles();
  expect(Object.keys(files)).toEqual(["constants.scout", "polynomials.scout"]);
  for (const [name, text] of Object.entries(files)) {
    expect(readFileSync(new URL(`../../src/runtime/library/${name}`, import.meta.url), "utf8")).toBe(text);
  }
});
