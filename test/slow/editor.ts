// The editor's properties on every sample and case. SCOUT_STRIDE=1 tries every prefix and offset.
import { describe, test } from "vitest";
import {
  everyNth,
  everyWordHasHover,
  PROGRAMS,
  read,
  renamingKeepsIr,
  survives,
  survivesDeletions,
  survivesPrefixes,
} from "../editor/properties.ts";

const STRIDE = Number(process.env.SCOUT_STRIDE ?? 11);

describe.each(PROGRAMS)("%s", (path) => {
  const file = read(path);
  test("every word has a hover", () => everyWordHasHover(file));
  test("renaming keeps the IR", () => renamingKeepsIr(file));
  test("offsets", () => survives(file, everyNth(file.text.length, STRIDE)));
  test("prefixes", () => survivesPrefixes(file, STRIDE));
  test("deletions", () => survivesDeletions(file, Math.ceil(200 / STRIDE)));
});
