/** What a hint is given to look at when the parser meets a token that does not fit. */
import type { SourceFile, Span } from "../../diagnostics/span.ts";
import type { Complaint } from "./problems.ts";
import { type Cursor, is, type Token } from "../tokens.ts";

/** A token that the grammar does not allow where it stands. */
export interface Failure {
  readonly file: SourceFile;
  /** At that token. */
  readonly at: Cursor;
  /** At the start of the statement, header or top-level item that holds it. */
  readonly start: Cursor;
  /** What would have fitted, in words. */
  readonly expected: string;
  /** The rules being read, outermost first. None if a token is plainly missing, so that no hint applies. */
  readonly rules: readonly string[];
}

/** Recognises one kind of mistake. It is shown at the failure's token unless it names `where`. */
export type Hint = (failure: Failure) => (Complaint & { readonly where?: Token }) | undefined;

/** From one token to another. */
export function stretch(file: SourceFile, first: Token, last = first): Span {
  return { file, start: first.startOffset, end: last.end };
}

/** The innermost bracket of the failed construct that is still open. */
export function openBracket({ at, start }: Failure): Token | undefined {
  for (let offset = -1, depth = 0; at(0).index + offset >= start(0).index; offset--) {
    if (is(at(offset), ")", "]", "}")) depth++;
    else if (is(at(offset), "(", "[", "{") && depth-- === 0) return at(offset);
  }
  return undefined;
}
