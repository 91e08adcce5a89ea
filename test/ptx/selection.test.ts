import { expect, test } from "vitest";
import { scratchFolder } from "../support/scout.ts";
import { wrongSelections } from "./compare.ts";
import { IDIOMS, randomExpressions } from "./expressions.ts";

test("the PTX of shifts, masks and rotations computes what the CPU does", async () => {
  expect(await wrongSelections(IDIOMS, scratchFolder())).toEqual([]);
});

test("the PTX of random expressions computes what the CPU does", async () => {
  expect(await wrongSelections(randomExpressions(1, 60), scratchFolder())).toEqual([]);
});
