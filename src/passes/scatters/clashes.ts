/** Tells from a kernel's indices whether two of its cells can scatter to the same element. */
import type { Span } from "../../diagnostics/span.ts";
import { modular } from "../../ir/analysis/affine.ts";
import { StableValues } from "../../ir/analysis/stable-values.ts";
import { binary, conjunctsOf, convert, extent, int } from "../../ir/build.ts";
import type { Expression, Launch, Plane, Statement, Variable } from "../../ir/ir.ts";
import type { Scatter } from "../../ir/plane-uses.ts";
import { bodiesOf, capturesOf, mentions, variablesSetBy } from "../../ir/walk.ts";
import { isFloating } from "../../numeric/scalar.ts";

export type UnorderedScatter = Scatter & { readonly unordered: Span };

interface Site {
  readonly scatter: UnorderedScatter;
  /** What holds wherever it runs. */
  readonly guards: readonly Expression[];
  readonly inLoop: boolean;
}

export function isUnordered(statement: Statement): statement is UnorderedScatter {
  return statement.kind === "store" && statement.unordered !== undefined;
}

export class Clashes {
  private readonly sites = new Map<Plane, Site[]>();
  /** Numbers the runs of statements that a cell does together, with no variable changing in between. */
  private readonly runs = new Map<Statement, number>();
  private runCount = 0;
  /** The kernel's arguments, and what it computes from them alone. */
  private readonly shared: Set<Variable>;
  private readonly values: StableValues;
  /** Along which the part may have several cells. */
  private readonly axes: readonly number[];

  constructor(private readonly launch: Launch) {
    const { kernel, part } = launch;
    this.shared = new Set(capturesOf(kernel));
    this.values = new StableValues({ parameters: [...this.shared], body: kernel.body });
    this.axes = [...part.keys()].filter(
      (axis) =>
        this.values.difference(part[axis]?.high ?? extent(kernel, axis), part[axis]?.low ?? int(0)) !== 1,
    );
    this.collect(kernel.body, [], false);
  }

  get planes(): readonly Plane[] {
    return [...this.sites.keys()];
  }

  sitesOf(plane: Plane): readonly Site[] {
    return this.sites.get(plane)!;
  }

  adds(plane: Plane): boolean {
    return this.sitesOf(plane)[0].scatter.atomic !== undefined;
  }

  /** Whether an element may take several terms, or different values from different cells. */
  dependsOnOrder(plane: Plane): boolean {
    const sites = this.sitesOf(plane);
    const stored = sites.map(({ scatter }) => scatter.value);
    if (this.adds(plane)) return !this.keepsTermsApart(sites) || !this.keepsCellsApart(sites);
    return (
      !(stored.every((value) => this.isShared(value)) && this.areAlike(stored)) &&
      !this.keepsCellsApart(sites)
    );
  }

  /** Equal for scatters that a cell makes together, to one element of one grid. */
  elementKeyOf(scatter: UnorderedScatter): string {
    const { plane, indices } = scatter.to;
    const grid = this.planes.findIndex((other) => other.grid === plane.grid);
    return [this.runs.get(scatter), grid, ...indices.map((index) => this.values.keyOf(index))].join();
  }

  /** The first plane that takes stores at just the same places, as the members of a vector do. */
  twinOf(plane: Plane): Plane {
    const placesOf = (each: Plane): string =>
      [
        each.layers,
        each.stagger,
        this.adds(each),
        ...this.sitesOf(each).map(({ scatter }) => [
          this.elementKeyOf(scatter),
          this.values.keyOf(scatter.to.layer),
        ]),
      ].join();
    const places = placesOf(plane);
    return this.planes.find((other) => placesOf(other) === places)!;
  }

