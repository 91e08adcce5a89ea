import type { Span } from "./span.ts";

/** The first line of a span, fit for a terminal, and the terminal columns that the span takes in it. */
export interface Excerpt {
  readonly text: string;
  readonly markStart: number;
  readonly markWidth: number;
}

/** A longer line is cut to `CONTEXT` characters on either side of at most `LONGEST_MARK`. */
const LONGEST_LINE = 160;
const CONTEXT = 40;
const LONGEST_MARK = 70;
const TAB_STOP = 4;

/** These would move the cursor, reorder the line or not show at all. */
const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/u;
/** Combining marks, and the Hangul letters that join the one before. */
const ZERO_WIDTH = /[\p{Mn}\p{Me}]|[\u1160-\u11ff]/u;
const WIDE =
  /[\p{Emoji_Presentation}\u1100-\u115f\u2e80-\u303e\u3041-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff01-\uff60\uffe0-\uffe6\u{20000}-\u{3fffd}]/u;

export function excerpt({ file: { text }, start, end }: Span): Excerpt {
  const head = text.slice(Math.max(0, start - 2 * LONGEST_LINE), start);
  const tail = text.slice(start, start + 4 * LONGEST_LINE).split(/[\r\n]/, 1)[0];
  let before = [...head.slice(Math.max(head.lastIndexOf("\n"), head.lastIndexOf("\r")) + 1)];
  let marked = [...tail.slice(0, end - start)];
  let after = [...tail.slice(end - start)];
  if (before.length + marked.length + after.length > LONGEST_LINE) {
    if (before.length > CONTEXT) before = [..."...", ...before.slice(-CONTEXT)];
    if (marked.length > LONGEST_MARK) [marked, after] = [marked.slice(0, LONGEST_MARK), [..."..."]];
    if (after.length > CONTEXT) after = [...after.slice(0, CONTEXT), ..."..."];
  }
  const left = layOut(before, 0);
  const middle = layOut(marked, left.column);
  const right = layOut(after, middle.column);
  return {
    text: left.text + middle.text + right.text,
    markStart: left.column,
    markWidth: middle.column - left.column,
  };
}

/** What to print for characters that start at a column, and the column after them. */
function layOut(characters: readonly string[], column: number): { text: string; column: number } {
  let text = "";
  for (const character of characters) {
    if (character === "\t") {
      const spaces = TAB_STOP - (column % TAB_STOP);
      text += " ".repeat(spaces);
      column += spaces;
    } else {
      const shown = UNPRINTABLE.test(character) ? "\ufffd" : character;
      text += shown;
      column += ZERO_WIDTH.test(shown) ? 0 : WIDE.test(shown) ? 2 : 1;
    }
  }
  return { text, column };
}
