/** LLVM's types, and the variables of OpenCL C that hold them. */

/** LLVM has made something for which there is no OpenCL C here. The message names it. */
export class Unsupported extends Error {}

export type Type =
  | { readonly kind: "int" | "float"; readonly bits: number }
  | { readonly kind: "pointer"; readonly space: number }
  | { readonly kind: "array" | "vector"; readonly length: number; readonly of: Type }
  | { readonly kind: "struct"; readonly members: readonly Type[] };

/** Vectors and structs are taken apart, so each part is a scalar: a variable, or an expression that needs no brackets. */
export interface Value {
  readonly type: Type;
  readonly parts: readonly string[];
}

export const BOOL: Type = { kind: "int", bits: 1 };
export const OWN_SPACE = 0;
export const GLOBAL_SPACE = 1;

/**
 * LLVM has one address space for a thread's arrays and for tables, and may choose between the two. OpenCL C has no pointer to
 * both. So such a pointer has three parts: whether it points to a table, and a pointer of each kind.
 */
const OWN_POINTER = ["bool", "ConstantBytes", "PrivateBytes"];

/** Integers are unsigned, since signed ones may not wrap, and hold zeros above their bits. */
export function variableTypesOf(type: Type): readonly string[] {
  switch (type.kind) {
    case "int":
      if (type.bits > 128) throw new Unsupported(`an integer of ${type.bits} bits`);
      return [type.bits === 1 ? "bool" : type.bits <= 32 ? "uint" : type.bits <= 64 ? "ulong" : "ulong2"];
    case "float":
      return [type.bits === 32 ? "float" : "double"];
    case "pointer":
      return type.space === OWN_SPACE
        ? OWN_POINTER
        : [type.space === GLOBAL_SPACE ? "GlobalBytes" : "LocalBytes"];
    default:
      return membersOf(type).flatMap(variableTypesOf);
  }
}

export function membersOf(type: Type): readonly Type[] {
  if (type.kind === "struct") return type.members;
  return type.kind === "array" || type.kind === "vector" ? Array<Type>(type.length).fill(type.of) : [type];
}

/** A vector's, or else the type itself. */
export function laneOf(type: Type): Type {
  return type.kind === "vector" ? type.of : type;
}

/** What an array or a vector holds, however deep. */
export function scalarOf(type: Type): Type {
  return "of" in type ? scalarOf(type.of) : type;
}

export function bitsOf(type: Type): number {
  const lane = laneOf(type);
  if (lane.kind !== "int" && lane.kind !== "float") throw new Unsupported(`arithmetic on a ${lane.kind}`);
  return lane.bits;
}

export function bytesOf(type: Type): number {
  if (type.kind === "array" || type.kind === "vector") return type.length * bytesOf(type.of);
  return 2 ** Math.max(Math.ceil(Math.log2(bitsOf(type) / 8)), 0);
}

/** A scalar or a vector as it lies in memory. */
export function storedTypeOf(type: Type): string {
  if (type.kind === "vector") return storedTypeOf(type.of) + (type.length > 1 ? type.length : "");
  if (type.kind === "float") return variableTypesOf(type)[0];
  const name = { 1: "uchar", 8: "uchar", 16: "ushort", 32: "uint", 64: "ulong" }[bitsOf(type)];
  if (!name) throw new Unsupported(`${bitsOf(type)} bits in memory`);
  return name;
}

/** The parts as one value of the stored type. */
export function packed({ type, parts }: Value): string {
  const lane = storedTypeOf(laneOf(type));
  const lanes = parts.map((part) => (bitsOf(type) < 32 ? `(${lane})${part}` : part));
  return lanes.length === 1 ? lanes[0] : `(${storedTypeOf(type)})(${lanes.join(", ")})`;
}
