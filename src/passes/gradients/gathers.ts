/**
 * Turns a read around. Where cells read an element at a constant offset under a border rule, the element finds those cells
 * at constant offsets too: one at the opposite offset, and near a reflecting border a few more.
 */
import {
  allOf,
  anyOf,
  binary,
  compare,
  constant,
  fma,
  int,
  not,
  position,
  select,
  TRUE,
} from "../../ir/build.ts";
import type { Domain, EdgeRule, Expression, Neighbour, Plane } from "../../ir/ir.ts";
import { nothing } from "./pull.ts";

/** A cell that may have read the running element, and whether it did. */
interface Reader {
  readonly offset: number;
  readonly rule: EdgeRule;
  readonly condition: Expression;
}

/** Beyond these, a scatter is the shorter code. */
const MOST_REFLECTED_OFFSET = 10;
const MOST_READERS = 64;

function reflects(rule: EdgeRule): boolean {
  return rule !== "inside" && rule !== "circular";
}

function reflected(rule: EdgeRule, index: number, last: number): number {
  if (rule === "clamp") return Math.max(0, Math.min(index, last));
  const period = rule === "mirror" ? Math.max(2 * last, 1) : 2 * last + 2;
  const phase = ((index % period) + period) % period;
  return phase > last ? period - Number(rule === "symmetric") - phase : phase;
}

function isInside(axis: number, offset: number, staggered: boolean): Expression {
  return not({ kind: "outside", type: "bool", axis, offset, staggered });
}

/** How far from a cell the element that it reads may lie. A mirror takes the last face two cells further. */
export function reachOf({ offsets, rules }: Neighbour, axis: number): number {
  return Math.abs(offsets[axis]) + (reflects(rules[axis]) ? 2 : 0);
}

function readersAlong(cells: Domain, read: Neighbour, axis: number): Reader[] {
  const [offset, rule] = [read.offsets[axis], read.rules[axis]];
  const [cellsHaveMore, planeHasMore] = [cells.stagger[axis], read.plane.stagger[axis]];
  if (rule === "circular")
    return [{ offset: 0 - offset, rule, condition: planeHasMore ? isInside(axis, 0, false) : TRUE }];
  const isAlwaysThere = offset <= 0 && Number(planeHasMore) - offset <= Number(cellsHaveMore);
  const condition = isAlwaysThere ? TRUE : isInside(axis, 0 - offset, cellsHaveMore);
  const straight: Reader = { offset: 0 - offset, rule: "inside", condition };
  return rule === "inside" ? [straight] : [straight, ...reflectedReaders(cells, read, axis)];
}

/** Tries the rule on a long axis, and then corrects that for each axis so short that its two borders meet. */
function reflectedReaders(cells: Domain, read: Neighbour, axis: number): Reader[] {
  const [offset, rule, reach] = [read.offsets[axis], read.rules[axis], reachOf(read, axis)];
  const [cellsMore, planeMore] = [cells.stagger[axis], read.plane.stagger[axis]].map(Number);
  const [size, here, longSize] = [cells.grid.size[axis], position(axis), 2 * reach + 3];
  const upTo = (count: number): number[] => [...Array(count).keys()];
  const distances = upTo(2 * reach + 1).map((n) => n - reach);
  return distances.flatMap((distance) => {
    if (distance === -offset) return [];
    const reads = (place: number, n: number): boolean => {
      const cell = place + distance;
      return cell >= 0 && cell < n + cellsMore && reflected(rule, cell + offset, n + planeMore - 1) === place;
    };
    const places = upTo(longSize + planeMore).filter((place) => reads(place, longSize));
    const placeFor = (place: number, n: number): number => (place <= reach ? place : place + n - longSize);
    const usual = places.map((place) =>
      compare("==", here, place <= reach ? int(place) : binary("+", size, int(place - longSize))),
    );
    const exceptions = upTo(longSize).flatMap((n) =>
      upTo(n + planeMore)
        .filter((place) => reads(place, n) !== places.some((other) => placeFor(other, n) === place))
        .map((place) =>
          allOf([compare("==", size, int(n)), n + planeMore === 1 ? TRUE : compare("==", here, int(place))]),
        ),
    );
    if (usual.length + exceptions.length === 0) return [];
    const condition = exceptions.length > 0 ? binary("^", anyOf(usual), anyOf(exceptions)) : anyOf(usual);
    return [{ offset: distance, rule: "inside" as const, condition }];
  });
}

export function canBeGathered(cells: Domain, read: Neighbour): boolean {
  const axes = [...read.offsets.keys()];
  if (axes.some((axis) => reflects(read.rules[axis]) && reachOf(read, axis) > MOST_REFLECTED_OFFSET))
    return false;
  return axes.reduce((count, axis) => count * readersAlong(cells, read, axis).length, 1) <= MOST_READERS;
}

/** What a cell that may have read the running element holds for it. */
export interface Share {
  readonly held: Neighbour;
  readonly condition: Expression;
  /** The condition says only that there is such a cell. */
  readonly isStraight: boolean;
}

/** For a cell on the read plane's site: what `source` holds in each cell that may have read its element. */
export function sharesOf(cells: Domain, read: Neighbour, source: Plane, layer: number): Share[] {
  const combinations = [...read.offsets.keys()].reduce<Reader[][]>(
    (earlier, axis) =>
      readersAlong(cells, read, axis).flatMap((reader) => earlier.map((some) => [...some, reader])),
    [[]],
  );
  return combinations.map((readers, n) => {
    const [offsets, rules] = [readers.map(({ offset }) => offset), readers.map(({ rule }) => rule)];
    const held: Neighbour = { kind: "neighbour", type: source.type, plane: source, layer, offsets, rules };
    return { held, condition: allOf(readers.map(({ condition }) => condition)), isStraight: n === 0 };
  });
}

/** A cell that has read the element several times is fetched once, and weighed by a count that only its position decides. */
export function sumOf(shares: readonly Share[]): Expression {
  const byCell = new Map<string, Share[]>();
  const planes = shares.map(({ held }) => held.plane);
  for (const share of shares) {
    const { plane, layer, offsets, rules } = share.held;
    const key = [planes.indexOf(plane), layer, offsets, rules].join();
    byCell.set(key, [...(byCell.get(key) ?? []), share]);
  }
  let sum: Expression | undefined;
  for (const same of byCell.values()) {
    const { held } = same[0];
    const straight = same.find(({ isStraight }) => isStraight);
    const exists = straight?.condition ?? anyOf(same.map(({ condition }) => condition));
    const term = select(exists, held, nothing(held.plane));
    if (same.length === 1) {
      sum = sum ? binary("+", sum, term) : term;
      continue;
    }
    const [zero, one] = [0, 1].map((value) => constant(held.type, value));
    const count = same
      .map((each) => (each === straight ? one : select(each.condition, one, zero)))
      .reduce((total, each) => binary("+", total, each));
    sum = sum ? fma(count, term, sum) : binary("*", count, term);
  }
  return sum!;
}
