/** Writes from a cell to what is not its own: reductions into outer variables, and scatters to other elements. */
import type * as ast from "../../parser/ast.ts";
import type { Assignment } from "./assignments.ts";
import type { CellContext, Operand } from "../context.ts";
import { isAggregate, termForAggregate } from "../expressions/aggregates.ts";
import { adviceForReal, unifyComplex } from "../expressions/complex.ts";
import { convertForAssignment, whatItIs } from "../expressions/conversions.ts";
import { checkCondition, checkExpression, checkValue } from "../expressions/expressions.ts";
import { fail } from "../faults.ts";
import { compareWithZero, convert } from "../nodes.ts";
import { unifyFor } from "../expressions/operators.ts";
import { headOf, mentions, writtenAlike } from "../expressions/paths.ts";
import type { Expression, Statement, Type, UpdateOperator } from "../program.ts";
import { selection } from "../rules/nodes.ts";
import type { Target } from "./targets.ts";
import { hidesBuiltIn } from "../declarations/top-level.ts";
import {
  aType,
  holdsFloating,
  isComplex,
  isIntegral,
  isNumeric,
  isScalar,
  scalarOf,
  typeName,
} from "../types.ts";
import { declaredHere, excerpt, quote } from "../wording.ts";

/** `target = target operator term`, however it is written. */
interface Update {
  readonly operator: UpdateOperator | "&&" | "||";
  readonly term: ast.Expression;
}

export function checkUpdate(
  context: CellContext,
  { value: target, role }: Target,
  syntax: Assignment,
): Statement {
  const { span } = syntax;
  const isScatter = role === "element" || selection(target).inArray;
  const update = isScatter ? recogniseScatter(context, syntax) : recogniseReduction(context, target, syntax);
  if (!update) {
    const value = checkValue(context, syntax.value, target.type, quote(target));
    return { kind: "update", target, operator: "=", value, span };
  }
  const { operator, term } = update;
  if (operator === "&&" || operator === "||") {
    const value = checkLogicalTerm(context, target, term);
    return { kind: "update", target, operator: operator === "&&" ? "&" : "|", value, span };
  }
  const given = checkExpression(context, term);
  if ((operator === "+" || operator === "-") && isAggregate(target.type)) {
    const value = termForAggregate(context, target, given, { name: operator, span });
    return { kind: "update", target, operator, value, span };
  }
  if ((operator === "+" || operator === "-") && isComplex(target.type)) {
    const operands = [{ value: target }, { ...given, doubleSource: undefined }];
    const [, value] = unifyComplex(context, operands, { name: operator, span });
    return { kind: "update", target, operator, value, span };
  }
  if (isNumeric(target.type) && !isNumeric(given.value.type))
    convertForAssignment(context, given, target.type, quote(target));
  const { type, values } = unifyFor(
    context,
    operator,
    [{ value: target }, { ...given, doubleSource: undefined }],
    span,
  );
  requireUpdatable(target, type, given);
  return { kind: "update", target, operator, value: values[1], span };
}

/** Refuses `target op= given` if its result, of type `computed`, needs a cast to fit the target. */
export function requireUpdatable(target: Expression, computed: Type, given: Operand): void {
  const subject = `${quote(target)} is ${aType(target.type)}`;
  const { span } = given.value;
  if (isComplex(computed) && target.type.kind === "scalar")
    fail(span, `${subject}, but ${whatItIs(given)}`, adviceForReal(given.value));
  if (computed.kind === "vector" && target.type.kind !== "vector")
    fail(span, `${subject}, but ${whatItIs(given)}`, {
      help: "pick the component that you want, such as `.x`",
    });
  if (holdsFloating(computed) && !holdsFloating(target.type)) {
    fail(span, `${subject}, but ${whatItIs(given)}`, {
      help: `to drop the fraction, compute the new value and cast it with \`${typeName(target.type)}(…)\``,
    });
  }
  if (isScalar(target.type, "bool") && !isScalar(computed, "bool")) {
    fail(target.span, `${subject}, but this makes a number of it`, {
      help: "use `|=` or `&=` with another `bool`; to count, use an `int`",
    });
  }
}

