/**
 * Bounds on `int`s that come from bytes. The language widens a byte to 32 bits, but a sum of nine fits in 16,
 * where a register holds twice the lanes.
 */
import type { Expression } from "../ir/ir.ts";

export type Range = readonly [lowest: number, highest: number];

const NARROW_BITS = [8, 16] as const;

function hull(values: readonly number[]): Range {
  return [Math.min(...values), Math.max(...values)];
}

/** The fewest bits of a signed integer that hold all these ranges, if that is fewer than an `int`'s. */
export function bitsFor(ranges: readonly (Range | undefined)[]): number | undefined {
  return NARROW_BITS.find((bits) =>
    ranges.every((range) => range && range[0] >= -(2 ** (bits - 1)) && range[1] < 2 ** (bits - 1)),
  );
}

/** Undefined unless it is narrow, and an operation that gives the same in any width that holds its values. */
export function rangeOf(expression: Expression, operands: readonly (Range | undefined)[]): Range | undefined {
  const range = expression.type === "int" ? boundsOf(expression, operands) : undefined;
  return bitsFor([range]) ? range : undefined;
}

function boundsOf(expression: Expression, [a, b, c]: readonly (Range | undefined)[]): Range | undefined {
  switch (expression.kind) {
    case "constant":
      return hull([Number(expression.value)]);
    case "convert":
      return expression.operand.type === "bool"
        ? [0, 1]
        : expression.operand.type === "byte"
          ? [0, 255]
          : undefined;
    case "unary":
      return a && expression.operator === "negate" ? [-a[1], -a[0]] : undefined;
    case "select":
      return b && c && hull([...b, ...c]);
    case "binary":
      return a && b && binaryBounds(expression.operator, a, b);
    default:
      return undefined;
  }
}

function binaryBounds(operator: string, a: Range, b: Range): Range | undefined {
  if (operator === "+") return [a[0] + b[0], a[1] + b[1]];
  if (operator === "-") return [a[0] - b[1], a[1] - b[0]];
  if (operator === "*") return hull(a.flatMap((left) => b.map((right) => left * right)));
  if (operator === "min" || operator === "max") return hull([...a, ...b]);
  const isBitwise = operator === "&" || operator === "|" || operator === "^";
  if (!isBitwise || a[0] < 0 || b[0] < 0) return undefined;
  return [0, 2 ** (32 - Math.clz32(a[1] | b[1])) - 1];
}
