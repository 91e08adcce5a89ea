/** Checks what makes a value of a named type: casts, `float3(…)`, a struct's `P(…)`, and lists in braces. */
import { counted } from "../../diagnostics/phrases.ts";
import type { Span } from "../../diagnostics/span.ts";
import type * as ast from "../../parser/ast.ts";
import type { Context, Operand } from "../context.ts";
import { withDefaultType, whatItIs } from "./conversions.ts";
import { adviceForReal, isOneNumber, toComplex } from "./complex.ts";
import { checkExpression, checkValue } from "./expressions.ts";
import { checkEach, fail } from "../faults.ts";
import { requireConvertible } from "./floating-range.ts";
import { build, compareWithZero, convert, spread } from "../nodes.ts";
import type { Expression, Type } from "../program.ts";
import { aType, isComplex, isNumeric, partTypes, sameType, scalarType, typeName } from "../types.ts";
import { quoteAll } from "../wording.ts";

export function checkConstruction(
  context: Context,
  type: Type,
  given: readonly ast.Expression[],
  span: Span,
): Operand {
  const name = typeName(type);
  if (isComplex(type) && given.length === 1) {
    const operand = checkExpression(context, given[0]);
    const isCast = isOneNumber(operand.value.type);
    return { value: isCast ? toComplex(context, { value: operand.value }, type) : cast(operand, type) };
  }
  if (type.kind === "struct" || type.kind === "array")
    return { value: checkParts(context, type, given, span) };
  const convertTo = (target: Type, syntax: ast.Expression): Expression => {
    const operand = checkExpression(context, syntax);
    // A scalar cast asks for the rounding, but a vector's components have no other way to be written.
    if (type.kind === "vector" && isNumeric(operand.value.type))
      requireConvertible(operand.value, type.scalar);
    return cast(operand, target);
  };
  if (given.length === 1) return { value: convertTo(type, given[0]) };
  if (type.kind !== "vector") fail(span, `a cast to \`${name}\` takes 1 value, but is given ${given.length}`);
  if (given.length !== type.size) {
    fail(
      span,
      `\`${name}\` takes ${type.size} components, or 1 value to convert, but is given ${given.length}`,
    );
  }
  const parts = checkEach(given, (part) => convertTo(scalarType(type.scalar), part));
  return { value: build(parts, type, span) };
}

function cast(operand: Operand, type: Type): Expression {
  const { value } = operand;
  if (sameType(value.type, type)) return value;
  const refusal = `${whatItIs(operand)}, which cannot be cast to \`${typeName(type)}\``;
  if (isComplex(value.type) && isNumeric(type)) fail(value.span, refusal, adviceForReal(value));
  if (isComplex(type)) fail(value.span, refusal, { help: `give both parts: \`${type.name}(re, im)\`` });
  if (!isNumeric(type) || !isNumeric(value.type))
    fail(value.span, refusal, { help: type.kind === "string" ? 'write `format("%g", x)`' : undefined });
  if (value.type.kind === "vector" && (type.kind !== "vector" || type.size !== value.type.size))
    fail(value.span, refusal, { help: "pick the components that you want, such as `.x`" });
  return type.scalar === "bool"
    ? compareWithZero("!=", withDefaultType(operand))
    : spread(convert(value, type.scalar), type);
}

/** The initial value of `target`, which has this type. */
export function checkInitializer(
  context: Context,
  syntax: ast.Initializer,
  type: Type,
  target: string,
): Expression {
  if (syntax.kind !== "list") return checkValue(context, syntax, type, target);
  if (type.kind === "scalar" || type.kind === "string")
    fail(syntax.span, `${target} is ${aType(type)}, so its value has no braces`);
  return checkParts(context, type, syntax.items, syntax.span);
}

function checkParts(context: Context, type: Type, items: readonly ast.Initializer[], span: Span): Expression {
  const types = partTypes(type) ?? [];
  const names = type.kind === "struct" ? type.members.map((member) => member.name) : undefined;
  if (items.length !== types.length) {
    const needed = names ? counted(types.length, "member") : counted(types.length, "entry", "entries");
    fail(span, `${aType(type)} has ${needed}, but is given ${counted(items.length, "value")}`, {
      help: names
        ? `give ${quoteAll(names)}, in that order`
        : "give every one; with no initial value, all start at zero",
    });
  }
  const parts = checkEach(items, (item, index) =>
    checkInitializer(context, item, types[index], names ? `the member \`${names[index]}\`` : "each entry"),
  );
  return build(parts, type, span);
}
