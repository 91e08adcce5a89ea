/** Emits one stage of one step for one of a thread's cells, with its neighbours taken from registers. */
import type { CellExpression, Expression, Neighbour, Variable } from "../../ir/ir.ts";
import { isStrided } from "../../ir/parts.ts";
import type { PlanNode } from "../../ir/sweep/plan.ts";
import { STRIDES, VIEW } from "../../llvm/abi.ts";
import { Body, type PlaneAddress, type Surroundings } from "../../llvm/body.ts";
import { emitOutside } from "../../llvm/edges.ts";
import { reductionIdentity } from "../../llvm/plain-cell.ts";
import { llvm, type Value } from "../../llvm/unit.ts";
import { divideWithoutCall } from "../division.ts";
import type { Doubts } from "./doubts.ts";
import type { NodeCode } from "./partials.ts";
import type { Places } from "./places.ts";
import type { Results } from "./results.ts";
import { sideOf } from "./shape.ts";
import type { Cell, Tile } from "./tile.ts";
import type { Windows } from "./windows.ts";

export interface CellResult {
  readonly outputs: readonly Value[];
  /** A cell outside the part gives each reduction's identity. */
  readonly terms: readonly Value[];
}

export class StageCell {
  private readonly tile: Tile;
  private readonly code: NodeCode;
  /** The reads and partial results that the body uses. */
  private prepared?: ReadonlyMap<Expression, Value>;
  private keptValues?: readonly Value[];
  private wrapped?: readonly Value[];

  constructor(
    private places: Places,
    private readonly windows: Windows,
    private readonly results: Results,
    private readonly node: PlanNode,
    private readonly cell: Cell,
    private readonly streamRow: Value,
    private readonly doubts?: Doubts,
  ) {
    this.tile = places.tile;
    this.code = this.tile.tiling.code.get(node)!;
  }

  /** Shuffles take the whole block, so this comes before any branch. */
  prepare(): void {
    if (this.prepared) return;
    const values = (this.prepared = new Map<Expression, Value>());
    for (const { item, lead } of this.code.reads) if (lead === 0) values.set(item, this.read(item, [], 0));
    for (const name of this.code.late) values.set(name, this.partial(name, 0));
  }

  /** What a cell outside the part gives. */
  idle(): CellResult {
    const { arithmetic } = this.tile.device;
    const terms = this.node.stage.kernel.reductions.map((reduction) =>
      reductionIdentity(arithmetic, reduction),
    );
    return { outputs: this.kept(), terms };
  }

  /** `near` may stand for the places within a branch. */
  emit(near = this.places): CellResult {
    const { node, tile } = this;
    const { unit, arithmetic } = tile.device;
    const { kernel } = node.stage;
    this.prepare();
    if (near !== this.places) [this.places, this.wrapped] = [near, undefined];
    const guarded = this.code.guard === "branch";
    const conditions = this.conditions(guarded);
    const results = [
      ...kernel.outputs.map(({ value }) => value),
      ...kernel.reductions.map(({ term }) => term),
    ];
    const split = (values: readonly Value[]): CellResult => ({
      outputs: values.slice(0, kernel.outputs.length),
      terms: values.slice(kernel.outputs.length),
    });
    if (!guarded && conditions.length === 0) return split(this.run(results));
    const idle = this.idle();
    const otherwise = [...idle.outputs, ...idle.terms];
    const active = tile.all(...conditions);
    if (!guarded)
      return split(this.run(results).map((value, n) => arithmetic.select(active, value, otherwise[n])));

    const slots = otherwise.map((value) => unit.slot(value));
    const done = unit.block("endcell");
    const fail = (): void => {
      this.results.fail(this.places, this.cell, this.streamRow);
      unit.jump(done);
    };
    unit.when(active, () =>
      this.run(results, fail).forEach((value, n) => unit.builder.CreateStore(value, slots[n])),
    );
    unit.continueAt(done);
    return split(slots.map((slot) => unit.read(slot)));
  }

  private get position(): readonly Value[] {
    return (this.wrapped ??= this.places.position(this.cell, this.streamRow));
  }

  /** The position that the stage's code sees. The part is not empty. */
  private get shownPosition(): readonly Value[] {
    const { tile, places } = this;
    const { int } = tile;
    const { stage, step } = this.node;
    if (this.code.guard !== "nearest" || places.interior) return this.position;
    return this.position.map((index, axis) => {
      const range = stage.part[axis];
      const [low, high] = range
        ? [range.low, range.high].map((bound) => tile.argument(bound, step))
        : [0, int.add(tile.cells[axis], Number(stage.kernel.stagger[axis]))];
      return int.max(int.min(index, int.add(high, -1)), low);
    });
  }

  private kept(): readonly Value[] {
    const { node } = this;
    if (node.kept.length > 0)
      return (this.keptValues ??= node.kept.map(({ signal }) =>
        this.windows.get(signal, node.lag - signal.lag, this.cell),
      ));
    return node.outputs.map(({ type }) => llvm.Constant.getNullValue(this.tile.device.arithmetic.type(type)));
  }

