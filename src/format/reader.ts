/**
 * Hands out a file's tokens in order, each with the comments before it. The syntax tree only says what comes next, so
 * whatever it leaves out (parentheses, spellings, comments) still reaches the output.
 */
import type { Span } from "../diagnostics/span.ts";
import type { Piece } from "./pieces.ts";
import { type Gap, hasComments, type Link, NO_GAP, row, series, type Shape, text } from "./shapes.ts";

interface Entry {
  readonly token: Piece;
  gap: Gap;
  /** The comments directly before the token, on its line. */
  inline?: string;
  /** How many gaps up to this one have a line break. */
  readonly line: number;
  /** For `(`, the end of its `)`. */
  closedAt?: number;
}

export class Reader {
  private readonly entries: Entry[] = [];
  private index = 0;
  private gapIsTaken = false;

  constructor(pieces: readonly Piece[]) {
    const end: Piece = { text: "", isComment: false, start: Infinity, end: Infinity, breaksBefore: 1 };
    const open: Entry[] = [];
    let comments: Piece[] = [];
    let line = 0;
    for (const piece of [...pieces, end]) {
      if (piece.isComment) {
        comments.push(piece);
        continue;
      }
      const { gap, inline } = sortComments(comments, piece, this.entries.length === 0);
      const entry: Entry = { token: piece, gap, inline, line: (line += Number(gap.hasBreak)) };
      this.entries.push(entry);
      comments = [];
      if (piece.text === "(") open.push(entry);
      if (piece.text === ")") open.splice(-1)[0].closedAt = piece.end;
    }
  }

  /** The text of a token to come, which is empty at the end of the file. */
  peek(ahead = 0): string {
    return this.entries[this.index + ahead]?.token.text ?? "";
  }

  /** What stands before a token to come. */
  peekGap(ahead = 0): Gap {
    return this.entries[this.index + ahead].gap;
  }

  /** A number that is the same for the tokens of one line: of the next token, or with -1 of the last one. */
  line(ahead = 0): number {
    return this.entries[this.index + ahead].line;
  }

  hasPassed({ start }: Span): boolean {
    return start < this.entries[this.index].token.start;
  }

  /** Whether the next token is a `(` whose `)` ends at this offset. */
  opensUpTo(end: number): boolean {
    return this.entries[this.index].closedAt === end;
  }

  /** Where the token ends that comes before the one that ends at `end`. */
  endBefore(end: number): number {
    let [low, high] = [this.index, this.entries.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.entries[middle].token.end < end) low = middle + 1;
      else high = middle;
    }
    return this.entries[low - 1].token.end;
  }

  /** Takes the gap before the next token, for a place where a line may end. */
  gap(): Gap {
    const gap = this.gapIsTaken ? NO_GAP : this.peekGap();
    this.gapIsTaken = true;
    return gap;
  }

  /** As `gap`, but a comment on the line of both statements stays with the first. */
  gapAfterStatement(): Gap {
    const entry = this.entries[this.index];
    if (!entry.gap.hasBreak)
      [entry.gap, entry.inline] = [{ ...entry.gap, trailing: entry.inline }, undefined];
    return this.gap();
  }

  link(read: () => Shape): Link {
    return { gap: this.gap(), shape: read() };
  }

  take(): Shape {
    return this.token((comments) => `${comments} `);
  }

  /** Takes a token that clings to the one before it, such as `,` or the `(` of a call. */
  attach(): Shape {
    const space = ["(", "["].includes(this.peek(-1)) ? "" : " ";
    const spaceAfter = this.peek(-1) === "{" ? " " : "";
    return this.token((comments) => space + comments + spaceAfter);
  }

  /** One item or more, with the commas between them. */
  list<Item>(items: readonly Item[], read: (item: Item) => Shape): Shape {
    if (items.length === 1) return read(items[0]);
    return series(
      "filled",
      items.map((item, index) =>
        this.link(() => row(index < items.length - 1 ? [read(item), this.attach()] : [read(item)])),
      ),
    );
  }

  /** A list in brackets. `open` has been taken. */
  bracketed<Item>(open: Shape, items: readonly Item[], read: (item: Item) => Shape): Shape {
    return row(items.length > 0 ? [open, this.list(items, read), this.attach()] : [open, this.attach()]);
  }

  private token(space: (comments: string) => string): Shape {
    const gap = this.gap();
    const { token, inline } = this.entries[this.index++];
    this.gapIsTaken = false;
    if (!hasComments(gap)) return text(inline === undefined ? token.text : space(inline) + token.text);
    const beforeBracket = /^[)\]{}]$/.test(token.text);
    return row([
      { kind: "interruption", gap, beforeBracket, flat: "", width: Infinity },
      text(inline === undefined ? token.text : `${inline} ${token.text}`),
    ]);
  }
}

/** Divides the comments before a token by the lines that they are on. */
function sortComments(
  comments: readonly Piece[],
  token: Piece,
  isFirst: boolean,
): Pick<Entry, "gap" | "inline"> {
  if (comments.length === 0 && token.breaksBefore === 0) return { gap: NO_GAP };
  const lines: { text: string; breaksBefore: number }[] = [];
  for (const { text, breaksBefore } of comments) {
    if (lines.length === 0 || breaksBefore > 0) lines.push({ text, breaksBefore });
    else lines[lines.length - 1].text += ` ${text}`;
  }
  const inline = token.breaksBefore === 0 ? lines.pop() : undefined;
  const trailing = !isFirst && lines[0]?.breaksBefore === 0 ? lines.shift() : undefined;
  const { breaksBefore } = inline ?? token;
  const commentLines = lines.map(({ text, breaksBefore }) => ({ text, afterBlankLine: breaksBefore > 1 }));
  return {
    gap: {
      trailing: trailing?.text,
      commentLines,
      endsInBlankLine: breaksBefore > 1,
      hasBreak: breaksBefore > 0,
    },
    inline: inline?.text,
  };
}
