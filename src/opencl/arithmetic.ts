/** LLVM's operations on one scalar, as expressions of OpenCL C with the same bits. */
import { bitsOf, storedTypeOf, type Type, Unsupported, variableTypesOf } from "./types.ts";

export function integerLiteral(bits: number, value: bigint): string {
  const unsigned = BigInt.asUintN(bits, value);
  if (bits > 64) return `(ulong2)(${BigInt.asUintN(64, unsigned)}ul, ${unsigned >> 64n}ul)`;
  const signed = BigInt.asIntN(bits, value);
  const suffix = bits > 32 ? "ul" : "u";
  return signed < 0n && bits % 32 === 0 ? `(${signed}${suffix})` : `${unsigned}${suffix}`;
}

/** LLVM prints even a `float` as a decimal or as the bits of a `double`. */
export function floatOf(token: string): { value: number; bits(width: number): bigint } {
  const view = new DataView(new ArrayBuffer(8));
  if (token.startsWith("0x")) view.setBigUint64(0, BigInt(token));
  else view.setFloat64(0, Number(token));
  const [value, wide] = [view.getFloat64(0), view.getBigUint64(0)];
  view.setFloat32(0, value);
  // A conversion need not keep a NaN's payload.
  const narrow = Number.isNaN(value)
    ? ((wide >> 63n) << 31n) | 0x7f800000n | ((wide >> 29n) & 0x7fffffn)
    : BigInt(view.getUint32(0));
  return { value, bits: (width) => (width === 64 ? wide : narrow) };
}

export function floatLiteral(width: number, token: string): string {
  const { value, bits } = floatOf(token);
  const type = width === 32 ? "float" : "double";
  if (!Number.isFinite(value)) return `as_${type}(${integerLiteral(width, bits(width))})`;
  const digits = String(Math.abs(value)).replace(/^\d+$/, "$&.0") + (width === 32 ? "f" : "");
  return value < 0 || Object.is(value, -0) ? `(-${digits})` : digits;
}

/** Clears what lies above the integer's bits. */
export function wrapped(bits: number, expression: string): string {
  return [32, 64, 128].includes(bits) ? expression : `(${expression}) & ${integerLiteral(bits, -1n)}`;
}

/** As an `int` or a `long`. */
export function signed(bits: number, part: string): string {
  if (bits > 64) throw new Unsupported(`the sign of ${bits} bits`);
  const [type, spare] = bits > 32 ? ["long", 64 - bits] : ["int", 32 - bits];
  return spare === 0 ? `(${type})${part}` : `((${type})((u${type})${part} << ${spare}) >> ${spare})`;
}

const FLOATING: Record<string, string> = { fadd: "+", fsub: "-", fmul: "*", fdiv: "/" };
const WRAPPING: Record<string, string> = { add: "+", sub: "-", mul: "*", shl: "<<" };
const UNSIGNED: Record<string, string> = { and: "&", or: "|", xor: "^", lshr: ">>", udiv: "/", urem: "%" };
const SIGNED: Record<string, string> = { ashr: ">>", sdiv: "/", srem: "%" };

/** LLVM makes integers of more than 64 bits where it sums a loop's counter by formula. */
const WIDE: Record<string, string> = { add: "wide_add", mul: "wide_multiply", lshr: "wide_shift_right" };

export function isBinary(operation: string): boolean {
  return [FLOATING, WRAPPING, UNSIGNED, SIGNED].some((table) => operation in table);
}

export function binary(operation: string, bits: number, a: string, b: string): string {
  if (bits > 64) {
    if (operation in WIDE) return wrapped(bits, `${WIDE[operation]}(${a}, ${b})`);
    throw new Unsupported(`\`${operation}\` of ${bits} bits`);
  }
  if (operation in WRAPPING) return wrapped(bits, `${a} ${WRAPPING[operation]} ${b}`);
  if (operation in SIGNED) return wrapped(bits, `${signed(bits, a)} ${SIGNED[operation]} ${signed(bits, b)}`);
  return `${a} ${FLOATING[operation] ?? UNSIGNED[operation]} ${b}`;
}

const ORDERS: Record<string, string> = { eq: "==", ne: "!=", lt: "<", le: "<=", gt: ">", ge: ">=" };
const OPPOSITES: Record<string, string> = { lt: "ge", le: "gt", gt: "le", ge: "lt" };

export function compareIntegers(predicate: string, type: Type, a: string, b: string): string {
  const bits = type.kind === "pointer" ? 64 : bitsOf(type);
  if (bits > 64) throw new Unsupported(`a comparison of ${bits} bits`);
  const [left, right] = [a, b].map((part) => (predicate.startsWith("s") ? signed(bits, part) : part));
  return `${left} ${ORDERS[predicate.slice(-2)]} ${right}`;
}

/** A predicate that starts with `u` also holds for a NaN. */
export function compareFloats(predicate: string, a: string, b: string): string {
  switch (predicate) {
    case "ord":
      return `(${a} == ${a}) & (${b} == ${b})`;
    case "uno":
      return `(${a} != ${a}) | (${b} != ${b})`;
    case "one":
      return `(${a} < ${b}) | (${a} > ${b})`;
    case "ueq":
      return `!((${a} < ${b}) | (${a} > ${b}))`;
    case "une":
      return `${a} != ${b}`;
    default: {
      const order = predicate.slice(1);
      return predicate.startsWith("o")
        ? `${a} ${ORDERS[order]} ${b}`
        : `!(${a} ${ORDERS[OPPOSITES[order]]} ${b})`;
    }
  }
}

export const CONVERSIONS = new Set(
  "trunc zext sext fptrunc fpext sitofp uitofp fptosi fptoui inttoptr ptrtoint".split(" "),
);

