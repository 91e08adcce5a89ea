/** Checks number literals. One without a suffix is "untyped": it takes the type of whatever it is combined with. */
import { replace } from "../../diagnostics/fixes.ts";
import { highest, parseFloatLiteral } from "../../numeric/arithmetic.ts";
import type * as ast from "../../parser/ast.ts";
import type { Operand } from "../context.ts";
import { fail } from "../faults.ts";
import { requireInRange } from "./floating-range.ts";
import { constant } from "../nodes.ts";
import { aType, DOUBLE, FLOAT, LONG, scalarType } from "../types.ts";
import { quote } from "../wording.ts";

type Literal<Kind> = Extract<ast.Expression, { kind: Kind }>;

/** `negated` allows the one more that the lowest `long` needs. */
export function checkInteger(syntax: Literal<"integer">, negated = false): Operand {
  const { value, suffix, span } = syntax;
  const type = suffix === "u" ? scalarType("unsigned") : LONG;
  // Sixteen hexadecimal digits are a pattern of bits, as hash functions use.
  const isPattern = type === LONG && /^0x/i.test(syntax.text) && value < 2n ** 64n;
  const limit = BigInt(highest(type.scalar));
  if (value > limit + BigInt(negated && type === LONG) && !isPattern) {
    fail(span, `${quote(syntax)} is too large for ${aType(type)}, which holds at most ${limit}`, {
      help: suffix === "u" ? "leave out the `u`" : "write it as a floating value, such as `1e20`",
      fixes:
        suffix === "u"
          ? [replace(span, syntax.text)]
          : /^\d+$/.test(syntax.text)
            ? [replace(span, `${syntax.text}.0`)]
            : [],
    });
  }
  return {
    value: constant(type === LONG ? BigInt.asIntN(64, value) : Number(value), type, span),
    untyped: !suffix,
  };
}

export function checkFloating(syntax: Literal<"floating">): Operand {
  const type = syntax.suffix ? FLOAT : DOUBLE;
  const value = parseFloatLiteral(syntax.suffix ? "float" : "double", syntax.text);
  const isWrittenAsZero = !/^[^e]*[1-9]/i.test(syntax.text);
  if (!isWrittenAsZero) requireInRange(syntax, type.scalar, value);
  return { value: constant(value, type, syntax.span), untyped: !syntax.suffix };
}
