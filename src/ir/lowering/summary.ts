/** What lowering must know of a piece of the typed program before it gets there. */
import type * as typed from "../../sema/program.ts";

type Node = typed.Expression | typed.Statement;

function formatted(pieces: readonly typed.FormatPiece[]): Node[] {
  return pieces.flatMap((piece) => (typeof piece === "string" ? [] : [piece.value]));
}

function bounds(part: readonly typed.AxisPart[] = []): (Node | undefined)[] {
  return part.flatMap((axis) => (axis.kind === "index" ? [axis.index] : [axis.low, axis.high, axis.step]));
}

function childrenOf(node: Node): readonly (Node | undefined)[] {
  switch (node.kind) {
    case "element":
      return node.indices;
    case "neighbour":
      return [node.of, ...node.offsets, ...node.rules.map((rule) => (rule.kind === "value" ? rule.value : undefined))];
    case "member":
      return [node.of];
    case "entry":
      return [node.of, node.index];
    case "build":
      return node.parts;
    case "repeat":
    case "convert":
    case "bitcast":
    case "unary":
      return [node.operand];
    case "binary":
    case "compare":
      return [node.left, node.right];
    case "fma":
      return node.operands;
    case "conditional":
    case "if":
      return [node.condition, node.then, node.otherwise];
    case "let":
      return [node.value, node.body];
    case "call":
      return node.arguments.filter((argument) => argument.kind !== "field");
    case "reduction":
      return [...node.setup, node.value];
    case "format":
      return formatted(node.pieces);
    case "print":
      return [node.path, ...formatted(node.pieces)];
    case "block":
      return node.body;
    case "declare":
    case "evaluate":
    case "return":
      return [node.value];
    case "declareGrid":
      return node.sizes;
    case "assign":
    case "update":
      return [node.target, node.value];
    case "loop":
      return [node.condition, node.body, ...node.step];
    case "forall":
    case "render":
      return [...bounds(node.part), node.body];
    case "assert":
      return [node.condition, node.message];
    case "exit":
      return [node.code];
    default:
      return [];
  }
}

export function forEachNode(node: Node, visit: (node: Node) => void): void {
  visit(node);
  for (const child of childrenOf(node)) if (child) forEachNode(child, visit);
}

/** What a chain of members and entries starts from. */
export function rootOf(target: typed.Expression): typed.Expression {
  return target.kind === "member" || target.kind === "entry" ? rootOf(target.of) : target;
}

function targetsOf(node: Node): readonly typed.Argument[] {
  if (node.kind === "assign" || node.kind === "update") return [node.target];
  if (node.kind !== "call") return [];
  return node.arguments.filter((_, n) => {
    const parameter = node.callee.parameters[n];
    return parameter.kind === "value" ? parameter.out : parameter.access !== "const";
  });
}

const assignedCache = new WeakMap<Node, ReadonlySet<typed.Variable>>();

export function assignedIn(statement: typed.Statement): ReadonlySet<typed.Variable> {
  const known = assignedCache.get(statement);
  if (known) return known;
  const assigned = new Set<typed.Variable>();
  forEachNode(statement, (node) => {
    for (const target of targetsOf(node)) {
      const root = target.kind === "field" ? target : rootOf(target);
      if (root.kind === "variable") assigned.add(root.variable);
    }
  });
  assignedCache.set(statement, assigned);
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
}

const FIELD_WORK: ReadonlySet<Node["kind"]> = new Set(["forall", "reduction", "swap", "scan", "sort", "element"]);
const LIBRARY_CALL: Summary = { weight: 50, launches: false, worksOnFields: false, writes: false, recurses: false };
const UNFINISHED: Summary = { weight: 0, launches: false, worksOnFields: false, writes: false, recurses: true };
const summaries = new WeakMap<Node, Summary>();

export function summarise(node: Node): Summary {
  const known = summaries.get(node);
  if (known) return known;
  summaries.set(node, UNFINISHED);
  const parts = childrenOf(node).flatMap((child) => (child ? [summarise(child)] : []));
  if (node.kind === "call") {
    parts.push(node.callee.library ? LIBRARY_CALL : { ...summarise(node.callee.body), writes: false });
  }
  const summary = {
    weight: parts.reduce((sum, part) => sum + part.weight, 1),
    launches: node.kind === "forall" || node.kind === "reduction" || parts.some((part) => part.launches),
    worksOnFields: FIELD_WORK.has(node.kind) || parts.some((part) => part.worksOnFields),
    writes: targetsOf(node).length > 0 || parts.some((part) => part.writes),
    recurses: parts.some((part) => part.recurses),
  };
  summaries.set(node, summary);
  return summary;
}
