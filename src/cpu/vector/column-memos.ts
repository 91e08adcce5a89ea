/**
 * An index such as `(i + n - 1) / 2 % m` is the same in every row, and takes longer to work out than its loads do. So
 * a box keeps on its stack, for each vector of columns, what a strided load made of the index in an earlier row.
 */
import { StableValues } from "../../ir/analysis/stable-values.ts";
import type { Address, Element, Expression, Statement } from "../../ir/ir.ts";
import { capturesOf, forEachStatement, operandsOf } from "../../ir/walk.ts";
import type { Value } from "../../llvm/unit.ts";
import type { Box } from "../box.ts";
import type { Shapes } from "../shapes.ts";
import type { Lanes } from "./lanes.ts";
import type { Placement, Recall } from "./strided-loads.ts";

/** The vectors of a longer row take one another's entries. */
const ENTRIES = 256;
const MOST_MEMOS = 8;

/** Arrays on the stack. `columns` holds the x for which each entry was made, or −1. */
interface Memo {
  readonly columns: Value;
  readonly starts: Value;
  readonly offsets: Value;
}

/** For one vector of cells. */
export type Recaller = (address: Address) => Recall | undefined;

export class ColumnMemos {
  private readonly memos = new Map<Address, Memo>();
  /** Of the loads that every cell makes. */
  private readonly certain = new Set<Address>();

  /** At the start of the box. */
  constructor(
    private readonly box: Box,
    private readonly lanes: Lanes,
    shapes: Shapes,
  ) {
    const { kernel } = box.layout;
    const loads: Element[] = [];
    forEachStatement(kernel.body, (statement: Statement) => {
      if (statement.kind !== "load" || statement.from.kind !== "element") return;
      loads.push(statement.from);
      if (kernel.body.includes(statement)) this.certain.add(statement.from);
    });
    if (loads.length === 0 || kernel.grid.size.length < 2) return;

    const values = new StableValues({ parameters: capturesOf(kernel), body: kernel.body });
    const verdicts = new Map<Expression, boolean>();
    const isSameInRows = (part: Expression): boolean => {
      if (!verdicts.has(part)) verdicts.set(part, judge(part));
      return verdicts.get(part)!;
    };
    const judge = (part: Expression): boolean => {
      if (part.kind === "position") return part.axis === 0;
      if (part.kind === "neighbour" || part.kind === "outside") return false;
      if (part.kind !== "variable") return operandsOf(part).every(isSameInRows);
      if (!shapes.variables.has(part)) return true;
      const definition = values.definitionOf(part);
      return shapes.fixed.has(part) && definition !== part && isSameInRows(definition);
    };
    const grids = loads.map(({ plane }) => plane.grid);
    const byIndex = new Map<string, Memo>();
    for (const load of loads) {
      const [index] = load.indices;
      if (index.kind === "position" || !isSameInRows(index)) continue;
      if (index.kind === "variable" && shapes.variables.get(index) !== "varying") continue;
      const key = [values.keyOf(index), grids.indexOf(load.plane.grid)].join();
      if (!byIndex.has(key) && byIndex.size < MOST_MEMOS) byIndex.set(key, this.newMemo());
      if (byIndex.has(key)) this.memos.set(load, byIndex.get(key)!);
    }
  }

  /** For the cells from `x`, an `i64`, on. */
  at(x: Value): Recaller {
    const known = new Map<Memo, Placement>();
    return (address) => {
      const memo = this.memos.get(address);
      if (!memo) return undefined;
      return (place) => {
        const placement = known.get(memo) ?? this.recall(memo, x, place);
        if (this.certain.has(address)) known.set(memo, placement);
        return placement;
      };
    };
  }

  private newMemo(): Memo {
    const { lanes } = this;
    const { unit, vector, memory } = lanes;
    const columns = unit.allocaArray(unit.i32, ENTRIES);
    unit.count(unit.int64(0), unit.int64(ENTRIES), unit.int64(lanes.count), (entry) =>
      lanes.store("int", memory.advance("int", columns, entry), vector.constant("int", -1)),
    );
    const offsets = lanes.firstOf("int", unit.allocaArray(vector.type("int"), ENTRIES));
    return { columns, starts: unit.allocaArray(unit.i32, ENTRIES), offsets };
  }

  /** LLVM moves the index's arithmetic into the branch that makes an entry, since nothing else uses it. */
  private recall(memo: Memo, x: Value, place: () => Placement): Placement {
    const { box, lanes } = this;
    const { unit, memory } = lanes;
    const { long } = unit;
    const entry = long.and(long.divide(x, lanes.count), ENTRIES - 1);
    const [column, start] = [memo.columns, memo.starts].map((first) => memory.advance("int", first, entry));
    const offsets = memory.advance("int", memo.offsets, long.multiply(entry, lanes.count));
    unit.seldom(unit.builder.CreateICmpNE(memory.load("int", column), box.toInt(x)), () => {
      const placement = place();
      memory.store("int", column, box.toInt(x));
      memory.store("int", start, placement.start);
      lanes.store("int", offsets, placement.offsets);
    });
    return { start: memory.load("int", start), offsets: lanes.load("int", offsets) };
  }
}
