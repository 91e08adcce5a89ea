/** Addresses, loads, stores and atomic operations. Every pointer counts in bytes. */
import { signed } from "./arithmetic.ts";
import type { Scope } from "./scope.ts";
import type { Tokens } from "./tokens.ts";
import {
  bitsOf,
  BOOL,
  bytesOf,
  GLOBAL_SPACE,
  laneOf,
  membersOf,
  OWN_SPACE,
  packed,
  scalarOf,
  storedTypeOf,
  type Type,
  Unsupported,
  type Value,
  variableTypesOf,
} from "./types.ts";

const PACKET_BYTES = 16;

function spaceOf({ type }: Value): number {
  return type.kind === "pointer" ? type.space : NaN;
}

/** The offset is made signed, since from clang 20 on an unsigned one promises not to lead backwards. */
function advanced(scope: Scope, pointer: Value, offset: string): Value {
  if (offset === "0") return pointer;
  const types = variableTypesOf(pointer.type);
  const isUnused = (n: number): boolean =>
    types.length > 1 && [undefined, "false", "true"][n] === pointer.parts[0];
  const parts = pointer.parts.map((part, n) =>
    types[n] === "bool" || isUnused(n) ? part : scope.hold(types[n], `${part} + (long)(${offset})`),
  );
  return { ...pointer, parts };
}

