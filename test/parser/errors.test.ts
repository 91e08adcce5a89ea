import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { FILES, SEVERAL, STATEMENTS } from "./mistakes.ts";
import { errorsOf, inMain, parseText } from "./support.ts";

function messagesOf(text: string): string[] {
  return parseText(text).diagnostics.map(({ message }) => message);
}

describe("messages", () => {
  test.each([...STATEMENTS.map(inMain), ...FILES])("one mistake gives one error: %j", (text) => {
    expect(errorsOf(text)).toHaveLength(1);
  });

  test.each([
    ["statements", STATEMENTS.map(inMain)],
    ["files", FILES],
    ["several", SEVERAL],
  ])("the wording for %s", async (name, texts) => {
    const all = texts.map((text) => `${errorsOf(text).join("\n")}\n`).join("\n");
    await expect(all).toMatchFileSnapshot(`messages/${name}.txt`);
  });

  test("no mistake hides the one in the next statement", () => {
    // These run on into the next line.
    const unfinished = ["/* open", "x = 1 +\n", "do i = 1, n"];
    for (const statement of STATEMENTS.filter((text) => !unfinished.includes(text))) {
      const messages = messagesOf(inMain(`${statement}\n  z = ;`));
      expect(messages.slice(1), statement).toEqual(["expected a value, but found `;`"]);
    }
  });

  test("any run of tokens is read to its end, with errors that lie in the file and hold no jargon", () => {
    const words = (
      "( ) [ ] { } , ; : ? . @ = + * ** ++ & if else for while do return forall renderall cells in to G x 1 1.5 " +
      'float void const out struct typedef import export uniform grid switch "s" " \' # /* \\ \n \n é × $'
    ).split(" ");
    const soup = fc
      .array(fc.constantFrom(...words), { maxLength: 30, size: "max" })
      .map((list) => list.join(" "));
    const property = fc.property(fc.oneof(soup, soup.map(inMain)), (text) => {
      for (const { span, message, help } of parseText(text).diagnostics) {
        expect(span.start >= 0 && span.start <= span.end && span.end <= text.length).toBe(true);
        expect(`${message} ${help ?? ""}`).not.toMatch(/token|EOF|undefined|NaN|``|expected ,/);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});

describe("limits", () => {
  const nestings: [string, (depth: number) => string][] = [
    ["parentheses", (depth) => `x = ${"(".repeat(depth)}1${")".repeat(depth)};`],
    ["prefix operators", (depth) => `x = ${"!".repeat(depth)}1;`],
    ["conditionals", (depth) => `x = ${"a ? ".repeat(depth)}1${" : 0".repeat(depth)};`],
    ["lists", (depth) => `int a = ${"{".repeat(depth)}1${"}".repeat(depth)};`],
    ["blocks", (depth) => "{".repeat(depth) + "}".repeat(depth)],
    ["loops", (depth) => `${"for (;;) ".repeat(depth)};`],
  ];
  test.each(nestings)("nested %s", (_, nest) => {
    expect(messagesOf(inMain(nest(150)))).toEqual([]);
    expect(messagesOf(inMain(nest(5000)))).toEqual(["this is nested more than 200 levels deep"]);
  });

  const chains: [string, (length: number) => string][] = [
    ["sums", (length) => `x = 1${" + a".repeat(length)};`],
    ["members", (length) => `x = a${".b".repeat(length)};`],
    ["conditionals", (length) => `x = ${"a ? 1 : ".repeat(length)}0;`],
    ["`else if`", (length) => `${"if (a) x = 1; else ".repeat(length)};`],
  ];
  test.each(chains)("chains of %s", (_, chain) => {
    expect(messagesOf(inMain(chain(2000)))).toEqual([]);
    expect(messagesOf(inMain(chain(3000)))).toEqual([
      "this chain of operators or `else if`s is too long: the limit is about 2500",
    ]);
  });

  test("a huge file, a file in UTF-16 and a flood of errors", () => {
    expect(messagesOf(" ".repeat(2_000_001))).toEqual(["this file has more than 2000000 characters"]);
    expect(messagesOf(Buffer.from(inMain(""), "utf16le").toString())).toEqual([
      "this file is not UTF-8 text",
    ]);
    const flood = messagesOf(inMain("x = ;\n".repeat(500)));
    expect(flood).toHaveLength(201);
    expect(flood.at(-1)).toBe("there are more than 200 errors; the rest are not shown");
  });
});
