/** The values of number and string literals. */
import { replace } from "../diagnostics/fixes.ts";
import { type Span, spanText } from "../diagnostics/span.ts";
import type { ExpressionNode } from "./ast.ts";
import { type Complaint, quote } from "./errors/problems.ts";

const INTEGER = /^(0x[\da-f]+|0+|[1-9]\d*)([ul])?$/i;
const FLOATING = /^((?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?)(f)?$/i;
const BINARY_OR_OCTAL = /^(0b[01]+|0o[0-7]+)$/i;
/** The exact decimal form of any `double` is shorter. */
const LONGEST_NUMBER = 1200;

export function readNumber(span: Span): ExpressionNode | Complaint {
  const written = spanText(span);
  if (written.length > LONGEST_NUMBER) return { message: `a number has at most ${LONGEST_NUMBER} digits` };
  const integer = INTEGER.exec(written);
  if (integer) {
    const [, text, letter = ""] = integer;
    const suffix = (["u", "l"] as const).find((known) => known === letter.toLowerCase());
    return { kind: "integer", text, value: BigInt(text), ...(suffix && { suffix }) };
  }
  const floating = FLOATING.exec(written);
  if (!floating || /^\d+$/.test(written)) return explainNumber(span);
  return { kind: "floating", text: floating[1], ...(floating[2] && { suffix: "f" }) };
}

function explainNumber(span: Span): Complaint {
  const written = spanText(span);
  const message = `${quote(written)} is not a number`;
  const instead = (pattern: RegExp, replacement: string): string => written.replace(pattern, replacement);
  if (/^0\d+[ul]?$/i.test(written)) {
    const decimal = instead(/^0+(?=\d)/, "");
    const octal = /[89]/.test(written)
      ? decimal
      : written.replace(/\d+/, (digits) => String(BigInt(`0o${digits}`)));
    return {
      message: `${quote(written)} starts with 0, which C would read as octal`,
      help: `Scout has no octal numbers: write ${quote(decimal)}, or use hexadecimal`,
      fixes: [...new Set([decimal, octal])].map((text) => replace(span, text)),
    };
  }
  const [withE, bare, joined] = [instead(/d/i, "e"), instead(/(d|l|_\w+)$/i, ""), instead(/['_]/g, "")];
  const [imaginary, timesUnit] = [
    instead(/^(.*[\d.])\D+$/, "cdouble(0, $1)"),
    instead(/^(.*[\d.])/, "$1 * "),
  ];
  const product = instead(/^([\d.]+)/, "$1 * ");
  /** What it looks like, the help, and what may take its place. */
  const advice: readonly (readonly [RegExp, string, ...string[]])[] = [
    [
      BINARY_OR_OCTAL,
      "write it in decimal, or in hexadecimal after `0x`",
      BINARY_OR_OCTAL.test(written) ? String(BigInt(written)) : "",
    ],
    [/^0x.*[.p]/i, "write a floating number in decimal, or give its bits to `bits_float` or `bits_double`"],
    [
      /^0x[\da-f]+[ul]{2,}$|^\d+[ul]{2,}$/i,
      "the suffixes are `u` for `unsigned` and `l` for `long`, which has 64 bits",
      instead(/[ul]+$/i, "l"),
    ],
    [/^0x/i, "`0x` is followed by the digits 0 to 9 and a to f"],
    [/^[\d.]+d[+-]?\d+$/i, `write ${quote(withE)}: a literal is as precise as what it meets`, withE],
    [
      /^[\d.]+(e[+-]?\d+)?(d|l|_[a-z]\w*)$/i,
      `write ${quote(bare)}: a literal is as precise as what it meets`,
      /^\d+d$/i.test(written) ? `${bare}.0` : bare,
    ],
    [/\d['_]\d/, `write ${quote(joined)}, with nothing between the digits`, joined],
    [/^[\d.]+e$/i, "an exponent needs digits, as in `1e-3`"],
    [/\.\./, "a part of a grid is written `G[lo : hi]`"],
    [
      /^[\d.]+(e[+-]?\d+)?(f?[ij]|[ij]f|im)$/i,
      `an imaginary number is ${quote(imaginary)}; to multiply, write ${quote(timesUnit)}`,
      imaginary,
      timesUnit,
    ],
    [/^\d*\.?\d*\p{L}/u, `to multiply, write ${quote(product)}; a name cannot start with a digit`, product],
  ];
  const [, help, ...meant] = advice.find(([pattern]) => pattern.test(written)) ?? [];
  return { message, help, fixes: meant.map((text) => replace(span, text)) };
}

const ESCAPE = /\\(?:x[\da-fA-F]{1,2}|[0-7]{1,3}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|\r\n|[^])|\0/gu;
const SIMPLE_ESCAPES: ReadonlyMap<string, string> = new Map([
  ...Object.entries({ a: "\x07", b: "\b", e: "\x1b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" }),
  ...[..."\\\"'?"].map((character) => [character, character] as const),
  ...["\n", "\r", "\r\n"].map((lineEnd) => [lineEnd, ""] as const),
]);

/** The text between the quotes of the literal at `span`, which the lexer may have mended to `written`. */
export function readString(
  written: string,
  span: Span,
  complain: (span: Span, complaint: Complaint) => void,
): string {
  return written.slice(1, -1).replace(ESCAPE, (escape: string, offset: number) => {
    const start = span.start + 1 + offset;
    const place = { ...span, start, end: start + escape.length };
    const meaning = readEscape(place);
    if (typeof meaning === "string") return meaning;
    complain(place, meaning);
    return "";
  });
}

function readEscape(span: Span): string | Complaint {
  const escape = spanText(span);
  const simple = SIMPLE_ESCAPES.get(escape.slice(1));
  if (simple !== undefined) return simple;
  const code =
    escape === "\0" ? 0 : parseInt(escape.replace(/^\\[xuU]?/, ""), /^\\[xuU]/.test(escape) ? 16 : 8);
  if (Number.isNaN(code)) {
    return {
      message: `${quote(escape)} means nothing in a string`,
      help: escape === "\\%" ? "write `%%` to print a percent sign" : "write `\\\\` for a backslash",
      fixes: [replace(span, escape === "\\%" ? "%%" : `\\${escape}`)],
    };
  }
  if (code === 0) return { message: "a string cannot hold the character 0" };
  if (code > 0x7f && !/^\\[uU]/.test(escape)) {
    return {
      message: `${quote(escape)} is a lone byte, and strings are UTF-8`,
      help: "write the character itself, or its code point, as in `\\u00e9`",
    };
  }
  const isCharacter = code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
  return isCharacter
    ? String.fromCodePoint(code)
    : { message: `${quote(escape)} is not a Unicode character` };
}
