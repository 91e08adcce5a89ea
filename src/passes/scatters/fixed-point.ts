/**
 * Floating sums that need no order. A trial finds the exponent of each element's largest term. Every term is then
 * rounded to a whole number of units, each 2⁻⁵⁹ of that power of two, and integers add up alike in any order.
 * This is the pre-rounding of Demmel and Nguyen, with a scale for each element. src/runtime/mpi/totals.c does the same in C.
 */
import type { Span } from "../../diagnostics/span.ts";
import {
  binary,
  bitcast,
  compare,
  constant,
  convert,
  int,
  long,
  ownElement,
  position,
  select,
  variable,
} from "../../ir/build.ts";
import { Code } from "../../ir/code.ts";
import { SCOUT_GUARD_BITS as GUARD_BITS } from "../../ir/indexed.ts";
import type { Domain, Element, Expression, Plane } from "../../ir/ir.ts";
import { withTransfers } from "../../ir/plane-uses.ts";
import { withOwnVariables } from "../canonical/promote-own.ts";
import type { Slots } from "./slots.ts";

const FRACTION_BITS = 52;
const EXPONENT_BIAS = 1023;

/** A scale is the biased exponent of a `double`, at least 1, or one of these. */
const NO_TERMS = 0;
const PLUS_INFINITY = 2047;
const MINUS_INFINITY = 2048;
const NOT_A_NUMBER = 2049;

/** A slot, and a layer of it. */
export type Spot = Pick<Element, "layer" | "indices">;

const double = (value: number): Expression => constant("double", value);

function exponentOf(bits: Expression): Expression {
  return binary("&", convert("int", binary(">>", bits, long(FRACTION_BITS))), int(2047));
}

/** −0 changes no sum, so it counts as no term. */
function scaleOf(code: Code, term: Expression): Expression {
  const bits = code.bind(bitcast("long", term), "bits");
  const cases: [Expression, number][] = [
    [compare("==", bits, bitcast("long", double(-0))), NO_TERMS],
    [compare("==", term, double(-Infinity)), MINUS_INFINITY],
    [compare("!=", term, term), NOT_A_NUMBER],
  ];
  const exponent = binary("max", exponentOf(bits), int(1));
  return cases.reduce((otherwise, [test, scale]) => select(test, int(scale), otherwise), exponent);
}

/** Halves round away from zero, so that opposite terms cancel. Where some term is not finite, it counts those of +∞. */
function unitsOf(code: Code, term: Expression, scale: Expression): Expression {
  const bits = code.bind(bitcast("long", term), "bits");
  const exponent = code.bind(exponentOf(bits), "exponent");
  const leadingBit = select(compare("==", exponent, int(0)), long(0), long(2 ** FRACTION_BITS));
  const significand = binary("|", binary("&", bits, long(2 ** FRACTION_BITS - 1)), leadingBit);
  const distance = binary("min", binary("-", scale, binary("max", exponent, int(1))), int(63));
  const halves = binary(">>", binary("<<", significand, long(GUARD_BITS + 1)), convert("long", distance));
  const size = code.bind(binary(">>", binary("+", halves, long(1)), long(1)), "units");
  return select(
    compare(">=", scale, int(PLUS_INFINITY)),
    convert("long", compare("==", term, double(Infinity))),
    select(compare("<", bits, long(0)), binary("-", long(0), size), size),
  );
}

function twoTo(power: Expression): Expression {
  const biased = convert("long", binary("+", power, int(EXPONENT_BIAS)));
  return bitcast("double", binary("<<", biased, long(FRACTION_BITS)));
}

/** The `double` that `high · 2⁶⁴ + low` units make. */
function totalOf(code: Code, scale: Expression, low: Expression, high: Expression): Expression {
  const carried = binary("*", convert("double", high), double(2 ** 64));
  const units = binary("+", carried, convert("double", low));
  const power = code.bind(binary("-", scale, int(EXPONENT_BIAS + FRACTION_BITS + GUARD_BITS)), "power");
  // In two steps, since the unit itself may be too small for a `double`.
  const half = code.bind(binary(">>", power, int(1)), "power");
  const finite = binary("*", binary("*", units, twoTo(half)), twoTo(binary("-", power, half)));
  const cases: [number, Expression][] = [
    [NO_TERMS, double(-0)],
    [PLUS_INFINITY, double(Infinity)],
    [MINUS_INFINITY, select(compare("==", low, long(0)), double(-Infinity), double(NaN))],
    [NOT_A_NUMBER, double(NaN)],
  ];
  return cases.reduce(
    (rest, [which, total]) => select(compare("==", scale, int(which)), total, rest),
    finite,
  );
}

