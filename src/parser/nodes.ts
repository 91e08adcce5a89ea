/** The syntax tree seen as plain data, for code that treats every node alike. */
import type { Span } from "../diagnostics/span.ts";

export interface Node {
  readonly span?: Span;
  readonly kind?: string;
}

/** What a node holds, but for its span and what is absent. */
export function properties(node: Node): [string, unknown][] {
  return Object.entries(node).filter(([key, value]) => value !== undefined && key !== "span");
}

/** The nodes that a property's value is, or is a list of. */
export function nodesIn(value: unknown): readonly Node[] {
  if (Array.isArray(value)) return value as Node[];
  return typeof value === "object" && value !== null ? [value] : [];
}

/** The nodes directly inside these. It is written out, since it runs for every node at each keystroke in an editor. */
export function nodesInside(nodes: readonly Node[]): Node[] {
  const inside: Node[] = [];
  for (const node of nodes) {
    for (const key in node) {
      const value: unknown = node[key as keyof Node];
      if (key !== "span" && typeof value === "object") for (const each of nodesIn(value)) inside.push(each);
    }
  }
  return inside;
}
