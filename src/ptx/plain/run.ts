/** A thread's run of cells, taken at once: all loads come first and all stores last, and cells share what they read. */
import type { CellExpression, Expression, Kernel, Neighbour, Plane, Statement } from "../../ir/ir.ts";
import { neighboursIn } from "../../ir/plane-uses.ts";
import { expressionsOf, forEachStatement, operandsOf } from "../../ir/walk.ts";
import { HEADER } from "../../llvm/abi.ts";
import { Body, type Check, type Operation } from "../../llvm/body.ts";
import { elementPointer, type KernelFrame } from "../../llvm/frame.ts";
import { PlainCell, reductionIdentity } from "../../llvm/plain-cell.ts";
import { rowAccessesIn, type RowAddress } from "../../llvm/row-accesses.ts";
import type { Block, Unit, Value } from "../../llvm/unit.ts";
import { BYTES, type ScalarType } from "../../numeric/scalar.ts";
import type { Device } from "../device.ts";
import { loadCells, storeCellsIf } from "../packets.ts";
import { isChoice, withChoices } from "./choices.ts";
import { Elements } from "./elements.ts";
import { IN_PART, phasesOf, type Phases } from "./phases.ts";
import type { Share } from "./threads.ts";
import type { OnTerms } from "./totals.ts";

interface RunStore {
  readonly type: ScalarType;
  readonly pointer: Value;
  readonly values: readonly Value[];
  readonly isWide: boolean;
}

export class Run {
  private readonly unit: Unit;
  private readonly kernel: Kernel;
  private readonly phases: Phases;
  private readonly elements: Elements;
  private readonly cells: readonly { readonly surroundings: RunCell; readonly body: Body }[];
  private readonly done: Block;
  private readonly inRows: ReadonlyMap<Statement, RowAddress>;

  /** Emits what is done once for the share. */
  constructor(
    private readonly device: Device,
    private readonly frame: KernelFrame,
    share: Share,
    written: readonly Statement[],
  ) {
    const { threadCells } = frame.layout;
    const kernel = { ...frame.layout.kernel, body: written };
    const [{ run, walks }, { first }] = [threadCells, share];
    this.unit = device.unit;
    this.kernel = kernel;
    // Several cells do better to load both sides of a choice, in wide accesses.
    const chosen = run === 1 ? withChoices(kernel) : undefined;
    const statements = chosen ?? kernel.body;
    this.phases = phasesOf(statements, walks ? first.length - 1 : undefined, run > 1);
    const reads = { all: neighboursIn(kernel), early: earlyReadsOf(statements, chosen !== undefined) };
    this.elements = new Elements(device, frame, reads, share);
    this.done = this.unit.block("endrun");

    const { steady, byPosition, rest } = this.phases;
    const whole = [...steady, ...byPosition, ...rest];
    this.inRows = rowAccessesIn(whole);
    const ofCells = withSitesOf(whole, frame);
    this.cells = Array.from({ length: run }, (_, n) => {
      const surroundings = new RunCell(ofCells, this.done, this.elements, n, chosen !== undefined);
      surroundings.position = this.positionOf(first, n);
      const body = new Body(frame.library, whole, surroundings);
      body.emit(steady);
      return { surroundings, body };
    });
  }

  /** Once, for the row where the run's lowest cell is `first`. */
  emit(first: readonly Value[], onTerms: OnTerms): void {
    const { unit, kernel, cells, phases } = this;
    const { arithmetic } = this.device;
    // A bare reduction has no statement to give it a line.
    if (this.frame.library.debug && !kernel.body.some(({ source }) => source)) unit.comeFrom(kernel.span);
    const inPart = cells.map((_, n) => this.isInPart(first, n));
    this.elements.enter(first);
    cells.forEach(({ surroundings, body }, n) => {
      surroundings.position = this.positionOf(first, n);
      body.bind(IN_PART, inPart[n]);
    });
    // Cell after cell would keep all that was loaded in registers across the first cell's branches.
    const stores: RunStore[] = [];
    for (const statement of [...phases.byPosition, ...phases.rest]) {
      const row = this.inRows.get(statement);
      if (row && statement.kind === "store")
        stores.push(this.storeOf(row.plane, this.pointerInto(row, first, true), statement.value));
      else if (row && statement.kind === "load") {
        const loaded = loadCells(
          this.device,
          row.plane.type,
          this.pointerInto(row, first, false),
          cells.length,
        );
        cells.forEach(({ body }, n) => body.set(statement.target, loaded[n]));
      } else for (const { body } of cells) body.emit([statement]);
    }
    for (const output of kernel.outputs)
      stores.push(this.storeOf(output.plane, this.elements.destination(output), output.value));
    this.store(stores, inPart);
    onTerms(
      cells.map(({ body }, n) =>
        kernel.reductions.map((reduction) =>
          arithmetic.select(inPart[n], body.value(reduction.term), reductionIdentity(arithmetic, reduction)),
        ),
      ),
    );
    unit.continueAt(this.done);
  }

