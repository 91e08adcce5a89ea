/**
 * One round of the radix sort, by the cooperation of threads that Scout itself cannot express. Each tile of keys counts
 * its digits, a scan of those counts says where each tile's keys of each digit go, and the tiles move them there.
 */
import type { ScalarType } from "../numeric/scalar.ts";
import type { Value } from "../llvm/unit.ts";
import { SCOUT_SORT_RADIX, SCOUT_SORT_TILE, ScoutSortArguments, ScoutSortRound } from "../runtime/abi/gpu.ts";
import type { Device, GpuKernel, Words } from "./device.ts";
import type { Integer, Integers } from "../llvm/integers.ts";
import type { WarpWidth } from "../llvm/warps.ts";

const WORD = ScoutSortArguments.offsets;
const ROUND = ScoutSortRound.offsets;
const [KEYS, ORDER] = [0, 1].map((n) => WORD.round + ROUND.from + n);
const [MOVED_KEYS, MOVED_ORDER] = [0, 1].map((n) => WORD.round + ROUND.to + n);
const [COUNT, LEAST, BIT] = [ROUND.count, ROUND.least, ROUND.bit].map((word) => WORD.round + word);

/** A block has a thread for each value of a digit. */
const RADIX = SCOUT_SORT_RADIX;
const DIGIT_BITS = Math.log2(RADIX);
const PER_THREAD = SCOUT_SORT_TILE / RADIX;

const times = <Item>(length: number, make: (n: number) => Item): Item[] =>
  Array.from({ length }, (_, n) => make(n));

class SortThread {
  readonly int: Integers;
  readonly long: Integers;
  /** For a bit of each lane. */
  readonly masks: Integers;
  /** Of a block. */
  readonly warps: number;
  readonly thread: Value;
  readonly lane: Value;
  readonly warp: Value;
  readonly block: Value;

  constructor(
    readonly device: Device,
    readonly word: Words,
  ) {
    this.int = device.unit.int;
    this.long = device.unit.long;
    this.masks = device.lanes === 64 ? this.long : this.int;
    this.warps = RADIX / device.lanes;
    this.thread = device.index("thread", 0);
    this.lane = this.int.and(this.thread, device.lanes - 1);
    this.warp = this.int.divide(this.thread, device.lanes);
    this.block = device.index("block", 0);
  }

  at(type: ScalarType, array: number, index: Integer): Value {
    return this.device.global.pointer(type, this.word(array), this.long.of(index));
  }

  /** Each digit has a row with one for each tile. The digits' totals follow, as if they were one more row. */
  tally(row: Integer, column: Integer): Value {
    const { long, word } = this;
    return this.at("int", WORD.tallies, long.add(long.multiply(row, word(WORD.tiles)), column));
  }

  counter(row: Integer, column: Integer): Value {
    return this.device.sharedEntry("int", this.int.add(this.int.multiply(row, RADIX), column));
  }

  /** A warp's keys lie together, in batches of one for each lane. One beyond the end has the highest digit. */
  keys(): { index: Value; present: Value; key: Value; digit: Value }[] {
    const { device, int, long, word } = this;
    const first = long.multiply(
      long.add(long.multiply(this.block, this.warps), this.warp),
      PER_THREAD * device.lanes,
    );
    return times(PER_THREAD, (batch) => {
      const own = long.add(first, this.lane, batch * device.lanes);
      const present = long.less(own, word(COUNT));
      const index = long.choose(present, own, 0);
      const key = device.global.load("long", this.at("long", KEYS, index));
      const bits = device.unit.builder.CreateLShr(long.subtract(key, word(LEAST)), word(BIT));
      return { index, present, key, digit: int.choose(present, int.and(bits, RADIX - 1), RADIX - 1) };
    });
  }

  /** The sum of the values of this lane and those below it. */
  upToLane(value: Value): Value {
    const { device, int, lane } = this;
    for (let distance = 1; distance < device.lanes; distance *= 2) {
      const below = device.shuffle("int", value, int.add(lane, -distance));
      value = int.add(value, int.choose(int.less(lane, distance), 0, below));
    }
    return value;
  }

  /** A bit for each lane with the same digit. */
  peers(digit: Value): Value {
    const { device, int, masks } = this;
    const { builder } = device.unit;
    const agreeing = times(DIGIT_BITS, (bit) => {
      const isClear = int.equal(int.and(digit, 1 << bit), 0);
      const clear = device.unit.call("gpu.ballot", isClear);
      return masks.choose(isClear, clear, builder.CreateNot(clear));
    });
    return agreeing.reduce((a, b) => masks.and(a, b));
  }

  ones(mask: Value): Value {
    const { unit, lanes } = this.device;
    const type = `i${lanes}`;
    return this.int.of(unit.call(unit.declare(`llvm.ctpop.${type}`, type, [type]), mask));
  }

