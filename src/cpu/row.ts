/** The addressing of one row of cells, worked out before the loop along it. */
import type { Neighbour, Output, Plane } from "../ir/ir.ts";
import { emitRuledIndex } from "../llvm/edges.ts";
import { cellsAlong, elementPointer } from "../llvm/frame.ts";
import type { Value } from "../llvm/unit.ts";
import type { Box } from "./box.ts";

function remembered<Key>(known: Map<Key, Value>, key: Key, compute: () => Value): Value {
  if (!known.has(key)) known.set(key, compute());
  return known.get(key)!;
}

export class Row {
  /** y and then z, as `i32`s. */
  readonly position: readonly Value[];
  private readonly ruledIndices = new Map<string, Value>();
  private readonly readStarts = new Map<Neighbour, Value>();
  private readonly writeStarts = new Map<Output, Value>();

  constructor(
    private readonly box: Box,
    readonly indices: readonly Value[],
    neighbours: readonly Neighbour[],
  ) {
    this.position = indices.map((index) => box.toInt(index));
    const starts = new Map<string, Value>();
    for (const neighbour of neighbours) {
      const { plane, layer, offsets, rules } = neighbour;
      const key = [box.layout.readViews.get(plane), layer, offsets.slice(1), rules.slice(1)].join();
      const ruled = this.position.map((_, n) => this.ruledIndex(neighbour, n + 1));
      this.readStarts.set(
        neighbour,
        remembered(starts, key, () => this.start(plane, false, layer, ruled)),
      );
    }
    for (const output of box.layout.kernel.outputs)
      this.writeStarts.set(output, this.start(output.plane, true, output.layer, this.position));
  }

  /** Points to column 0 of the row that is read. */
  source(neighbour: Neighbour): Value {
    return this.readStarts.get(neighbour)!;
  }

  destination(output: Output): Value {
    return this.writeStarts.get(output)!;
  }

  private start(plane: Plane, writing: boolean, layer: number, position: readonly Value[]): Value {
    const { unit } = this.box;
    return elementPointer(this.box, plane, writing, unit.int32(layer), [unit.int32(0), ...position]);
  }

  private ruledIndex({ plane, offsets, rules }: Neighbour, axis: number): Value {
    const { box } = this;
    const [position, offset, rule] = [this.position[axis - 1], offsets[axis], rules[axis]];
    const staggered = plane.stagger[axis];
    if (offset === 0 && rule === "inside" && (staggered || !box.layout.kernel.stagger[axis])) return position;
    return remembered(this.ruledIndices, [axis, offset, rule, staggered].join(), () =>
      emitRuledIndex(box.scalar, { position, offset, staggered, cells: cellsAlong(box, axis) }, rule),
    );
  }
}
