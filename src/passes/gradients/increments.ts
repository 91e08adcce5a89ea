/**
 * Marks the host's `u[i] += s` as an addition. Its backward run then leaves the derivative by `u` alone, where that of a
 * load and a store would take it out and put it back in every step.
 */
import { binary, convert, isSameAtom, unary } from "../../ir/build.ts";
import type { Element, Expression, Statement, Variable } from "../../ir/ir.ts";
import { planesWrittenBy } from "../../ir/plane-uses.ts";
import { withSlopeOf } from "../../ir/slopes.ts";
import { bodiesOf, mapBodies, rewriteStatements, variablesSetBy } from "../../ir/walk.ts";
import { isFloating } from "../../numeric/scalar.ts";

const placeOf = ({ layer, indices }: Element): readonly Expression[] => [layer, ...indices];

/** What the value adds to `old`, if that is its form. */
function addedTo(old: Variable, value: Expression): Expression | undefined {
  const isOld = (each: Expression): boolean =>
    each === old || (each.kind === "convert" && each.operand === old);
  if (!isFloating(value.type)) return undefined;
  if (value.kind === "convert") {
    const added = addedTo(old, value.operand);
    return added && convert(value.type, added);
  }
  if (value.kind === "fma" && isOld(value.operands[2]))
    return binary("*", value.operands[0], value.operands[1]);
  if (value.kind !== "binary" || !isOld(value.left)) return undefined;
  return value.operator === "+"
    ? value.right
    : value.operator === "-"
      ? unary("negate", value.right)
      : undefined;
}

/** The variable that holds the element, if an earlier statement has loaded it and it is still the same. */
function loadedValueOf(element: Element, earlier: readonly Statement[]): Variable | undefined {
  const changed = new Set<Expression>();
  for (const statement of earlier.toReversed()) {
    if (
      statement.kind === "load" &&
      statement.from.kind === "element" &&
      statement.from.plane === element.plane
    ) {
      const isSame = placeOf(statement.from).every(
        (index, n) => isSameAtom(index, placeOf(element)[n]) && !changed.has(index),
      );
      if (isSame && !changed.has(statement.target)) return statement.target;
    }
    if (bodiesOf(statement).length > 0 || planesWrittenBy(statement).includes(element.plane)) break;
    for (const target of variablesSetBy(statement)) changed.add(target);
  }
  return undefined;
}

export function withIncrements(body: readonly Statement[]): readonly Statement[] {
  return body.map((statement, at) => {
    if (statement.kind !== "store" || statement.to.kind !== "element")
      return mapBodies(statement, withIncrements);
    const old = loadedValueOf(statement.to, body.slice(0, at));
    const added = old && addedTo(old, statement.value);
    return added ? { ...statement, atomic: "+", value: withSlopeOf(statement.value, added) } : statement;
  });
}

export function withoutIncrements(body: readonly Statement[]): readonly Statement[] {
  return rewriteStatements(body, (each) => (each.kind === "store" ? { ...each, atomic: undefined } : each));
}
