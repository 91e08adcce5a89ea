import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { checkPieces, format } from "../../src/format/format.ts";
import { splitIntoPieces } from "../../src/format/pieces.ts";
import { expectFaithful, formatted } from "./support.ts";

test("every construct is laid out as in tidy.scout", async () => {
  const untidy = readFileSync(new URL("untidy.scout", import.meta.url), "utf8");
  await expect(expectFaithful(untidy)).toMatchFileSnapshot("tidy.scout");
});

test.each([
  ["no text", "", ""],
  ["only white space", " \n\t\n", ""],
  ["only a comment", "\n\n  // a  ", "// a\n"],
  ["only a #! line", "#!/bin/scoutc run", "#!/bin/scoutc run\n"],
  ["no last line break", "const A=1; // a", "const A = 1;  // a\n"],
  ["tabs", "void f() {\n\tx\t=\t1;\t//\ta\n}\n", "void f() {\n  x = 1;  //\ta\n}\n"],
  [
    "Windows' line ends",
    "/* a\r\n b */\r\nconst A=1;\nconst B=2;",
    "/* a\r\n b */\r\nconst A = 1;\r\nconst B = 2;\r\n",
  ],
  ["lone carriage returns", "// a\rconst A=1;\r", "// a\nconst A = 1;\n"],
  ["a string that goes on", 'const A="a  \\\n  b";', 'const A = "a  \\\n  b";\n'],
  ["a name with a separate accent", "const e\u0301=1;", "const e\u0301 = 1;\n"],
  [
    "a comment that documents nothing",
    "const A=1; /* a */ void f(){}",
    "const A = 1;  /* a */\nvoid f() {}\n",
  ],
])("a file with %s", (_, text, expected) => {
  expect(expectFaithful(text)).toBe(expected);
});

test("nested statements stay on the line of their comment, however long it is", () => {
  const text = `void f() {\n  if (a) { ${"x = 1; ".repeat(20)}}  // ERROR: x\n}\n`;
  expect(expectFaithful(text)).toBe(text);
});

describe("tables", () => {
  const numbers = Array.from({ length: 40 }, (_, index) => 1000 + index);
  const rows = [0, 19, 38].map((first) => `  ${numbers.slice(first, first + 19).join(", ")}`);

  test.each([",", ",\n"])("numbers with %j between them fill the lines", (separator) => {
    expect(formatted(`const int A[40] = {${numbers.join(separator)}};`)).toBe(
      `const int A[40] = {\n${rows.join(",\n")}\n};\n`,
    );
  });
});

test("a syntax error gives the parser's message, and no text", () => {
  const { text, diagnostics } = format({ path: "a.scout", text: "void main() { x = ; }" });
  expect(text).toBeUndefined();
  expect(diagnostics.map(({ message }) => message)).toEqual([expect.stringContaining("a value")]);
});

test("a text that the compiler would find too long is not given", () => {
  const { text, diagnostics } = format({
    path: "a.scout",
    text: `void f() ${"{".repeat(190)}${"x;".repeat(6000)}${"}".repeat(190)}`,
  });
  expect(text).toBeUndefined();
  expect(diagnostics[0].message).toBe("once formatted, this file would have more than 2000000 characters");
});

test.each(["a --b; // c", "a - -b;", "a - -b // c\n;", "a - -b; // c\n;", "a - -b; // d"])(
  "the guard refuses %j",
  (text) => {
    const pieces = splitIntoPieces({ path: "a.scout", text: "a - - b; // c" });
    expect(() => checkPieces(pieces, { path: "a.scout", text })).toThrow("formatting would");
  },
);
