/**
 * Seeded programs whose lanes disagree in every way that vector code must follow. They take `nx` and `ny`.
 */

interface Context {
  /** The `int`s that may be assigned, and those that may only be read. */
  readonly variables: readonly string[];
  readonly counters: readonly string[];
  readonly depth: number;
  readonly inLoop: boolean;
}

const RULES = ["circular", "clamp", "mirror", "symmetric", "7", "i"];
const PARTS = [
  "G",
  "G",
  "G",
  "G[nx / 3 : nx - nx / 5, :]",
  "G[nx / 4 : nx : 3, 0 : ny : 2]",
  "G[0 : nx : 1 + nx / 9, :]",
];

const PRELUDE = `
const int table[8] = {3, -1, 4, 1, -5, 9, 2, 6};
int search(int start, int limit) {
  for (int n = 0; n < limit; n++) {
    if ((start + n) % 5 == 0) continue;
    if ((start * n) % 7 == 3) return n;
  }
  return -start;
}
void main(int nx, int ny) {
  uniform grid G[nx, ny];
  int@cell G source, result, bins, layers[4];
  byte@cell G small;
  forall cells (i, j) in G {
    source = int(1000 * random(i, j)) - 500;
    small = int(256 * random(j, i));
  }
  long total;
  int most;
  double weight;`;

const REPORT = `
  forall cells (i, j) in G total += (result + 3 * bins + layers[0] + 5 * layers[3]) * long(i + 1000 * j + 1);
  printf("%d %d %x\\n", total, most, double_bits(weight));`;

class Writer {
  private names = 0;

  constructor(private state: number) {}

  below(limit: number): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * limit);
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)];
  }

  kernel(): string {
    const context = { variables: ["a", "b"], counters: ["i", "j", "nx"], depth: 0, inLoop: false };
    return `forall cells (i, j) in ${this.pick(PARTS)} {
      int a = source, b = ny, local[4];
      ${this.statements(context)}
      result += a ^ b ^ local[1];
      most = max(most, a);
      weight += sin(b) * 1e-3 * a;
    }${REPORT}`;
  }

  private value(context: Context, depth = 2): string {
    const name = (): string => this.pick([...context.variables, ...context.counters]);
    const inner = (): string => this.value(context, depth - 1);
    if (depth === 0) return name();
    return this.pick([
      name,
      () => `(${name()} + ${this.below(9)})`,
      () => `(${inner()} ${this.pick(["+", "-", "*", "^", "&"])} ${inner()})`,
      () => `(${inner()} ${this.pick(["/", "%"])} (${inner()} | 1))`,
      () => `(${this.condition(context)} ? ${inner()} : ${inner()})`,
      () =>
        `shift(${this.pick(["source", "small"])}, ${this.below(15) - 7}, ${this.below(3) - 1}, ${this.pick(RULES)})`,
      () => `source[mod(${inner()}, nx), mod(${inner()}, ny)]`,
      () => `${this.pick(["local", "table", "layers"])}[${inner()} & 3]`,
      () => `search(${inner()}, ${name()} & 7)`,
    ])();
  }

  private condition(context: Context): string {
    return `(${this.pick([...context.variables, ...context.counters])} & ${1 + this.below(7)}) < ${1 + this.below(3)}`;
  }

  private statements(outer: Context): string {
    const name = `v${this.names++}`;
    const context = { ...outer, variables: [...outer.variables, name], depth: outer.depth + 1 };
    const rest = Array.from({ length: 1 + this.below(3) }, () => this.statement(context));
    return [`int ${name} = ${this.value(outer, 1)};`, ...rest, `b += ${name};`].join("\n");
  }

  private statement(context: Context): string {
    const value = (): string => this.value(context);
    const simple = [
      () => `${this.pick(context.variables)} ${this.pick(["=", "+="])} ${value()};`,
      () => `${this.pick(context.variables)}++;`,
      () => `${this.pick(["local", "layers"])}[${this.value(context, 0)} & 3] = ${value()};`,
      () =>
        `if (${this.condition(context)}) ${context.inLoop ? this.pick(["break", "continue"]) : "continue"};`,
      () => `bins[mod(${value()}, nx), j] += ${this.value(context, 0)};`,
      () => `if (i + 2 < nx) a += source[i + ny % 3, j];`,
    ];
    const nested = [
      () => `if (${this.condition(context)}) {\n${this.statements(context)}\n}`,
      () =>
        `if (${this.condition(context)}) {\n${this.statements(context)}\n} else {\n${this.statements(context)}\n}`,
      () => this.loop(context),
      () => this.loop(context),
    ];
    return this.pick(context.depth < 4 && this.below(5) > context.depth ? nested : simple)();
  }

  private loop(context: Context): string {
    const counter = `k${this.names++}`;
    const limit = `(${this.value(context, 0)} & 3) + 1`;
    const body = this.statements({ ...context, counters: [...context.counters, counter], inLoop: true });
    return `for (int ${counter} = 0; ${counter} < ${limit}; ${counter}++) {\n${body}\n}`;
  }
}

export function randomProgram(seed: number, kernels: number): string {
  const writer = new Writer(seed);
  return [PRELUDE, ...Array.from({ length: kernels }, () => writer.kernel()), "}"].join("\n");
}