  /** For the cell to run. One beyond the site may compute garbage, unless that would be reduced or is `guarded`. */
  private conditions(guarded: boolean): readonly Value[] {
    const { tile, position } = this;
    const { int } = tile;
    const { stage, step } = this.node;
    const { interior } = this.places;
    return stage.part.flatMap((range, axis) => {
      if (!range) {
        const { stagger, reductions } = stage.kernel;
        const mayBeInSeam = !interior && tile.tiling.plan.seams[axis] && !stagger[axis];
        const matters = guarded
          ? mayBeInSeam || this.places.mayStray(axis)
          : mayBeInSeam && reductions.length > 0;
        return matters
          ? [int.within(position[axis], 0, int.add(tile.cells[axis], Number(stagger[axis])))]
          : [];
      }
      const [low, high, stride] = [range.low, range.high, range.step].map((bound) =>
        tile.argument(bound, step),
      );
      const inRange = interior ? [] : [int.atMost(low, position[axis]), int.less(position[axis], high)];
      if (!isStrided(range)) return inRange;
      const phase = tile.device.arithmetic.binary("%", "unsigned", int.subtract(position[axis], low), stride);
      return [...inRange, int.equal(phase, 0)];
    });
  }

  /** As a use sees it that comes `lead` turns before the node's own. */
  private partial(name: Variable, lead: number): Value {
    const { tile, node, cell } = this;
    const early = this.code.partials.get(name)!;
    const compute = (): Value =>
      new Body(tile.device.library, [], {
        capture: (other) =>
          this.code.partials.has(other) ? this.partial(other, early.lead) : tile.argument(other, node.step),
        cell: (part) =>
          part.kind === "neighbour" ? this.read(part, [], early.lead) : this.locate(part, this.shownPosition),
      }).value(early.item);
    const key = [
      "partial",
      tile.tiling.plan.nodes.indexOf(node),
      [...this.code.partials.keys()].indexOf(name),
      cell.row,
      cell.column,
    ];
    return this.windows.history.get(
      key.join(" "),
      early.lead - lead,
      tile.device.arithmetic.type(name.type),
      { now: compute },
    );
  }

  /** `distances` has been settled for the first axes. */
  private read(read: Neighbour, distances: readonly number[], lead: number): Value {
    const { tile, node, cell } = this;
    const { signal, edgeCases } = node.reads.get(read)!;
    const { stream } = tile.tiling.plan;
    const axis = distances.length;
    if (axis === tile.rank) {
      const age = node.lag - lead - signal.lag - (tile.rank > 1 ? distances[stream] : 0);
      return this.windows.get(signal, age, {
        column: cell.column + distances[0],
        row: cell.row + (tile.rank === 3 ? distances[sideOf({ stream })] : 0),
      });
    }
    const usual = this.read(read, [...distances, read.offsets[axis]], lead);
    return (this.places.interior ? [] : edgeCases[axis]).reduce((otherwise, { edge, index, distance }) => {
      const here = tile.int.equal(
        this.position[axis],
        edge === "low" ? index : tile.int.add(tile.cells[axis], index),
      );
      return tile.device.arithmetic.select(here, this.read(read, [...distances, distance], lead), otherwise);
    }, usual);
  }

  private run(results: readonly Expression[], fail?: () => void): Value[] {
    const { tile, node, shownPosition: position } = this;
    const surroundings: Surroundings = {
      capture: (variable) => this.prepared!.get(variable) ?? tile.argument(variable, node.step),
      cell: (expression) =>
        expression.kind === "neighbour" ? this.prepared!.get(expression)! : this.locate(expression, position),
      load: (from, body) => tile.device.global.load(from.plane.type, this.pointerTo(from, body)),
      store: (to, { value }, body) => this.trace(to, body.value(value), body),
      operation:
        this.doubts?.divisionFor(node, this.cell, this.streamRow) ??
        (tile.tiling.shape.division === "native" ? undefined : divideWithoutCall),
      fail,
    };
    const code = (this.places.interior && tile.tiling.sponges.get(node)) || this.code;
    const body = new Body(tile.device.library, code.body, surroundings);
    body.emit();
    return results.map((result) => body.value(result));
  }

  private locate(expression: Exclude<CellExpression, Neighbour>, position: readonly Value[]): Value {
    const { int, device, cells } = this.tile;
    const { axis } = expression;
    if (expression.kind === "position") return position[axis] ?? int.of(0);
    if (this.places.interior) return device.unit.builder.getFalse();
    return emitOutside(device.arithmetic, { ...expression, position: position[axis], cells: cells[axis] });
  }

  private trace(to: PlaneAddress, value: Value, body: Body): void {
    const { tile, cell, streamRow } = this;
    const { unit, global } = tile.device;
    const owned = tile.all(...this.places.owned(cell, streamRow));
    unit.when(owned, () => global.store(to.plane.type, this.pointerTo(to, body), value));
  }

  private pointerTo(from: PlaneAddress, body: Body): Value {
    if (from.kind !== "element") throw new Error("a stage reaches its own element through its outputs");
    const { tile } = this;
    const { long } = tile;
    const { global } = tile.device;
    const [x, ...others] = from.indices.map((index) => body.value(index));
    const offset = long.add(
      long.multiply(body.value(from.layer), tile.viewWord(from.plane, VIEW.layerStride)),
      ...others.map((index, n) => long.multiply(index, tile.viewWord(from.plane, STRIDES[n]))),
      x,
    );
    return global.pointer(from.plane.type, tile.viewWord(from.plane, VIEW.address), offset);
  }
}
