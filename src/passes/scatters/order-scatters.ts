/**
 * Makes scatters independent of the order of cells. Where cells may meet, a trial of the kernel, with no other effect,
 * first leaves at each element the last cell that stores to it, or the scale of what is added to it.
 *
 *                                     launch { atomic max @winner[%k], cell }
 *     launch { store @f[%k], %v }  ⇒  launch { if load @winner[%k] == cell { store @f[%k], %v } }
 *
 * MPI ranks put scatters in order themselves. For them, those only move to a kernel that has no other effect.
 */
import { anyOf, binary, compare, constant, convert, extent, long, set, variable } from "../../ir/build.ts";
import { cellNumber, cellOf } from "../../ir/cell-numbers.ts";
import { Code } from "../../ir/code.ts";
import { copyOf } from "../../ir/copy.ts";
import type { Expression, Grid, Launch, Module, Plane, Reduction, Statement, Variable } from "../../ir/ir.ts";
import { describeTarget, listOf } from "../../ir/messages.ts";
import { cellsIn } from "../../ir/parts.ts";
import { scattersOf, withTransfers } from "../../ir/plane-uses.ts";
import { mapKernelBody, mapProcedureBodies, rewriteStatements, someStatement } from "../../ir/walk.ts";
import { removeDeadCode } from "../canonical/dead-code.ts";
import { Clashes, isUnordered, type UnorderedScatter } from "./clashes.ts";
import { leftToRanks } from "./left-to-ranks.ts";
import { FixedPointSums, type Spot } from "./fixed-point.ts";
import { paysToHash, productOf, Slots } from "./slots.ts";

export function orderScatters(module: Module, { mpi }: { readonly mpi?: boolean } = {}): Module {
  const ordered = (launch: Launch, isBuiltIn = false): Statement | readonly Statement[] => {
    if (!someStatement(launch.kernel.body, isUnordered)) return launch;
    const clashes = new Clashes(launch);
    // `--debug` reports every clash of stores, harmless or not.
    const planes = clashes.planes.filter(
      (plane) => clashes.dependsOnOrder(plane) || (module.debug && !clashes.adds(plane)),
    );
    if (planes.length === 0) return launch;
    // A built-in function's kernels get no companions. The backward run of `scan` is one that needs an order.
    const forRanks = mpi && !module.debug && !isBuiltIn ? leftToRanks(launch, planes) : undefined;
    return forRanks ?? new Orderer(launch, clashes, planes, module).run();
  };
  return mapProcedureBodies(module, (body, { builtIn }) =>
    rewriteStatements(body, (each) => (each.kind === "launch" ? ordered(each, builtIn) : each)),
  );
}

class Orderer {
  private readonly code = new Code();
  private readonly slots = new Map<Grid, Slots>();
  private readonly winners = new Map<Plane, Plane>();
  private readonly sums = new Map<Plane, FixedPointSums>();

  constructor(
    private readonly launch: Launch,
    private readonly clashes: Clashes,
    private readonly planes: readonly Plane[],
    private readonly module: Module,
  ) {}

  run(): readonly Statement[] {
    const { code, launch, clashes } = this;
    const { span } = launch.kernel;
    this.sizeSlots();
    for (const plane of this.planes) {
      const slots = this.slots.get(plane.grid)!;
      if (clashes.adds(plane)) this.sums.set(plane, new FixedPointSums(slots, plane));
      else
        this.winners.set(
          plane,
          this.winners.get(clashes.twinOf(plane)) ?? slots.newPlane(plane, "winner", "long"),
        );
    }
    const scratch = [...this.slots.values()].flatMap(({ planes }) => planes);
    for (const plane of scratch) code.add({ kind: "create", plane, span });
    this.runTrial(this.withScatters((cell, scatter, spot) => this.mark(cell, scatter, spot)));
    const body = this.withScatters((cell, scatter, spot) => this.apply(cell, scatter, spot));
    code.addAll(withTransfers(mapKernelBody(launch, () => body)));
    for (const sums of this.sums.values()) sums.conclude(code, span);
    for (const plane of scratch) code.add({ kind: "release", plane });
    return code.body;
  }

  private isOrdered(statement: Statement): statement is UnorderedScatter {
    return isUnordered(statement) && this.planes.includes(statement.to.plane);
  }

