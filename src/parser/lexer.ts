/** Splits a file into tokens. Text that is no token is reported here, and mended where its meaning is plain. */
import { createToken, type IToken, Lexer, type TokenType } from "chevrotain";
import type { Span } from "../diagnostics/span.ts";
import { checkTokenCount } from "./limits.ts";
import { type Complaint, type Problems, report } from "./errors/problems.ts";
import { explainCharacter, explainDirective, explainQuotes, meantBy } from "./errors/stray-text.ts";
import { End, Name, NumberLiteral, spelled, StringLiteral, type Token, Unreadable } from "./tokens.ts";

export const NAME_START = String.raw`[\p{L}\p{Nl}_]`;
export const NAME_PART = String.raw`[\p{L}\p{Nl}\p{M}\p{Nd}₀-₉_]`;

/** Chevrotain drops the `u` flag of a plain pattern, so each is given as a function. */
function piece(name: string, pattern: RegExp, group?: string): TokenType {
  const sticky = new RegExp(pattern.source, "uy");
  const exec = (text: string, offset: number): RegExpExecArray | null => {
    sticky.lastIndex = offset;
    return sticky.exec(text);
  };
  return createToken({ name, pattern: { exec }, line_breaks: true, ...(group && { group }) });
}

/** The first that matches is taken, and the last matches anything. */
const PIECES = [
  piece("space", /[ \t\r\n\f\v]+/, Lexer.SKIPPED),
  piece("shebang", /^#!.*/),
  piece("word", new RegExp(`${NAME_START}${NAME_PART}*`, "u")),
  piece("comment", /\/\/[^\r\n]*|\/\*[^]*?\*\//),
  piece("openComment", /\/\*[^]*/),
  // A number takes all that clings to it, so that `1d0` is one mistake.
  piece("number", /0[xX](?:[pP][+-]|[\w.])*|\.?\d(?:[eEdD][+-]\d|'\d|[\p{L}\w.])*/u),
  piece("operator", /\*\*=?|[=!]==|->|<>|<<=?|>>=?|&&=?|\|\|=?|\+\+|--|[-+*/%&|^<>=!]=?|[~()[\]{},;:?.@]/),
  piece("string", /"[^"\\\r\n]*(?:\\(?:\r\n|[^])[^"\\\r\n]*)*"/),
  piece("otherQuotes", /[“”„][^"“”\r\n]{0,500}["“”]|"[^“”\r\n]{0,500}[“”]|['‘’][^'‘’\r\n]{0,500}['‘’]/),
  piece("openString", /"[^\r\n]*/),
  piece("directive", /#[^\r\n]*/),
  piece("stray", /[^]/u),
];

const lexer = new Lexer(PIECES, { positionTracking: "onlyOffset", safeMode: true, skipValidations: true });

export interface Tokens {
  /** The last is `End`. */
  readonly tokens: readonly Token[];
  /** The comments, with their marks, that stand directly above a token and have their lines to themselves. */
  readonly commentsAbove: ReadonlyMap<Token, readonly string[]>;
  /** Every comment, and the `#!` line. */
  readonly allComments: readonly Span[];
}

export function tokenize(problems: Problems): Tokens {
  const { text } = problems.file;
  const tokens: Token[] = [];
  const commentsAbove = new Map<Token, string[]>();
  const allComments: Span[] = [];
  let comments: string[] = [];
  let previousEnd = 0;
  let indent: number | undefined = 0;
  const pieces = lexer.tokenize(text).tokens;
  checkTokenCount(pieces.length, problems);
  for (const found of pieces) {
    const gap = text.slice(previousEnd, found.startOffset).split(/\r\n?|\n/);
    previousEnd = found.startOffset + found.image.length;
    if (gap.length > 1) indent = gap[gap.length - 1].length;
    if (gap.length > 2) comments = [];
    if (found.tokenType.name === "comment" && indent !== undefined) comments.push(found.image);
    if (["comment", "shebang"].includes(found.tokenType.name)) {
      allComments.push({ file: problems.file, start: found.startOffset, end: previousEnd });
      continue;
    }
    const meaning = interpret(found, problems);
    if (!meaning) continue;
    const token = makeToken(...meaning, found.startOffset, previousEnd, tokens.length, indent);
    tokens.push(token);
    if (comments.length > 0) commentsAbove.set(token, comments);
    [comments, indent] = [[], undefined];
  }
  const end = tokens.at(-1)?.end ?? 0;
  tokens.push(makeToken(End, "", end, end, tokens.length, 0));
  return { tokens, commentsAbove, allComments };
}

function makeToken(
  tokenType: TokenType,
  image: string,
  startOffset: number,
  end: number,
  index: number,
  indent: number | undefined,
): Token {
  return { tokenType, tokenTypeIdx: tokenType.tokenTypeIdx ?? 0, image, startOffset, end, index, indent };
}

/** The kind and text of the token that a piece stands for, if it stands for one. */
function interpret(
  { tokenType, image, startOffset }: IToken,
  problems: Problems,
): [TokenType, string] | undefined {
  const span = { file: problems.file, start: startOffset, end: startOffset + image.length };
  const complain = (complaint: Complaint, length = image.length): void =>
    report(problems, { ...span, end: startOffset + length }, complaint);
  switch (tokenType.name) {
    case "word":
      return [spelled(image, Name), image.normalize()];
    case "number":
      return [NumberLiteral, image];
    case "operator":
      return [spelled(image), image];
    case "string":
      return [StringLiteral, image];
    case "otherQuotes":
      complain(explainQuotes(span));
      return [StringLiteral, '""'];
    case "openString":
      complain({
        message: "this string has no closing quote",
        help: 'end it with `"` on the same line; `\\n` is a line break',
      });
      return [Unreadable, image];
    case "openComment":
      complain({ message: "this comment is never closed", help: "end it with `*/`" }, 2);
      return [Unreadable, image];
    case "directive":
      complain(explainDirective(span));
      return undefined;
    default: {
      complain(explainCharacter(span));
      const meant = meantBy(image);
      if (meant === " " || image === "\\") return undefined;
      return meant ? [spelled(meant, Unreadable), meant] : [Unreadable, image];
    }
  }
}

/** The text of comments, without their marks. */
export function commentText(comments: readonly string[]): string {
  const lines = comments.flatMap((comment) =>
    comment.startsWith("//")
      ? [comment.replace(/^\/+ ?/, "")]
      : comment
          .slice(2, -2)
          .split(/\r\n?|\n/)
          .map((line) => line.replace(/^\s*(\*+ ?)?/, "")),
  );
  return lines
    .map((line) => line.trimEnd())
    .join("\n")
    .trim();
}
