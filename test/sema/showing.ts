/** The typed program as compact text, in which every conversion and fused sum shows. */
import type { Argument, BorderRule, Expression, Statement, Value } from "../../src/sema/program.ts";
import { elementsName } from "../../src/sema/sites.ts";
import { typeName } from "../../src/sema/types.ts";

function showValue(value: Value): string {
  return typeof value === "object" ? `{${value.map(showValue).join(", ")}}` : String(value);
}

function showAll(nodes: readonly Argument[]): string {
  return nodes.map((node) => (node.kind === "field" ? node.name : show(node))).join(", ");
}

function showRule(rule: BorderRule): string {
  return rule.kind === "value" ? show(rule.value) : rule.kind;
}

export function show(node: Expression): string {
  switch (node.kind) {
    case "constant":
      return showValue(node.value);
    case "variable":
      return node.variable.name;
    case "own":
      return node.field.name;
    case "element":
      return `${node.field.name}[${showAll(node.indices)}]`;
    case "neighbour":
      return `${show(node.of)}<${showAll(node.offsets)}; ${node.rules.map(showRule).join(", ")}>`;
    case "member":
      return `${show(node.of)}.${node.index}`;
    case "entry":
      return `${show(node.of)}[${show(node.index)}]`;
    case "build":
      return `{${showAll(node.parts)}}`;
    case "repeat":
    case "convert":
    case "bitcast":
      return `${typeName(node.type)}(${show(node.operand)})`;
    case "unary":
      return `${node.operator}(${show(node.operand)})`;
    case "binary":
      return `${node.fused ?? ""}(${show(node.left)} ${node.operator} ${show(node.right)})`;
    case "compare":
      return `(${show(node.left)} ${node.operator} ${show(node.right)})`;
    case "conditional":
      return `(${show(node.condition)} ? ${show(node.then)} : ${show(node.otherwise)})`;
    case "let":
      return `let ${show(node.value)} in ${show(node.body)}`;
    case "call":
      return `${node.callee.name}(${showAll(node.arguments)})`;
    case "position":
      return "xyz"[node.axis];
    case "reduction": {
      const over = `${elementsName(node.domain.site)} in ${node.domain.grid.name}`;
      return `${node.reduction} over ${over}(${[...node.setup.map(showStatement), show(node.value)].join(" ")})`;
    }
    default:
      return node.kind;
  }
}

export function showStatement(node: Statement): string {
  switch (node.kind) {
    case "block":
      return `{ ${node.body.map(showStatement).join(" ")} }`;
    case "declare":
      return `${typeName(node.variable.type)} ${node.variable.name}${node.value ? ` = ${show(node.value)}` : ""};`;
    case "declareField":
      return `${typeName(node.field.element)} field ${node.field.name};`;
    case "assign":
      return `${show(node.target)} = ${show(node.value)};`;
    case "update":
      return `update ${show(node.target)} ${node.operator} ${show(node.value)};`;
    case "evaluate":
      return `${show(node.value)};`;
    case "forall":
      return `forall ${showStatement(node.body)}`;
    case "return":
      return `return ${node.value ? show(node.value) : ""};`;
    case "print":
      return `print ${node.pieces.map((piece) => (typeof piece === "string" ? piece : `<${piece.conversion} ${show(piece.value)}>`)).join("")};`;
    default:
      return `${node.kind};`;
  }
}