  /** Rows are padded, so one that has an element for any cell of the run has room for all. */
  private pointerInto({ plane, layer, indices }: RowAddress, [x]: readonly Value[], writing: boolean): Value {
    const [{ body }] = this.cells;
    const others = indices.slice(1).map((index) => body.value(index));
    return elementPointer(this.frame, plane, writing, body.value(layer), [x, ...others]);
  }

  private storeOf({ type }: Plane, pointer: Value, value: Expression): RunStore {
    const values = this.cells.map(({ body }) => body.value(value));
    return { type, pointer, values, isWide: values.length > 1 && values.length * BYTES[type] >= 4 };
  }

  private store(stores: readonly RunStore[], inPart: readonly Value[]): void {
    const { device, unit } = this;
    const { builder } = unit;
    const oneByOne = (some: typeof stores): void =>
      inPart.forEach((isInPart, n) =>
        unit.when(isInPart, () => {
          for (const { type, pointer, values } of some)
            device.global.store(type, device.global.advance(type, pointer, n), values[n]);
        }),
      );
    const [wide, narrow] = [true, false].map((wanted) => stores.filter(({ isWide }) => isWide === wanted));
    const isWhole = builder.CreateAnd(inPart[0], inPart.at(-1)!);
    for (const { type, pointer, values } of wide) storeCellsIf(device, isWhole, type, pointer, values);
    if (wide.length > 0) unit.when(builder.CreateNot(isWhole), () => oneByOne(wide));
    if (narrow.length > 0) oneByOne(narrow);
  }

  private isInPart([x]: readonly Value[], cell: number): Value {
    const { builder, int } = this.unit;
    if (this.frame.layout.threadCells.run === 1) return builder.getTrue();
    const [low, high] = this.part();
    return int.within(int.add(x, cell), low, int.subtract(high, low));
  }

  /** A cell outside the part may pose as the nearest inside, whose checks and gathers it can safely repeat. */
  private positionOf(first: readonly Value[], cell: number): readonly Value[] {
    const { int } = this.unit;
    const x = int.add(first[0], cell);
    if (this.frame.layout.threadCells.run === 1 || !this.phases.trustsPosition) return first.with(0, x);
    const [low, high] = this.part();
    return first.with(0, int.max(low, int.min(x, int.subtract(high, 1))));
  }

  private part(): readonly Value[] {
    return [HEADER.low, HEADER.high].map((bound) => this.unit.int.of(this.frame.word(bound)));
  }
}

/** The checks of a reworded body are in their old order, and report as the old ones. */
function withSitesOf(body: readonly Statement[], frame: KernelFrame): KernelFrame {
  const [old, made] = [frame.layout.kernel.body, body].map((statements) => {
    const checks: Check[] = [];
    forEachStatement(statements, (statement) => statement.kind === "check" && checks.push(statement));
    return checks;
  });
  const sites = new Map(made.map((check, n) => [check, frame.program.sites.get(old[n])!]));
  return { ...frame, program: { ...frame.program, sites } };
}

/** The reads that every cell makes, and those under an `if` whose layer comes from memory anyway. */
function earlyReadsOf(body: readonly Statement[], hasChoices: boolean): readonly Neighbour[] {
  const within = (part: Expression): readonly Neighbour[] => {
    if (part.kind === "neighbour") return [part];
    return hasChoices && isChoice(part) ? within(part.condition) : operandsOf(part).flatMap(within);
  };
  const readsOf = (statement: Statement): readonly Neighbour[] => expressionsOf(statement).flatMap(within);
  const layers = new Map(body.flatMap(readsOf).map(({ plane }) => [plane, new Set<number>()]));
  for (const { plane, layer } of body.flatMap(readsOf)) layers.get(plane)!.add(layer);
  const reads: Neighbour[] = [];
  forEachStatement(body, (statement) => reads.push(...readsOf(statement)));
  return reads.filter(({ plane, layer }) => layers.get(plane)?.has(layer));
}

class RunCell extends PlainCell {
  declare position: readonly Value[];

  constructor(
    frame: KernelFrame,
    done: Block,
    private readonly elements: Elements,
    private readonly column: number,
    private readonly hasChoices: boolean,
  ) {
    super(frame, [], done);
  }

  override cell(expression: CellExpression): Value {
    if (expression.kind === "neighbour") return this.elements.read(expression, this.column);
    const isSettled = expression.kind === "outside" && expression.axis > 0 && this.elements.isInterior;
    return isSettled ? this.unit.builder.getFalse() : super.cell(expression);
  }

  override operation(operation: Operation, body: Body): Value | undefined {
    if (!this.hasChoices || !isChoice(operation)) return super.operation(operation, body);
    return this.elements.readEither(body.value(operation.condition), operation.then, operation.otherwise);
  }
}
