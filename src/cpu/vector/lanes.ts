/** Moving values between scalars, lanes and memory. A mask is a vector of `i1`, true in the running lanes. */
import { Arithmetic, storedType } from "../../llvm/arithmetic.ts";
import { Memory } from "../../llvm/memory.ts";
import { llvm, type Unit, type Value } from "../../llvm/unit.ts";
import { BYTES, isFloating, type ScalarType } from "../../numeric/scalar.ts";
import { SCOUT_CACHE_LINE } from "../../runtime/abi/kernels.ts";
import type { Width } from "../plan.ts";

function list(length: number, entry: (n: number) => number): string {
  return `<${Array.from({ length }, (_, n) => `i32 ${entry(n)}`).join(", ")}>`;
}

/** As in the names of LLVM's intrinsics. */
function mangle(type: ScalarType): string {
  return type === "bool" ? "i1" : `${isFloating(type) ? "f" : "i"}${8 * BYTES[type]}`;
}

export class Lanes {
  readonly count: number;
  readonly scalar: Arithmetic;
  readonly vector: Arithmetic;
  readonly memory: Memory;
  private readonly builder: llvm.IRBuilder;

  constructor(
    readonly unit: Unit,
    readonly width: Width,
  ) {
    this.count = width.lanes;
    this.scalar = new Arithmetic(unit);
    this.vector = new Arithmetic(unit, width.lanes);
    this.memory = new Memory(unit, 0);
    this.builder = unit.builder;
  }

  splat(type: ScalarType, value: Value): Value {
    const [one, many] = [this.scalar.typeName(type), this.vector.typeName(type)];
    const body = `%first = insertelement ${many} undef, ${one} %a, i32 0
      %r = shufflevector ${many} %first, ${many} undef, <${this.count} x i32> zeroinitializer`;
    return this.helper("splat", type, many, [one], body, value);
  }

  /** `first`, `first + 1`, …, as `i32`s. */
  countFrom(first: Value): Value {
    const many = this.vector.typeName("int");
    const body = `%r = add ${many} %a, ${list(this.count, (n) => n)}`;
    return this.helper("count", "int", many, [many], body, this.splat("int", first));
  }

  extract(type: ScalarType, values: Value, lane: Value): Value {
    const [one, many] = [this.scalar.typeName(type), this.vector.typeName(type)];
    const body = `%r = extractelement ${many} %a, i32 %b`;
    return this.helper("extract", type, one, [many, "i32"], body, values, lane);
  }

  /**
   * The lanes from `first` on, of two AVX-512 registers laid end to end. For floating lanes, LLVM would choose an
   * instruction that overwrites an operand and keeps its indices in another register.
   */
  window(type: ScalarType, low: Value, high: Value, first: number): Value {
    if (first % this.count === 0) return first === 0 ? low : high;
    const many = this.vector.typeName(type);
    const instruction = `valignd $$${(first * BYTES[type]) / BYTES.int}, $1, $2, $0`;
    const body = `%r = call ${many} asm "${instruction}", "=v,v,v"(${many} %a, ${many} %b) nounwind readnone willreturn`;
    return this.helper(`window${first}`, type, many, [many, many], body, low, high);
  }

  /** Combines all lanes by one of LLVM's `vector.reduce` operations. */
  reduce(operation: "add" | "or" | "smax", type: ScalarType, values: Value): Value {
    const name = `llvm.vector.reduce.${operation}.v${this.count}${mangle(type)}`;
    return this.unit.call(
      this.unit.declare(name, this.scalar.typeName(type), [this.vector.typeName(type)]),
      values,
    );
  }

