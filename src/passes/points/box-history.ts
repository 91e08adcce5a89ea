/**
 * Planes with an element for each cell of a box in each turn of a batch. They stand between a point kernel and the
 * loop's fields: a thin stage fills them for the receivers, or applies what the sources have left in them.
 */
import {
  binary,
  constant,
  convert,
  extent,
  int,
  ownElement,
  position,
  select,
  set,
  TRUE,
  variable,
} from "../../ir/build.ts";
import { Code } from "../../ir/code.ts";
import type { Element, Expression, Grid, Launch, Output, Plane, Statement } from "../../ir/ir.ts";
import { planeUsesOf, withTransfers } from "../../ir/plane-uses.ts";
import { forEachStatement, rewriteStatements } from "../../ir/walk.ts";
import { isFloating, type ScalarType } from "../../numeric/scalar.ts";
import { withoutChecks, type BatchKernels } from "./batch-kernels.ts";
import { reachedBy, type Box } from "./reach.ts";

/** What is kept for one layer of a field's plane. */
interface Channel {
  readonly plane: Plane;
  readonly layer: number;
  /** The cells' values, or the totals that the sources add to them, or the values that the sources store. */
  readonly values: Plane;
  /** Where sources store: whether any did. */
  readonly stored?: Plane;
}

export class BoxHistory {
  private readonly channels: Channel[] = [];
  private readonly grid: Grid;

  constructor(
    host: Code,
    private readonly kernels: BatchKernels,
    private readonly box: Box,
    turns: Expression,
    /** No check fails in a batch, but under MPI they stop a survey that has guessed an index. */
    private readonly keepsChecks: boolean,
  ) {
    const cells = box.map(({ width }) => width).reduce((all, width) => binary("*", all, width));
    this.grid = { name: "History", size: [host.bind(cells, "cells"), turns], dense: true };
    forEachStatement(kernels.points.launch.kernel.body, (statement) => {
      const element = reachedBy(statement, kernels.points);
      if (!element || this.channelOf(element)) return;
      const { plane } = element;
      const adds = statement.kind === "store" && statement.atomic !== undefined;
      const named = (name: string, type: ScalarType): Plane => {
        const stagger = [false, false];
        return { kind: "plane", name: `${plane.name}.${name}`, type, layers: 1, grid: this.grid, stagger };
      };
      this.channels.push({
        plane,
        layer: layerOf(element),
        values: named("history", adds && isFloating(plane.type) ? "double" : plane.type),
        stored: statement.kind === "store" && !adds ? named("stored", "bool") : undefined,
      });
    });
  }

  get planes(): readonly Plane[] {
    return this.channels.flatMap(({ values, stored }) => (stored ? [values, stored] : [values]));
  }

  /** Before a batch. Sources run now, for all its turns. */
  open(host: Code): void {
    const { points, span } = this.kernels;
    for (const plane of this.planes) host.add({ kind: "create", plane, span });
    if (points.role !== "sources") return;
    // Totals start from −0, which changes no sum, so that a cell with no source keeps its bits.
    const start = variable("nothing", "double");
    const outputs = this.channels.flatMap(({ values, stored }) =>
      !stored && values.type === "double" ? { plane: values, layer: 0, value: start } : [],
    );
    const body = [set(start, constant("double", -0))];
    const kernel = { span, grid: this.grid, stagger: [false, false], body, outputs, reductions: [] };
    if (outputs.length > 0)
      host.addAll(withTransfers({ kind: "launch", kernel, part: [undefined, undefined], results: [] }));
    host.addAll(
      withTransfers(this.kernels.spread(host, this.grid.size[1], (...given) => this.redirected(...given))),
    );
  }

