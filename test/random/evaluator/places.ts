/** What can be assigned to, and reads of other elements. */
import type { BorderRule, Expression, Value } from "../../../src/sema/program.ts";
import { evaluate } from "./expressions.ts";
import { fail, type Frame, numberOf, partOf, type Place, type Storage } from "./machine.ts";

type Node<Kind extends Expression["kind"]> = Extract<Expression, { kind: Kind }>;

function elementNumber(node: Node<"element">, frame: Frame): number {
  const { extents } = frame.fields.get(node.field)!;
  const at = node.indices.map((index) => Number(evaluate(index, frame)));
  return at.every((index, axis) => index >= 0 && index < extents[axis])
    ? numberOf(at, extents)
    : fail(node.span);
}

function oldElements(storage: Storage, { cell }: Frame): readonly Value[] {
  return cell?.before.get(storage) ?? storage.elements;
}

export function readElement(node: Node<"element">, frame: Frame): Value {
  return oldElements(frame.fields.get(node.field)!, frame)[elementNumber(node, frame)];
}

export function selectorOf(node: Node<"member" | "entry">, frame: Frame): number {
  return node.kind === "member" ? node.index : Number(evaluate(node.index, frame));
}

export function locate(node: Expression, frame: Frame): Place {
  if (node.kind === "variable") {
    const { variable } = node;
    return {
      name: variable.name,
      read: () => frame.variables.get(variable)!,
      write: (value) => void frame.variables.set(variable, value),
    };
  }
  if (node.kind === "own" || node.kind === "element") {
    const storage = frame.fields.get(node.field)!;
    const number = node.kind === "own" ? frame.cell!.number : elementNumber(node, frame);
    const write = (value: Value): void => {
      if (frame.cell && !frame.cell.before.has(storage))
        frame.cell.before.set(storage, [...storage.elements]);
      storage.elements[number] = value;
    };
    return { name: `${node.field.name}@${number}`, read: () => storage.elements[number], write };
  }
  if (node.kind !== "member" && node.kind !== "entry") throw new Error(`a ${node.kind} is no place`);
  const whole = locate(node.of, frame);
  const index = selectorOf(node, frame);
  partOf(whole.read(), index, node.span);
  return {
    name: `${whole.name}.${index}`,
    read: () => partOf(whole.read(), index, node.span),
    write: (value) => whole.write((whole.read() as readonly Value[]).with(index, value)),
  };
}

function modulo(value: number, period: number): number {
  return ((value % period) + period) % period;
}

/** Outside the grid, or NaN, where the rule gives no element. */
function ruled(index: number, { kind }: BorderRule, extent: number, cells: number): number {
  const folded = (period: number, last: number): number =>
    Math.min(modulo(index, period), last - modulo(index, period));
  switch (kind) {
    case "none":
    case "value":
      return index;
    case "circular":
      return modulo(index, cells);
    case "clamp":
      return Math.min(Math.max(index, 0), extent - 1);
    case "mirror":
      return extent === 1 ? 0 : folded(2 * extent - 2, 2 * extent - 2);
    case "symmetric":
      return folded(2 * extent, 2 * extent - 1);
  }
}

export function readNeighbour(node: Node<"neighbour">, frame: Frame): Value {
  const path: number[] = [];
  let root = node.of;
  for (; root.kind === "member" || root.kind === "entry"; root = root.of)
    path.unshift(selectorOf(root, frame));
  const storage = frame.fields.get((root as Node<"own">).field)!;
  const { extents, cells } = storage;
  const at = node.offsets.map((offset, axis) =>
    ruled(
      frame.cell!.at[axis] + Number(evaluate(offset, frame)),
      node.rules[axis],
      extents[axis],
      cells[axis],
    ),
  );
  const broken = node.rules.filter((_, axis) => !(at[axis] >= 0 && at[axis] < extents[axis]));
  const given = broken.find((rule) => rule.kind === "value");
  if (given) return evaluate(given.value, frame);
  if (broken.length > 0) fail(node.span);
  return path.reduce(
    (whole, index) => partOf(whole, index, node.span),
    oldElements(storage, frame)[numberOf(at, extents)],
  );
}
