/**
 * Where to go on after a syntax error. Each function takes the first token of the construct that failed and the
 * distance to the token that did not fit, and gives the distance to the token at which to resume.
 */
import { endsAllBlocks, startsDeclaration, startsDefinition } from "../grammar/lookahead.ts";
import { type Cursor, End, is, Name, reads, type Token, Unreadable } from "../tokens.ts";

export type Skip = (at: Cursor, failed: number) => number;

export const STATEMENT_WORDS = "if else for while do break continue return uniform forall renderall".split(
  " ",
);

/** In tokens. */
const LONGEST_HEADER = 500;

export function shifted(at: Cursor, by: number): Cursor {
  return (offset) => at(by + offset);
}

function nesting(token: Token, open: string, close: string): number {
  return Number(is(token, open)) - Number(is(token, close));
}

function startsStatementLine(at: Cursor): boolean {
  return at(0).indent !== undefined && (is(at(0), ...STATEMENT_WORDS) || startsDeclaration(at));
}

/** To the body of an `if`, a loop or a function: past the header's `)`, or else up to a `{` or `;`. */
export const skipHeader: Skip = (at, failed) => {
  const parenthesized = is(at(0), "(");
  // Within parentheses that soon close, a `;` ends nothing.
  for (let offset = 0, depth = 0; parenthesized && offset < failed + LONGEST_HEADER; offset++) {
    if (is(at(offset), "{", "}", End)) break;
    depth += nesting(at(offset), "(", ")");
    if (depth === 0 && offset >= failed) return offset + 1;
  }
  let semicolons = parenthesized && is(at(-1), "for") ? 2 : 0;
  for (let offset = 0; ; offset++) {
    const stops = is(at(offset), "{", "}", End) || (is(at(offset), ";") && semicolons-- <= 0);
    if (offset >= failed && (stops || (offset > 0 && is(at(offset), "for", "if", "forall")))) return offset;
  }
};

/** Past the statement's `;`, or else up to a block, the end of one, or a line that starts a statement. */
export const skipStatement: Skip = (at, failed) => {
  if (is(at(0), "else")) return 1;
  // These braces hold values, members or cases, which would only fail again as statements.
  const skipsBraces = is(at(0), "switch", "struct", "typedef", "enum", "union", "class");
  for (let offset = 0, braces = 0; ; offset++) {
    const token = at(offset);
    const here = shifted(at, offset);
    if (is(token, End) || (offset >= failed && endsAllBlocks(here))) return offset;
    if (offset < failed && is(at(0), "{", "do")) continue;
    if (is(token, "{") && (braces > 0 || skipsBraces || holdsValues(here))) braces++;
    else if (is(token, "}") && braces > 0) {
      if (--braces === 0 && is(at(0), "switch")) return offset + 1;
    } else if (offset < failed || (skipsBraces && braces > 0)) continue;
    else if (is(token, "{", "}")) return offset;
    else if (is(token, ";")) return offset + 1;
    else if (offset > 0 && token.indent !== undefined) {
      if (startsStatementLine(here) || is(here(-1), Unreadable)) return offset;
    }
  }
};

/** Whether a `{` is closed before any `;` and followed by more of its statement, or stands where a value does. */
function holdsValues(at: Cursor): boolean {
  if (is(at(-1), "=", "(", ",", "return")) return true;
  let offset = 1;
  while (!is(at(offset), ";", "}", End)) offset++;
  return is(at(offset), "}") && is(at(offset + 1), ";", ",", ")");
}

/**
 * To the next item of the top level. A variable counts as one only at the left margin, since after a `}` too
 * many the rest of a function seems to be at the top level.
 */
export const skipItem: Skip = (at, failed) => {
  for (let offset = 1, braces = nesting(at(0), "{", "}"); ; offset++) {
    const here = shifted(at, offset);
    if (is(here(0), End) || (offset >= failed && endsAllBlocks(here))) return offset;
    if (offset >= failed && braces <= 0 && (here(0).indent !== undefined || is(here(-1), ";", "}"))) {
      const declares = startsDeclaration(here) || reads(here, 0, "uniform", Name);
      if (startsDefinition(here) || is(here(0), "const") || (declares && here(0).indent === 0)) return offset;
    }
    braces += nesting(here(0), "{", "}");
  }
};
