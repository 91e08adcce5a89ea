/** Where only one of many cells decides a value, finds that cell: the last to store, or the first with the extreme. */
import { lowest } from "../../numeric/arithmetic.ts";
import {
  allOf,
  binary,
  compare,
  constant,
  long,
  ownElement,
  select,
  set,
  unary,
  variable,
  zero,
} from "../../ir/build.ts";
import { cellNumber } from "../../ir/cell-numbers.ts";
import { Code } from "../../ir/code.ts";
import { copyOf } from "../../ir/copy.ts";
import type { Expression, Kernel, Launch, Plane, Reduction, Statement, Variable } from "../../ir/ir.ts";
import { isScatter, type Scatter } from "../../ir/plane-uses.ts";
import { forEachStatement, mapKernelBody, rewriteStatements } from "../../ir/walk.ts";
import { Clashes, isUnordered } from "../scatters/clashes.ts";
import { filling } from "./launches.ts";
import { withoutSlopes } from "./reverse.ts";
import type { Side } from "./side.ts";
import { slice } from "./slice.ts";
import { another, initialise, type Storage } from "./storage.ts";

/** A launch of its own that does only what these need. */
function partOf(host: Side, launch: Launch, wanted: readonly Storage[]): readonly Statement[] {
  return copyOf(slice(withoutSlopes([launch]), wanted, host).body, () => false);
}

function reducing(
  launch: Launch,
  added: readonly Statement[],
  reduction: Reduction,
  result: Variable,
): Launch {
  const { kernel } = launch;
  const body = [...kernel.body, ...added];
  return { ...launch, kernel: { ...kernel, body, reductions: [reduction] }, results: [result] };
}

/** Emits the search, and gives the test for the cell whose term a `max` took. */
export function findFirstExtreme(host: Side, code: Code, launch: Launch, reduction: Reduction): Expression {
  const [best, first, term] = [
    variable("best", reduction.term.type),
    variable("first", "long"),
    variable("rank", "long"),
  ];
  const rank = unary("negate", cellNumber(launch.kernel));
  const ranking = set(
    term,
    select(compare("==", reduction.term, best), rank, constant("long", lowest("long"))),
  );
  code.addAll(partOf(host, reducing(launch, [], reduction, best), [best]));
  code.addAll(partOf(host, reducing(launch, [ranking], { operator: "max", term }, first), [first]));
  return compare("==", rank, first);
}

/** A ticket is a cell's number and then this many bits that count its scatters. */
const COUNT_BITS = 22;
const HIGHEST_TICKET = constant("long", 2n ** 63n - 1n);

/** The scatters of one launch that replace elements, and do not add to them. */
export class Replacements {
  /** With a ticket for each scatter that may meet another. */
  readonly launch: Launch;
  private readonly ticket = variable("ticket", "long");
  private readonly kinds = new Map<Plane, Scatter["atomic"]>();
  /** For each element, the highest bid for it, or 0. */
  private readonly bids = new Map<Plane, Plane>();

  constructor(
    private readonly host: Side,
    given: Launch,
  ) {
    forEachStatement(given.kernel.body, (each) => {
      if (isScatter(each) && each.atomic !== "+" && host.activity.has(each.to.plane))
        this.kinds.set(each.to.plane, each.atomic);
    });
    const asSums = (body: Kernel["body"]): Kernel["body"] =>
      rewriteStatements(body, (each) => (isUnordered(each) ? { ...each, atomic: "+" } : each));
    const clashes = new Clashes(mapKernelBody(given, asSums));
    for (const [plane, atomic] of this.kinds)
      if (atomic || (clashes.planes.includes(plane) && clashes.dependsOnOrder(plane)))
        this.bids.set(plane, { ...plane, name: `${plane.name}.bids`, type: "long" });
    const { ticket } = this;
    const withTickets = (body: Kernel["body"]): Kernel["body"] => [
      set(ticket, binary("<<", cellNumber(given.kernel), long(COUNT_BITS))),
      ...rewriteStatements(body, (each) =>
        isScatter(each) && this.bids.has(each.to.plane)
          ? [set(ticket, binary("+", ticket, long(1))), each]
          : each,
      ),
    ];
    this.launch = this.bids.size > 0 ? mapKernelBody(given, withTickets) : given;
  }

  private bidFor(plane: Plane): Expression {
    return this.kinds.get(plane) ? binary("-", HIGHEST_TICKET, this.ticket) : this.ticket;
  }

  private withScatters(plane: Plane, replace: (code: Code, scatter: Scatter) => void): Launch {
    return mapKernelBody(this.launch, (body) =>
      rewriteStatements(body, (each) => {
        if (!isScatter(each) || each.to.plane !== plane) return each;
        const code = new Code();
        replace(code, each);
        return code.body;
      }),
    );
  }

  /** Comes before the cells' backward run. */
  findWinners(code: Code): void {
    const { span } = this.launch.kernel;
    for (const [plane, bids] of this.bids) {
      const after = this.kinds.get(plane) && (another(plane) as Plane);
      if (after) {
        code.addAll(initialise(after, plane, span));
        const again = this.withScatters(plane, (cell, scatter) =>
          cell.add({ ...scatter, to: { ...scatter.to, plane: after } }),
        );
        code.addAll(partOf(this.host, again, [after]));
      }
      const bidding = this.withScatters(plane, (cell, { to, value }) => {
        const holds = (which: Plane): Expression =>
          compare("==", cell.load("key", { ...to, plane: which }), value);
        const counts = after ? [holds(after), unary("not", holds(plane))] : [];
        const bid: Statement = {
          kind: "store",
          to: { ...to, plane: bids },
          value: this.bidFor(plane),
          atomic: "max",
        };
        cell.when(allOf(counts), () => cell.add(bid));
      });
      code.addAll([{ kind: "create", plane: bids, span }, ...partOf(this.host, bidding, [bids])]);
    }
  }

  /** In a cell: what must hold for this scatter to have counted. */
  guardsOf(code: Code, { to }: Scatter): Expression[] {
    const bids = this.bids.get(to.plane);
    return bids ? [compare("==", code.load("bid", { ...to, plane: bids }), this.bidFor(to.plane))] : [];
  }

  /** Comes after the cells' backward run: nothing depends on what was replaced. */
  forgetReplaced(code: Code): void {
    for (const plane of this.kinds.keys()) {
      const [adjoint, bids] = [this.host.adjoints.of(plane), this.bids.get(plane)];
      const none = zero(adjoint.type);
      if (bids) {
        const kept = (layer: number): Expression =>
          select(compare("==", ownElement(bids, layer), long(0)), ownElement(adjoint, layer), none);
        code.add(filling(adjoint, this.launch.kernel.span, kept));
        continue;
      }
      const zeroing = this.withScatters(plane, (cell, scatter) =>
        cell.add({ ...scatter, to: { ...scatter.to, plane: adjoint }, value: none }),
      );
      code.addAll(partOf(this.host, zeroing, [adjoint]));
    }
  }
}
