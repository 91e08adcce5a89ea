/** The statements and variables of one function of OpenCL C, and what stands for each of LLVM's values in it. */
import { floatLiteral, integerLiteral } from "./arithmetic.ts";
import { Packets } from "./packets.ts";
import type { Tokens } from "./tokens.ts";
import { membersOf, type Type, Unsupported, type Value, variableTypesOf } from "./types.ts";

export function identifierOf(symbol: string): string {
  return symbol.slice(1).replace(/\W/g, "_");
}

function zerosOf(type: Type): string[] {
  const literals: Record<string, string> = {
    bool: "false",
    uint: "0u",
    ulong: "0ul",
    float: "0.0f",
    double: "0.0",
  };
  return variableTypesOf(type).map((name) => literals[name] ?? `((${name})0)`);
}

export class Scope {
  readonly statements: string[] = [];
  /** By LLVM's name, with its `%`. */
  readonly values = new Map<string, readonly string[]>();
  readonly packets = new Packets();
  private readonly declared = new Map<string, string[]>();
  private readonly arrays: string[] = [];
  private count = 0;

  /** `evaluate` gives the value of a constant expression, whose operation has been read. */
  constructor(private readonly evaluate: (operation: string, tokens: Tokens) => Value) {}

  add(statement: string): void {
    this.statements.push(`  ${statement}`);
  }

  /** All stand at the top, since a jump may lead to a use that is printed before its definition. */
  declarations(): string[] {
    const variables = [...this.declared].flatMap(([type, names]) =>
      Array.from(
        { length: Math.ceil(names.length / 16) },
        (_, n) => `${type} ${names.slice(16 * n, 16 * n + 16).join(", ")};`,
      ),
    );
    return [...this.arrays, ...variables].map((line) => `  ${line}`);
  }

  variable(type: string): string {
    const name = `v${this.count++}`;
    if (!this.declared.has(type)) this.declared.set(type, []);
    this.declared.get(type)!.push(name);
    return name;
  }

  array(element: string, length: number, alignment: string): string {
    const name = `v${this.count++}`;
    this.arrays.push(`${element} ${name}[${length}] __attribute__((aligned(${alignment})));`);
    return name;
  }

  hold(type: string, expression: string): string {
    const name = this.variable(type);
    this.add(`${name} = ${expression};`);
    return name;
  }

  /** Computes each part of a value into a variable. */
  compute(type: Type, expressionOf: (part: number) => string): Value {
    return { type, parts: variableTypesOf(type).map((name, n) => this.hold(name, expressionOf(n))) };
  }

  typed(tokens: Tokens): Value {
    const type = tokens.type();
    tokens.skipAttributes();
    return this.operand(type, tokens);
  }

  /** The one after a comma. */
  nextTyped(tokens: Tokens): Value {
    tokens.expect(",");
    return this.typed(tokens);
  }

  operand(type: Type, tokens: Tokens): Value {
    return { type, parts: this.partsOf(type, tokens) };
  }

  private partsOf(type: Type, tokens: Tokens): readonly string[] {
    const token = tokens.next();
    if (token.startsWith("%")) return this.values.get(token)!;
    if (token === "@shared") return ["shared"];
    if (token.startsWith("@"))
      return ["true", `((ConstantBytes)table_${identifierOf(token)})`, "((PrivateBytes)0)"];
    if (token === "true" || token === "false") return [token];
    if (["undef", "poison", "zeroinitializer", "null"].includes(token)) return zerosOf(type);
    if (/^-?\d/.test(token) && type.kind === "int") return [integerLiteral(type.bits, BigInt(token))];
    if (/^-?\d/.test(token) && type.kind === "float") return [floatLiteral(type.bits, token)];
    const close = { "<": ">", "[": "]", "{": "}" }[token];
    if (close) return tokens.list(close, () => this.typed(tokens)).flatMap(({ parts }) => parts);
    const { parts } = this.evaluate(token, tokens);
    if (parts.length !== membersOf(type).flatMap(variableTypesOf).length)
      throw new Unsupported(`\`${token}\``);
    return parts;
  }
}
