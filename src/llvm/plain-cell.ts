/** One cell's turn, straight from and to memory. The targets put their loops around it. */
import type { CellExpression, Neighbour, Plane, Reduction, Variable } from "../ir/ir.ts";
import { lowest } from "../numeric/arithmetic.ts";
import type { ScalarType } from "../numeric/scalar.ts";
import { HEADER, REPORT, VIEW, type KernelLayout, type ProgramLayout, type Site } from "./abi.ts";
import { Arithmetic } from "./arithmetic.ts";
import { Body, type Check, type PlaneAddress, type Print, type Store, type Surroundings } from "./body.ts";
import { emitOutside, emitRuledIndex } from "./edges.ts";
import type { Library } from "./library.ts";
import type { Memory } from "./memory.ts";
import type { Block, Unit, Value } from "./unit.ts";

/** What a cell needs of the kernel around it. */
export interface KernelFrame {
  readonly library: Library;
  readonly memory: Memory;
  readonly program: ProgramLayout;
  readonly layout: KernelLayout;
  /** One of the kernel's arguments, an `i64`. */
  word(index: number): Value;
}

export function reductionIdentity(arithmetic: Arithmetic, { operator, term }: Reduction): Value {
  const type = term.type as ScalarType;
  return arithmetic.constant(type, operator === "sum" ? -0 : operator === "max" ? lowest(type) : 0);
}

export function combineTerms(
  arithmetic: Arithmetic,
  { operator, term }: Reduction,
  a: Value,
  b: Value,
): Value {
  const operation = ({ sum: "+", add: "+", or: "|", max: "max" } as const)[operator];
  return arithmetic.binary(operation, term.type as ScalarType, a, b);
}

/**
 * `position` has one `i32` per axis. `onTerms` gets the reductions' terms, after the stores, and is skipped by a
 * cell that fails. On an axis that is `interior`, no offset of the kernel leaves any plane.
 */
export function emitPlainCell(
  frame: KernelFrame,
  position: readonly Value[],
  onTerms: (terms: readonly Value[]) => void,
  interior: readonly boolean[] = [],
): void {
  const { unit } = frame.library;
  const { kernel } = frame.layout;
  const done = unit.block("endcell");
  const cell = new PlainCell(frame, position, interior, done);
  const body = new Body(frame.library, kernel.body, cell);
  body.emit();
  for (const { plane, layer, value } of kernel.outputs)
    frame.memory.store(plane.type, cell.element(plane, true, unit.int32(layer), position), body.value(value));
  onTerms(kernel.reductions.map(({ term }) => body.value(term)));
  unit.continueAt(done);
}

class PlainCell implements Surroundings {
  private readonly unit: Unit;
  private readonly arithmetic: Arithmetic;

  constructor(
    private readonly frame: KernelFrame,
    private readonly position: readonly Value[],
    private readonly interior: readonly boolean[],
    private readonly done: Block,
  ) {
    this.unit = frame.library.unit;
    this.arithmetic = new Arithmetic(this.unit);
  }

  capture(variable: Variable): Value {
    return this.arithmetic.fromWord(variable.type, this.frame.word(this.frame.layout.scalars.get(variable)!));
  }

  cell(expression: CellExpression): Value {
    if (expression.kind === "neighbour") return this.neighbour(expression);
    const { axis } = expression;
    if (expression.kind === "position") return this.position[axis] ?? this.unit.int32(0);
    if (this.interior[axis]) return this.arithmetic.constant("bool", 0);
    return emitOutside(this.arithmetic, {
      ...expression,
      position: this.position[axis],
      cells: this.cells(axis),
    });
  }

  load(from: PlaneAddress, body: Body): Value {
    return this.frame.memory.load(from.plane.type, this.address(from, from.kind === "own", body));
  }

  store(to: PlaneAddress, { value, atomic }: Store, body: Body): void {
    const pointer = this.address(to, true, body);
    if (atomic) this.frame.memory.atomic(atomic, to.plane.type, pointer, body.value(value));
    else this.frame.memory.store(to.plane.type, pointer, body.value(value));
  }

  fail(check: Check, body: Body): void {
    const { unit, frame } = this;
    const site = unit.int64(frame.program.sites.get(check)! + 1);
    unit.when(frame.memory.claim(this.report(REPORT.failedSite), site), () => {
      const cell = this.position.map((index) => unit.builder.CreateZExt(index, unit.i64));
      this.storeWords(this.report(REPORT.failedCell), cell);
      this.storeWords(this.report(REPORT.failedValues), this.messageWords(check, body));
    });
    unit.jump(this.done);
  }

  print(print: Print, body: Body): void {
    const { unit, frame } = this;
    const { memory } = frame;
    const record = [unit.int64(frame.program.sites.get(print)!), ...this.messageWords(print, body)];
    const length = unit.int64(record.length);
    const start = memory.atomic("+", "long", this.report(REPORT.logUsed), length);
    const capacity = memory.load("long", this.report(REPORT.logCapacity));
    unit.when(unit.builder.CreateICmpULE(unit.builder.CreateAdd(start, length), capacity), () =>
      this.storeWords(
        memory.pointer("long", memory.load("long", this.report(REPORT.logAddress)), start),
        record,
      ),
    );
  }

  element(plane: Plane, writing: boolean, layer: Value, indices: readonly Value[]): Value {
    const { frame, unit } = this;
    const { builder } = unit;
    const view = (writing ? frame.layout.writeViews : frame.layout.readViews).get(plane)!;
    const term = (index: Value, stride: number): Value =>
      builder.CreateMul(builder.CreateZExt(index, unit.i64), frame.word(view + stride));
    let offset = term(layer, VIEW.layerStride);
    if (indices.length > 2) offset = builder.CreateAdd(offset, term(indices[2], VIEW.slice));
    if (indices.length > 1) offset = builder.CreateAdd(offset, term(indices[1], VIEW.pitch));
    const row = frame.memory.pointer(plane.type, frame.word(view + VIEW.address), offset);
    return frame.memory.advance(plane.type, row, builder.CreateZExt(indices[0], unit.i64));
  }

  private cells(axis: number): Value {
    return this.arithmetic.fromWord("int", this.frame.word(HEADER.cells + axis));
  }

  private neighbour({ plane, layer, offsets, rules }: Neighbour): Value {
    const { unit } = this;
    const indices = offsets.map((offset, axis) => {
      const position = this.position[axis];
      // Every plane has room for one element more than it has cells, so a read at no offset is always safe.
      if (this.interior[axis] || (offset === 0 && rules[axis] === "inside"))
        return unit.builder.CreateAdd(position, unit.int32(offset));
      const reach = { position, offset, cells: this.cells(axis), staggered: plane.stagger[axis] };
      return emitRuledIndex(this.arithmetic, reach, rules[axis]);
    });
    return this.frame.memory.load(plane.type, this.element(plane, false, unit.int32(layer), indices));
  }

  private address(address: PlaneAddress, writing: boolean, body: Body): Value {
    const indices =
      address.kind === "own" ? this.position : address.indices.map((index) => body.value(index));
    return this.element(address.plane, writing, body.value(address.layer), indices);
  }

  private report(word: number): Value {
    return this.frame.memory.pointer("long", this.frame.word(HEADER.report), word);
  }

  private messageWords({ message }: Site, body: Body): Value[] {
    return message.values.map((value) => this.arithmetic.toWord(value.type, body.value(value)));
  }

  private storeWords(first: Value, words: readonly Value[]): void {
    const { memory } = this.frame;
    words.forEach((word, n) => memory.store("long", memory.advance("long", first, n), word));
  }
}
