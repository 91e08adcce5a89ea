/**
 * Chevrotain's parser, with the few operations that the grammar's files are written in.
 *
 * Chevrotain learns the grammar by running each rule once with dummy tokens and results. Code in a rule that looks
 * into those goes in `act`. The number given to `optional`, `choose`, `repeat` and `list` tells apart their uses
 * within one rule.
 */
import {
  EmbeddedActionsParser,
  type IOrAlt,
  type IParserErrorMessageProvider,
  isRecognitionException,
  type ParserMethod,
} from "chevrotain";
import type { Span } from "../../diagnostics/span.ts";
import type { Name } from "../ast.ts";
import { explainFailure } from "../errors/explain.ts";
import { commentText, type Tokens } from "../lexer.ts";
import { type Complaint, giveUp, type Problems, report } from "../errors/problems.ts";
import { clutterBefore, endsList, mayAssume, startsDeclarationLine, startsValue } from "../errors/mending.ts";
import type { Skip } from "../errors/recovery.ts";
import {
  type Cursor,
  cursorAt,
  End,
  is,
  Name as NameToken,
  type Pattern,
  spelled,
  type Token,
  Unreadable,
  VOCABULARY,
} from "../tokens.ts";

export type Rule<Result> = ParserMethod<[], Result>;

/** How deep brackets, prefix operators and statements may nest. A level takes some 45 calls of stack. */
const DEEPEST_NESTING = 200;

/** A failure's message only says what was expected; explain.ts does the wording. */
const EXPECTATIONS: IParserErrorMessageProvider = {
  buildMismatchTokenMessage: ({ expected }) => expected.LABEL ?? "",
  buildNoViableAltMessage: ({ customUserDescription }) => customUserDescription ?? "",
  buildEarlyExitMessage: ({ customUserDescription }) => customUserDescription ?? "",
  buildNotAllInputParsedMessage: () => "",
};

interface Reading extends Tokens {
  readonly problems: Problems;
  /** Whether what is missing is assumed, and no error is reported. */
  readonly mends: boolean;
  /** Something was last assumed before this token. */
  assumedAt?: Token;
  depth: number;
  /** A failure at this token follows from the one before it. */
  quietAt?: Token;
  /** The first token of the innermost construct that is recovered from as a whole. */
  construct: Token;
}

export class Parser extends EmbeddedActionsParser {
  private reading!: Reading;
  private recordedUses = 0;

  constructor(validate: boolean) {
    super(VOCABULARY, { maxLookahead: 1, skipValidations: !validate, errorMessageProvider: EXPECTATIONS });
  }

  /** Call it once every rule is defined. */
  analyse(): void {
    this.performSelfAnalysis();
  }

  read<Result>(rule: Rule<Result>, lexed: Tokens, problems: Problems, mends = false): Result {
    this.reading = { ...lexed, problems, mends, depth: 0, construct: lexed.tokens[0] };
    this.input = [...lexed.tokens];
    return rule.call(this);
  }

  rule<Result>(name: string, body: () => Result): Rule<Result> {
    return this.RULE(name, body) as Rule<Result>;
  }

  /** `what` replaces the token's own label in a message. */
  expect(pattern: Pattern, what?: string): Token {
    if (this.mends && this.lacks(pattern) && mayAssume(pattern, this.at)) {
      for (let left = clutterBefore(pattern, this.at); left > 0; left--) this.SKIP_TOKEN();
      if (this.lacks(pattern)) return this.assume();
    }
    const type = typeof pattern === "string" ? spelled(pattern) : pattern;
    return this.consume(this.useNumber(), type, what === undefined ? undefined : { ERR_MSG: what }) as Token;
  }

  get mends(): boolean {
    return !this.RECORDING_PHASE && this.reading.mends;
  }

  /** A token with no text, straight after the last one read. */
  assume(): Token {
    const next = (this.reading.assumedAt = this.next());
    const end = next.index === 0 ? 0 : this.at(-1).end;
    return { ...next, image: "", startOffset: end, end };
  }

  /** Whether a value is to be assumed here, unless one of `others` stands in its place. */
  lacksValue(...others: readonly Pattern[]): boolean {
    return this.mends && !startsValue(this.at) && !is(this.next(), ...others);
  }

  call<Result>(rule: Rule<Result>): Result {
    return this.subrule(this.useNumber(), rule);
  }

  optional<Result>(use: number, body: () => Result, when?: (at: Cursor) => boolean): Result | undefined {
    return this.option(use, when ? { GATE: () => when(this.at), DEF: body } : body);
  }

  choose<Result>(use: number, what: string, alternatives: IOrAlt<Result>[]): Result {
    return this.or(use, { DEF: alternatives, ERR_MSG: what }) as Result;
  }

  repeat(use: number, body: () => void, when?: (at: Cursor) => boolean): void {
    this.many(use, when ? { GATE: () => when(this.at), DEF: body } : body);
  }

  /** Unlike `repeat`, this enters the body at a token that cannot start it, so that the body can recover. */
  repeatUntil<Result>(isOver: (at: Cursor) => boolean, body: () => Result): Result[] {
    const results: Result[] = [];
    if (this.RECORDING_PHASE) this.many(0, body);
    while (!this.RECORDING_PHASE && !isOver(this.at)) {
      const first = this.next();
      results.push(body());
      if (this.next() === first) this.SKIP_TOKEN();
    }
    return results;
  }

