/**
 * What the parser assumes when it reads half-typed text for an editor. Recovery drops a faulty statement, but that is
 * the one in which the cursor stands: mending finishes it instead, with the brackets, names and values that it lacks.
 */
import { endsAllBlocks, startsDeclaration, startsWithType } from "../grammar/lookahead.ts";
import {
  type Cursor,
  End,
  is,
  Name,
  NumberLiteral,
  type Pattern,
  Prefix,
  ReservedType,
  StringLiteral,
  Truth,
} from "../tokens.ts";
import { shifted, STATEMENT_WORDS } from "./recovery.ts";

/** Such a line is no part of the unfinished one above it. */
export function startsDeclarationLine(at: Cursor): boolean {
  return at(0).indent !== undefined && (startsDeclaration(at) || endsAllBlocks(at));
}

export function startsValue(at: Cursor): boolean {
  if (startsDeclarationLine(at)) return false;
  if (is(at(0), ReservedType)) return !startsWithType(at);
  return is(at(0), Name, NumberLiteral, StringLiteral, Truth, Prefix, "(");
}

/** After a `}` at the left margin, these belong to the top level, even if a block is still open. */
export function followsFunction(at: Cursor): boolean {
  return is(at(-1), "}") && at(-1).indent === 0 && at(0).indent === 0 && is(at(0), "const", "extern");
}

export function endsList(at: Cursor): boolean {
  return is(at(0), ")", "]", ";", "{", "}") || endsAllBlocks(at);
}

/** Whether a missing token of this kind may be assumed. A `;` after a function's header makes it C's prototype. */
export function mayAssume(wanted: Pattern, at: Cursor): boolean {
  if (wanted === "{") return !is(at(0), ";");
  return wanted === Name || isCloser(wanted) || wanted === ":" || wanted === "in" || wanted === "to";
}

function isCloser(wanted: Pattern): boolean {
  return wanted === ")" || wanted === "]" || wanted === "}" || wanted === ";";
}

/** How many tokens to drop before a closing one: up to that, or else to where the line or statement ends. */
export function clutterBefore(wanted: Pattern, at: Cursor): number {
  if (!isCloser(wanted)) return 0;
  for (let offset = 0, depth = 0; ; offset++) {
    const token = at(offset);
    if (token.indent !== undefined || is(token, ";", "{", "}", End, ...STATEMENT_WORDS)) return offset;
    if (wanted === ";" && is(token, ReservedType) && startsWithType(shifted(at, offset))) return offset;
    if (is(token, "(", "[")) depth++;
    else if (is(token, ")", "]") && --depth < 0 && wanted !== ";") return offset;
  }
}
