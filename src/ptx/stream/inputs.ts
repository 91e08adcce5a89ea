/** Loads the rows of a memory pass's inputs, some turns before their use, and keeps them for as long as they are read. */
import { readsOf, type InputSource, type PlanNode, type Signal } from "../../ir/sweep/plan.ts";
import { VIEW } from "../../llvm/abi.ts";
import type { Value } from "../../llvm/unit.ts";
import { cellsPerWord, wordType } from "../packet-sizes.ts";
import { unpackCell } from "../packets.ts";
import type { History } from "./history.ts";
import { confiningStagesOf, loadsOf, type Load } from "./loads.ts";
import { heldType, type Places } from "./places.ts";
import type { Cell, Tile } from "./tile.ts";
import { usesOf } from "./uses.ts";

export class Inputs {
  private readonly tile: Tile;
  private readonly loads: readonly Load[];
  /** The words that this turn has loaded. */
  private readonly issued = new Map<Load, readonly Value[]>();
  /** By load and turns before the first. */
  private readonly early = new Map<string, readonly Value[]>();

  /** `turn` gives the running turn of the stream. */
  constructor(
    private readonly places: Places,
    private readonly history: History,
    private readonly firstTurn: Value,
    private readonly turn: () => Value,
  ) {
    this.tile = places.tile;
    const { plan, shape, loads } = this.tile.tiling;
    this.loads = places.interior ? loads : loadsOf(plan, shape, usesOf(this.tile.tiling, false));
  }

  /** Starts the loads for a later turn, before anything that could delay them. */
  beginTurn(): void {
    const { tile, places } = this;
    const { cacheAhead } = tile.tiling.shape;
    this.issued.clear();
    for (const load of this.loads.filter(({ leads }) => leads)) {
      this.issue(load);
      if (cacheAhead === 0) continue;
      const { plane, layer } = load.signal.source as InputSource;
      const streamRow = tile.int.add(this.rowOf(load, this.turn()), cacheAhead);
      places.prefetch(tile.viewWord(plane, VIEW.address), plane, layer, load.cell, load.columns, streamRow);
    }
  }

  /** Starts together the loads of confined planes that these nodes need, so that the warp waits only once. */
  expect(nodes: readonly PlanNode[]): void {
    const signals = new Set(nodes.flatMap(readsOf).map(({ signal }) => signal));
    for (const load of this.loads)
      if (signals.has(load.signal) && confiningStagesOf(this.tile.tiling.plan, load.signal)) this.issue(load);
  }

  held(signal: Signal, age: number, cell: Cell): Value {
    const { device, tiling, int } = this.tile;
    const index = this.loads.findIndex(
      (load) =>
        load.signal === signal &&
        load.cell.row === cell.row &&
        Math.floor((cell.column - load.cell.column) / load.columns) === 0 &&
        load.age <= age &&
        age <= load.oldest,
    );
    const load = this.loads[index];
    const place = Math.floor((cell.column - load.cell.column) / cellsPerWord(signal.type));
    const fromWord = (word: Value, turn: Value): Value => {
      const value = unpackCell(device, signal.type, word, cell.column - load.cell.column);
      return this.places.toHeld(signal, cell, this.rowOf(load, turn), value);
    };
    const before = (turns: number): Value =>
      fromWord(this.loadEarly(index, turns)[place], int.add(this.firstTurn, -turns));
    return this.history.get(
      `input ${index} ${cell.column}`,
      age - load.age,
      device.arithmetic.type(heldType(signal.type)),
      {
        now: () => fromWord(this.arrived(index, place), this.turn()),
        ...(tiling.shape.direct && { before }),
      },
    );
  }

  private rowOf({ signal, age }: Load, turn: Value): Value {
    return this.tile.int.add(turn, -signal.lag - age);
  }

  private turnsAhead({ leads }: Load): number {
    return leads ? this.tile.tiling.shape.loadAhead : 0;
  }

  /** The words that a turn uses. */
  private load(load: Load, turn: Value, mayBranch: boolean): readonly Value[] {
    const { tile } = this;
    const { unit, arithmetic } = tile.device;
    const { signal, cell, columns } = load;
    const { plane, layer } = signal.source as InputSource;
    const [address, streamRow] = [tile.viewWord(plane, VIEW.address), this.rowOf(load, turn)];
    const words = (places: Places): readonly Value[] =>
      places.load(address, plane, layer, cell, columns, streamRow);
    const stages = confiningStagesOf(tile.tiling.plan, signal);
    if (!stages || !mayBranch) return words(this.places);
    const nothing = arithmetic.constant(wordType(signal.type), 0);
    const slots = Array.from({ length: Math.ceil(columns / cellsPerWord(signal.type)) }, () =>
      unit.slot(nothing),
    );
    this.places.encounters?.when(stages, 0, cell.row, streamRow, (near) => {
      words(near).forEach((word, n) => unit.builder.CreateStore(word, slots[n]));
      // Its load cannot be early, for want of registers, so the next row is at least asked into the cache.
      near.prefetch(address, plane, layer, cell, columns, tile.int.add(streamRow, 1));
    });
    return slots.map((slot) => unit.read(slot));
  }

  private issue(load: Load): readonly Value[] {
    if (!this.issued.has(load))
      this.issued.set(load, this.load(load, this.tile.int.add(this.turn(), this.turnsAhead(load)), true));
    return this.issued.get(load)!;
  }

  private loadEarly(index: number, turns: number): readonly Value[] {
    const key = `${index} ${turns}`;
    if (!this.early.has(key))
      this.early.set(key, this.load(this.loads[index], this.tile.int.add(this.firstTurn, -turns), false));
    return this.early.get(key)!;
  }

  /** A loaded word is not looked at until its turn, or the warp would wait for it. */
  private arrived(index: number, place: number): Value {
    const load = this.loads[index];
    const ahead = this.turnsAhead(load);
    const type = this.tile.device.arithmetic.type(wordType(load.signal.type));
    return this.history.get(`word ${index} ${place}`, ahead, type, {
      now: () => this.issue(load)[place],
      before: (turns) => this.loadEarly(index, turns - ahead)[place],
    });
  }
}
