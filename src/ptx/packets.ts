/** A lane's neighbouring cells move between memory and registers in accesses of up to 16 bytes. */
import type { Memory } from "../llvm/memory.ts";
import { llvm, type Value } from "../llvm/unit.ts";
import { BYTES, type ScalarType } from "../numeric/scalar.ts";
import type { Device } from "./device.ts";
import { cellsPerWord, PACKET_BYTES, wordType } from "./packet-sizes.ts";

export function unpackCell({ arithmetic }: Device, type: ScalarType, word: Value, column: number): Value {
  if (BYTES[type] > 1) return word;
  const bits = arithmetic.constant("unsigned", 8 * (column % 4));
  const shifted = arithmetic.binary(">>", "unsigned", word, bits);
  return arithmetic.fromStored(type, arithmetic.convert("unsigned", "byte", shifted));
}

export function packCells(
  { arithmetic }: Device,
  type: ScalarType,
  cells: readonly Value[],
): readonly Value[] {
  if (BYTES[type] > 1) return cells;
  const placed = cells.map((cell, n) => {
    const bits = arithmetic.constant("unsigned", 8 * (n % 4));
    return arithmetic.binary("<<", "unsigned", arithmetic.convert(type, "unsigned", cell), bits);
  });
  return chunks(placed, 4).map((bytes) =>
    bytes.reduce((word, byte) => arithmetic.binary("|", "unsigned", word, byte)),
  );
}

function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, n) =>
    items.slice(n * size, (n + 1) * size),
  );
}

interface Access {
  readonly name: string;
  readonly scalar: string;
  readonly vector: string;
  readonly array: string;
  readonly pointerType: string;
  readonly align: number;
  readonly indices: readonly number[];
  pointer(n: number): Value;
}

function accessOf(
  { unit, arithmetic }: Device,
  memory: Memory,
  type: ScalarType,
  first: Value,
  words: number,
): Access {
  const length = Math.min(words, PACKET_BYTES / BYTES[type]);
  const scalar = arithmetic.typeName(type);
  const vector = `<${length} x ${scalar}>`;
  const pointerType = memory.pointerName(vector);
  return {
    name: `${length}.${scalar}.${memory.addressSpace}`,
    scalar,
    vector,
    array: `[${length} x ${scalar}]`,
    pointerType,
    align: length * BYTES[type],
    indices: Array.from({ length }, (_, n) => n),
    pointer: (n) => unit.builder.CreateGEP(unit.type(vector), memory.cast(first, vector), unit.int32(n)),
  };
}

/** `first` is aligned to the whole packet, or to 16 bytes. By default, the kernel never stores to global memory that it loads. */
export function loadWords(
  device: Device,
  memory: Memory,
  type: ScalarType,
  first: Value,
  words: number,
  isConstant = memory === device.global,
): Value[] {
  const { unit } = device;
  const access = accessOf(device, memory, type, first, words);
  const { name, scalar, vector, array, pointerType, align, indices, pointer } = access;
  const body = [
    `%all = load ${vector}, ${pointerType} %a, align ${align}${isConstant ? ", !invariant.load !{}" : ""}`,
    ...indices.map(
      (n) => `%word${n} = extractelement ${vector} %all, i32 ${n}
        %with${n} = insertvalue ${array} ${n === 0 ? "undef" : `%with${n - 1}`}, ${scalar} %word${n}, ${n}`,
    ),
    `ret ${array} %with${indices.length - 1}`,
  ].join("\n");
  const helper = { name: `load.${name}.${isConstant}`, result: array, parameters: [pointerType], body };
  return Array.from({ length: words / indices.length }, (_, n) =>
    unit.callHelper(helper, pointer(n)),
  ).flatMap((loaded) => indices.map((n) => unit.builder.CreateExtractValue(loaded, [n])));
}

/** From global memory that the kernel may store to afterwards. `first` is aligned to all `count` cells. */
export function loadCells(device: Device, type: ScalarType, first: Value, count: number): readonly Value[] {
  const { global } = device;
  const cells = Array.from({ length: count }, (_, n) => n);
  if (count === 1 || count < cellsPerWord(type))
    return cells.map((n) => global.load(type, global.advance(type, first, n)));
  const words = loadWords(device, global, wordType(type), first, count / cellsPerWord(type), false);
  return cells.map((n) => unpackCell(device, type, words[Math.floor(n / cellsPerWord(type))], n));
}

export function storeShared(device: Device, type: ScalarType, first: Value, words: readonly Value[]): void {
  const { unit } = device;
  const access = accessOf(device, device.shared, type, first, words.length);
  const { name, scalar, vector, array, pointerType, align, indices, pointer } = access;
  const body = [
    ...indices.map(
      (n) => `%word${n} = extractvalue ${array} %b, ${n}
        %with${n} = insertelement ${vector} ${n === 0 ? "undef" : `%with${n - 1}`}, ${scalar} %word${n}, i32 ${n}`,
    ),
    `store ${vector} %with${indices.length - 1}, ${pointerType} %a, align ${align}`,
    "ret void",
  ].join("\n");
  const helper = { name: `store.${name}`, result: "void", parameters: [pointerType, array], body };
  chunks(words, indices.length).forEach((chunk, n) => {
    const empty: Value = llvm.UndefValue.get(unit.type(array));
    unit.callHelper(
      helper,
      pointer(n),
      chunk.reduce((all, word, at) => unit.builder.CreateInsertValue(all, word, [at]), empty),
    );
  });
}

/** To global memory, with no branch. */
export function storeCellsIf(
  device: Device,
  wanted: Value,
  type: ScalarType,
  first: Value,
  cells: readonly Value[],
): void {
  const { unit, arithmetic, global } = device;
  const words = packCells(device, type, cells).flatMap((word) => {
    if (BYTES[type] < 8) return [arithmetic.bitcast("int", word)];
    const bits = arithmetic.bitcast("long", word);
    return [bits, unit.builder.CreateLShr(bits, unit.int64(32))].map((half) =>
      arithmetic.convert("long", "int", half),
    );
  });
  const bytes = global.cast(first, "i8");
  chunks(words, PACKET_BYTES / 4).forEach((chunk, n) =>
    unit.call(
      `gpu.storeIf.${chunk.length}`,
      wanted,
      global.advance("byte", bytes, n * PACKET_BYTES),
      ...chunk,
    ),
  );
}