  private collect(body: readonly Statement[], guards: readonly Expression[], inLoop: boolean): void {
    let run = this.runCount++;
    for (const statement of body) {
      if (isUnordered(statement)) {
        const { plane } = statement.to;
        (this.sites.get(plane) ?? this.sites.set(plane, []).get(plane)!).push({
          scatter: statement,
          guards,
          inLoop,
        });
        this.runs.set(statement, run);
      }
      const isStable = variablesSetBy(statement).every((target) => this.values.isStable(target));
      if (statement.kind === "set" && isStable && this.isShared(statement.value))
        this.shared.add(statement.target);
      bodiesOf(statement).forEach((nested, arm) => {
        const known =
          statement.kind === "if" && arm === 0
            ? conjunctsOf(this.values.definitionOf(statement.condition))
            : [];
        this.collect(nested, [...guards, ...known], inLoop || statement.kind === "loop");
      });
      if (!isStable || bodiesOf(statement).length > 0) run = this.runCount++;
    }
  }

  /** Whether one cell adds to no element twice, as when it spreads a coarse value over a block of fine ones. */
  private keepsTermsApart(sites: readonly Site[]): boolean {
    const { values } = this;
    const places = sites.map(({ scatter: { to } }) => [to.layer, ...to.indices]);
    const differ = (a: Expression, b: Expression): boolean =>
      values.isStable(a) && values.isStable(b) && (values.difference(a, b) ?? 0) !== 0;
    return places.every(
      (place, n) =>
        !sites[n].inLoop &&
        places.slice(0, n).every((other) => place.some((index, axis) => differ(index, other[axis]))),
    );
  }

  private keepsCellsApart(sites: readonly Site[]): boolean {
    const places = sites.map(({ scatter: { to } }) => [to.layer, ...to.indices]);
    const columns = places[0].map((_, n) => places.map((place) => place[n]));
    return this.axes.every((axis) => {
      const pins = sites.map(({ guards }) => guards.find((guard) => this.pins(guard, axis)));
      if (pins.every((pin) => pin !== undefined) && this.areAlike(pins)) return true;
      return columns.some((indices) => this.separate(indices, axis));
    });
  }

  /** Whether cells that differ along the axis share none of these indices. */
  private separate(indices: readonly Expression[], axis: number): boolean {
    const stride = this.strideOf(indices[0], axis);
    const count = extent(this.launch.kernel, axis);
    // Indices wrap around, so a long stride could bring a far cell back to a near one's element.
    if (stride * (count.kind === "constant" ? Number(count.value) : 2 ** 31) > 2 ** 32) return false;
    const distances = indices.map((index) => this.values.difference(index, indices[0]) ?? NaN);
    return Math.max(...distances) - Math.min(...distances) < stride;
  }

  /** Whether only one position along the axis passes the guard. */
  private pins(guard: Expression, axis: number): boolean {
    const test = this.values.definitionOf(guard);
    if (test.kind !== "compare" || test.operator !== "==") return false;
    if (isFloating(test.left.type) || test.left.type === "bool") return false;
    return this.strideOf(binary("-", convert("long", test.left), convert("long", test.right)), axis) === 1;
  }

  /** If an integer depends on the cell only through its place along the axis: the least by which two places differ in it. */
  private strideOf(integer: Expression, axis: number): number {
    const [term, ...others] = modular(this.values.value(integer)).terms.filter(
      ([{ source }]) => !this.isShared(source),
    );
    if (!term || others.length > 0) return 0;
    const [{ source }, factor] = term;
    const isHere = (value: Expression): boolean => value.kind === "position" && value.axis === axis;
    // In `G[::4]`, each cell has its own `i / 4`.
    const step = this.launch.part[axis]?.step;
    const isByStep =
      source.kind === "binary" &&
      source.operator === "/" &&
      isHere(source.left) &&
      step &&
      this.areAlike([source.right, step]);
    return isHere(source) || isByStep ? Math.abs(Number(factor)) : 0;
  }

  private areAlike(values: readonly Expression[]): boolean {
    return new Set(values.map((value) => this.values.keyOf(value))).size <= 1;
  }

  /** Whether it has one value in all cells. */
  private isShared(value: Expression): boolean {
    return !mentions(value, (part) => {
      if (part.kind === "position" || part.kind === "outside") return this.axes.includes(part.axis);
      return part.kind === "variable" ? !this.shared.has(part) : part.kind === "neighbour";
    });
  }
}
