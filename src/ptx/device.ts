/** What a GPU thread can do, over the primitives of platform.ts. */
import type { Reduction } from "../ir/ir.ts";
import { Arithmetic } from "../llvm/arithmetic.ts";
import type { Library } from "../llvm/library.ts";
import { Memory } from "../llvm/memory.ts";
import { combineTerms, reductionIdentity } from "../llvm/plain-cell.ts";
import type { Unit, Value } from "../llvm/unit.ts";
import type { WarpWidth } from "../llvm/warps.ts";
import { BYTES, type ScalarType } from "../numeric/scalar.ts";
import type { KernelDeclaration } from "./platform.ts";

export type Words = (index: number) => Value;

/** A kernel that is declared first, in the prelude, and filled in afterwards. */
export interface GpuKernel extends KernelDeclaration {
  /** The words among its arguments that are futures. */
  readonly futures?: readonly number[];
  emit(device: Device, word: Words): void;
}

/** `i64`s; `to` is excluded. */
export interface Range {
  readonly from: Value;
  readonly to: Value;
}

export class Device {
  readonly unit: Unit;
  readonly arithmetic: Arithmetic;
  readonly global: Memory;
  readonly shared: Memory;

  /** `lanes` is the width of a warp. */
  constructor(
    readonly library: Library,
    readonly lanes: WarpWidth,
  ) {
    this.unit = library.unit;
    this.arithmetic = new Arithmetic(this.unit);
    this.global = new Memory(this.unit, 1);
    this.shared = new Memory(this.unit, 3);
  }

  /** An `i32`. */
  index(what: "thread" | "blockSize" | "block" | "gridSize", axis: number): Value {
    return this.unit.call(`gpu.${what}.${"xyz"[axis]}`);
  }

  /** In its block, whose width is a power of two. */
  thread(): Value {
    const { int } = this.unit;
    return int.add(
      int.multiply(this.index("thread", 1), this.index("blockSize", 0)),
      this.index("thread", 0),
    );
  }

  lane(): Value {
    return this.unit.int.and(this.thread(), this.lanes - 1);
  }

  blockThreads(): Value {
    return this.unit.int.multiply(this.index("blockSize", 0), this.index("blockSize", 1));
  }

  /** Points to an entry of the block's shared memory. */
  sharedEntry(type: ScalarType, offset: Value | number): Value {
    const first = this.shared.cast(this.unit.call("gpu.shared"), this.arithmetic.typeName(type));
    return this.shared.advance(type, first, offset);
  }

  /**
   * Shares a box among the launch's threads, whatever their number. All threads of a block take the same turns, so
   * that they can shuffle; `active` says who has a place in the box.
   */
  stride(ranges: readonly Range[], body: (active: Value, indices: readonly Value[]) => void): void {
    const { unit } = this;
    const { builder, long } = unit;
    const nest = (axis: number, active: Value, inner: readonly Value[]): void => {
      if (axis < 0) return body(active, inner);
      const size = axis === 2 ? 1 : long.widen(this.index("blockSize", axis));
      const { from, to } = ranges[axis];
      const first = long.add(from, long.multiply(long.widen(this.index("block", axis)), size));
      unit.count(first, to, long.multiply(long.widen(this.index("gridSize", axis)), size), (start) => {
        const index = axis === 2 ? start : long.add(start, long.widen(this.index("thread", axis)));
        nest(axis - 1, builder.CreateAnd(active, long.less(index, to)), [index, ...inner]);
      });
    };
    nest(ranges.length - 1, builder.getTrue(), []);
  }

  shuffle(type: ScalarType, value: Value, lane: Value): Value {
    const { arithmetic, unit } = this;
    const { builder } = unit;
    const move = (part: Value): Value => unit.call("gpu.shuffle", part, lane);
    if (BYTES[type] === 1)
      return arithmetic.convert("int", type, move(arithmetic.convert(type, "int", value)));
    if (BYTES[type] === 4) return arithmetic.bitcast(type, move(arithmetic.bitcast("int", value)));
    const bits = arithmetic.bitcast("long", value);
    const [low, high] = [bits, builder.CreateLShr(bits, unit.int64(32))].map((half) =>
      builder.CreateZExt(move(builder.CreateTrunc(half, unit.i32)), unit.i64),
    );
    return arithmetic.bitcast(type, builder.CreateOr(low, builder.CreateShl(high, unit.int64(32))));
  }