  /** Bounds the scatters wherever they may be few. Loops in the kernel make that a matter of counting. */
  private sizeSlots(): void {
    const { code } = this;
    const { kernel, part } = this.launch;
    const grids = new Set(this.planes.map(({ grid }) => grid));
    const sparse = [...grids].filter(
      (grid) => !this.module.racing && !grid.dense && (grid !== kernel.grid || part.some(Boolean)),
    );
    const cells = productOf(part.map((range, axis) => (range ? cellsIn(range) : extent(kernel, axis))));
    const sites = this.planes.flatMap((plane) => this.clashes.sitesOf(plane));
    let scatters = binary("*", cells, constant("double", sites.length));
    if (sparse.length > 0 && sites.some(({ inLoop }) => inLoop)) {
      const counted = (scatters = variable("scatters", "double"));
      code.when(
        anyOf(sparse.map((grid) => paysToHash(grid, cells))),
        () => code.add(set(counted, convert("double", this.countScatters()))),
        () => code.add(set(counted, constant("double", Infinity))),
      );
    }
    for (const grid of grids)
      this.slots.set(grid, new Slots(code, grid, sparse.includes(grid) ? scatters : undefined));
  }

  private countScatters(): Expression {
    const [term, total] = [variable("count", "long"), variable("count", "long")];
    const body = rewriteStatements(this.launch.kernel.body, (statement) =>
      this.isOrdered(statement) ? set(term, binary("+", term, long(1))) : statement,
    );
    this.runTrial([set(term, long(0)), ...body], [{ operator: "add", term }], [total]);
    return total;
  }

  /** The kernel's body, with each scatter that needs an order replaced. Scatters to one element share its slot. */
  private withScatters(
    replace: (cell: Code, scatter: UnorderedScatter, spot: Spot) => void,
  ): readonly Statement[] {
    const located = new Map<string, readonly Expression[]>();
    return rewriteStatements(this.launch.kernel.body, (scatter) => {
      if (!this.isOrdered(scatter)) return scatter;
      const { plane, layer, indices } = scatter.to;
      const [cell, key] = [new Code(), this.clashes.elementKeyOf(scatter)];
      if (!located.has(key))
        located.set(key, this.slots.get(plane.grid)!.locate(cell, indices, scatter.unordered));
      replace(cell, scatter, { layer, indices: located.get(key)! });
      return cell.body.map((statement) => ({ ...statement, source: scatter.source }));
    });
  }

  private mark(cell: Code, { to: { plane }, value }: UnorderedScatter, spot: Spot): void {
    const winners = this.winners.get(plane);
    if (!winners) return this.sums.get(plane)!.measure(cell, spot, value);
    if (this.clashes.twinOf(plane) !== plane && this.winners.get(this.clashes.twinOf(plane)) === winners)
      return;
    const number = cellNumber(this.launch.kernel);
    cell.add({
      kind: "store",
      to: { kind: "element", plane: winners, ...spot },
      value: number,
      atomic: "max",
    });
  }

  private apply(cell: Code, { unordered, ...store }: UnorderedScatter, spot: Spot): void {
    const { kernel } = this.launch;
    const winners = this.winners.get(store.to.plane);
    if (!winners) return this.sums.get(store.to.plane)!.add(cell, spot, store.value);
    const winner = cell.load("winner", { kind: "element", plane: winners, ...spot });
    const isLast = compare("==", winner, cellNumber(kernel));
    if (!this.module.debug) return cell.when(isLast, () => cell.add(store));
    const [rival, target] = [listOf(cellOf(kernel, winner)), describeTarget(unordered, store.to.indices)];
    const format = `two cells store to one element: cell (${rival.format}) also stores to ${target.format}`;
    cell.check(isLast, unordered, format, [...rival.values, ...target.values]);
    cell.add(store);
  }

  /** Runs a body without the kernel's own effects. It does write the planes that it reaches by address, so they are put back. */
  private runTrial(
    marking: readonly Statement[],
    reductions: readonly Reduction[] = [],
    results: readonly Variable[] = [],
  ): void {
    const { code, launch } = this;
    const { span } = launch.kernel;
    const scattered = new Set(scattersOf(launch.kernel).map(({ plane }) => plane));
    const saved = new Map<Plane, Plane>();
    const body = rewriteStatements(marking, (statement) => {
      if (statement.kind !== "store" || statement.to.kind === "entry")
        return statement.kind === "print" ? [] : statement;
      const { kind, plane } = statement.to;
      if (kind === "own") saved.set(plane, { ...plane });
      return scattered.has(plane) ? [] : statement;
    });
    const whole = copyOf(
      [{ ...launch, kernel: { ...launch.kernel, body, outputs: [], reductions }, results }],
      () => false,
    );
    const [trial] = removeDeadCode({ name: "trial", span, parameters: [], results, body: whole }).body;
    for (const [from, to] of saved)
      code.addAll([
        { kind: "create", plane: to, span },
        { kind: "share", to, from },
      ]);
    code.addAll(withTransfers(trial as Launch));
    for (const [first, second] of saved)
      code.addAll([
        { kind: "swap", first, second },
        { kind: "release", plane: second },
      ]);
  }
}