  barrier(): void {
    this.device.unit.call("gpu.barrier");
  }
}

function count(own: SortThread): void {
  const { device, int, thread } = own;
  const { unit, shared, global } = device;
  const keys = own.keys();
  shared.store("int", own.counter(0, thread), int.of(0));
  own.barrier();
  for (const { present, digit } of keys)
    unit.when(present, () => void shared.atomic("+", "int", own.counter(0, digit), int.of(1)));
  own.barrier();
  global.store("int", own.tally(thread, own.block), shared.load("int", own.counter(0, thread)));
}

/** A warp turns one digit's tallies into the numbers of such keys in earlier tiles. */
function accumulate(own: SortThread): void {
  const { device, int, lane, block: digit } = own;
  const { unit, global } = device;
  const tiles = int.of(own.word(WORD.tiles));
  const total = unit.slot(int.of(0));
  unit.count(int.of(0), tiles, int.of(PER_THREAD * device.lanes), (start) => {
    const batches = times(PER_THREAD, (batch) => {
      const tile = int.add(start, lane, batch * device.lanes);
      const present = int.less(tile, tiles);
      const place = own.tally(digit, int.choose(present, tile, start));
      return { present, place, tally: int.choose(present, global.load("int", place), 0) };
    });
    for (const { present, place, tally } of batches) {
      const upToHere = int.add(unit.read(total), own.upToLane(tally));
      unit.builder.CreateStore(device.shuffle("int", upToHere, int.of(device.lanes - 1)), total);
      unit.when(present, () => global.store("int", place, int.subtract(upToHere, tally)));
    }
  });
  unit.when(int.equal(lane, 0), () => global.store("int", own.tally(RADIX, digit), unit.read(total)));
}

/** Among the warp's keys with its digit. The warp's counters end as the numbers of those. */
function rankOf(own: SortThread, digit: Value): Value {
  const { device, int, masks, lane } = own;
  const { unit, shared } = device;
  const peers = own.peers(digit);
  const below = own.ones(
    masks.and(peers, masks.add(unit.builder.CreateShl(masks.of(1), masks.widen(lane)), -1)),
  );
  const earlier = unit.slot(int.of(0));
  unit.when(int.equal(below, 0), () =>
    unit.builder.CreateStore(
      shared.atomic("+", "int", own.counter(own.warp, digit), own.ones(peers)),
      earlier,
    ),
  );
  unit.call("gpu.warpBarrier"); // another lane may take the same counter next
  const lowestPeer = own.ones(masks.and(unit.builder.CreateNot(peers), masks.add(peers, -1)));
  return int.add(device.shuffle("int", unit.read(earlier), lowestPeer), below);
}

function move(own: SortThread): void {
  const { device, int, thread, warp, warps } = own;
  const { unit, shared, global } = device;
  const keys = own.keys();
  const total = global.load("int", own.tally(RADIX, thread));
  const inEarlierTiles = global.load("int", own.tally(thread, own.block));
  const upToDigit = own.upToLane(total);
  unit.when(int.equal(own.lane, device.lanes - 1), () =>
    shared.store("int", own.counter(warps, warp), upToDigit),
  );
  for (let row = 0; row < warps; row++) shared.store("int", own.counter(row, thread), int.of(0));
  own.barrier();
  const ranks = keys.map(({ digit }) => rankOf(own, digit));
  own.barrier();

  // Each thread turns its digit's counters into the place of each warp's first such key.
  const ofEarlierWarps = times(warps - 1, (other) =>
    int.choose(int.less(other, warp), shared.load("int", own.counter(warps, other)), 0),
  );
  let place = int.add(int.subtract(upToDigit, total), inEarlierTiles, ...ofEarlierWarps);
  for (let row = 0; row < warps; row++) {
    const counted = shared.load("int", own.counter(row, thread));
    shared.store("int", own.counter(row, thread), place);
    place = int.add(place, counted);
  }
  const origins = keys.map(({ index }) => global.load("int", own.at("int", ORDER, index)));
  own.barrier();
  keys.forEach(({ present, key, digit }, batch) =>
    unit.when(present, () => {
      const to = int.add(shared.load("int", own.counter(warp, digit)), ranks[batch]);
      global.store("long", own.at("long", MOVED_KEYS, to), key);
      global.store("int", own.at("int", MOVED_ORDER, to), origins[batch]);
    }),
  );
}

function kernelOf(name: string, threads: number, emit: (own: SortThread) => void): GpuKernel {
  return {
    name,
    words: WORD.words,
    cooperative: true,
    threads,
    emit: (device, word) => emit(new SortThread(device, word)),
  };
}

export function sortKernels(warp: WarpWidth): readonly GpuKernel[] {
  return [
    kernelOf("sort_count", RADIX, count),
    kernelOf("sort_accumulate", warp, accumulate),
    kernelOf("sort_move", RADIX, move),
  ];
}