  /** Combines the values of each aligned run of lanes, pairwise from neighbours up. Every lane gets the result. */
  acrossLanes(type: ScalarType, value: Value, run: number, combine: (a: Value, b: Value) => Value): Value {
    for (let distance = 1; distance < run; distance *= 2) {
      const partner = this.unit.builder.CreateXor(this.lane(), this.unit.int32(distance));
      value = combine(value, this.shuffle(type, value, partner));
    }
    return value;
  }

  /** Adds the warp's totals to a result word, for a reduction whose order does not matter. */
  contribute(reduction: Reduction, total: Value, result: Value): void {
    this.publish(reduction, this.ofWarp(reduction, total), this.lane(), result);
  }

  /**
   * The same for a whole block, with a word of shared memory for each warp. Accesses to one result take about a
   * nanosecond each, one after another, which on a grid of a million cells is longer than the rest of the kernel.
   */
  contributeAsBlock(reduction: Reduction, total: Value, result: Value): void {
    const { arithmetic, unit, shared } = this;
    const { int } = unit;
    const type = reduction.term.type as ScalarType;
    const own = this.ofWarp(reduction, total);
    unit.when(int.equal(this.lane(), 0), () => {
      const entry = this.sharedEntry("long", int.divide(this.thread(), this.lanes));
      shared.store("long", entry, arithmetic.toWord(type, own));
    });
    unit.call("gpu.barrier");
    const gathered = unit.slot(own);
    unit.when(int.equal(this.thread(), 0), () => {
      const step = unit.call("gpu.opaque", int.of(1)); // or LLVM unrolls a loop of three turns
      unit.count(int.of(1), int.divide(this.blockThreads(), this.lanes), step, (warp) => {
        const other = arithmetic.fromWord(type, shared.load("long", this.sharedEntry("long", warp)));
        unit.builder.CreateStore(combineTerms(arithmetic, reduction, unit.read(gathered), other), gathered);
      });
    });
    unit.call("gpu.barrier"); // the next reduction takes the same words
    this.publish(reduction, unit.read(gathered), this.thread(), result);
  }

  /** By the thread whose `number` is 0. The word starts as 0, so a maximum is kept with its top bit flipped. */
  private publish(reduction: Reduction, total: Value, number: Value, result: Value): void {
    const { arithmetic, unit } = this;
    const { builder } = unit;
    const matters = builder.CreateICmpNE(total, reductionIdentity(arithmetic, reduction));
    unit.when(builder.CreateAnd(builder.CreateICmpEQ(number, unit.int32(0)), matters), () => {
      const word = arithmetic.toWord(reduction.term.type as ScalarType, total);
      if (reduction.operator === "max") this.raise(result, builder.CreateXor(word, unit.int64(1n << 63n)));
      else this.global.atomic(reduction.operator === "add" ? "+" : "|", "long", result, word);
    });
  }

  private ofWarp(reduction: Reduction, total: Value): Value {
    const combine = (a: Value, b: Value): Value => combineTerms(this.arithmetic, reduction, a, b);
    return this.acrossLanes(reduction.term.type as ScalarType, total, this.lanes, combine);
  }

  /** The bits that a future of devices/gpu/futures.c stands for. */
  bitsOf(future: Value): Value {
    const { unit, global } = this;
    const { builder } = unit;
    const stored = global.load("long", global.pointer("long", builder.CreateAnd(future, unit.int64(-2)), 0));
    return builder.CreateXor(stored, builder.CreateShl(future, unit.int64(63)));
  }

  /** Leaves are kept negated, so that zeroed memory is the −0 of an absent one. */
  storeLeaf(leaves: Value, index: Value, sum: Value): void {
    const { unit, global } = this;
    global.store("double", global.pointer("double", leaves, index), unit.builder.CreateFNeg(sum));
  }

  /** Most warps have nothing to add to a maximum, and looking is much cheaper than a contended atomic. */
  private raise(result: Value, word: Value): void {
    const pointer = this.global.pointerName("i64");
    const body = `%seen = load volatile i64, ${pointer} %a
      %higher = icmp ugt i64 %b, %seen
      br i1 %higher, label %raise, label %done
    raise:
      %old = atomicrmw umax ${pointer} %a, i64 %b monotonic
      br label %done
    done:
      ret void`;
    this.unit.callHelper({ name: "raise", result: "void", parameters: [pointer, "i64"], body }, result, word);
  }
}
