// A small part of test/slow/editor.ts.
import { expect, test } from "vitest";
import {
  everyNth,
  everyWordHasHover,
  PROGRAMS,
  read,
  renamingKeepsIr,
  survives,
  survivesDeletions,
  survivesPrefixes,
} from "./properties.ts";

test("every word of the samples has a hover", () => {
  const samples = PROGRAMS.filter((path) => path.startsWith("samples"));
  expect(samples.length).toBeGreaterThan(10);
  for (const path of samples) everyWordHasHover(read(path));
});

test.each(["own_names", "member_arguments"])("%s keeps its IR when renamed, and can be damaged", (name) => {
  const file = read(`test/cases/additions/${name}.scout`);
  renamingKeepsIr(file, 3);
  survives(file, everyNth(file.text.length, 29));
  survivesPrefixes(file, 97);
  survivesDeletions(file, 8);
});

test.each([
  "",
  "\0",
  ".",
  "@",
  "(",
  "}",
  "/*",
  '"',
  "in in in",
  "§".repeat(300),
  `void f() { ${"(".repeat(300)}`,
])("odd text %#", (text) => {
  survives({ path: "odd.scout", text }, [-1, 0, 1, text.length, text.length + 1], true);
});
