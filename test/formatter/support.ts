import fc from "fast-check";
import { expect } from "vitest";
import { format } from "../../src/format/format.ts";
import { splitIntoPieces } from "../../src/format/pieces.ts";
import { printTree } from "../../src/parser/print.ts";
import { parseText } from "../parser/support.ts";
import { Dice } from "../random/generator/dice.ts";

export function formatted(text: string): string {
  const result = format({ path: "test.scout", text });
  if (result.text === undefined) expect.fail(`${result.diagnostics[0].message}, in\n${text}`);
  return result.text;
}

/** With each function's documentation, which depends on where comments stand. */
function treeOf(text: string): string {
  const { tree, diagnostics } = parseText(text);
  expect(diagnostics).toEqual([]);
  return printTree(tree).replace(/ ?<\d+:\d+>$/gm, "");
}

/** Found without the lexer, on which the formatter's own guard relies. */
function commentsOf(text: string): string[] {
  const found = text.replace(/\r\n?/g, "\n").match(/"(?:\\[^]|[^"\\])*"|\/\/.*|\/\*[^]*?\*\//g) ?? [];
  return found.filter((each) => each.startsWith("/")).map((each) => each.trimEnd());
}

/** What holds for any text without syntax errors. Gives the formatted text. */
export function expectFaithful(text: string): string {
  const once = formatted(text);
  expect(treeOf(once)).toBe(treeOf(text));
  expect(commentsOf(once)).toEqual(commentsOf(text));
  expect(once.replace(/\s/g, "")).toBe(text.replace(/\s/g, ""));
  expect(formatted(once)).toBe(once);
  return once;
}

const SPACES = ["  ", "\t", "\n", "\n    ", "\n\n", " \n\n\n ", "\r\n"];
const COMMENTS = [
  " /* # */ ",
  " /*#*//**/",
  " // #\n",
  " //# \n\n",
  "\n// #\n",
  "\n\n  // #\n  // größe 漢字\n\n",
  " /* # */\n",
  "\n/* # */ ",
  " /* #\n * more */ ",
  " /* # */ // #\n",
];

/** The shares of the gaps between tokens that get other white space, and comments. */
export const noises = fc.record({
  seed: fc.noShrink(fc.integer()),
  spaces: fc.constantFrom(0, 0.03, 0.3, 1),
  comments: fc.constantFrom(0, 0.01, 0.1, 1),
});

export function withNoise(
  text: string,
  { seed, spaces, comments }: { seed: number; spaces: number; comments: number },
): string {
  const dice = new Dice(seed);
  const gap = (index: number): string =>
    dice.chance(comments)
      ? dice.pick(COMMENTS).replaceAll("#", `c${index}`)
      : dice.chance(spaces)
        ? dice.pick(SPACES)
        : " ";
  const tokens = splitIntoPieces({ path: "test.scout", text }).filter(({ isComment }) => !isComment);
  return gap(0) + tokens.map((token, index) => token.text + gap(index + 1)).join("");
}
