/** Fixes that decide which statements belong to a body. */
import type { Edit, Fix } from "../../diagnostics/diagnostic.ts";
import { after, before, remove, replace, rewrite } from "../../diagnostics/fixes.ts";
import type { SourceFile } from "../../diagnostics/span.ts";
import { type Cursor, End, is, type Token } from "../tokens.ts";
import { type Failure, stretch } from "./failure.ts";
import { nextInLine } from "./reach.ts";
import { shifted, STATEMENT_WORDS } from "./recovery.ts";

/** A `}` on a line of its own after `last`, lined up with the line of `opener`, whose indent is given. */
export function closingBrace(file: SourceFile, last: Cursor, opener: Token, indent: number): Edit {
  const { end } = last(0);
  const [remark] = /^[ \t]*\/\/[^\r\n]*|/.exec(
    file.text.slice(end, is(last(1), End) ? undefined : last(1).startOffset),
  )!;
  const lineStart = file.text.lastIndexOf("\n", opener.startOffset) + 1;
  const margin = file.text.slice(lineStart, lineStart + indent).replace(/\S/g, " ");
  const lineEnd = /\r\n?|\n/.exec(file.text)?.[0] ?? "\n";
  return after({ file, start: end, end: end + remark.length }, `${lineEnd}${margin}}`);
}

/** At Python's `:`. All that is indented below the header stays its body. */
export function dropColon({ file, at }: Failure): Fix[] {
  let header = 0;
  while (!is(at(header), End, ...STATEMENT_WORDS)) header--;
  while (at(header).indent === undefined) header--;
  const indent = at(header).indent ?? 0;
  let [last, statements] = [0, 0];
  for (; (at(last + 1).indent ?? Infinity) > indent; last++) statements += Number(is(at(last + 1), ";"));
  const colon = stretch(file, at(0));
  if (statements < 2 || is(at(1), "{")) return [remove(colon)];
  const opening = { span: colon, text: at(-1).end === colon.start ? " {" : "{" };
  const edits = [opening, closingBrace(file, shifted(at, last), at(header), indent)];
  return [{ title: "Put the body in `{ }`", edits }];
}

/** Makes two statements of one at a comma. Both stay under the `if` or the loop whose body it was. */
export function splitAtComma({ file, at, start }: Failure, offset: number): Fix[] {
  const comma = stretch(file, at(offset));
  if (is(start(-1), "for")) return [];
  if (is(start(-1), ";", "{", "}", End)) return [replace(comma, ";")];
  const end = nextInLine(at, offset, ";");
  if (end === undefined) return [];
  const whole = stretch(file, start(0), at(end));
  return [rewrite(whole, before(whole, "{ "), { span: comma, text: ";" }, after(whole, " }"))];
}