export function converted(operation: string, from: Type, to: Type, part: string): string {
  const [target] = variableTypesOf(to);
  if (operation.includes("fp") && Math.max(bitsOf(from), bitsOf(to)) > 64)
    throw new Unsupported(`\`${operation}\` of more than 64 bits`);
  switch (operation) {
    case "trunc":
      return wrapped(bitsOf(to), bitsOf(from) > 64 && bitsOf(to) <= 64 ? `${part}.x` : part);
    case "zext":
      return bitsOf(to) > 64 && bitsOf(from) <= 64 ? `(ulong2)((ulong)${part}, 0ul)` : part;
    case "sext": {
      const value = signed(bitsOf(from), part);
      return wrapped(
        bitsOf(to),
        bitsOf(to) > 64 ? `(ulong2)((ulong)${value}, ${value} < 0 ? -1ul : 0ul)` : value,
      );
    }
    case "sitofp":
      return `(${target})${signed(bitsOf(from), part)}`;
    case "fptosi":
      return wrapped(bitsOf(to), `(${bitsOf(to) > 32 ? "long" : "int"})${part}`);
    case "fptoui":
      return wrapped(bitsOf(to), `(${bitsOf(to) > 32 ? "ulong" : "uint"})${part}`);
    case "inttoptr":
      if (variableTypesOf(to).length > 1) throw new Unsupported("a number as an array's address");
      return `(${target})${part}`;
    case "ptrtoint":
      if (variableTypesOf(from).length > 1) throw new Unsupported("an array's address as a number");
      return `(${storedTypeOf(to)})(size_t)${part}`;
    default:
      return `(${target})${part}`;
  }
}

function reversed(bits: number, piece: number, part: string): string {
  const mask = integerLiteral(bits, (1n << BigInt(piece)) - 1n);
  const starts = Array.from({ length: bits / piece }, (_, n) => n * piece);
  return starts.map((start) => `(${part} >> ${start} & ${mask}) << ${bits - piece - start}`).join(" | ");
}

function funnel(bits: number, high: string, low: string, left: string, right: string): string {
  return wrapped(
    bits,
    `(${left} < ${bits} ? ${high} << ${left} : 0) | (${right} < ${bits} ? ${low} >> ${right} : 0)`,
  );
}

function saturated(bits: number, operation: "add" | "sub", a: string, b: string): string {
  const limit = 1n << BigInt(bits - 1);
  const exact = `${operation}_sat((long)${signed(bits, a)}, (long)${signed(bits, b)})`;
  return bits === 64 ? exact : wrapped(bits, `clamp(${exact}, -${limit}l, ${limit - 1n}l)`);
}

type Intrinsic = (bits: number, ...operands: string[]) => string;

const sameName = (name: string): [string, Intrinsic] => [
  name,
  (_, ...operands) => `${name}(${operands.join(", ")})`,
];

/** By the name after `llvm.`, without the types. */
export const INTRINSICS = new Map<string, Intrinsic>([
  ...["fma", "sqrt", "copysign", "floor", "ceil", "trunc", "rint", "round"].map(sameName),
  ["fabs", (bits, x) => `${bits === 32 ? "magnitude" : "fabs"}(${x})`],
  ["nearbyint", (_, x) => `rint(${x})`],
  ["abs", (bits, x) => wrapped(bits, `${signed(bits, x)} < 0 ? -${x} : ${x}`)],
  ["smin", (bits, a, b) => `${signed(bits, a)} < ${signed(bits, b)} ? ${a} : ${b}`],
  ["smax", (bits, a, b) => `${signed(bits, a)} > ${signed(bits, b)} ? ${a} : ${b}`],
  ["umin", (_, a, b) => `${a} < ${b} ? ${a} : ${b}`],
  ["umax", (_, a, b) => `${a} > ${b} ? ${a} : ${b}`],
  ["ctpop", (_, x) => `popcount(${x})`],
  ["cttz", (bits, x) => `popcount(${wrapped(bits, `~${x} & (${x} - 1)`)})`],
  ["ctlz", (bits, x) => `clz(${x}) - ${(64 - bits) % 32}`],
  ["bswap", (bits, x) => reversed(bits, 8, x)],
  ["bitreverse", (bits, x) => reversed(bits, 1, x)],
  ["fshl", (bits, a, b, n) => funnel(bits, a, b, `${n} % ${bits}`, `(${bits} - ${n} % ${bits})`)],
  ["fshr", (bits, a, b, n) => funnel(bits, a, b, `(${bits} - ${n} % ${bits})`, `${n} % ${bits}`)],
  ["usub.sat", (_, a, b) => `${a} > ${b} ? ${a} - ${b} : 0`],
  ["uadd.sat", (bits, a, b) => `min(add_sat(${a}, ${b}), ${integerLiteral(bits, -1n)})`],
  ["sadd.sat", (bits, a, b) => saturated(bits, "add", a, b)],
  ["ssub.sat", (bits, a, b) => saturated(bits, "sub", a, b)],
]);

/** Whether an operation of an intrinsic `….with.overflow` did, given its wrapped result. */
export function overflowed(name: string, bits: number, a: string, b: string, result: string): string {
  if (name === "uadd") return `${result} < ${a}`;
  if (name === "usub") return `${a} < ${b}`;
  if (name === "umul") return `${a} != 0 && ${result} / ${a} != ${b}`;
  if (name === "sadd") return `${signed(bits, `((${a} ^ ${result}) & (${b} ^ ${result}))`)} < 0`;
  if (name === "ssub") return `${signed(bits, `((${a} ^ ${b}) & (${a} ^ ${result}))`)} < 0`;
  throw new Unsupported(`the overflow of \`${name}\``);
}
