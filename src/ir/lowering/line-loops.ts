/**
 * Between foralls, a host loop along a line of elements would wait for the device at each of them. If its turns
 * are independent, each of its assignments becomes a forall over that line.
 *
 *     for (int i = 0; i < nx; i++) u[i, 0] = u[i, 1];   ⇒   forall cells (i, j) in G[0 : nx, 0] u = u[i, 1];
 */
import { isFloating } from "../../numeric/scalar.ts";
import type * as typed from "../../sema/program.ts";
import { descendants, selection, type Node, type NodeOf } from "../../sema/rules/nodes.ts";
import { binary, compare, convert, extent, int, position } from "../build.ts";
import type { Expression } from "../ir.ts";
import { lookUp, type Context } from "./context.ts";
import { isDebugged } from "./debug.ts";
import { componentType, lowerPlace, lowerScalar } from "./expressions.ts";
import { membersOf, type Loop } from "./foresight.ts";
import { launch } from "./launch.ts";
import { long, shown } from "./messages.ts";
import { placeOf, readScalar, valueOf, write } from "./places.ts";
import { isMathFunction } from "./procedures.ts";
import { lowerStatements } from "./statements.ts";

type Assign = NodeOf<"assign">;
type Element = NodeOf<"element">;

export interface LineLoop {
  readonly counter: typed.Variable;
  readonly limit: typed.Expression;
  readonly includesLimit: boolean;
  readonly assignments: readonly Assign[];
}

const COMPUTING: ReadonlySet<Node["kind"]> = new Set([
  ...(["constant", "variable", "current", "extent", "element", "member", "build", "repeat"] as const),
  ...(["convert", "unary", "compare", "fma"] as const),
]);

function elementsIn(root: Node): Element[] {
  return descendants(root).filter((node) => node.kind === "element");
}

/** A forall may do it too, and only an index can fail, in every turn alike. */
function onlyComputes(node: Node): boolean {
  if ("type" in node && (node.type.kind === "string" || node.type.kind === "array")) return false;
  if (node.kind === "call") return isMathFunction(node.callee);
  if (node.kind === "conditional") return elementsIn(node).length === 0;
  if (node.kind !== "binary") return COMPUTING.has(node.kind);
  const divides = ["/", "%"].includes(node.operator) && !isFloating(componentType(node.type));
  return !divides || (node.right.kind === "constant" && node.type.kind === "scalar" && !!node.right.value);
}

function isVariable(node: Node, variable: typed.Variable): boolean {
  return node.kind === "variable" && node.variable === variable;
}

function isFixed(root: typed.Expression, counter: typed.Variable): boolean {
  return descendants(root).every(
    (node) => onlyComputes(node) && !["element", "current"].includes(node.kind) && !isVariable(node, counter),
  );
}

function axisOf({ indices }: Element, counter: typed.Variable): number {
  return indices.findIndex((index) => isVariable(index, counter));
}

function counterOf({ step: [step, ...others] }: Loop): typed.Variable | undefined {
  if (others.length > 0 || step?.kind !== "assign" || step.target.kind !== "variable") return undefined;
  const { value, target } = step;
  if (value.kind !== "binary" || value.operator !== "+" || componentType(value.type) !== "int")
    return undefined;
  const addsOne = value.right.kind === "constant" && value.right.value === 1;
  return addsOne && (value.left.kind === "current" || isVariable(value.left, target.variable))
    ? target.variable
    : undefined;
}

