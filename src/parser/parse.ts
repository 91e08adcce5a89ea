/** The way into the parser: from a file's text to its syntax tree and its syntax errors. */
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import type { SourceFile } from "../diagnostics/span.ts";
import type { Item, SyntaxTree } from "./ast.ts";
import { buildGrammar, type Grammar } from "./grammar/top-level.ts";
import { tokenize, type Tokens } from "./lexer.ts";
import { checkDepth, checkText } from "./limits.ts";
import { GiveUp, type Problems } from "./errors/problems.ts";

export interface Parsed {
  readonly tree: SyntaxTree;
  /** All are errors, in the order of the file. */
  readonly diagnostics: Diagnostic[];
  /** Absent if the file is beyond the limits, or no text. */
  readonly lexed?: Tokens;
}

let grammar: Grammar | undefined;

export function parse(file: SourceFile): Parsed {
  const problems: Problems = { file, diagnostics: [] };
  const lexed = unlessGivenUp(() => {
    checkText(problems);
    return tokenize(problems);
  });
  const tree = readTree(lexed, problems, false);
  return { tree, lexed, diagnostics: problems.diagnostics.sort((a, b) => a.span.start - b.span.start) };
}

const parsedFiles = new WeakMap<SourceFile, Parsed>();
const mendedTrees = new WeakMap<SourceFile, SyntaxTree>();

/** For a file that is checked again and again: one of the library's, or one that is open in an editor. */
export function parseOnce(file: SourceFile): Parsed {
  const parsed = parsedFiles.get(file) ?? parse(file);
  parsedFiles.set(file, parsed);
  return parsed;
}

/** The tree, with what is unfinished in the text finished. errors/mending.ts says how. */
export function parseMended(file: SourceFile): SyntaxTree {
  const { tree, diagnostics, lexed } = parseOnce(file);
  if (diagnostics.length === 0) return tree;
  const mended = mendedTrees.get(file) ?? readTree(lexed, { file, diagnostics: [] }, true);
  mendedTrees.set(file, mended);
  return mended;
}

function readTree(lexed: Tokens | undefined, problems: Problems, mends: boolean): SyntaxTree {
  const { parser, program } = (grammar ??= buildGrammar({ validate: false }));
  const items = unlessGivenUp((): Item[] => {
    const read = lexed ? parser.read(program, lexed, problems, mends) : [];
    for (const item of read) checkDepth(item, problems);
    return read;
  });
  return { file: problems.file, items: items ?? [] };
}

function unlessGivenUp<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof GiveUp)) throw error;
    return undefined;
  }
}
