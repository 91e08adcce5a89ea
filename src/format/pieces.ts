/** A file as the formatter must keep it: its tokens and comments, in order and as they are spelled. */
import type { SourceFile } from "../diagnostics/span.ts";
import { tokenize } from "../parser/lexer.ts";

export interface Piece {
  /** With `\n` for each line break, and no space at its end. */
  readonly text: string;
  readonly isComment: boolean;
  readonly start: number;
  readonly end: number;
  /** How many line breaks stand between it and the piece before. */
  readonly breaksBefore: number;
}

export function splitIntoPieces(file: SourceFile): Piece[] {
  const { tokens, allComments } = tokenize({ file, diagnostics: [] });
  const places = [
    ...tokens.slice(0, -1).map(({ startOffset, end }) => ({ start: startOffset, end, isComment: false })),
    ...allComments.map(({ start, end }) => ({ start, end, isComment: true })),
  ].sort((a, b) => a.start - b.start);
  const between = (start: number, end: number): string => file.text.slice(start, end).replace(/\r\n?/g, "\n");
  return places.map(({ start, end, isComment }, index) => ({
    text: between(start, end).trimEnd(),
    isComment,
    start,
    end,
    breaksBefore: between(places[index - 1]?.end ?? 0, start).split("\n").length - 1,
  }));
}