  /** After a batch. Receivers run now, for the turns that reached them. */
  close(host: Code, turns: Expression): void {
    const { points, span } = this.kernels;
    if (points.role === "receivers" && points.accumulates) {
      host.addAll(withTransfers(this.kernels.inOrder(turns, (...given) => this.redirected(...given))));
    } else if (points.role === "receivers") {
      // Their outputs are scatters now, and a kernel cannot read a plane that it scatters to.
      const updated = planeUsesOf(points.launch.kernel).filter(({ reads, writes }) => reads && writes);
      const olds = new Map(updated.map(({ plane }) => [plane, { ...plane, name: `${plane.name}.old` }]));
      for (const [from, to] of olds)
        host.addAll([
          { kind: "create", plane: to, span },
          { kind: "share", to, from },
        ]);
      const readingOld = (load: Statement): Statement =>
        load.kind === "load" && load.from.kind === "element"
          ? { ...load, from: { ...load.from, plane: olds.get(load.from.plane) ?? load.from.plane } }
          : load;
      const adapt = (body: readonly Statement[], turn: Expression): readonly Statement[] =>
        rewriteStatements(this.redirected(body, turn), readingOld);
      host.addAll(withTransfers(this.kernels.spread(host, turns, adapt)));
      for (const plane of olds.values()) host.add({ kind: "release", plane });
    }
    for (const plane of [...this.planes, ...this.kernels.planes]) host.add({ kind: "release", plane });
  }

  /** What stands for the point kernel in a turn: a launch over the box for each site that it reaches. */
  stages(host: Code, turn: Expression): readonly Statement[] {
    const siteOf = ({ plane }: Channel): string => plane.stagger.join();
    return [...new Set(this.channels.map(siteOf))].flatMap((site) => {
      const channels = this.channels.filter((channel) => siteOf(channel) === site);
      return withTransfers(this.stage(host, channels, turn));
    });
  }

  private stage(host: Code, channels: readonly Channel[], turn: Expression): Launch {
    const { points, span } = this.kernels;
    const [cell, outputs] = [new Code(), new Array<Output>()];
    const { grid, stagger } = channels[0].plane;
    const indices = [cell.bind(this.numberOf(stagger.map((_, axis) => position(axis))), "number"), turn];
    const at = (plane: Plane): Element => ({ kind: "element", plane, layer: int(0), indices });
    for (const { plane, layer, values, stored } of channels) {
      const old = ownElement(plane, layer);
      if (points.role === "receivers") {
        cell.add({ kind: "store", to: at(values), value: old });
        continue;
      }
      const [given, value] = [cell.load(values.name, at(values)), variable(plane.name, plane.type)];
      const next = stored
        ? select(cell.load(stored.name, at(stored)), given, old)
        : convert(plane.type, binary("+", convert(values.type, old), given));
      cell.add(set(value, next));
      outputs.push({ plane, layer, value });
    }
    const part = this.box.map(({ low, width }, axis) => ({
      low,
      high: host.bind(binary("min", binary("+", low, width), extent({ grid, stagger }, axis)), "high"),
      step: int(1),
    }));
    const kernel = { span, grid, stagger, body: cell.body, outputs, reductions: [], thin: true } as const;
    return { kind: "launch", kernel, part, results: [] };
  }

  /** A body of the point kernel that reaches the history in place of the fields. */
  private redirected(body: readonly Statement[], turn: Expression): readonly Statement[] {
    const { points } = this.kernels;
    return rewriteStatements(this.keepsChecks ? body : withoutChecks(body), (statement) => {
      const element = reachedBy(statement, points);
      if (!element) {
        const isClashless =
          statement.kind === "store" &&
          statement.to.kind === "element" &&
          points.clashless.has(statement.to.plane);
        return isClashless ? { ...statement, unordered: undefined } : statement;
      }
      const { values, stored } = this.channelOf(element)!;
      const to: Element = {
        kind: "element",
        plane: values,
        layer: int(0),
        indices: [this.numberOf(element.indices), turn],
      };
      if (statement.kind !== "store") return { ...statement, from: to } as Statement;
      const mark: Statement[] = stored ? [{ kind: "store", to: { ...to, plane: stored }, value: TRUE }] : [];
      return [{ ...statement, to }, ...mark];
    });
  }

  private channelOf(element: Element): Channel | undefined {
    return this.channels.find(({ plane, layer }) => plane === element.plane && layer === layerOf(element));
  }

  /** Of a cell in the box, x fastest. */
  private numberOf(indices: readonly Expression[]): Expression {
    return this.box.reduceRight<Expression>(
      (outer, { low, width }, axis) =>
        binary("+", binary("*", outer, width), binary("-", indices[axis], low)),
      int(0),
    );
  }
}

function layerOf({ layer }: Element): number {
  if (layer.kind !== "constant") throw new Error("a point kernel reaches fixed layers");
  return Number(layer.value);
}
