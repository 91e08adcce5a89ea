/** Adds to the derivative by each element what the cells that read it owe to it. */
import { binary, extent, fma, int, isConstant, ownElement, position, variable } from "../../ir/build.ts";
import type { AxisRange, Domain, Expression, Kernel, Launch, Neighbour, Plane } from "../../ir/ir.ts";
import { reachOf, sharesOf, sumOf, type Share } from "./gathers.ts";
import { assigning } from "./launches.ts";
import type { Side } from "./side.ts";

/** What the cells owe to the element that each reads: `factor`, which all share, times what `source` holds there. */
export interface Debt {
  readonly read: Neighbour;
  readonly factor: Expression;
  readonly source: { readonly plane: Plane; readonly layer: number };
}

/** Debts with one factor are added up first. */
export function paid(cells: Domain, start: Expression, debts: readonly Debt[]): Expression {
  const groups: { factor: Expression; shares: Share[] }[] = [];
  for (const { read, factor, source } of debts) {
    const shares = sharesOf(cells, read, source.plane, source.layer);
    const group = groups.find((other) => areEqual(other.factor, factor));
    if (group) group.shares.push(...shares);
    else groups.push({ factor, shares });
  }
  return groups.reduce(
    (total, { factor, shares }) =>
      isConstant(total, -0) ? binary("*", factor, sumOf(shares)) : fma(factor, sumOf(shares), total),
    start,
  );
}

function areEqual(a: Expression, b: Expression): boolean {
  if (a.kind === "constant" && b.kind === "constant") return Object.is(a.value, b.value);
  if (a.kind === "unary" && b.kind === "unary")
    return a.operator === b.operator && areEqual(a.operand, b.operand);
  if (a.kind === "convert" && b.kind === "convert")
    return a.type === b.type && areEqual(a.operand, b.operand);
  if (a.kind !== "binary" || b.kind !== "binary") return a === b;
  return a.operator === b.operator && areEqual(a.left, b.left) && areEqual(a.right, b.right);
}

/** Round a circular axis, the last face reads what the first does. */
export function folding(plane: Plane, axis: number, span: Kernel["span"]): Launch {
  const indices = plane.stagger.map((_, each) => (each === axis ? plane.grid.size[axis] : position(each)));
  const last = variable("last", plane.type);
  const part = plane.stagger.map((_, each) =>
    each === axis ? { low: int(0), high: int(1), step: int(1) } : undefined,
  );
  const launch = assigning(
    plane,
    span,
    [{ plane, layer: 0, value: binary("+", ownElement(plane, 0), last) }],
    part,
  );
  const from = { kind: "element", plane, layer: int(0), indices } as const;
  return {
    ...launch,
    kernel: { ...launch.kernel, body: [{ kind: "load", target: last, from }, ...launch.kernel.body] },
  };
}

/** One launch for each site that is owed something and, under `along`, for each layer: only the latest holds a debt. */
export function gatherings(host: Side, { kernel, part }: Launch, debts: readonly Debt[]): Launch[] {
  const { along } = kernel;
  const siteOf = ({ read }: Debt): string => [read.plane.stagger, along && read.offsets[along.axis]].join();
  return [...new Set(debts.map(siteOf))].map((site) => {
    const here = debts.filter((debt) => siteOf(debt) === site);
    const goesTo = (debt: Debt, other: Debt): boolean =>
      debt.read.plane === other.read.plane && debt.read.layer === other.read.layer;
    const firsts = here.filter((debt) => here.find((other) => goesTo(debt, other)) === debt);
    const assignments = firsts.map((first) => {
      const [plane, layer] = [host.adjoints.of(first.read.plane), first.read.layer];
      return {
        plane,
        layer,
        value: paid(
          kernel,
          ownElement(plane, layer),
          here.filter((debt) => goesTo(debt, first)),
        ),
      };
    });
    const domain = here[0].read.plane;
    return assigning(
      domain,
      kernel.span,
      assignments,
      part.map((range, axis) => range && widened(range, axis, here, axis === along?.axis)),
    );
  });
}

function widened(
  { low, high }: AxisRange,
  axis: number,
  debts: readonly Debt[],
  isLayer: boolean,
): AxisRange | undefined {
  if (debts.some(({ read }) => read.rules[axis] === "circular")) return undefined;
  const { plane, offsets } = debts[0].read;
  const reach = Math.max(...debts.map(({ read }) => reachOf(read, axis)));
  const [below, above] = isLayer ? [offsets[axis], offsets[axis]] : [-reach, reach];
  return {
    low: binary("max", binary("+", low, int(below)), int(0)),
    high: binary("min", binary("+", high, int(above)), extent(plane, axis)),
    step: int(1),
  };
}
