/** The kinds of token that the grammar is written in. */
import { createToken, EOF, type IToken, Lexer, tokenMatcher, type TokenType } from "chevrotain";
import { type BinaryOperator, SITE_OF_ELEMENTS } from "./ast.ts";

export interface Token extends IToken {
  readonly index: number;
  readonly end: number;
  /** Present on the first token of a line: how many characters stand before it. */
  readonly indent?: number;
}

/** A label is what a message calls the token when it is missing. */
function kind(name: string, label: string, ...categories: TokenType[]): TokenType {
  return createToken({ name, label, pattern: Lexer.NA, categories });
}

export const End = EOF;
export const Name = kind("name", "a name");
export const NumberLiteral = kind("number", "a number");
export const StringLiteral = kind("string_literal", "text in double quotes");
/** Stands for text that the lexer has already complained of. */
export const Unreadable = kind("unreadable", "");
/** An operator of another language, such as `**`. No rule takes it. */
const Foreign = kind("foreign", "");

export const ReservedType = kind("ReservedType", "a type");
export const Elements = kind("Elements", "`cells`", Name);
export const Truth = kind("Truth", "`true` or `false`");
export const Infix = kind("InfixOperator", "an operator");
export const Prefix = kind("PrefixOperator", "an operator");
export const Assignment = kind("AssignmentOperator", "`=`");
export const Increment = kind("IncrementOperator", "`++`");

/** From the loosest to the tightest. All group to the left. */
export const PRECEDENCE: readonly (readonly BinaryOperator[])[] = [
  ["||"],
  ["&&"],
  ["|"],
  ["^"],
  ["&"],
  ["==", "!="],
  ["<", "<=", ">", ">="],
  ["<<", ">>"],
  ["+", "-"],
  ["*", "/", "%"],
];

export const KEYWORDS: readonly string[] = (
  "const struct typedef import export if else for while do break continue return true false " +
  "uniform forall renderall"
).split(" ");

/** The spellings that each class of tokens has. */
export const CLASSES: ReadonlyMap<TokenType, readonly string[]> = new Map([
  [ReservedType, "bool byte int unsigned long float double string void".split(" ")],
  [Elements, [...SITE_OF_ELEMENTS.keys()]],
  [Truth, ["true", "false"]],
  [Infix, PRECEDENCE.flat()],
  [Prefix, "+ - ! ~".split(" ")],
  [Assignment, "= += -= *= /= %= &= |= ^= <<= >>=".split(" ")],
  [Increment, ["++", "--"]],
]);

/** Words of the syntax that are names too. */
export const CONTEXTUAL_WORDS = ["extern", "spacing", "origin", "along", "grid", "in", "out", "to"];

const SPELLED = new Map(
  [...KEYWORDS, ...CONTEXTUAL_WORDS, ..."()[]{},;:?.@", ...[...CLASSES.values()].flat()]
    .filter((text, index, all) => all.indexOf(text) === index)
    .map((text) => {
      const classes = [...CLASSES.keys()].filter((type) => CLASSES.get(type)?.includes(text));
      if (CONTEXTUAL_WORDS.includes(text)) classes.push(Name);
      return [text, kind(JSON.stringify(text), `\`${text}\``, ...classes)];
    }),
);

export const VOCABULARY = [Name, NumberLiteral, StringLiteral, Unreadable, Foreign].concat(
  ...CLASSES.keys(),
  ...SPELLED.values(),
);

/** The kind of token with this fixed spelling, or else `otherwise`. */
export function spelled(text: string, otherwise = Foreign): TokenType {
  return SPELLED.get(text) ?? otherwise;
}

/** A kind of token, or a spelling. */
export type Pattern = TokenType | string;

/** Whether the token fits any of the patterns. */
export function is(token: Token, ...patterns: readonly Pattern[]): boolean {
  return patterns.some((pattern) =>
    typeof pattern === "string" ? token.image === pattern : tokenMatcher(token, pattern),
  );
}

export function isReserved(token: Token): boolean {
  return is(token, ReservedType, ...KEYWORDS);
}

/** A place in a list of tokens: `at(0)` is the token there, and `at(-1)` the one before. */
export type Cursor = (offset: number) => Token;

/** Beyond either end of the list it gives the last token, which is `End`. */
export function cursorAt(tokens: readonly Token[], index: number): Cursor {
  return (offset) => tokens[index + offset] ?? tokens[tokens.length - 1];
}

/** Whether the tokens from `offset` on fit these patterns, one each. */
export function reads(at: Cursor, offset: number, ...patterns: readonly Pattern[]): boolean {
  return patterns.every((pattern, index) => is(at(offset + index), pattern));
}