  /** One or more, with commas between. */
  list<Result>(use: number, item: () => Result): Result[] {
    const items = [item()];
    this.many(use, () => {
      this.expect(",");
      if (!this.mends || !endsList(this.at)) items.push(item());
    });
    return items;
  }

  within<Result>(open: string, body: () => Result, close: string): Result {
    this.expect(open);
    const result = body();
    this.expect(close);
    return result;
  }

  /** A rule and then a `;`. */
  terminated<Result>(rule: Rule<Result>): Result {
    const result = this.call(rule);
    this.semicolon();
    return result;
  }

  act<Result>(action: () => Result): Result {
    return this.ACTION(action);
  }

  /** A `;`. One that is missing at the end of a line or block is reported, and the statement stands. */
  semicolon(): void {
    const next = this.next();
    const endsHere =
      !this.RECORDING_PHASE &&
      !this.mends &&
      !is(next, ";", "{") &&
      (next.indent !== undefined || is(next, "}"));
    if (endsHere && !is(next, ")", "]", ",", "=", Unreadable)) this.reportFailure("`;`", []);
    else this.expect(";");
  }

  /** Calls `rule`. If that fails, reports why, skips ahead and gives what `fallback` does. */
  recover<Result>(rule: Rule<Result>, skip: Skip, fallback: () => Result): Result {
    if (this.RECORDING_PHASE) return this.call(rule);
    const { reading } = this;
    const { depth, construct } = reading;
    const first = (reading.construct = this.next());
    try {
      return this.call(rule);
    } catch (error) {
      if (!(error instanceof Error) || !isRecognitionException(error)) throw error;
      this.reportFailure(
        error.message,
        (error as Error & { context: { ruleStack: string[] } }).context.ruleStack,
      );
      const resume =
        first.index + skip(cursorAt(reading.tokens, first.index), this.next().index - first.index);
      while (this.next().index < resume && !is(this.next(), End)) this.SKIP_TOKEN();
      reading.depth = depth;
      const result = fallback();
      if (is(this.next(), "else", "}", ";", End)) reading.quietAt = this.next();
      return result;
    } finally {
      reading.construct = construct;
    }
  }

  /** Goes one level deeper, until `leave`. A pair of calls takes less stack than a callback would. */
  enter(): void {
    if (this.RECORDING_PHASE || ++this.reading.depth <= DEEPEST_NESTING) return;
    giveUp(this.reading.problems, this.spanOf(this.next()), {
      message: `this is nested more than ${DEEPEST_NESTING} levels deep`,
      help: "move the inner part into a variable or a function",
    });
  }

  leave(): void {
    if (!this.RECORDING_PHASE) this.reading.depth--;
  }

  next(): Token {
    return this.LA(1) as Token;
  }

  /** At the next token. */
  get at(): Cursor {
    return cursorAt(this.reading.tokens, this.next().index);
  }

  spanOf(first: Token, last = first): Span {
    return this.act(() => ({ file: this.reading.problems.file, start: first.startOffset, end: last.end }));
  }

  /** Up to the last token read. What is unfinished takes in the space after it, where the cursor may be. */
  spanFrom(first: Token): Span {
    if (this.mends && this.reading.assumedAt === this.next()) {
      const end = is(this.next(), End) ? this.reading.problems.file.text.length : this.next().startOffset;
      return { ...this.spanOf(first), end };
    }
    return this.spanOf(first, this.LA(0) as Token);
  }

  nameOf(token: Token): Name {
    return { text: token.image, span: this.spanOf(token) };
  }

  commentAbove(token: Token): string {
    return this.act(() => commentText(this.reading.commentsAbove.get(token) ?? []));
  }

  complain(span: Span, complaint: Complaint): void {
    if (!this.mends) report(this.reading.problems, span, complaint);
  }

  private lacks(pattern: Pattern): boolean {
    const { at } = this;
    if (!is(at(0), pattern)) return true;
    const isCutOff = is(at(-1), ".", NameToken) && this.reading.assumedAt !== at(0);
    return pattern === NameToken && isCutOff && startsDeclarationLine(at);
  }

  private reportFailure(expected: string, rules: readonly string[]): void {
    const { reading, at } = this;
    if (reading.mends || at(0) === reading.quietAt) return;
    reading.quietAt = at(0);
    if (is(at(0), Unreadable)) return;
    const start = cursorAt(reading.tokens, reading.construct.index);
    const { span, ...complaint } = explainFailure({
      file: reading.problems.file,
      at,
      start,
      expected,
      rules,
    });
    // One mistake, such as `def f(x):`, can break a header and then its body.
    if (reading.problems.diagnostics.at(-1)?.span.start !== span.start) this.complain(span, complaint);
  }

  /** Chevrotain wants the uses of a token or rule numbered, but reads the numbers only while it records. */
  private useNumber(): number {
    return this.RECORDING_PHASE ? this.recordedUses++ % 256 : 0;
  }
}
