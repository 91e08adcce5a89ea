/**
 * Keeps the last few rows of every value that a streaming kernel reads again. A thread has its own cells in
 * registers, and gets those of other lanes by shuffle and those of other warps through shared memory.
 */
import { readsOf, type Signal } from "../../ir/sweep/plan.ts";
import type { Value } from "../../llvm/unit.ts";
import { loadWords, storeShared } from "../packets.ts";
import type { History } from "./history.ts";
import { Inputs } from "./inputs.ts";
import { heldType, type Places } from "./places.ts";
import { exchangeRowBytes, isLoaded } from "./shape.ts";
import type { Cell, Tile } from "./tile.ts";

export class Windows {
  private readonly tile: Tile;
  readonly inputs: Inputs;
  private readonly names = new Map<Signal, number>();
  /** The youngest age at which each signal is read across x. Older reads reuse that shuffle. */
  private readonly shuffleAges = new Map<Signal, number>();
  /** Of this turn. */
  private readonly made = new Map<string, Value>();
  private readonly received = new Map<string, readonly Value[]>();
  private readonly sent = new Set<Signal>();

  /** `turn` gives the running turn of the stream. */
  constructor(
    private readonly places: Places,
    readonly history: History,
    private readonly firstTurn: Value,
    private readonly turn: () => Value,
  ) {
    this.tile = places.tile;
    this.inputs = new Inputs(places, history, firstTurn, turn);
    const { nodes, stream } = this.tile.tiling.plan;
    for (const node of nodes) {
      for (const { signal, reach } of readsOf(node)) {
        if (reach[0].low === 0 && reach[0].high === 0) continue;
        const age = node.lag - signal.lag - (this.tile.rank > 1 ? reach[stream].high : 0);
        this.shuffleAges.set(signal, Math.min(age, this.shuffleAges.get(signal) ?? age));
      }
    }
  }

  put(signal: Signal, cell: Cell, value: Value): void {
    const streamRow = this.tile.int.add(this.turn(), -signal.lag);
    this.made.set(this.key(signal, cell), this.places.toHeld(signal, cell, streamRow, value));
  }

  /** What the signal was at this place `age` turns ago. */
  get(signal: Signal, age: number, cell: Cell): Value {
    const { arithmetic, unit } = this.tile.device;
    if (signal.source.kind === "zero") return arithmetic.constant(signal.type, 0);
    const held = this.held(signal, age, cell);
    if (signal.type === "byte") unit.assume(this.tile.int.within(held, 0, 256));
    return arithmetic.convert(heldType(signal.type), signal.type, held);
  }

  endTurn(): void {
    const late = this.exchangedAt(1);
    for (const signal of late) this.send(signal);
    this.history.endTurn();
    if (late.length > 0) this.tile.device.unit.call("gpu.barrier");
    for (const ofTurn of [this.made, this.received, this.sent]) ofTurn.clear();
  }

  private key(signal: Signal, { row, column }: Cell): string {
    if (!this.names.has(signal)) this.names.set(signal, this.names.size);
    return `${this.names.get(signal)} ${row} ${column}`;
  }

  private held(signal: Signal, age: number, cell: Cell): Value {
    const { device, tiling, int, lane } = this.tile;
    const { columns, rows } = tiling.shape;
    if (isLoaded(tiling.shape, signal)) return this.inputs.held(signal, age, cell);
    const type = heldType(signal.type);
    const since = (born: number, now: () => Value): Value =>
      this.history.get(this.key(signal, cell), age - born, device.arithmetic.type(type), { now });
    const otherWarp = cell.row < 0 || cell.row >= rows;
    const arrival = otherWarp ? tiling.exchanges.get(signal)!.age : 0;
    const lanesAway = Math.floor(cell.column / columns);
    if (lanesAway !== 0) {
      const born = Math.max(this.shuffleAges.get(signal)!, arrival);
      const there = { row: cell.row, column: cell.column - lanesAway * columns };
      return since(born, () =>
        device.shuffle(type, this.held(signal, born, there), int.add(lane, lanesAway)),
      );
    }
    if (otherWarp) return since(arrival, () => this.fromOtherWarp(signal, cell.row)[cell.column]);
    if (signal.source.kind === "input") return this.inputs.held(signal, age, cell);
    return since(0, () => this.made.get(this.key(signal, cell))!);
  }

  private exchangedAt(age: number): readonly Signal[] {
    const all = [...this.tile.tiling.exchanges];
    return all.filter(([, exchange]) => exchange.age === age).map(([signal]) => signal);
  }

  private send(signal: Signal): void {
    const { device, tiling, warp } = this.tile;
    const { low, high } = tiling.exchanges.get(signal)!;
    for (let beyond = low; beyond < high; beyond++) {
      const row = beyond < 0 ? tiling.shape.rows + beyond : beyond;
      const cells = Array.from({ length: tiling.shape.columns }, (_, column) =>
        this.held(signal, 0, { row, column }),
      );
      storeShared(device, heldType(signal.type), this.exchangeRow(signal, beyond, warp, 0), cells);
    }
    this.sent.add(signal);
  }

  /** One barrier serves all the prompt rows that this turn has made so far. */
  private sendPromptRows(): void {
    const { rows } = this.tile.tiling.shape;
    const isMade = (signal: Signal): boolean =>
      signal.source.kind === "input" || this.made.has(this.key(signal, { row: rows - 1, column: 0 }));
    for (const signal of this.exchangedAt(0)) if (isMade(signal) && !this.sent.has(signal)) this.send(signal);
    this.tile.device.unit.call("gpu.barrier");
  }

  /** At a block's border the row is the outermost warp's, which is as good as any for a halo. */
  private fromOtherWarp(signal: Signal, row: number): readonly Value[] {
    const { device, tiling, int, warp } = this.tile;
    const { rows, warps, columns } = tiling.shape;
    const key = this.key(signal, { row, column: 0 });
    if (this.received.has(key)) return this.received.get(key)!;
    const { age } = tiling.exchanges.get(signal)!;
    if (age === 0 && !this.sent.has(signal)) this.sendPromptRows();
    const warpsAway = Math.floor(row / rows);
    const there = row - warpsAway * rows;
    const other =
      row < 0 ? int.max(int.add(warp, warpsAway), 0) : int.min(int.add(warp, warpsAway), warps - 1);
    const first = this.exchangeRow(signal, row < 0 ? there - rows : there, other, age);
    const cells = loadWords(device, device.shared, heldType(signal.type), first, columns);
    // Before the first turn nothing has been written.
    this.received.set(key, signal.type === "byte" ? cells.map((cell) => int.and(cell, 255)) : cells);
    return this.received.get(key)!;
  }

  /** `beyond` is −1 for the row just below the reader's own, and 0 for the one just above. */
  private exchangeRow(signal: Signal, beyond: number, warp: Value, age: number): Value {
    const { device, tiling, int, lane } = this.tile;
    const { start, low } = tiling.exchanges.get(signal)!;
    const { lanes, warps } = tiling.shape;
    const rowBytes = exchangeRowBytes(tiling.shape, signal);
    const thread = int.multiply(int.add(int.multiply(warp, lanes), lane), rowBytes / warps / lanes);
    const parity = int.and(int.add(int.subtract(this.turn(), this.firstTurn), age), 1);
    const half = int.multiply(parity, tiling.exchangeBytes);
    return device.sharedEntry("byte", int.add(thread, half, start + (beyond - low) * rowBytes));
  }
}