  /** Adds `(a + b) + (c + d)` of each four lanes to one of the `double`s from `first` on. */
  addQuads(first: Value, terms: Value): void {
    const addPairs = (from: string, to: string, length: number): string => {
      const [whole, half] = [`<${length} x double>`, length / 2];
      const shuffle = `shufflevector ${whole} %${from}, ${whole} undef, <${half} x i32>`;
      const pick = (parity: number): string => `${shuffle} ${list(half, (n) => 2 * n + parity)}`;
      return `%${to}.even = ${pick(0)}
        %${to}.odd = ${pick(1)}
        %${to} = fadd <${half} x double> %${to}.even, %${to}.odd`;
    };
    const leaves = `<${this.count / 4} x double>`;
    const body = `${addPairs("b", "pairs", this.count)}
      ${addPairs("pairs", "quads", this.count / 2)}
      %place = bitcast double* %a to ${leaves}*
      %old = load ${leaves}, ${leaves}* %place, align 8
      %new = fadd ${leaves} %old, %quads
      store ${leaves} %new, ${leaves}* %place, align 8`;
    const parameters = ["double*", this.vector.typeName("double")];
    this.helper("addQuads", "double", "void", parameters, body, first, terms);
  }

  any(mask: Value): Value {
    return this.builder.CreateIsNotNull(this.bits(mask));
  }

  all(mask: Value): Value {
    return this.builder.CreateIsNull(this.builder.CreateNot(this.bits(mask)));
  }

  /** Of a mask that has one. */
  firstLane(mask: Value): Value {
    return this.lowestBit(this.bits(mask));
  }

  /** A run-time loop over the running lanes, of which there is at least one. */
  forEach(mask: Value, emit: (lane: Value) => void): void {
    const { unit, builder } = this;
    const left = unit.slot(this.bits(mask));
    const [turn, done] = [unit.block("lane"), unit.block("endlanes")];
    unit.continueAt(turn);
    const bits = unit.read(left);
    emit(this.lowestBit(bits));
    const rest = builder.CreateAnd(bits, builder.CreateSub(bits, unit.integer(bits.getType(), 1n)));
    builder.CreateStore(rest, left);
    builder.CreateCondBr(builder.CreateIsNull(rest), done, turn);
    unit.enter(done);
  }

  /** Puts the lanes on the stack, and gives a pointer to the first. */
  spill(type: ScalarType, values: Value): Value {
    return this.firstOf(type, this.unit.slot(this.vector.toStored(type, values)));
  }

  /** Turns a pointer to vectors into one to their lanes. */
  firstOf(type: ScalarType, vectors: Value): Value {
    return this.builder.CreateBitCast(vectors, this.unit.type(`${this.scalar.typeName(storedType(type))}*`));
  }

  /** Resting lanes are loaded too: see SCOUT_CPU_MARGIN. */
  load(type: ScalarType, first: Value): Value {
    const { stored, one, many } = this.namesOf(type);
    const body = `%place = bitcast ${one}* %a to ${many}*
      %r = load ${many}, ${many}* %place, align ${BYTES[type]}`;
    return this.vector.fromStored(type, this.helper("load", stored, many, [`${one}*`], body, first));
  }

  /** Every lane's offset must be one that may be read. */
  gather(type: ScalarType, first: Value, offsetType: "int" | "long", offsets: Value): Value {
    const { stored, one, many } = this.namesOf(type);
    const [pointers, mask] = [`<${this.count} x ${one}*>`, this.vector.typeName("bool")];
    const offsetsName = this.vector.typeName(offsetType);
    const intrinsic = `@llvm.masked.gather.v${this.count}${mangle(stored)}.v${this.count}p0${mangle(stored)}`;
    const body = `%places = getelementptr ${one}, ${one}* %a, ${offsetsName} %b
      %r = call ${many} ${intrinsic}(${pointers} %places, i32 ${BYTES[type]}, ${mask} %c, ${many} undef)
      ret ${many} %r`;
    const helper = {
      name: `gather.${offsetType}.v${this.count}${mangle(stored)}`,
      result: many,
      parameters: [`${one}*`, offsetsName, mask],
      body,
      needs: [`declare ${many} ${intrinsic}(${pointers}, i32, ${mask}, ${many})`],
    };
    return this.vector.fromStored(
      type,
      this.unit.callHelper(helper, first, offsets, this.vector.constant("bool", 1)),
    );
  }

