/** The backward run of one cell. It leaves a total for each neighbour and each argument that the cell reads. */
import { endsOf } from "../../ir/analysis/variables.ts";
import { allOf, convert, int, set, variable, zero } from "../../ir/build.ts";
import { Code } from "../../ir/code.ts";
import type { Element, Expression, Kernel, Neighbour, Output, Statement, Variable } from "../../ir/ir.ts";
import { isScatter } from "../../ir/plane-uses.ts";
import { ruledShift } from "../../ir/ruled-index.ts";
import { capturesOf } from "../../ir/walk.ts";
import { nothing, pull, valueOf, type Leaf, type Share } from "./pull.ts";
import { reverse, takeAdjoint } from "./reverse.ts";
import { Adjoints, increase, type Side } from "./side.ts";
import { Singularities } from "./singularities.ts";
import { entry, forEachEntry, type Storage } from "./storage.ts";
import type { Replacements } from "./winners.ts";

export interface ReadTotal {
  readonly read: Neighbour;
  readonly total: Variable;
}

export interface CellRun {
  readonly body: readonly Statement[];
  readonly reads: readonly ReadTotal[];
  readonly captures: ReadonlyMap<Variable, Variable>;
}

export interface Seeds {
  ofOutput(output: Output): Expression;
  /** One for each reduction, unless nothing depends on it. */
  readonly ofTerms: readonly (Share | undefined)[];
  isScattered(read: Neighbour): boolean;
}

export function zeroedAdjoints(adjoints: Iterable<Storage>, span: Kernel["span"]): Statement[] {
  return [...adjoints].flatMap((each) => {
    if (each.kind !== "array") return each.kind === "variable" ? set(each, nothing(each)) : [];
    return forEachEntry(each.length, span, (code, n) =>
      code.add({ kind: "store", to: entry(each, n), value: zero(each.type) }),
    );
  });
}

export function reverseCell(host: Side, kernel: Kernel, seeds: Seeds, replacements: Replacements): CellRun {
  const { span } = kernel;
  const adjoints = new Adjoints(false);
  const reads: ReadTotal[] = [];
  const scatter = (code: Code, to: Element, amount: Expression): void =>
    code.add({
      kind: "store",
      to: { ...to, plane: host.adjoints.of(to.plane) },
      value: convert("double", amount),
      atomic: "+",
      unordered: span,
    });
  const totalOf = (read: Neighbour): Variable => {
    const keyOf = ({ layer, offsets, rules }: Neighbour): string => [layer, offsets, rules].join();
    const known = reads.find((other) => other.read.plane === read.plane && keyOf(other.read) === keyOf(read));
    if (known) return known.total;
    const { name, type } = host.adjoints.of(read.plane);
    reads.push({ read, total: adjoints.adopt(variable(name, type)) });
    return reads.at(-1)!.total;
  };
  const add = (code: Code, leaf: Leaf, share: Share): void => {
    if (leaf.kind === "variable") return increase(code, adjoints.of(leaf), valueOf(share));
    if (leaf.kind === "neighbour" && !seeds.isScattered(leaf)) {
      const guards = share.guards.filter((guard) => !isBorderTest(guard, leaf));
      return increase(code, totalOf(leaf), valueOf({ ...share, guards }));
    }
    const number = (given: number | Expression): Expression =>
      typeof given === "number" ? int(given) : given;
    code.when(allOf(share.guards), () => {
      const indices = leaf.rules.map((rule, axis) =>
        code.bind(ruledShift(code, { domain: leaf.plane, axis, rule }, number(leaf.offsets[axis])), "index"),
      );
      scatter(code, { kind: "element", plane: leaf.plane, layer: number(leaf.layer), indices }, share.amount);
    });
  };
  const reverseWork = (code: Code, statement: Statement): void => {
    if (isScatter(statement)) {
      const amount = code.load("slope", { ...statement.to, plane: host.adjoints.of(statement.to.plane) });
      pull(side, code, statement.value, { amount, guards: replacements.guardsOf(code, statement) });
    } else if (statement.kind === "load" && statement.from.kind === "element") {
      const amount = takeAdjoint(side, code, statement.target);
      if (host.activity.has(statement.from.plane)) scatter(code, statement.from, amount);
    }
  };
  const isAdjoint = (storage: Storage): boolean => adjoints.has(storage) || host.isAdjoint(storage);
  const singularities = new Singularities(kernel.body);
  const side: Side = { ...host, inKernel: true, span, adjoints, singularities, isAdjoint, add, reverseWork };

  const { forward, backward } = reverse(side, kernel.body, new Set(endsOf(kernel)));
  const seeding = new Code();
  for (const output of kernel.outputs)
    if (host.activity.has(output.plane))
      pull(side, seeding, output.value, { amount: seeds.ofOutput(output), guards: [] });
  seeds.ofTerms.forEach((share, n) => share && pull(side, seeding, kernel.reductions[n].term, share));
  const captures = new Map(
    capturesOf(kernel).flatMap((each) => (host.activity.has(each) ? [[each, adjoints.of(each)]] : [])),
  );
  return {
    body: [...zeroedAdjoints(adjoints.list(), span), ...seeding.body, ...forward, ...backward],
    reads,
    captures,
  };
}

/** No element ever fetches the total of a read from outside, so that needs no guard. */
function isBorderTest(guard: Expression, { plane, offsets, rules }: Neighbour): boolean {
  if (guard.kind !== "unary" || guard.operand.kind !== "outside") return false;
  const { axis, offset, staggered } = guard.operand;
  return rules[axis] === "inside" && offset === offsets[axis] && staggered === plane.stagger[axis];
}