/** What a kernel adds to the elements of one plane. Terms are `double`s. */
export class FixedPointSums {
  private readonly scale: Plane;
  private readonly low: Plane;
  private readonly high: Plane;

  constructor(
    private readonly slots: Slots,
    private readonly target: Plane,
  ) {
    this.scale = slots.newPlane(target, "scale", "int");
    this.low = slots.newPlane(target, "low", "long");
    this.high = slots.newPlane(target, "high", "long");
  }

  /** In the trial. */
  measure(code: Code, spot: Spot, term: Expression): void {
    const value = scaleOf(code, code.bind(term, "term"));
    code.add({ kind: "store", to: { kind: "element", plane: this.scale, ...spot }, value, atomic: "max" });
  }

  add(code: Code, spot: Spot, term: Expression): void {
    const scale = code.load("scale", { kind: "element", plane: this.scale, ...spot });
    const units = code.bind(unitsOf(code, code.bind(term, "term"), scale), "units");
    const old = variable("before", "long");
    code.add({
      kind: "store",
      to: { kind: "element", plane: this.low, ...spot },
      value: units,
      atomic: "+",
      old,
    });
    const sum = code.bind(binary("+", old, units), "after");
    const overflows = compare("<", binary("&", binary("^", old, sum), binary("^", units, sum)), long(0));
    code.when(overflows, () => {
      const value = binary("|", binary(">>", units, long(63)), long(1));
      code.add({ kind: "store", to: { kind: "element", plane: this.high, ...spot }, value, atomic: "+" });
    });
  }

  /** Adds the totals to the plane, after the kernel. */
  conclude(host: Code, span: Span): void {
    const { target } = this;
    const everywhere = (cell: Code, layer: Expression): void => {
      const own = { kind: "own", plane: target, layer } as const;
      const indices = target.stagger.map((_, axis) => position(axis));
      const old = convert("double", cell.load(target.name, own));
      const value = convert(target.type, binary("+", old, this.totalAt(cell, { layer, indices })));
      cell.add({ kind: "store", to: own, value });
    };
    host.when(
      this.slots.isHashed,
      () => this.concludeBySlots(host, span),
      () => this.forEachLayer(host, target, span, everywhere),
    );
  }

  /** No other slot stands for the same element, so an atomic addition rounds only once. */
  private concludeBySlots(host: Code, span: Span): void {
    const { target, slots } = this;
    const keys = slots.keys!;
    this.forEachLayer(host, keys, span, (cell, layer) => {
      const key = cell.bind(ownElement(keys, 0), "key");
      cell.when(compare("!=", key, long(0)), () => {
        const indices = slots.indicesOf(cell, key);
        const slot = { layer, indices: indices.map((_, axis) => (axis === 0 ? position(0) : int(0))) };
        const to = { kind: "element", plane: target, layer, indices } as const;
        cell.add({ kind: "store", to, value: this.totalAt(cell, slot), atomic: "+" });
      });
    });
  }

  private forEachLayer(
    host: Code,
    { grid, stagger }: Domain,
    span: Span,
    emit: (cell: Code, layer: Expression) => void,
  ): void {
    const cell = new Code();
    cell.repeat(this.target.layers, span, (layer) => emit(cell, layer));
    const kernel = { span, grid, stagger, body: cell.body, outputs: [], reductions: [] };
    host.addAll(
      withTransfers(
        withOwnVariables({ kind: "launch", kernel, part: stagger.map(() => undefined), results: [] }),
      ),
    );
  }

  private totalAt(code: Code, spot: Spot): Expression {
    const [scale, low, high] = [this.scale, this.low, this.high].map((plane) =>
      code.load(plane.name, { kind: "element", plane, ...spot }),
    );
    return totalOf(code, scale, low, high);
  }
}
