/** Messages for text that is no token of Scout, such as curly quotes and `#include`. */
import type { Fix } from "../../diagnostics/diagnostic.ts";
import { remove, replace } from "../../diagnostics/fixes.ts";
import { type Span, spanText } from "../../diagnostics/span.ts";
import { type Complaint, quote } from "./problems.ts";
import { IMPLIED_PRODUCT } from "./reach.ts";

/** Characters that come with text pasted from a paper or typed on another keyboard, and what they stand for. */
const LOOKALIKES: ReadonlyMap<string, string> = new Map(
  Object.entries({
    "−–—‐‑": "-",
    "×·⋅∗": "*",
    "÷∕": "/",
    "≤": "<=",
    "≥": ">=",
    "≠": "!=",
    "\u037e": ";",
  }).flatMap(([characters, meant]) => [...characters].map((character) => [character, meant] as const)),
);

/** The ASCII text that a character was probably meant to be. */
export function meantBy(character: string): string | undefined {
  if (/[\p{Z}\p{Cf}]/u.test(character)) return " ";
  return /[\uff01-\uff5e]/.test(character) ? character.normalize("NFKC") : LOOKALIKES.get(character);
}

/** For the only superscript after a name or a number that is a whole operand. */
function callPow({ file, start, end }: Span): Fix[] {
  const base = /(?<![\p{L}\p{M}\w.)\]₀-₉]|\d[eE][+-])[\p{L}\w][\p{L}\p{M}\w.₀-₉]*$/u.exec(
    file.text.slice(Math.max(0, start - 200), start),
  )?.[0];
  if (!base || IMPLIED_PRODUCT.test(base) || /\p{No}/u.test(file.text.charAt(end))) return [];
  return [
    replace({ file, start: start - base.length, end }, `pow(${base}, ${file.text[start].normalize("NFKC")})`),
  ];
}

export function explainCharacter(span: Span): Complaint {
  const character = spanText(span);
  const code = `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
  if (character === "\ufffd" || character === "\0") {
    return { message: "this is not UTF-8 text", help: "save the file with the encoding UTF-8" };
  }
  if (/[\p{Z}\p{C}]/u.test(character)) {
    return {
      message: `there is an invisible character here (${code})`,
      help: "delete it, or type a plain space",
      fixes: [
        {
          title: /\p{Z}/u.test(character) ? "Write a plain space" : "Delete it",
          edits: [{ span, text: /\p{Z}/u.test(character) ? " " : "" }],
        },
      ],
    };
  }
  const message = `${quote(character)}${character > "~" ? ` (${code})` : ""} is not part of Scout`;
  const meant = meantBy(character);
  if (meant) return { message, help: `write \`${meant}\``, fixes: [replace(span, meant)] };
  if ("⁰¹²³⁴⁵⁶⁷⁸⁹".includes(character))
    return { message, help: `write \`pow(x, ${character.normalize("NFKC")})\``, fixes: callPow(span) };
  if (character === "\\")
    return {
      message,
      help: "delete it: a statement runs on over lines until its `;`",
      fixes: [remove(span)],
    };
  return { message };
}

/** `#define N 64`, with any comment after it. */
function defineConstant(span: Span): Fix[] {
  const match = /^#\s*define\s+(\w+)\s+((?:[^/"\\]|\/(?![/*])|"[^"]*")+)(?=$|\/[/*])/.exec(spanText(span));
  if (!match?.[2].trim()) return [];
  const [whole, name, value] = match;
  return [
    replace(
      { ...span, end: span.start + whole.trimEnd().length },
      `const ${name} = ${value.trim().replace(/;$/, "")};`,
    ),
  ];
}

/** For a line's rest that starts with `#`. */
export function explainDirective(span: Span): Complaint {
  const text = spanText(span);
  const [, word = "", name, value] =
    /^#\s*(\w+)(?:\s+(\w+)\s+([^/]*[^/\s])\s*$)?/.exec(text.slice(0, 200)) ?? [];
  const message = `Scout has no \`#${word}\``;
  // A comment may follow.
  const [include = text, path = ""] = /^#\s*include\s*("[^"]*"|<[^>]*>)/.exec(text) ?? [];
  const directive = { ...span, end: span.start + include.length };
  switch (word) {
    case "include":
      return {
        message,
        help: 'delete it: `printf` and the math functions are built in. `import "other.scout";` reads another file',
        fixes: [
          /\.scout.$/.test(include)
            ? replace(directive, `import "${path.slice(1, -1)}";`)
            : remove(directive),
        ],
      };
    case "define":
      return {
        message,
        help: name ? `write \`const ${name} = ${value};\`` : "write a `const` or a function",
        fixes: defineConstant(span),
      };
    case "pragma":
      return { message, help: "delete it: a `forall` runs in parallel by itself", fixes: [remove(span)] };
    case "if":
    case "ifdef":
    case "ifndef":
    case "elif":
    case "else":
    case "endif":
    case "undef":
      return { message, help: "test a `const` with a plain `if`; `scoutc -D NAME=VALUE` sets its value" };
    default:
      return {
        message: "`#` does not start a comment",
        help: "write `//`",
        fixes: [replace({ ...span, end: span.start + 1 }, "//")],
      };
  }
}

/** For text in single or curly quotes. */
export function explainQuotes(span: Span): Complaint {
  const text = spanText(span);
  return {
    message: text.startsWith("'") ? "Scout has no text in single quotes" : "these are curly quotes",
    help: `write ${quote(`"${text.slice(1, -1)}"`)}, in straight double quotes`,
    fixes: [replace(span, `"${text.slice(1, -1).replace(/\\?"/g, '\\"')}"`)],
  };
}
