/** Scalar expressions of two `long`s, `a` and `b`, and a program that prints their values at awkward operands. */
import { Dice, times } from "../random/generator/dice.ts";

const INTEGERS = ["byte", "int", "unsigned", "long"] as const;
const FLOATS = ["float", "double"] as const;
const TYPES = ["bool", ...INTEGERS, "int", "long", "long", ...FLOATS] as const;
type Type = (typeof TYPES)[number];

const WIDTHS = { byte: 8, int: 32, unsigned: 32, long: 64 };

/** As `long`s, and as the bits of floating values in either half. */
const EDGES = [
  ...[0n, 1n, -1n, 2n, 31n, 33n, 64n, 200n, -128n, 2n ** 31n, 2n ** 32n - 1n, 2n ** 63n, 2n ** 63n - 1n],
  ...[0x3ff8_0000_bfc0_0000n, 0xc1e5_1234_4f12_3457n, 0x9e37_79b9_7f4a_7c15n, 0x43f0_0001_7f80_0000n],
].map((bits) => BigInt.asIntN(64, bits));

export const OPERANDS = EDGES.flatMap((a) => EDGES.map((b) => [a, b] as const));

/** LLVM 14 selects wrong PTX for some of these, and has had faults near the others. */
export const IDIOMS = [
  "a >> 63 & 255",
  "a >> 40 & 4294967295",
  "a >> 33 & 9223372036854775807",
  "a >> 32 & 1099511627775",
  "a >> 40 & 65535",
  "a < 0 ? 255 : 0",
  "a ^ (a >> 63 & 9223372036854775807)",
  "(a >> 63 & 3) + (a >> 63 & 1)",
  "((a & -16) >> 4) * (a & -16)",
  "((int(a) & -16) >> 4) * (int(a) & -16)",
  "((unsigned(a) & ~15u) >> 4) * (unsigned(a) & ~15u)",
  "(a & 9223372036854775807) << b | (a & 9223372036854775807) >> -b",
  "(a & 9223372036854775807) >> b | (a & 9223372036854775807) << -b",
  "unsigned(a) << b | unsigned(a) >> -b",
  "bits(float(-int(a < b)))",
  "bits(double(int(a) << 31 >> 31))",
  "long(int(a)) << 31",
  "long(int(a) << 31)",
  "byte(a) > byte(b)",
];

const longText = (value: bigint): string =>
  value === -(2n ** 63n) ? "(-9223372036854775807 - 1)" : `(${value})`;

/** Mostly masks and their neighbours, which back ends match. */
function constant(dice: Dice, type: Type): string {
  if (type === "bool") return dice.pick(["true", "false"]);
  if (type === "float" || type === "double")
    return `${type}(${dice.pick([0, 1, -1, 0.5, 2, 3, -0.1, 1e10])})`;
  const power = (): bigint => 1n << BigInt(dice.between(0, WIDTHS[type] - 1));
  const value = dice.choose<bigint>(
    [3, () => BigInt(dice.between(-2, 9))],
    [4, () => power() - 1n],
    [2, power],
    [2, () => -power()],
    [1, () => power() - power()],
  );
  return `${type}(long${longText(value)})`;
}

function operand(dice: Dice, type: Type): string {
  const name = dice.pick(["a", "b"]);
  if (type === "float" && dice.chance(0.7)) return `bits_float(unsigned(${name}))`;
  if (type === "double" && dice.chance(0.7)) return `bits_double(${name})`;
  return `${type}(${name})`;
}

function expression(dice: Dice, type: Type, depth: number): string {
  if (depth <= 0) return operand(dice, type);
  const part = (of: Type = type): string => expression(dice, of, depth - dice.between(1, 2));
  const other = (of: Type = type): string => (dice.chance(0.55) ? constant(dice, of) : part(of));
  const compared = dice.pick(TYPES.slice(1));
  const isFloat = type === "float" || type === "double";
  const isInteger = !isFloat && type !== "bool";
  const isNumber = type !== "bool";
  const count = (): string => (dice.chance(0.75) ? `${dice.between(1, 63)}` : part("int"));
  const text = dice.choose<string>(
    [3, () => part(dice.pick(TYPES))],
    [2, () => `${part("bool")} ? ${other()} : ${other()}`],
    [
      !isNumber && 9,
      () => `${part(compared)} ${dice.pick(["<", "<=", ">", ">=", "==", "!="])} ${other(compared)}`,
    ],
    [!isFloat && 5, () => `${part()} ${dice.pick(["&", "&", "|", "^"])} ${other()}`],
    [isNumber && 3, () => `${part()} ${dice.pick(["+", "-", "*"])} ${other()}`],
    [isNumber && 1, () => `${dice.pick(["min", "max"])}(${part()}, ${other()})`],
    [isNumber && 1, () => `${dice.pick(["-", "abs", "sign"])}(${part()})`],
    [isInteger && 5, () => `${part()} ${dice.pick(["<<", ">>", ">>"])} ${count()}`],
    [
      isInteger && 1,
      () => `${part()} ${dice.pick(["/", "%"])} (${other()} | ${type}(${dice.pick([1, 2, 8])}))`,
    ],
    [isInteger && 0.5, () => `~${part()}`],
    [isFloat && 1, () => `${dice.pick(["floor", "ceil", "trunc", "round"])}(${part()})`],
  );
  return `${type}(${text})`;
}

export function randomExpressions(seed: number, count: number): string[] {
  const dice = new Dice(seed);
  return times(count, () => {
    const type = dice.pick(TYPES);
    const text = expression(dice, type, dice.between(2, 4));
    return type === "float" || type === "double" ? `bits(${text})` : text;
  });
}

/** Kernel n + 1 computes expression n, and line n of the output holds its values. Tags keep equal kernels apart. */
export function programFor(expressions: readonly string[]): string {
  const kernels = expressions.map(
    (text, n) =>
      `  forall cells (i) in G { long a = pair[i][0], b = pair[i][1]; result = ${text}; tag = ${n}; }\n  show(result);`,
  );
  return `const long EDGES[${EDGES.length}] = {${EDGES.map(longText).join(", ")}};
long bits(double x) { return isnan(x) ? -1 : double_bits(x); }
void show(long@cell G[n] result) {
  for (int i = 0; i < n; i++) printf("%d ", result[i]);
  printf("\\n");
}
void main() {
  uniform grid G[${OPERANDS.length}];
  long@cell G pair[2], result;
  int@cell G tag;
  forall cells (i) in G { pair[i][0] = EDGES[i / ${EDGES.length}]; pair[i][1] = EDGES[i % ${EDGES.length}]; }
${kernels.join("\n")}
}
`;
}
