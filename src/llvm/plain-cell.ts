/** Runs a kernel's body for one cell, straight from and to memory. The targets put their loops around it. */
import { COMBINATIONS, identityOf, scalarTypeOf } from "../ir/build.ts";
import type { CellExpression, LocalArray, Neighbour, Reduction, Statement, Variable } from "../ir/ir.ts";
import { neighboursIn } from "../ir/plane-uses.ts";
import { REPORT, type Site } from "./abi.ts";
import { Arithmetic } from "./arithmetic.ts";
import {
  Body,
  type Check,
  type Operation,
  type PlaneAddress,
  type Print,
  type Store,
  type Surroundings,
} from "./body.ts";
import { emitOutside, emitRuledIndex } from "./edges.ts";
import {
  capturedValue,
  cellsAlong,
  elementPointer,
  reportFailure,
  reportPointer,
  storeWords,
  type KernelFrame,
} from "./frame.ts";
import type { Block, Unit, Value } from "./unit.ts";

export function reductionIdentity(arithmetic: Arithmetic, reduction: Reduction): Value {
  const { type, value } = identityOf(reduction);
  return arithmetic.constant(type, value);
}

export function combineTerms(arithmetic: Arithmetic, reduction: Reduction, a: Value, b: Value): Value {
  return arithmetic.binary(COMBINATIONS[reduction.operator], scalarTypeOf(reduction.term), a, b);
}

/**
 * `position` has one `i32` per axis. `onTerms` gets the reductions' terms, after the stores, and is skipped by a
 * cell that fails.
 */
export function emitPlainCell(
  frame: KernelFrame,
  position: readonly Value[],
  onTerms: (terms: readonly Value[]) => void,
  Cell = PlainCell,
): void {
  const { unit } = frame.library;
  const { kernel } = frame.layout;
  // A bare reduction has no statement to give it a line.
  if (frame.library.debug && !kernel.body.some(({ source }) => source)) unit.comeFrom(kernel.span);
  const done = unit.block("endcell");
  const cell = new Cell(frame, position, done);
  cell.applyRules(neighboursIn(kernel));
  const body = new Body(frame.library, cell.statements(), cell);
  body.emit();
  for (const { plane, layer, value } of kernel.outputs)
    frame.memory.store(
      plane.type,
      elementPointer(frame, plane, true, unit.int32(layer), position),
      body.value(value),
    );
  onTerms(kernel.reductions.map(({ term }) => body.value(term)));
  unit.continueAt(done);
}

function ruleKey({ plane, offsets, rules }: Neighbour, axis: number): string {
  return [axis, offsets[axis], rules[axis], plane.stagger[axis]].join();
}

export class PlainCell implements Surroundings {
  protected readonly unit: Unit;
  private readonly arithmetic: Arithmetic;
  private readonly ruled = new Map<string, Value>();

  constructor(
    protected readonly frame: KernelFrame,
    protected position: readonly Value[],
    private readonly done: Block,
  ) {
    this.unit = frame.library.unit;
    this.arithmetic = new Arithmetic(this.unit);
  }

  /** Some rules branch. Applied here, once for each offset, they do not stand between the loads. */
  applyRules(reads: readonly Neighbour[]): void {
    for (const read of reads)
      for (const axis of read.offsets.keys())
        this.ruled.set(ruleKey(read, axis), this.indexAlong(read, axis));
  }

  /** The kernel's body, as this target words it. */
  statements(): readonly Statement[] {
    return this.frame.layout.kernel.body;
  }

  operation(operation: Operation, body: Body): Value | undefined {
    return this.frame.operation?.(operation, body);
  }

  capture(variable: Variable): Value {
    return capturedValue(this.frame, variable);
  }

  cell(expression: CellExpression): Value {
    if (expression.kind === "neighbour") return this.neighbour(expression);
    const { axis } = expression;
    if (expression.kind === "position") return this.position[axis] ?? this.unit.int32(0);
    const reach = { ...expression, position: this.position[axis], cells: cellsAlong(this.frame, axis) };
    return emitOutside(this.arithmetic, reach);
  }

  arrayEntry(array: LocalArray, index: Value): Value | undefined {
    return this.frame.arrayEntry?.(array, index);
  }

  load(from: PlaneAddress, body: Body): Value {
    return this.frame.memory.load(from.plane.type, this.address(from, from.kind === "own", body));
  }

  store(to: PlaneAddress, { value, atomic, old }: Store, body: Body): void {
    const pointer = this.address(to, true, body);
    if (!atomic) return this.frame.memory.store(to.plane.type, pointer, body.value(value));
    const held = this.frame.memory.atomic(atomic, to.plane.type, pointer, body.value(value));
    if (old) body.set(old, held);
  }

  fail(check: Check, body: Body): void {
    reportFailure(this.frame, check, this.position, () => this.messageWords(check, body));
    this.unit.jump(this.done);
  }

  print(print: Print, body: Body): void {
    const { unit, frame } = this;
    const { memory } = frame;
    const entry = [unit.int64(frame.program.sites.get(print)!), ...this.messageWords(print, body)];
    const length = unit.int64(entry.length);
    const start = memory.atomic("+", "long", reportPointer(frame, REPORT.logUsed), length);
    const capacity = memory.load("long", reportPointer(frame, REPORT.logCapacity));
    unit.when(unit.builder.CreateICmpULE(unit.builder.CreateAdd(start, length), capacity), () => {
      const log = memory.load("long", reportPointer(frame, REPORT.logAddress));
      storeWords(frame, memory.pointer("long", log, start), entry);
    });
  }

  private indexAlong(read: Neighbour, axis: number): Value {
    const [position, offset, rule] = [this.position[axis], read.offsets[axis], read.rules[axis]];
    // Every plane has room for one element more than it has cells, so a read at no offset is always safe.
    if (offset === 0 && rule === "inside") return position;
    const reach = {
      position,
      offset,
      cells: cellsAlong(this.frame, axis),
      staggered: read.plane.stagger[axis],
    };
    return this.ruled.get(ruleKey(read, axis)) ?? emitRuledIndex(this.arithmetic, reach, rule);
  }

  private neighbour(read: Neighbour): Value {
    const indices = read.offsets.map((_, axis) => this.indexAlong(read, axis));
    const pointer = elementPointer(this.frame, read.plane, false, this.unit.int32(read.layer), indices);
    return this.frame.memory.load(read.type, pointer);
  }

  protected address(address: PlaneAddress, writing: boolean, body: Body): Value {
    const indices =
      address.kind === "own" ? this.position : address.indices.map((index) => body.value(index));
    return elementPointer(this.frame, address.plane, writing, body.value(address.layer), indices);
  }

  private messageWords({ message }: Site, body: Body): Value[] {
    return message.values.map((value) => this.arithmetic.toWord(value.type, body.value(value)));
  }
}