export function lineLoopOf(context: Context, loop: Loop): LineLoop | undefined {
  if (context.side !== "host" || !context.amongForalls || isDebugged(context)) return undefined;
  const [counter, test] = [counterOf(loop), loop.condition];
  if (!counter || !loop.testFirst || test.kind !== "compare" || !["<", "<="].includes(test.operator))
    return undefined;
  const tested =
    test.left.kind === "convert" && componentType(test.left.type) === "long" ? test.left.operand : test.left;
  if (!isVariable(tested, counter) || !isFixed(test.right, counter)) return undefined;

  const members = membersOf(loop.body);
  const assignments = members.filter((member) => member.kind === "assign");
  const targets = assignments
    .map(({ target }) => selection(target).root)
    .filter((root) => root.kind === "element");
  if (targets.length === 0 || targets.length < members.length) return undefined;
  if (!assignments.flatMap(({ target, value }) => [target, value].flatMap(descendants)).every(onlyComputes))
    return undefined;

  // A turn meets no other if all of them reach a written field along one axis.
  const axes = new Map(targets.map((target) => [target.field, axisOf(target, counter)]));
  const staysInTurn = (element: Element): boolean => {
    const axis = axisOf(element, counter);
    return (
      element.indices.every((index, n) => n === axis || isFixed(index, counter)) &&
      (!axes.has(element.field) || (axis >= 0 && axes.get(element.field) === axis))
    );
  };
  if (!assignments.flatMap(elementsIn).every(staysInTurn)) return undefined;
  return { counter, limit: test.right, includesLimit: test.operator === "<=", assignments };
}

function withCounterAt(context: Context, counter: typed.Variable, value: Expression): Context {
  const place = placeOf(counter.type, counter.span, valueOf([value]));
  const variables = new Map(context.frame.variables).set(counter, place);
  return { ...context, frame: { ...context.frame, variables } };
}

/** The checks of the loop as written, in the turn where the counter has this value, if it has one. */
function checkTurn(context: Context, line: LineLoop, at: Expression, end: Expression): void {
  const { code } = context;
  const never = code.bind(compare(">=", at, end));
  const turn = withCounterAt(context, line.counter, at);
  const statements = code.collect(() => {
    for (const element of line.assignments.flatMap(elementsIn)) lowerPlace(turn, element);
  });
  for (const each of statements)
    code.add(each.kind === "check" ? { ...each, condition: binary("|", never, each.condition) } : each);
}

function withOwnRoot(target: typed.Expression): typed.Expression {
  if (target.kind === "member") return { ...target, of: withOwnRoot(target.of) };
  return target.kind === "element" ? { ...target, kind: "own" } : target;
}

export function lowerLineLoop(context: Context, line: LineLoop): void {
  const { code, frame } = context;
  const { counter, assignments } = line;
  const place = lookUp(frame.variables, counter);
  const low = code.freeze(readScalar(context, place.stores[0], int(0)), "low");
  const limit = lowerScalar(context, line.limit);
  // No axis is as long as the largest `int`, so a loop that goes further fails before it gets there.
  const within = (value: Expression): Expression =>
    convert("int", binary("max", binary("min", shown(value), long(2 ** 31 - 1)), long(-(2 ** 31))));
  const narrow = limit.type === "int" ? limit : within(limit);
  const high = code.freeze(line.includesLimit ? within(binary("+", shown(narrow), long(1))) : narrow, "high");

  // If any turn fails, it is the first, or the first that passes the end of a field.
  const lengths = assignments.flatMap(elementsIn).flatMap((element) => {
    const axis = axisOf(element, counter);
    return axis < 0 ? [] : [extent(lookUp(frame.fields, element.field), axis)];
  });
  const shortest = code.bind(lengths.reduce((least, length) => binary("min", least, length)));
  checkTurn(context, line, low, high);
  checkTurn(context, line, code.bind(binary("max", shortest, low)), high);

  const unchecked = { ...context, frame: { ...frame, checked: false } };
  for (const assignment of assignments) {
    const [target] = elementsIn(assignment.target);
    const along = axisOf(target, counter);
    const part = target.indices.map((index, axis) => {
      if (axis === along) return { low, high, step: int(1) };
      const at = code.freeze(convert("int", lowerScalar(context, index)), "index");
      return { low: at, high: binary("+", at, int(1)), step: int(1) };
    });
    const { grid, stagger } = lookUp(frame.fields, target.field);
    launch(unchecked, { domain: { grid, stagger }, part, span: assignment.span }, (cell) =>
      lowerStatements(withCounterAt(cell, counter, position(along)), [
        { ...assignment, target: withOwnRoot(assignment.target) },
      ]),
    );
  }
  write(context, place, valueOf([binary("max", low, high)]));
}
