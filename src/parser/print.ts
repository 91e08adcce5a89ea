/**
 * The syntax tree as text, for `--emit=ast`: one node a line, with its names and other small facts, and its place.
 *
 *     assign operator=+ <3:5>
 *       target: name name=u <3:5>
 *       value: floating text=0.25 <3:10>
 */
import { locate } from "../diagnostics/span.ts";
import type { Name, SyntaxTree } from "./ast.ts";
import { type Node, nodesIn, properties } from "./nodes.ts";

export function printTree(tree: SyntaxTree): string {
  const lines: string[] = [];
  for (const item of tree.items) printNode(item, "", "", lines);
  return lines.join("");
}

function printNode(node: Node, indent: string, label: string, lines: string[]): void {
  const all = properties(node);
  const facts = all.flatMap(([key, value]) => describeFact(key, value));
  const start = node.span && locate(node.span.file, node.span.start);
  const words = [label, node.kind, ...facts, start && `<${start.line}:${start.column}>`];
  lines.push(`${indent}${words.filter(Boolean).join(" ")}\n`);
  for (const [key, value] of all) {
    for (const child of nodesIn(value)) if (!isName(child)) printNode(child, `${indent}  `, `${key}:`, lines);
  }
}

function describeFact(key: string, value: unknown): string[] {
  if (key === "kind" || (key === "comment" && value === "")) return [];
  if (typeof value === "boolean" && key !== "value") return value ? [key] : [];
  if (typeof value === "string" && ["value", "path", "comment"].includes(key)) {
    return [`${key}=${JSON.stringify(value)}`];
  }
  if (typeof value !== "object") return [`${key}=${String(value)}`];
  const names = nodesIn(value).filter(isName);
  return names.length > 0 ? [`${key}=${names.map((name) => name.text).join(",")}`] : [];
}

function isName(node: Node): node is Name {
  return node.kind === undefined && "text" in node;
}
