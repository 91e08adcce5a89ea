/** Reads one line of LLVM 14's printed IR. */
import { type Type, Unsupported } from "./types.ts";

const TOKEN = /[%@c]?"[^"]*"|[%@!#]?[-+\w.$]+|\S/g;

/** Words that promise something to an optimiser, and change no result. */
const PROMISES = new Set(
  `nuw nsw exact inbounds tail fast nnan ninf nsz arcp contract afn reassoc noundef nonnull nocapture noalias readonly
   writeonly readnone returned zeroext signext fastcc immarg`.split(/\s+/),
);

export class Tokens {
  private at = 0;

  constructor(private readonly all: readonly string[]) {}

  static of(line: string): Tokens {
    return new Tokens(line.match(TOKEN)?.filter((token) => !PROMISES.has(token)) ?? []);
  }

  peek(): string {
    return this.all[this.at] ?? "";
  }

  next(): string {
    return this.all[this.at++];
  }

  /** Passes over the token if it is next. */
  takes(token: string): boolean {
    if (this.peek() !== token) return false;
    this.at++;
    return true;
  }

  expect(token: string): void {
    if (!this.takes(token)) throw new Unsupported(`\`${this.peek()}\` in place of \`${token}\``);
  }

  /** What stands after a later token, such as the number after `align`. */
  after(token: string): string | undefined {
    const found = this.all.indexOf(token, this.at);
    return found < 0 ? undefined : this.all[found + 1];
  }

  /** Items between commas, and then the closing bracket. */
  list<Item>(close: string, item: () => Item): Item[] {
    const items: Item[] = [];
    while (!this.takes(close)) {
      if (items.length > 0) this.expect(",");
      items.push(item());
    }
    return items;
  }

  /** Those inside the square brackets that come next, to be read later. */
  bracketed(): Tokens {
    this.expect("[");
    const start = this.at;
    for (let depth = 1; depth > 0;) {
      const token = this.next();
      depth += token === "[" ? 1 : token === "]" ? -1 : 0;
    }
    return new Tokens(this.all.slice(start, this.at - 1));
  }

  last(): string {
    return this.all[this.all.length - 1];
  }

  type(): Type {
    let type = this.plainType();
    for (;;) {
      const space = this.takes("addrspace") ? this.number() : 0;
      if (!this.takes("*")) return type;
      type = { kind: "pointer", space };
    }
  }

  /** Those of an argument that have a number. */
  skipAttributes(): void {
    for (;;) {
      if (this.takes("align")) this.next();
      else if (this.takes("dereferenceable") || this.takes("dereferenceable_or_null")) this.number();
      else return;
    }
  }

  private number(): number {
    this.expect("(");
    return this.list(")", () => Number(this.next()))[0];
  }

  private plainType(): Type {
    const token = this.next();
    if (token === "float" || token === "double") return { kind: "float", bits: token === "float" ? 32 : 64 };
    if (/^i\d+$/.test(token)) return { kind: "int", bits: Number(token.slice(1)) };
    if (token === "void") return { kind: "struct", members: [] };
    if (token === "{") return { kind: "struct", members: this.list("}", () => this.type()) };
    if (token !== "[" && token !== "<") throw new Unsupported(`the type \`${token}\``);
    const length = Number(this.next());
    this.expect("x");
    const [of] = this.list(token === "[" ? "]" : ">", () => this.type());
    return { kind: token === "[" ? "array" : "vector", length, of };
  }
}
