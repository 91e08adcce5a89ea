/**
 * A kernel in vectors of cells along x. Every vector starts at a multiple of its length, so stores are
 * aligned and the four columns of a sum's leaf lie in one vector. A row is
 *
 *     general … | interior interior interior … | general …
 *
 * where the general code masks the lanes outside the box and applies the edge rules, and the interior code
 * does neither.
 */
import { cellsAlong } from "../llvm/frame.ts";
import { combineTerms, reductionIdentity } from "../llvm/plain-cell.ts";
import type { Unit, Value } from "../llvm/unit.ts";
import type { ScalarType } from "../numeric/scalar.ts";
import { splitReductions, type Box } from "./box.ts";
import { EdgeColumns } from "./edge-columns.ts";
import { footprintOf, type Footprint } from "./footprint.ts";
import type { Lanes } from "./lanes.ts";
import { Lattice } from "./lattice.ts";
import type { VectorPlan } from "./plan.ts";
import { Row } from "./row.ts";
import { emitVectorCells, type VectorFrame } from "./vector-cells.ts";
import type { VectorLibrary } from "./vector-library.ts";

/** From `start` up to `end`, as `i64`s. */
interface Stretch {
  readonly start: Value;
  readonly end: Value;
}

export function emitVectorBox(box: Box, library: VectorLibrary, plan: VectorPlan): void {
  new VectorBox(box, library, plan).emit();
}

class VectorBox {
  private readonly unit: Unit;
  private readonly lanes: Lanes;
  private readonly footprint: Footprint;
  private readonly frame: VectorFrame;
  /** By the place of each reduction that is no sum: a slot with every lane's running value. */
  private readonly running: ReadonlyMap<number, Value>;

  constructor(
    private readonly box: Box,
    library: VectorLibrary,
    plan: VectorPlan,
  ) {
    const { unit } = box;
    const { lanes } = library;
    const { reductions } = box.layout.kernel;
    this.unit = unit;
    this.lanes = lanes;
    this.footprint = footprintOf(box.layout.kernel);
    const edges = new EdgeColumns(box, lanes, this.footprint.neighbours);
    this.frame = { box, library, plan, edges };
    const { totals } = splitReductions(reductions);
    this.running = new Map(totals.map((n) => [n, unit.slot(reductionIdentity(lanes.vector, reductions[n]))]));
  }

  emit(): void {
    const { box, unit, lanes } = this;
    const first = this.alignDown(box.low(0));
    const interior = this.frame.plan.interior && this.interiorColumns();
    const lattice = box.layout.strided[0] ? new Lattice(box, lanes, first) : undefined;
    box.forEachRow((indices) => {
      const row = new Row(box, indices, this.footprint.neighbours);
      if (interior) return this.emitSplitRow(row, first, interior);
      lattice?.restart();
      unit.count(first, box.high(0), unit.int64(lanes.count), (x) => {
        if (!lattice) return this.emitCells(row, x, this.withinBox(x));
        const mask = unit.builder.CreateAnd(this.withinBox(x), lattice.next());
        unit.when(lanes.any(mask), () => this.emitCells(row, x, mask));
      });
    });
    for (const [n, slot] of this.running) {
      const { operator, term } = box.layout.kernel.reductions[n];
      const operation = operator === "max" ? "smax" : operator === "or" ? "or" : "add";
      box.addToTotal(n, lanes.reduce(operation, term.type as ScalarType, unit.read(slot)));
    }
    unit.builder.CreateRetVoid();
  }

  /** One loop serves both ends of the row, so that there is a single copy of the general code. */
  private emitSplitRow(row: Row, first: Value, interior: Stretch): void {
    const { box, unit, lanes } = this;
    const { builder } = unit;
    const stride = unit.int64(lanes.count);
    const start = builder.CreateSelect(this.isInteriorRow(row), interior.start, box.high(0));
    const next = unit.slot(first);
    const [turn, done] = [unit.block("vector"), unit.block("endrow")];
    unit.continueAt(turn);
    const x = unit.read(next);
    unit.when(
      builder.CreateICmpEQ(x, start),
      () => {
        unit.count(start, interior.end, stride, (inner) => this.emitCells(row, inner));
        builder.CreateStore(interior.end, next);
      },
      () => {
        this.emitCells(row, x, this.withinBox(x));
        builder.CreateStore(builder.CreateAdd(x, stride), next);
      },
    );
    builder.CreateCondBr(builder.CreateICmpSLT(unit.read(next), box.high(0)), turn, done);
    unit.enter(done);
  }

  private emitCells(row: Row, x: Value, mask?: Value): void {
    emitVectorCells(this.frame, row, x, mask, (terms) => this.addTerms(terms, row, x, mask));
  }

  private addTerms(terms: readonly Value[], row: Row, x: Value, mask?: Value): void {
    const { box, unit, lanes } = this;
    const { vector } = lanes;
    let sums = 0;
    box.layout.kernel.reductions.forEach((reduction, n) => {
      const term = mask ? vector.select(mask, terms[n], reductionIdentity(vector, reduction)) : terms[n];
      const slot = this.running.get(n);
      if (slot) unit.builder.CreateStore(combineTerms(vector, reduction, unit.read(slot), term), slot);
      else lanes.addQuads(box.leaf(sums++, x, row.indices), term);
    });
  }

  /**
   * The whole vectors that lie in the box and meet no edge. If there are none, it starts where no vector
   * does.
   */
  private interiorColumns(): Stretch {
    const { box, unit } = this;
    const { builder } = unit;
    const clear = this.clearOfEdges(0);
    const low = box.scalar.binary("max", "long", box.low(0), clear.start);
    const start = this.alignDown(builder.CreateAdd(low, unit.int64(this.lanes.count - 1)));
    const end = this.alignDown(box.scalar.binary("min", "long", box.high(0), clear.end));
    return { start: builder.CreateSelect(builder.CreateICmpSLT(start, end), start, box.high(0)), end };
  }

  private isInteriorRow({ indices }: Row): Value {
    const { builder } = this.unit;
    return indices.reduce((isInterior: Value, index, n) => {
      const { start, end } = this.clearOfEdges(n + 1);
      const isClear = builder.CreateAnd(
        builder.CreateICmpSGE(index, start),
        builder.CreateICmpSLT(index, end),
      );
      return builder.CreateAnd(isInterior, isClear);
    }, builder.getTrue());
  }

  private clearOfEdges(axis: number): Stretch {
    const { box, unit } = this;
    const { before, after } = this.footprint.margins[axis];
    const cells = box.scalar.convert("int", "long", cellsAlong(box, axis));
    return { start: unit.int64(before), end: unit.builder.CreateSub(cells, unit.int64(after)) };
  }

  private withinBox(x: Value): Value {
    const { box, lanes } = this;
    const fromLow = (column: Value): Value => box.toInt(this.unit.builder.CreateSub(column, box.low(0)));
    return lanes.vector.compare(
      "<",
      "unsigned",
      lanes.countFrom(fromLow(x)),
      lanes.splat("int", fromLow(box.high(0))),
    );
  }

  private alignDown(column: Value): Value {
    return this.unit.builder.CreateAnd(column, this.unit.int64(-this.lanes.count));
  }
}