  /** With a mask, it never writes a resting lane's place, which may be another thread's. */
  store(type: ScalarType, first: Value, values: Value, mask?: Value): void {
    const { stored, one, many } = this.namesOf(type);
    if (!mask) {
      const body = `%place = bitcast ${one}* %a to ${many}*
        store ${many} %b, ${many}* %place, align ${BYTES[type]}`;
      const inMemory = this.vector.toStored(type, values);
      this.helper("store", stored, "void", [`${one}*`, many], body, first, inMemory);
    } else if (this.width.set.maskedStores === "free") this.storeMasked(type, first, values, mask);
    else
      this.unit.when(
        this.all(mask),
        () => this.store(type, first, values),
        () =>
          this.width.set.maskedStores === "wide" && BYTES[type] > 1
            ? this.storeMasked(type, first, values, mask)
            : this.storeEach(type, first, values, mask),
      );
  }

  /** Whole cache lines, which are then not read first. */
  storePastCaches(type: ScalarType, first: Value, values: Value): void {
    const { stored, one, many } = this.namesOf(type);
    const body = `%place = bitcast ${one}* %a to ${many}*
      store ${many} %b, ${many}* %place, align ${SCOUT_CACHE_LINE}, !nontemporal !{i32 1}`;
    const inMemory = this.vector.toStored(type, values);
    this.helper("storePastCaches", stored, "void", [`${one}*`, many], body, first, inMemory);
  }

  /** `to[toIndex] = from[fromIndex]`, for one scalar. */
  copyEntry(type: ScalarType, to: Value, toIndex: Value, from: Value, fromIndex: Value): void {
    const { memory } = this;
    const place = memory.advance(type, to, toIndex);
    memory.store(type, place, memory.load(type, memory.advance(type, from, fromIndex)));
  }

  private storeMasked(type: ScalarType, first: Value, values: Value, mask: Value): void {
    const { unit, vector } = this;
    const { stored, many } = this.namesOf(type);
    const suffix = `v${this.count}${mangle(stored)}`;
    const parameters = [many, `${many}*`, "i32", vector.typeName("bool")];
    const intrinsic = unit.declare(`llvm.masked.store.${suffix}.p0${suffix}`, "void", parameters);
    const place = this.builder.CreateBitCast(first, unit.type(`${many}*`));
    unit.call(intrinsic, vector.toStored(type, values), place, unit.int32(BYTES[type]), mask);
  }

  private storeEach(type: ScalarType, first: Value, values: Value, mask: Value): void {
    const spilled = this.spill(type, values);
    this.forEach(mask, (lane) => this.copyEntry(type, first, lane, spilled, lane));
  }

  private bits(mask: Value): Value {
    const { unit, builder, count } = this;
    const packed = builder.getIntNTy(count);
    if (this.width.set.packsMasks) return builder.CreateBitCast(mask, packed);
    // LLVM would take the lanes out one by one. Adding up a power of two for each takes three instructions.
    const word = `i${Math.max(count, 16)}`;
    const [words, flags] = [`<${count} x ${word}>`, this.vector.typeName("bool")];
    const powers = Array.from({ length: count }, (_, lane) => `${word} ${1n << BigInt(lane)}`);
    const body = `%r = select ${flags} %a, ${words} <${powers.join(", ")}>, ${words} zeroinitializer`;
    const add = unit.declare(`llvm.vector.reduce.add.v${count}${word}`, word, [words]);
    const sum = unit.call(add, this.helper("powers", "bool", words, [flags], body, mask));
    return builder.CreateZExtOrTrunc(sum, packed);
  }

  private lowestBit(bits: Value): Value {
    const { unit, builder } = this;
    const zeros = unit.declare("llvm.cttz.i64", "i64", ["i64", "i1"]);
    const found = unit.call(zeros, builder.CreateZExt(bits, unit.i64), builder.getFalse());
    return builder.CreateTrunc(found, unit.i32);
  }

  private namesOf(type: ScalarType): { stored: ScalarType; one: string; many: string } {
    const stored = storedType(type);
    return { stored, one: this.scalar.typeName(stored), many: this.vector.typeName(stored) };
  }

  /** The body leaves any result in `%r`. */
  private helper(
    verb: string,
    type: ScalarType,
    result: string,
    parameters: string[],
    body: string,
    ...values: Value[]
  ): Value {
    const name = `${verb}.v${this.count}${mangle(type)}`;
    const end = result === "void" ? "ret void" : `ret ${result} %r`;
    return this.unit.callHelper({ name, result, parameters, body: `${body}\n${end}` }, ...values);
  }
}
