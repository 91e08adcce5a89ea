/** The conditions and texts of run-time checks, and the formats of `printf`. */
import { spanText, type Span } from "../../diagnostics/span.ts";
import type { ComparisonOperator } from "../../numeric/scalar.ts";
import type * as typed from "../../sema/program.ts";
import { binary, compare, constant, convert, int } from "../build.ts";
import type { Expression, Message } from "../ir.ts";

const MAX_QUOTED_LENGTH = 60;

export function long(value: number): Expression {
  return constant("long", value);
}

/** An integer as a value of a message. */
export function shown(value: Expression): Expression {
  return convert("long", value);
}

/** Of any two integer types. */
export function compareIntegers(
  operator: ComparisonOperator,
  left: Expression,
  right: Expression,
): Expression {
  if (left.type === right.type) return compare(operator, left, right);
  return compare(operator, convert("long", left), convert("long", right));
}

/** The index is an atom. */
export function inRange(index: Expression, count: Expression): Expression {
  return binary("&", compareIntegers(">=", index, int(0)), compareIntegers("<", index, count));
}

/** Text that a format prints as it is. */
export function verbatim(text: string): string {
  return text.replaceAll("%", "%%");
}

/** Source text on one line, for a format. */
export function quoted(span: Span): string {
  const letters = [...spanText(span).replace(/\s+/g, " ")];
  const ending = letters.length > MAX_QUOTED_LENGTH ? "..." : "";
  return `\`${verbatim(letters.slice(0, MAX_QUOTED_LENGTH).join(""))}${ending}\``;
}

/** What `%s` prints, with its width and precision, which count bytes as in C. */
function padded(conversion: string, text: string): string {
  const [, flags, width, precision] = /^%([-+ #0]*)(\d*)(?:\.(\d*))?s$/.exec(conversion) ?? [];
  const bytes = new TextEncoder()
    .encode(text)
    .slice(0, precision === undefined ? undefined : Number(precision));
  const padding = " ".repeat(Math.max(0, Number(width) - bytes.length));
  const kept = new TextDecoder().decode(bytes);
  return flags.includes("-") ? kept + padding : padding + kept;
}

function printable(conversion: string, value: Expression): Expression {
  if (conversion.endsWith("s")) return value;
  if (/[feg]$/i.test(conversion)) return convert("double", value);
  // As in C, a negative `int` shows its 32 bits.
  return shown(/[uxo]$/i.test(conversion) && value.type === "int" ? convert("unsigned", value) : value);
}

/** `given` has one value per conversion. Only the host can print strings, so a kernel's join the format. */
export function messageOf(
  pieces: readonly typed.FormatPiece[],
  given: readonly Expression[],
  onHost: boolean,
): Message {
  const values: Expression[] = [];
  let next = 0;
  const texts = pieces.map((piece) => {
    if (typeof piece === "string") return verbatim(piece);
    const value = given[next++];
    if (value.kind === "text" && !onHost) return verbatim(padded(piece.conversion, value.value));
    values.push(printable(piece.conversion, value));
    return piece.conversion;
  });
  return { format: texts.join(""), values };
}