/** An integer that gathers conditions is 0 or 1 from the start, so that its bits can be combined. */
function checkLogicalTerm(context: CellContext, target: Expression, term: ast.Expression): Expression {
  const { type, span } = target;
  if (!isIntegral(type))
    fail(span, `a condition is a \`bool\` or an integer, but ${whatItIs({ value: target })}`);
  if (selection(target).indices.length > 0) {
    fail(span, `cells can gather a condition only in a component that is the same for all of them`, {
      help: `combine bits instead: \`${excerpt(target)} |= …\``,
    });
  }
  const condition = checkCondition(context, term);
  if (isScalar(type, "bool")) return condition;
  context.cells.setup.push({
    kind: "assign",
    target,
    value: convert(compareWithZero("!=", target), scalarOf(type)),
    span,
  });
  return convert(condition, scalarOf(type) === "byte" ? "int" : scalarOf(type));
}

/** Undefined for a plain store. */
function recogniseScatter(context: CellContext, syntax: Assignment): Update | undefined {
  const { target, operator, value, span } = syntax;
  const place = excerpt(target);
  if (operator === "+" || operator === "-" || operator === "&" || operator === "|" || operator === "^")
    return { operator, term: value };
  const help = `they can be combined with \`+=\`, \`-=\`, \`&=\`, \`|=\`, \`^=\`, or \`${place} = min(${place}, …)\` and \`max\``;
  if (operator)
    fail(span, `many cells may write ${quote(target)}, and their \`${operator}=\` cannot be combined`, {
      help,
    });
  const extreme = recogniseExtreme(context, syntax);
  if (!extreme && mentions(value, target))
    fail(
      span,
      `many cells may write ${quote(target)}, so none of them may also read \`${excerpt(headOf(target))}\``,
      { help },
    );
  return extreme;
}

function recogniseReduction(context: CellContext, checked: Expression, syntax: Assignment): Update {
  const { target, operator, value, span } = syntax;
  if (operator === "+" || operator === "-" || operator === "&" || operator === "|")
    return { operator, term: value };
  const update = operator ? undefined : (recogniseExtreme(context, syntax) ?? recogniseChain(target, value));
  if (update) return update;
  const { root } = selection(checked);
  const name = excerpt(target);
  const combinations = isScalar(checked.type, "bool")
    ? `\`${name} = ${name} || …\` or \`${name} = ${name} && …\``
    : checked.type.kind === "struct" || checked.type.kind === "array"
      ? `\`${name} += …\``
      : `\`${name} += …\`, \`${name} = max(${name}, …)\`, \`min\`, \`||\` or \`&&\``;
  const how = operator ? `, and their \`${operator}=\` cannot be combined` : "";
  return fail(
    span,
    `${quote(target)} is declared outside the \`${context.cells.kind}\`, so every cell would write it at once${how}`,
    {
      help: `declare it inside, or combine the cells' values: ${combinations}`,
      notes: root.kind === "variable" ? declaredHere(root.variable.name, root.variable.span) : undefined,
    },
  );
}

/** `s = min(s, e)`, in either order. */
function recogniseExtreme(context: CellContext, { target, value }: Assignment): Update | undefined {
  if (value.kind !== "call" || value.arguments.length !== 2) return undefined;
  const operator = value.callee.text;
  if ((operator !== "min" && operator !== "max") || hidesBuiltIn(context.namespace, operator))
    return undefined;
  const own = value.arguments.findIndex((argument) => writtenAlike(argument, target));
  return own < 0 ? undefined : { operator, term: value.arguments[1 - own] };
}

/** `s = s + a - b`, `s = a + s` and `s = s || a || b`: the term is the chain without `s`. */
function recogniseChain(target: ast.Expression, chain: ast.Expression): Update | undefined {
  if (chain.kind !== "binary") return undefined;
  const { operator, left, right } = chain;
  const isSum = operator === "+" || operator === "-";
  if (!isSum && operator !== "&&" && operator !== "||" && operator !== "&" && operator !== "|")
    return undefined;
  if (writtenAlike(left, target)) return { operator, term: right };
  if (operator !== "-" && writtenAlike(right, target)) return { operator, term: left };
  const inner = recogniseChain(target, left);
  if (!inner || (isSum ? inner.operator !== "+" && inner.operator !== "-" : inner.operator !== operator))
    return undefined;
  // `s - a + b` is `s - (a - b)`.
  const joiner = inner.operator === "-" ? (operator === "+" ? "-" : "+") : operator;
  return { operator: inner.operator, term: { ...chain, operator: joiner, left: inner.term } };
}
