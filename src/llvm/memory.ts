/** Loads, stores and atomics on a device's memory, which a kernel knows by address. */
import type { AtomicOperator } from "../ir/ir.ts";
import { isFloating, isSigned, type ScalarType } from "../numeric/scalar.ts";
import { Arithmetic, storedType } from "./arithmetic.ts";
import type { Unit, Value } from "./unit.ts";

function atomicName(operator: AtomicOperator, type: ScalarType): string {
  if (operator === "min" || operator === "max") return isSigned(type) ? operator : `u${operator}`;
  return { "+": isFloating(type) ? "fadd" : "add", "&": "and", "|": "or", "^": "xor" }[operator];
}

export class Memory {
  private readonly arithmetic: Arithmetic;

  constructor(
    private readonly unit: Unit,
    readonly addressSpace: number,
  ) {
    this.arithmetic = new Arithmetic(unit);
  }

  pointerName(pointee: string): string {
    return this.addressSpace === 0 ? `${pointee}*` : `${pointee} addrspace(${this.addressSpace})*`;
  }

  /** To the element `offset` (an `i64`, or a number) of the array at `address`, an `i64`. */
  pointer(type: ScalarType, address: Value, offset: Value | number = 0): Value {
    const { unit, arithmetic } = this;
    const pointee = arithmetic.typeName(storedType(type));
    return this.advance(
      type,
      unit.builder.CreateIntToPtr(address, unit.type(this.pointerName(pointee))),
      offset,
    );
  }

  advance(type: ScalarType, pointer: Value, offset: Value | number): Value {
    if (offset === 0) return pointer;
    const index = typeof offset === "number" ? this.unit.int64(offset) : offset;
    return this.unit.builder.CreateGEP(this.arithmetic.type(storedType(type)), pointer, index);
  }

  load(type: ScalarType, pointer: Value): Value {
    const { arithmetic } = this;
    return arithmetic.fromStored(
      type,
      this.unit.builder.CreateLoad(arithmetic.type(storedType(type)), pointer),
    );
  }

  store(type: ScalarType, pointer: Value, value: Value): void {
    this.unit.builder.CreateStore(this.arithmetic.toStored(type, value), pointer);
  }

  /** Gives the old value. */
  atomic(operator: AtomicOperator, type: ScalarType, pointer: Value, value: Value): Value {
    const name = atomicName(operator, type);
    const result = this.arithmetic.typeName(type);
    const pointerType = this.pointerName(result);
    const body = `%old = atomicrmw ${name} ${pointerType} %a, ${result} %b monotonic
      ret ${result} %old`;
    const helper = {
      name: `atomic.${name}.${result}.${this.addressSpace}`,
      result,
      parameters: [pointerType, result],
      body,
    };
    return this.unit.callHelper(helper, pointer, value);
  }

  /** Stores the `long` if the place holds 0, and says whether it did. */
  claim(pointer: Value, value: Value): Value {
    const pointerType = this.pointerName("i64");
    const body = `%old = cmpxchg ${pointerType} %a, i64 0, i64 %b monotonic monotonic
      %won = extractvalue { i64, i1 } %old, 1
      ret i1 %won`;
    const helper = {
      name: `atomic.claim.${this.addressSpace}`,
      result: "i1",
      parameters: [pointerType, "i64"],
      body,
    };
    return this.unit.callHelper(helper, pointer, value);
  }
}