export function elementPointer(scope: Scope, tokens: Tokens): Value {
  let element = tokens.type();
  const pointer = scope.nextTyped(tokens);
  const terms: string[] = [];
  let constantBytes = 0; // NaN once an index is no constant
  for (let depth = 0; tokens.takes(",") && !tokens.peek().startsWith("!"); depth++) {
    if (depth > 0) element = "of" in element ? element.of : { kind: "struct", members: [] };
    const { type, parts } = scope.typed(tokens);
    const bytes = bytesOf(element);
    const index = bitsOf(type) === 64 ? parts[0] : `(ulong)${signed(bitsOf(type), parts[0])}`;
    constantBytes += bytes * Number(/^\(?(-?\d{1,9})u/.exec(parts[0])?.[1]);
    if (!/^0ul?$/.test(parts[0])) terms.push(bytes === 1 ? index : `${index} * ${bytes}`);
  }
  const moved = advanced(scope, pointer, terms.join(" + ") || "0");
  if (constantBytes) scope.packets.noteOffset(moved.parts[0], pointer.parts[0], constantBytes);
  return moved;
}

export function allocate(scope: Scope, tokens: Tokens): Value {
  const type = tokens.type();
  const element = scalarOf(type);
  const array = scope.array(storedTypeOf(element), bytesOf(type) / bytesOf(element), tokens.after("align")!);
  return {
    type: { kind: "pointer", space: OWN_SPACE },
    parts: ["false", "((ConstantBytes)0)", `((PrivateBytes)${array})`],
  };
}

/** The address space and the address, where that is not a table's. */
function writable(pointer: Value): string {
  const space = { [OWN_SPACE]: "private", [GLOBAL_SPACE]: "global" }[spaceOf(pointer)] ?? "local";
  return `${space}, ${pointer.parts.at(-1)}`;
}

/** `at` makes an access of the prelude's from an address space and an address. */
function readable(pointer: Value, at: (place: string) => string): string {
  const [isTable, table] = pointer.parts;
  if (spaceOf(pointer) !== OWN_SPACE || isTable === "false") return at(writable(pointer));
  const entry = at(`constant, ${table}`);
  return isTable === "true" ? entry : `${isTable} ? ${entry} : ${at(writable(pointer))}`;
}

function accessOf(type: Type, tokens: Tokens): string {
  return Number(tokens.after("align")) < bytesOf(type) ? "UNALIGNED" : "AT";
}

export function unpacked(scope: Scope, type: Type, expression: string): Value {
  const lanes = membersOf(type).length;
  if (lanes === 1) return scope.compute(type, () => expression);
  const whole = scope.hold(storedTypeOf(type), expression);
  const cast = bitsOf(type) < 32 ? "(uint)" : "";
  return { type, parts: Array.from({ length: lanes }, (_, n) => `${cast}${whole}.s${n.toString(16)}`) };
}

function read(scope: Scope, type: Type, pointer: Value, access: string, tokens: Tokens): Value {
  const stored = storedTypeOf(type);
  const isFixed =
    access === "AT" &&
    spaceOf(pointer) === GLOBAL_SPACE &&
    bitsOf(type) >= 32 &&
    [4, 8, PACKET_BYTES].includes(bytesOf(type)) &&
    tokens.after("!invariant.load");
  if (isFixed) return unpacked(scope, type, `load_fixed_${stored}(${pointer.parts[0]})`);
  return unpacked(
    scope,
    type,
    readable(pointer, (place) => `${access}(${stored}, ${place})`),
  );
}

export function load(scope: Scope, tokens: Tokens): Value {
  const isShared = [tokens.takes("atomic"), tokens.takes("volatile")].includes(true);
  const type = tokens.type();
  const pointer = scope.nextTyped(tokens);
  const access = isShared ? "CHANGING" : accessOf(type, tokens);
  const mayBeLane =
    access === "AT" && spaceOf(pointer) !== OWN_SPACE && type.kind !== "vector" && bitsOf(type) >= 32;
  if (!mayBeLane) return read(scope, type, pointer, access, tokens);
  const [[address], stored] = [pointer.parts, storedTypeOf(type)];
  const lane = scope.packets.laneAt(address, stored);
  if (lane) return { type, parts: [lane] };
  const length = Math.min(Number(tokens.after("align")), PACKET_BYTES) / bytesOf(type);
  const { parts } = read(
    scope,
    length > 1 ? { kind: "vector", length, of: type } : type,
    pointer,
    access,
    tokens,
  );
  scope.packets.noteLanes(address, stored, bytesOf(type), parts);
  return { type, parts: [parts[0]] };
}

export function store(scope: Scope, tokens: Tokens): void {
  const value = scope.typed(tokens);
  const place = writable(scope.nextTyped(tokens));
  scope.add(`${accessOf(value.type, tokens)}(${storedTypeOf(value.type)}, ${place}) = ${packed(value)};`);
}

function atomic(operation: string, stored: string, pointer: Value, operands: readonly string[]): string {
  const family = stored.endsWith("long") ? "atom" : "atomic";
  const given = operands.map((operand) => `(${stored})${operand}`).join(", ");
  return `${family}_${operation}(ATOMIC(${stored}, ${writable(pointer)}), ${given})`;
}

function operandsOfAtomic(scope: Scope, tokens: Tokens, count: number): Value[] {
  const operands = Array.from({ length: count }, (_, n) =>
    n > 0 ? scope.nextTyped(tokens) : scope.typed(tokens),
  );
  if (bitsOf(operands[1].type) < 32) throw new Unsupported("a narrow atomic operation");
  return operands;
}

export function update(scope: Scope, tokens: Tokens): Value {
  const operation = tokens.next();
  const [pointer, { type, parts }] = operandsOfAtomic(scope, tokens, 2);
  if (operation === "fadd")
    return scope.compute(type, () => `add_atomically(${pointer.parts[0]}, ${parts[0]})`);
  const stored = storedTypeOf(laneOf(type)).slice(operation === "min" || operation === "max" ? 1 : 0);
  return scope.compute(type, () => atomic(operation.replace(/^u/, ""), stored, pointer, parts));
}

export function compareAndExchange(scope: Scope, tokens: Tokens): Value {
  const [pointer, expected, { type, parts }] = operandsOfAtomic(scope, tokens, 3);
  const operands = [expected.parts[0], parts[0]];
  const [old] = scope.compute(type, () => atomic("cmpxchg", storedTypeOf(type), pointer, operands)).parts;
  return { type: { kind: "struct", members: [type, BOOL] }, parts: [old, `(${old} == ${operands[0]})`] };
}

/** `memset`, `memcpy` or `memmove`, which LLVM makes of loops over a thread's arrays. */
export function moveBytes(scope: Scope, operation: string, [to, from, length]: readonly Value[]): void {
  const byteAt = (place: string): string => `AT(uchar, ${place} + n)`;
  const source = operation === "memset" ? from.parts[0] : readable(from, byteAt);
  const copy = `${byteAt(writable(to))} = ${source};`;
  const upwards = `for (ulong n = 0; n < ${length.parts[0]}; n++) ${copy}`;
  if (operation !== "memmove" || spaceOf(to) !== spaceOf(from)) return scope.add(upwards);
  scope.add(`if (${to.parts.at(-1)} <= ${from.parts.at(-1)}) ${upwards}`);
  scope.add(`else for (ulong n = ${length.parts[0]}; n-- > 0;) ${copy}`);
}
