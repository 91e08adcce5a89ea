/** How far an operand or a pair of brackets reaches among the tokens, for fixes that must enclose one. */
import { type Cursor, End, is, Name, NumberLiteral, ReservedType } from "../tokens.ts";

/** `2x` is one token, but no operand: its square is not that of `2 * x`. */
export const IMPLIED_PRODUCT = /^(?!0x|[\d.]+(e[+-]?\d+)?[ful]?$)[\d.]+\p{L}/iu;

/** The offset of the bracket that goes with the one at `offset`. None if the statement ends first. */
export function partnerOf(at: Cursor, offset: number): number | undefined {
  const step = is(at(offset), "(", "[") ? 1 : -1;
  for (let here = offset, depth = 0; !is(at(here), ";", "{", "}", End); here += step) {
    depth += Number(is(at(here), "(", "[")) - Number(is(at(here), ")", "]"));
    if (depth === 0) return here;
  }
  return undefined;
}

/** The last token of the name, number or parentheses at `first`, with all its calls, subscripts and members. */
export function operandEnd(at: Cursor, first: number): number | undefined {
  if (!is(at(first), Name, NumberLiteral, ReservedType, "(")) return undefined;
  let last = is(at(first), "(") ? partnerOf(at, first) : first;
  while (last !== undefined) {
    if (is(at(last + 1), "(", "[")) last = partnerOf(at, last + 1);
    else if (is(at(last + 1), ".") && is(at(last + 2), Name) && !is(at(last + 3), ".")) last += 2;
    else break;
  }
  return last;
}

/** The first token of such an operand that ends at `last`. */
export function operandStart(at: Cursor, last: number): number | undefined {
  if (is(at(last), Name, NumberLiteral)) return is(at(last - 1), ".") ? operandStart(at, last - 2) : last;
  const open = is(at(last), ")", "]") ? partnerOf(at, last) : undefined;
  if (open === undefined) return undefined;
  if (is(at(open), "[")) return operandStart(at, open - 1);
  return is(at(open - 1), Name, ReservedType) ? open - 1 : open;
}

/** The first token from `offset` on that fits, within the line and outside brackets. */
export function nextInLine(at: Cursor, offset: number, ...wanted: readonly string[]): number | undefined {
  for (let here: number | undefined = offset; here !== undefined; here++) {
    if (is(at(here), ...wanted)) return here;
    if (is(at(here), ";", End) || (here > offset && at(here).indent !== undefined)) break;
    if (is(at(here), "(", "[")) here = partnerOf(at, here);
    if (here === undefined) break;
  }
  return undefined;
}
