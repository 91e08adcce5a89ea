/** What lowering must know of a piece of the typed program before it gets there. */
import type * as typed from "../../sema/program.ts";
import { children, descendants, selection, type Node } from "../../sema/rules/nodes.ts";

function targetsOf(node: Node): readonly typed.Argument[] {
  if (node.kind === "assign" || node.kind === "update") return [node.target];
  if (node.kind !== "call") return [];
  return node.arguments.filter((_, n) => {
    const parameter = node.callee.parameters[n];
    return parameter.kind === "value" ? parameter.out : parameter.access !== "const";
  });
}

const assignedCache = new WeakMap<Node, ReadonlySet<typed.Variable>>();

export function assignedIn(node: Node): ReadonlySet<typed.Variable> {
  const known = assignedCache.get(node);
  if (known) return known;
  const assigned = new Set<typed.Variable>();
  for (const target of descendants(node).flatMap(targetsOf)) {
    const root = target.kind === "field" ? target : selection(target).root;
    if (root.kind === "variable") assigned.add(root.variable);
  }
  assignedCache.set(node, assigned);
  return assigned;
}

export interface Summary {
  /** Its nodes, with those of all that it calls. */
  readonly weight: number;
  readonly launches: boolean;
  readonly worksOnFields: boolean;
  /** It may set a variable or an own element. */
  readonly writes: boolean;
  /** It reaches a function that calls itself. */
  readonly recurses: boolean;
  /** It holds a loop whose end is read from a field. */
  readonly walksField: boolean;
  /** It reaches an array's entry or a neighbour, which are cheapest at constant places. */
  readonly wantsConstants: boolean;
}

const LAUNCHING: ReadonlySet<Node["kind"]> = new Set(["forall", "render", "reduction"]);
const FIELD_WORK: ReadonlySet<Node["kind"]> = new Set([
  "forall",
  "render",
  "reduction",
  "swap",
  "scan",
  "sort",
  "load",
  "save",
  "element",
]);
const NOTHING: Summary = {
  weight: 0,
  launches: false,
  worksOnFields: false,
  writes: false,
  recurses: false,
  walksField: false,
  wantsConstants: false,
};
const LIBRARY_CALL: Summary = { ...NOTHING, weight: 50 };
const UNFINISHED: Summary = { ...NOTHING, recurses: true };
const summaries = new WeakMap<Node, Summary>();

export function summarise(node: Node): Summary {
  const known = summaries.get(node);
  if (known) return known;
  summaries.set(node, UNFINISHED);
  const parts = children(node).map(summarise);
  if (node.kind === "call") {
    parts.push(node.callee.library ? LIBRARY_CALL : { ...summarise(node.callee.body), writes: false });
  }
  const summary = {
    weight: parts.reduce((sum, part) => sum + part.weight, 1),
    launches: LAUNCHING.has(node.kind) || parts.some((part) => part.launches),
    worksOnFields: FIELD_WORK.has(node.kind) || parts.some((part) => part.worksOnFields),
    writes: targetsOf(node).length > 0 || parts.some((part) => part.writes),
    recurses: parts.some((part) => part.recurses),
    walksField:
      (node.kind === "loop" && summarise(node.condition).worksOnFields) ||
      parts.some((part) => part.walksField),
    wantsConstants:
      node.kind === "entry" || node.kind === "neighbour" || parts.some((part) => part.wantsConstants),
  };
  summaries.set(node, summary);
  return summary;
}
