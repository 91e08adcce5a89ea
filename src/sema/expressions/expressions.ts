/** The entry to checking any expression. */
import { after, rewrite } from "../../diagnostics/fixes.ts";
import { spanText } from "../../diagnostics/span.ts";
import type { ComparisonOperator } from "../../numeric/scalar.ts";
import type * as ast from "../../parser/ast.ts";
import { checkAccess } from "./access.ts";
import { checkCall } from "./calls.ts";
import { requireHost } from "../cells.ts";
import { checkConstruction } from "./constructors.ts";
import type { Context, Operand } from "../context.ts";
import { asCondition, asInteger, convertForAssignment } from "./conversions.ts";
import { checkEach, fail } from "../faults.ts";
import { checkFloating, checkInteger } from "./literals.ts";
import { conditional, constant, truth } from "../nodes.ts";
import { applyArithmetic, applyChoice, applyComparison, applyUnary } from "./operators.ts";
import type { Expression, Type } from "../program.ts";
import { resolveType } from "../declarations/type-syntax.ts";
import { holdsString, STRING } from "../types.ts";
import { excerpt } from "../wording.ts";

type Binary = Extract<ast.Expression, { kind: "binary" }>;

export function checkExpression(context: Context, syntax: ast.Expression): Operand {
  const operand = checkNode(context, syntax);
  if (holdsString(operand.value.type)) requireHostForString(context, syntax);
  return operand.value.span === syntax.span
    ? operand
    : { ...operand, value: { ...operand.value, span: syntax.span } };
}

export function checkExpressions(context: Context, list: readonly ast.Expression[]): Operand[] {
  return checkEach(list, (syntax) => checkExpression(context, syntax));
}

export function checkCondition(context: Context, syntax: ast.Expression): Expression {
  return asCondition(checkExpression(context, syntax));
}

/** An `int` or a `long`. `role` says what it is for. */
export function checkIntegerValue(context: Context, syntax: ast.Expression, role: string): Expression {
  return asInteger(checkExpression(context, syntax), role);
}

/** A value for `target`, which has this type. */
export function checkValue(context: Context, syntax: ast.Expression, type: Type, target: string): Expression {
  return convertForAssignment(context, checkExpression(context, syntax), type, target);
}

function requireHostForString(context: Context, { span }: ast.Expression): void {
  requireHost(context, span, "a string", "work with strings outside, and bring in a number or a `bool`");
}

function checkNode(context: Context, syntax: ast.Expression): Operand {
  const { span } = syntax;
  switch (syntax.kind) {
    case "integer":
      return checkInteger(syntax);
    case "floating":
      return checkFloating(syntax);
    case "bool":
      return { value: truth(syntax.value, span) };
    case "string":
      return { value: constant(syntax.value, STRING, span) };
    case "name":
    case "member":
    case "subscript":
      return checkAccess(context, syntax);
    case "unary": {
      const { operator, operand } = syntax;
      const negatesLiteral = operator === "-" && operand.kind === "integer";
      return applyUnary(
        operator,
        negatesLiteral ? checkInteger(operand, true) : checkExpression(context, operand),
        span,
      );
    }
    case "binary":
      return checkBinary(context, syntax);
    case "conditional": {
      const [condition, ...sides] = checkExpressions(context, [
        syntax.condition,
        syntax.then,
        syntax.otherwise,
      ]);
      return applyChoice(context, asCondition(condition), sides, span);
    }
    case "cast":
      return checkConstruction(context, resolveType(context, syntax.type), [syntax.operand], span);
    case "call":
      return checkCall(context, syntax);
  }
}

function isComparison(operator: ast.BinaryOperator): operator is ComparisonOperator {
  return ["==", "!=", "<", "<=", ">", ">="].includes(operator);
}

function checkBinary(context: Context, syntax: Binary): Operand {
  const { operator, left, right, span } = syntax;
  if (operator === "&&" || operator === "||") {
    const [first, second] = checkEach([left, right], (side) => checkCondition(context, side));
    const [then, otherwise] = operator === "&&" ? [second, truth(false, span)] : [truth(true, span), second];
    return { value: conditional(first, then, otherwise, span) };
  }
  if (!isComparison(operator))
    return applyArithmetic(context, operator, checkExpressions(context, [left, right]), span);
  refuseChain(syntax);
  if (left.kind === "string" || right.kind === "string") requireHostForString(context, syntax);
  return applyComparison(context, operator, checkExpressions(context, [left, right]), span);
}

function isOrdering(syntax: ast.Expression): syntax is Binary {
  return syntax.kind === "binary" && ["<", "<=", ">", ">="].includes(syntax.operator);
}

/** `a < b < c` means something else in C than in mathematics. */
function refuseChain(syntax: Binary): void {
  const { left, right, operator } = syntax;
  if (!isOrdering(left) || left.parenthesized || !isOrdering(syntax)) return;
  const { right: middle } = left;
  fail(syntax.span, "comparisons cannot be chained", {
    help: `write \`${excerpt(left)} && ${excerpt(middle)} ${operator} ${excerpt(right)}\``,
    fixes: [rewrite(syntax.span, after(middle.span, ` && ${spanText(middle.span)}`))],
  });
}
