/** The instructions of LLVM that neither end a block nor join blocks. */
import { binary, compareFloats, compareIntegers, CONVERSIONS, converted, isBinary } from "./arithmetic.ts";
import { call } from "./calls.ts";
import { allocate, compareAndExchange, elementPointer, load, store, unpacked, update } from "./memory.ts";
import type { Scope } from "./scope.ts";
import type { Tokens } from "./tokens.ts";
import {
  bitsOf,
  BOOL,
  laneOf,
  membersOf,
  packed,
  storedTypeOf,
  type Type,
  Unsupported,
  type Value,
  variableTypesOf,
} from "./types.ts";

/** A constant expression repeats the type. */
function pairOf(scope: Scope, tokens: Tokens): [Value, Value] {
  const first = scope.typed(tokens);
  tokens.expect(",");
  return [
    first,
    /^(i\d+|float|double)$/.test(tokens.peek()) ? scope.typed(tokens) : scope.operand(first.type, tokens),
  ];
}

function targetOf(tokens: Tokens): Type {
  tokens.expect("to");
  return tokens.type();
}

function compare(scope: Scope, operation: string, tokens: Tokens): Value {
  const predicate = tokens.next();
  const [a, b] = pairOf(scope, tokens);
  const type = a.type.kind === "vector" ? { ...a.type, of: BOOL } : BOOL;
  const test = (n: number): string =>
    operation === "fcmp"
      ? compareFloats(predicate, a.parts[n], b.parts[n])
      : compareIntegers(predicate, laneOf(a.type), a.parts[n], b.parts[n]);
  const isOwnPointer = a.type.kind === "pointer" && a.parts.length > 1;
  return scope.compute(type, isOwnPointer ? () => `${a.parts[0]} ? ${test(1)} : ${test(2)}` : test);
}

function select(scope: Scope, tokens: Tokens): Value {
  const [{ parts: conditions }, a, b] = [
    scope.typed(tokens),
    scope.nextTyped(tokens),
    scope.nextTyped(tokens),
  ];
  return scope.compute(a.type, (n) => {
    const [condition, ...choices] = [conditions[n] ?? conditions[0], a.parts[n], b.parts[n]];
    if (choices.includes("(-0.0f)") && choices.some((choice) => /^\(?-?1\.0f/.test(choice)))
      return `choose_bits(${condition}, ${choices.join(", ")})`;
    return `${condition} ? ${choices.join(" : ")}`;
  });
}

function bitcast(scope: Scope, tokens: Tokens): Value {
  const [value, type] = [scope.typed(tokens), targetOf(tokens)];
  if (type.kind === "pointer") return { type, parts: value.parts };
  if (bitsOf(value.type) === 1)
    return scope.compute(type, () => value.parts.map((part, n) => `(ulong)${part} << ${n}`).join(" | "));
  if (bitsOf(type) === 1) return scope.compute(type, (n) => `${value.parts[0]} >> ${n} & 1`);
  return unpacked(scope, type, `as_${storedTypeOf(type)}(${packed(value)})`);
}

/** The member that a list of indices names, and where its parts start. */
function memberOf(whole: Type, tokens: Tokens): { type: Type; start: number } {
  let [type, start] = [whole, 0];
  while (tokens.takes(",") && !tokens.peek().startsWith("!")) {
    const index = Number(tokens.next());
    if ("of" in type) start += index * variableTypesOf((type = type.of)).length;
    else {
      start += membersOf(type).slice(0, index).flatMap(variableTypesOf).length;
      type = membersOf(type)[index];
    }
  }
  return { type, start };
}

function laneNumber(part: string): number {
  if (!/^\d/.test(part)) throw new Unsupported("a lane that is chosen at run time");
  return parseInt(part);
}

/** Gives its result, which for a store has no parts. */
export function instruction(scope: Scope, operation: string, tokens: Tokens): Value {
  if (CONVERSIONS.has(operation)) {
    const [value, type] = [scope.typed(tokens), targetOf(tokens)];
    return scope.compute(type, (n) => converted(operation, laneOf(value.type), laneOf(type), value.parts[n]));
  }
  switch (operation) {
    case "call":
      return call(scope, tokens);
    case "getelementptr":
      return elementPointer(scope, tokens);
    case "alloca":
      return allocate(scope, tokens);
    case "load":
      return load(scope, tokens);
    case "store":
      store(scope, tokens);
      return { type: BOOL, parts: [] };
    case "atomicrmw":
      return update(scope, tokens);
    case "cmpxchg":
      return compareAndExchange(scope, tokens);
    case "icmp":
    case "fcmp":
      return compare(scope, operation, tokens);
    case "select":
      return select(scope, tokens);
    case "bitcast":
      return bitcast(scope, tokens);
    case "freeze":
      return scope.typed(tokens);
    case "fneg": {
      const { type, parts } = scope.typed(tokens);
      return scope.compute(type, (n) => `-${parts[n]}`);
    }
    case "extractvalue": {
      const whole = scope.typed(tokens);
      const { type, start } = memberOf(whole.type, tokens);
      return { type, parts: whole.parts.slice(start, start + variableTypesOf(type).length) };
    }
    case "insertvalue": {
      const [{ type, parts }, member] = [scope.typed(tokens), scope.nextTyped(tokens)];
      return {
        type,
        parts: parts.toSpliced(memberOf(type, tokens).start, member.parts.length, ...member.parts),
      };
    }
    case "extractelement": {
      const [{ type, parts }, index] = [scope.typed(tokens), scope.nextTyped(tokens)];
      return { type: laneOf(type), parts: [parts[laneNumber(index.parts[0])]] };
    }
    case "insertelement": {
      const [{ type, parts }, lane, index] = [
        scope.typed(tokens),
        scope.nextTyped(tokens),
        scope.nextTyped(tokens),
      ];
      return { type, parts: parts.with(laneNumber(index.parts[0]), lane.parts[0]) };
    }
    case "shufflevector": {
      const [a, b, order] = [scope.typed(tokens), scope.nextTyped(tokens), scope.nextTyped(tokens)];
      const parts = order.parts.map((index) => [...a.parts, ...b.parts][laneNumber(index)]);
      return { type: { kind: "vector", length: parts.length, of: laneOf(a.type) }, parts };
    }
    default: {
      if (!isBinary(operation)) throw new Unsupported(`\`${operation}\``);
      const [a, b] = pairOf(scope, tokens);
      return scope.compute(a.type, (n) => binary(operation, bitsOf(a.type), a.parts[n], b.parts[n]));
    }
  }
}
