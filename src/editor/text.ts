/** A file as tokens, and the comments between them. */
import type { SourceFile, Span } from "../diagnostics/span.ts";
import { commentText } from "../parser/lexer.ts";
import { parseOnce } from "../parser/parse.ts";
import { End, is, isReserved, Name, StringLiteral, type Token, Unreadable } from "../parser/tokens.ts";

/** The last is `End`, unless there are none because the file cannot be read. */
export function tokensOf(file: SourceFile): readonly Token[] {
  return parseOnce(file).lexed?.tokens ?? [];
}

export function spanOf(file: SourceFile, token: Token): Span {
  return { file, start: token.startOffset, end: token.end };
}

export function isWord(token: Token): boolean {
  return is(token, Name) || isReserved(token);
}

/** The last token that starts before an offset. */
export function tokenBefore(file: SourceFile, offset: number): Token | undefined {
  const tokens = tokensOf(file);
  let [low, high] = [0, tokens.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (tokens[middle].startOffset < offset) low = middle + 1;
    else high = middle;
  }
  return tokens[low - 1];
}

/** The word that the cursor is in or beside. */
export function wordAt(file: SourceFile, offset: number): Token | undefined {
  return [tokenBefore(file, offset + 1), tokenBefore(file, offset)].find(
    (token) => token && token.end >= offset && isWord(token),
  );
}

/** All that the lexer leaves between two tokens, but for space. */
const REMARK = /(?:\/\/|#)[^\r\n]*|\/\*[^]*?\*\//g;

export function isInComment(file: SourceFile, offset: number): boolean {
  const before = tokenBefore(file, offset);
  if (before?.image.startsWith("/*")) return true;
  const next = tokensOf(file).at(before ? before.index + 1 : 0);
  const start = before?.end ?? 0;
  const gap = file.text.slice(start, !next || is(next, End) ? undefined : next.startOffset);
  return [...gap.matchAll(REMARK)].some(({ 0: remark, index }) => {
    const depth = offset - start - index;
    return depth > 0 && depth <= remark.length - Number(remark.startsWith("/*"));
  });
}

export function isInString(file: SourceFile, offset: number): boolean {
  const token = tokenBefore(file, offset);
  if (!token?.image.startsWith('"')) return false;
  return is(token, StringLiteral) ? offset < token.end : is(token, Unreadable) && offset <= token.end;
}

/** The comment directly above a declaration or, with none, the one that ends its line. */
export function commentOn({ file, start, end }: Span): string {
  const first = tokenBefore(file, start + 1);
  const above = first && parseOnce(file).lexed?.commentsAbove.get(first);
  if (above) return commentText(above);
  const beside = /^[ \t]*[,;]?[ \t]*(\/\/.*)/.exec(file.text.slice(end));
  return beside ? commentText([beside[1]]) : "";
}

/** Its tokens on one line, without comments. */
export function oneLine({ file, start, end }: Span): string {
  const tokens = tokensOf(file);
  const inside = tokens.slice(
    (tokenBefore(file, start)?.index ?? -1) + 1,
    (tokenBefore(file, end)?.index ?? -1) + 1,
  );
  return inside
    .map((token, n) => (n > 0 && inside[n - 1].end < token.startOffset ? " " : "") + token.image)
    .join("");
}
