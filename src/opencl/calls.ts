/** Calls of LLVM's intrinsics, of the program's own functions, and of the primitives of src/ptx/nvptx.ts. */
import { binary, INTRINSICS, overflowed } from "./arithmetic.ts";
import { moveBytes } from "./memory.ts";
import { identifierOf, type Scope } from "./scope.ts";
import type { Tokens } from "./tokens.ts";
import { bitsOf, membersOf, type Type, Unsupported, type Value, variableTypesOf } from "./types.ts";

type Primitive = (...operands: string[]) => string;

const calling =
  (name: string): Primitive =>
  (...operands) =>
    `${name}(${operands.join(", ")})`;

/** What prelude.cl has for each intrinsic or piece of assembly, by how that starts. */
const PRIMITIVES: readonly (readonly [string, Primitive])[] = [
  ["@llvm.nvvm.read.ptx.sreg.tid.x", () => "THREAD_X"],
  ["@llvm.nvvm.read.ptx.sreg.tid.y", () => "THREAD_Y"],
  ["@llvm.nvvm.read.ptx.sreg.ntid.x", () => "BLOCK_WIDTH"],
  ["@llvm.nvvm.read.ptx.sreg.ntid.y", () => "BLOCK_HEIGHT"],
  ...["x", "y", "z"].flatMap((axis, n) => [
    [`@llvm.nvvm.read.ptx.sreg.ctaid.${axis}`, (): string => `get_group_id(${n})`] as const,
    [`@llvm.nvvm.read.ptx.sreg.nctaid.${axis}`, (): string => `get_num_groups(${n})`] as const,
  ]),
  ["@llvm.nvvm.shfl.sync.idx", (_, value, lane) => `SHUFFLE(${value}, ${lane})`],
  ["@llvm.nvvm.vote.ballot.sync", (_, vote) => `BALLOT(${vote})`],
  ["@gpu.ballot", calling("BALLOT")],
  ["@llvm.nvvm.bar.warp.sync", () => "WARP_BARRIER()"],
  ["@llvm.nvvm.barrier0", calling("BARRIER")],
  ['"@$0 st.global.b32', calling("store_1_if")],
  ['"@$0 st.global.v2', calling("store_2_if")],
  ['"@$0 st.global.v4', calling("store_4_if")],
  ['"rsqrt.approx.ftz.f32', calling("estimate_inverse_root")],
  ['"rcp.approx.ftz.f32', calling("estimate_reciprocal")],
  ['"rcp.approx.ftz.f64', calling("estimate_double_reciprocal")],
  ['"mad.wide.s32', calling("advance")],
  ['"mov.b32', calling("opaque")],
  ['"prefetch', calling("PREFETCH")],
  ['""', calling("KEEP_LOADS")],
];

/** These only inform an optimiser or a debugger. */
export const IGNORED_CALL = /@llvm\.(assume|lifetime|dbg|experimental\.noalias)\b/;
export const MEETING = "@llvm.nvvm.barrier.sync.cnt";

export function call(scope: Scope, tokens: Tokens): Value {
  const type = tokens.type();
  const isAssembly = tokens.takes("asm");
  tokens.takes("sideeffect");
  const callee = tokens.next();
  if (isAssembly) [",", tokens.after(",")!].forEach((token) => tokens.expect(token));
  tokens.expect("(");
  const operands = tokens.list(")", () => scope.typed(tokens));
  const parts = operands.flatMap((operand) => operand.parts);
  const primitive = PRIMITIVES.find(([start]) => callee.startsWith(start))?.[1];
  if (!primitive && callee.startsWith("@llvm.")) return intrinsic(scope, callee, type, operands);
  if (variableTypesOf(type).length > 1 || (isAssembly && !primitive))
    throw new Unsupported(`a call of ${callee}`);
  const expression = (primitive ?? calling(`function_${identifierOf(callee)}`))(...parts);
  if (variableTypesOf(type).length === 0) scope.add(`${expression};`);
  return scope.compute(type, () => expression);
}

function intrinsic(scope: Scope, callee: string, type: Type, operands: readonly Value[]): Value {
  const name = callee.slice("@llvm.".length).replace(/\.[ifvp]\d.*/, "");
  if (/^mem(set|cpy|move)$/.test(name)) {
    moveBytes(scope, name, operands);
    return { type, parts: [] };
  }
  if (name.endsWith(".with.overflow")) {
    const [bits, a, b] = [bitsOf(membersOf(type)[0]), operands[0].parts[0], operands[1].parts[0]];
    const result = scope.hold(variableTypesOf(type)[0], binary(name.slice(1, 4), bits, a, b));
    return { type, parts: [result, scope.hold("bool", overflowed(name.slice(0, 4), bits, a, b, result))] };
  }
  const expressionOf = INTRINSICS.get(name);
  if (!expressionOf || bitsOf(type) > 64) throw new Unsupported(callee);
  return scope.compute(type, (n) => expressionOf(bitsOf(type), ...operands.map(({ parts }) => parts[n])));
}
