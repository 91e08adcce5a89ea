/** The body of a function. LLVM's blocks become labels, and its branches `goto`s. */
import { IGNORED_CALL, MEETING } from "./calls.ts";
import { instruction } from "./instructions.ts";
import { Scope } from "./scope.ts";
import { Tokens } from "./tokens.ts";
import { type Type, type Value, variableTypesOf } from "./types.ts";

interface Phi {
  readonly type: Type;
  readonly parts: readonly string[];
  /** A branch sets these, since the phi's old value may still be needed on its other way. */
  readonly coming: readonly string[];
  readonly sources: ReadonlyMap<string, Tokens>;
}

interface Block {
  readonly name: string;
  readonly label: string;
  readonly lines: string[];
  readonly phis: Phi[];
}

const LABEL = /^("[^"]*"|[-\w.$]+):/;
const TARGET = /label (%"[^"]*"|%[-\w.$]+)/g;
const MAY_WRITE = /^ *store |= (atomicrmw|cmpxchg) |\bcall void /;
const PHI = /^ *(%"[^"]*"|%\S+) = phi (.*)/;

export class Body {
  private readonly scope: Scope = new Scope((operation, tokens) => this.constant(operation, tokens));
  private readonly blocks = new Map<string, Block>();
  private readonly meets: boolean;
  private meetings = 0;

  /** `text` lies between the braces. A first block without a label has the number after those of the parameters. */
  constructor(text: string, parameters: ReadonlyMap<string, readonly string[]>) {
    this.meets = text.includes(MEETING);
    for (const [name, parts] of parameters) this.scope.values.set(name, parts);
    const start = (name: string): Block => {
      this.blocks.set(name, { name, label: `block${this.blocks.size}`, lines: [], phis: [] });
      return this.blocks.get(name)!;
    };
    const numbered = [...parameters.keys()].filter((name) => /^%\d+$/.test(name));
    let block = LABEL.test(text) ? undefined : start(`%${numbered.length}`);
    for (const line of text.replace(/\[\n[^\]]*\]/g, (cases) => cases.replaceAll("\n", "")).split("\n")) {
      const [label, phi] = [LABEL.exec(line), PHI.exec(line)];
      if (label) block = start(`%${label[1]}`);
      else if (phi) block!.phis.push(this.phi(phi[1], Tokens.of(phi[2])));
      else if (/^ +(?!uselistorder)\S/.test(line) && !IGNORED_CALL.test(line)) block!.lines.push(line);
    }
  }

  print(): string {
    const { scope } = this;
    for (const block of this.inOrder()) {
      scope.statements.push(`${block.label}:`);
      scope.packets.forget();
      for (const { parts, coming } of block.phis)
        parts.forEach((part, n) => scope.add(`${part} = ${coming[n]};`));
      for (const line of block.lines.slice(0, -1)) this.line(line);
      this.leave(block);
    }
    const resumptions = Array.from({ length: this.meetings }, (_, n) => `RESUME(${n});`);
    const start = this.meets ? [`  MEETINGS(${resumptions.join(" ")});`] : [];
    return [...scope.declarations(), ...start, ...scope.statements].join("\n");
  }

  private phi(name: string, tokens: Tokens): Phi {
    const type = tokens.type();
    const [parts, coming] = [0, 1].map(() => variableTypesOf(type).map((each) => this.scope.variable(each)));
    const sources = new Map<string, Tokens>();
    do {
      const source = tokens.bracketed();
      sources.set(source.last(), source);
    } while (tokens.takes(",") && tokens.peek() === "[");
    this.scope.values.set(name, parts);
    return { type, parts, coming, sources };
  }

  private successorsOf({ lines }: Block): Block[] {
    return [...lines.at(-1)!.matchAll(TARGET)].map(([, name]) => this.blocks.get(name)!);
  }

  /** Each value is defined before it is used. */
  private inOrder(): Block[] {
    const [entry] = this.blocks.values();
    const [finished, seen] = [[] as Block[], new Set([entry])];
    const path = [{ block: entry, rest: this.successorsOf(entry) }];
    while (path.length > 0) {
      const next = path.at(-1)!.rest.pop();
      if (!next) finished.push(path.pop()!.block);
      else if (!seen.has(next)) {
        seen.add(next);
        path.push({ block: next, rest: this.successorsOf(next) });
      }
    }
    return finished.reverse();
  }

  private constant(operation: string, tokens: Tokens): Value {
    tokens.expect("(");
    return tokens.list(")", () => instruction(this.scope, operation, tokens))[0];
  }

  private line(line: string): void {
    if (MAY_WRITE.test(line)) this.scope.packets.forget();
    if (line.includes(MEETING)) return this.scope.add(`MEET(${this.meetings++});`);
    const tokens = Tokens.of(line);
    const name = tokens.peek().startsWith("%") ? tokens.next() : "";
    tokens.takes("=");
    this.scope.values.set(name, instruction(this.scope, tokens.next(), tokens).parts);
  }

  private leave(block: Block): void {
    const { scope } = this;
    const targets = this.successorsOf(block);
    for (const { type, coming, sources } of [...new Set(targets)].flatMap(({ phis }) => phis))
      scope
        .operand(type, sources.get(block.name)!)
        .parts.forEach((part, n) => scope.add(`${coming[n]} = ${part};`));
    const [first, ...others] = targets.map(({ label }) => `goto ${label};`);
    const tokens = Tokens.of(block.lines.at(-1)!);
    const operation = tokens.next();
    if (operation === "unreachable") return scope.add("__builtin_unreachable();");
    if (tokens.peek() === "void") return scope.add(this.meets ? "LEAVE_MEETINGS;" : "return;");
    if (tokens.peek() === "label") return scope.add(first);
    const [value] = scope.typed(tokens).parts;
    if (operation === "ret") return scope.add(`return ${value};`);
    if (operation === "br") return scope.add(`if (${value}) ${first} else ${others[0]}`);
    while (!tokens.takes("[")) tokens.next();
    for (const jump of others) {
      scope.add(`if (${value} == ${scope.typed(tokens).parts[0]}) ${jump}`);
      [",", "label", tokens.after("label")!].forEach((token) => tokens.expect(token));
    }
    scope.add(first);
  }
}
