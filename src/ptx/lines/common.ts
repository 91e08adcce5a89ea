/** The inputs of a recurrence that all lines share, such as `pivot[k]`. One helping thread makes those of each cell. */
import { scalarTypeOf } from "../../ir/build.ts";
import type { Node } from "../../ir/lines/dataflow.ts";
import type { LegPlan } from "../../ir/lines/plan.ts";
import type { Value } from "../../llvm/unit.ts";
import type { Bundle, Chunk, Stretch } from "./bundle.ts";
import { compute } from "./work.ts";

export class Common {
  private readonly inputs: readonly Node[];
  /** For each of their loads: what holds its value from one turn to the next. */
  private readonly slots: ReadonlyMap<Node, Value>;

  constructor(
    private readonly bundle: Bundle,
    private readonly leg: LegPlan,
    private readonly middle: Stretch,
  ) {
    const { unit, device } = bundle;
    this.inputs = leg.inputs.filter((node) => leg.columnsIn.get(node)!.kind === "common");
    const loads = leg.flow.slice(this.inputs).filter(({ load }) => load);
    this.slots = new Map(loads.map((node) => [node, unit.alloca(device.arithmetic.type(node.target.type))]));
  }

  start(chunk: Chunk): void {
    const { bundle, leg, slots } = this;
    this.atOwnCell(chunk, (position) => {
      const valueOf = compute(bundle.frame, position, leg.flow.slice([...slots.keys()]), new Map());
      for (const [node, slot] of slots) bundle.unit.builder.CreateStore(valueOf(node), slot);
    });
  }

  fill(chunk: Chunk): void {
    const { bundle, leg, inputs } = this;
    const { unit, frame, device } = bundle;
    this.atOwnCell(chunk, (position, cell) => {
      const loaded = new Map([...this.slots].map(([node, slot]) => [node, unit.read(slot)]));
      const valueOf = compute(frame, position, leg.flow.slice(inputs), loaded);
      const entries = bundle.entries(chunk, cell, unit.int.of(0));
      for (const node of inputs) {
        const type = scalarTypeOf(node.target);
        device.shared.store(type, entries(leg.columnsIn.get(node)!, type, 0), valueOf(node));
      }
    });
  }

  private atOwnCell(chunk: Chunk, emit: (position: readonly Value[], cell: Value) => void): void {
    if (this.inputs.length === 0) return;
    const { bundle, middle } = this;
    const { unit, shape } = bundle;
    const { int } = unit;
    const cell = int.subtract(bundle.thread, bundle.device.lanes);
    const index = bundle.nearestIn(middle, int.add(chunk.start, cell));
    unit.when(int.below(cell, shape.chunk), () =>
      emit(bundle.line(int.of(0)).position.with(shape.axis, index), cell),
    );
  }
}
