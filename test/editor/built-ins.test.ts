// The editor's documentation covers just what the compiler knows, and what docs/language.md names.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FUNCTIONS } from "../../src/editor/built-ins/functions.ts";
import * as words from "../../src/editor/built-ins/words.ts";
import { parametersOf } from "../../src/editor/subjects.ts";
import { SITE_OF_ELEMENTS } from "../../src/parser/ast.ts";
import { CONTEXTUAL_WORDS, KEYWORDS } from "../../src/parser/tokens.ts";
import { BORDER_RULES } from "../../src/sema/builtins/border-rules.ts";
import { builtInNames, findBuiltIn } from "../../src/sema/builtins/index.ts";
import { BUILT_IN_CONSTANTS } from "../../src/sema/expressions/names.ts";
import { sitesOfRank } from "../../src/sema/sites.ts";
import { BUILT_IN_TYPES } from "../../src/sema/types.ts";
import { ROOT } from "../support/files.ts";

const KINDS = [
  ["functions", FUNCTIONS, [...builtInNames()]],
  ["types", words.TYPES, [...BUILT_IN_TYPES.keys()]],
  ["constants", words.CONSTANTS, [...BUILT_IN_CONSTANTS.keys()]],
  ["border rules", words.RULES, BORDER_RULES],
  ["sites", words.SITES, [...sitesOfRank(3).keys()]],
  ["loops", words.ELEMENTS, [...SITE_OF_ELEMENTS.keys()]],
  ["keywords", words.RESERVED_WORDS, KEYWORDS],
  ["contextual words", words.CONTEXTUAL_WORDS, CONTEXTUAL_WORDS],
] as const;

const PAGE = readFileSync(join(ROOT, "docs/language.md"), "utf8");

function codeIn(markdown: string): string[] {
  return [...markdown.replace(/^```[^]*?^```/gm, "").matchAll(/`([^`]+)`/g)].map((match) => match[1]);
}

test.each(KINDS)("the documented %s are the compiler's", (_, documented, known) => {
  expect([...documented.keys()].sort()).toEqual([...known].sort());
  for (const { name, documentation } of documented.values()) expect(documentation, name).toMatch(/\S.*\.$/);
});

test("the signatures take as many arguments as the checker does", () => {
  for (const { name, forms } of FUNCTIONS.values()) {
    const lists = forms.map(parametersOf);
    const counts = lists.map((list) => list.filter((each) => !each.endsWith("…")).length);
    const {
      takes: [least, most],
      kind,
    } = findBuiltIn(name)!;
    expect(Math.min(...counts), name).toBe(least);
    if (lists.flat().some((each) => each.endsWith("…")))
      expect(most, name).toBeGreaterThan(Math.max(...counts));
    else expect(most, name).toBe(Math.max(...counts));
    expect(forms[0].startsWith("void "), name).toBe(kind === "statement");
  }
});

test("the language reference names all that is documented", () => {
  const named = new Set(codeIn(PAGE).flatMap((code) => code.match(/\w+/g) ?? []));
  const missing = KINDS.flatMap(([, documented]) => [...documented.keys()]).filter(
    (name) => !named.has(name.replace(/(?<=^(int|float|double))\d$/, "N")),
  );
  expect(missing).toEqual([]);
});

test("every function in the language reference is documented", () => {
  const table =
    PAGE.split("## Built-in functions")[1]
      .split("\n#")[0]
      .match(/^\|[^|]*/gm) ?? [];
  const listed = codeIn(table.join("\n")).flatMap((code) => code.split("(")[0].split(" "));
  const firstCells = codeIn((PAGE.match(/^\|[^|]*/gm) ?? []).join("\n"));
  const called = firstCells.flatMap((code) => /^(\w+)\(/.exec(code)?.[1] ?? []);
  expect(listed).toContain("erf");
  expect(called).toContain("north");
  expect([...listed, ...called].filter((name) => !FUNCTIONS.has(name))).toEqual([]);
});
