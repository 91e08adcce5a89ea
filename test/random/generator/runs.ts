/** The sizes and step counts that one program runs with. */
import { type Dice, times } from "./dice.ts";

export interface Run {
  /** The separate evaluator is fast enough for small ones. Large ones have tiles that meet no border. */
  readonly scale: "small" | "medium" | "large";
  readonly sizes: readonly number[];
  readonly steps: number;
  /** The length of the grid `Line`. */
  readonly line: number;
  /** The step from which early exits are taken. */
  readonly stop: number;
  /** The step in which the statements that can fail do. */
  readonly fail: number;
}

const NEVER = 1000;

/** By rank. */
const LARGEST_SMALL = [[40], [11, 6], [6, 4, 3]];
const LARGEST_MEDIUM = [[9000], [270, 45], [140, 24, 14]];
const LARGE = [[60_000], [400, 90], [260, 70, 30]];
/** Enough for a floating sum to add several rows in one leaf. */
const HUGE = [[540_000], [810, 670]];

/** Around the widths of vectors, warps, tiles and the rows that a 1-D grid is folded into. */
const ROUND_SIZES = [8, 16, 32, 64, 96, 112, 120, 128, 240, 256, 4096, 8192];

function mediumSize(dice: Dice, largest: number): number {
  return dice.choose(
    [5, () => dice.between(Math.ceil(largest / 4), largest)],
    [3, () => dice.pick(ROUND_SIZES.filter((size) => size < largest).slice(-7)) + dice.between(-1, 1)],
    [1, () => dice.between(1, 12)],
  );
}

/** Sizes to write into a program, with room for every constant index and bound. */
export function fixedSizes(dice: Dice, rank: number): number[] {
  return LARGEST_MEDIUM[rank - 1].map((most) => Math.max(9, mediumSize(dice, most)));
}

export function makeRuns(dice: Dice, rank: number, fixed?: number[]): Run[] {
  const run = (scale: Run["scale"], sizes: number[], steps: number, mayFail: boolean): Run => ({
    scale,
    sizes,
    steps,
    line: dice.pick([1, 5, 33, scale === "small" ? 7 : 1100]),
    stop: dice.chance(0.5) ? dice.between(0, steps) : NEVER,
    fail: mayFail ? dice.between(0, steps) : NEVER,
  });
  if (fixed) return times(4, (n) => run("medium", fixed, dice.between(1, 26), n === 0));
  const small = (): number[] =>
    LARGEST_SMALL[rank - 1].map((most) => (dice.chance(0.03) ? 0 : dice.between(1, most)));
  const medium = (): number[] => LARGEST_MEDIUM[rank - 1].map((most) => mediumSize(dice, most));
  const huge = rank < 3 && dice.chance(0.08);
  const large = (huge ? HUGE : LARGE)[rank - 1].map((size) => size + dice.between(-4, 4));
  return [
    ...times(3, (n) => run("small", small(), dice.between(0, 6), n === 0)),
    ...times(4, (n) => run("medium", medium(), dice.between(1, 26), n === 0)),
    run("large", large, rank === 3 || huge ? dice.between(3, 5) : dice.between(9, 19), false),
  ];
}

/** The values of `main`'s parameters. */
export function argumentsOf({ sizes, line, steps, stop, fail }: Run): number[] {
  return [...sizes, line, steps, stop, fail];
}
