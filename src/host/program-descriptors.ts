/** Describes the whole to the runtime: a program's options, a library's exports, and the slabs of MPI ranks. */
import { describeSpan } from "../diagnostics/span.ts";
import type { ExportParameter } from "../ir/exports.ts";
import { borrowingOf } from "../ir/analysis/borrowing.ts";
import { someStatementReached } from "../ir/analysis/calls.ts";
import { fileAccessesIn, namedFormatsIn } from "../ir/analysis/named-formats.ts";
import { transformsIn } from "../ir/analysis/transforms.ts";
import { kernelGhostsOf, needsSlabs } from "../ir/ghosts.ts";
import type { Module, Option, Stagger } from "../ir/ir.ts";
import { forEachStatement } from "../ir/walk.ts";
import type { ProgramLayout } from "../llvm/abi.ts";
import { Arithmetic } from "../llvm/arithmetic.ts";
import { describe, external } from "../llvm/descriptors.ts";
import type { Unit, Value } from "../llvm/unit.ts";
import * as abi from "../runtime/abi/program.ts";
import type { Of, Word } from "../runtime/abi/types.ts";
import { fieldTypeOf, formatList } from "./files.ts";
import type { HostProgram } from "./frame.ts";
import { describeIndexing } from "./index-descriptors.ts";
import { AXES, planeTypeOf } from "./planes.ts";

/** Gives the function through which the runtime calls a procedure. */
type EntryOf = (procedure: string) => Value;

const NONE = -1;

function siteRanks(layout: ProgramLayout): number[] {
  const ranks = new Array<number>(layout.sites.size);
  for (const kernel of layout.kernels.keys())
    forEachStatement(kernel.body, (site) => {
      if (site.kind === "check" || site.kind === "print")
        ranks[layout.sites.get(site)!] = kernel.scalar ? 0 : kernel.grid.size.length;
    });
  return ranks;
}

function defaultOf(unit: Unit, { type, default: value }: Option): Word {
  if (value === undefined) return 0;
  if (typeof value === "string" || type === "string") return String(value);
  const arithmetic = new Arithmetic(unit);
  return arithmetic.toWord(type, arithmetic.constant(type, value));
}

function staggerOf({ procedures }: Module, { kernels }: ProgramLayout): Stagger {
  const all: { readonly stagger: Stagger }[] = [...kernels.keys()];
  for (const { parameters, body } of procedures) {
    all.push(...parameters.filter((parameter) => parameter.kind === "plane"));
    forEachStatement(body, (statement) => statement.kind === "create" && all.push(statement.plane));
  }
  return AXES.map((axis) => all.some(({ stagger }) => stagger[axis]));
}

function listens(module: Module, entry: string): boolean {
  const byName = new Map(module.procedures.map((each) => [each.name, each]));
  return someStatementReached(byName.get(entry)!.body, byName, ({ kind }) => kind === "interrupted");
}

export function describeProgram(host: HostProgram, module: Module, entryOf: EntryOf): Value {
  const { unit, layout } = host;
  const { options = [], comment = "" } = module.main ?? {};
  return describe(unit, "program", abi.ScoutProgram, {
    ptx: external(unit, "scout_ptx"),
    opencl: external(unit, "scout_opencl"),
    warp: layout.warp,
    kernels: [...layout.kernels.keys()].map((kernel) => host.kernels.get(kernel)),
    transforms: [...new Set(transformsIn(module).map(({ span }) => describeSpan(span)))],
    sweeps: [...host.sweeps.values()],
    sites: [...layout.sites.keys()].map((site) => ({
      where: site.kind === "check" ? describeSpan(site.span) : undefined,
      format: site.message.format,
      valueCount: site.message.values.length,
    })),
    siteRanks: siteRanks(layout),
    frameBytes: [...host.signatures.values()].reduce((bytes, { frameBytes }) => bytes + frameBytes, 0),
    stagger: staggerOf(module, layout),
    options: options.map((option) => ({
      name: option.name,
      type: option.type,
      hasDefault: option.default !== undefined,
      defaultValue: defaultOf(unit, option),
      file: option.file,
    })),
    formats: formatList(unit, new Set(fileAccessesIn(module).flatMap(({ formats }) => formats))),
    namedFormats: formatList(unit, namedFormatsIn(module)),
    listens: !!module.main && listens(module, module.main.procedure),
    comment,
    main: module.main && entryOf(module.main.procedure),
  });
}

export function parameterOf(parameter: ExportParameter): Of<typeof abi.ScoutParameter> {
  const { kind, name } = parameter;
  const blank = { kind, name, scalar: "int", size: undefined, field: undefined } as const;
  if (kind === "scalar") return { ...blank, scalar: parameter.type };
  if (kind === "size") {
    const { field, axis, fixed = NONE, sameAs = NONE } = parameter;
    return { ...blank, size: { field, axis, fixed, sameAs } };
  }
  const planes = parameter.planes.map((plane) => planeTypeOf(plane, parameter.span));
  const { firstSize, written, placed } = parameter;
  return { ...blank, field: { type: fieldTypeOf(parameter), firstSize, written, placed, planes } };
}

function describeBorrowing(
  host: HostProgram,
  module: Module,
  procedure: string,
): Of<typeof abi.ScoutBorrowing> | undefined {
  const borrowing = borrowingOf(module, procedure, (kernel) => {
    const { chain, tiling, workspaceBytes } = host.layout.kernels.get(kernel)!;
    return { needsPadding: !!(chain ?? tiling), needsWorkspace: workspaceBytes > 0 };
  });
  return (
    borrowing && {
      ...borrowing,
      lastKernels: borrowing.lastKernels.map((kernel) => host.kernels.get(kernel)),
    }
  );
}

export function describeLibrary(host: HostProgram, module: Module, program: Value, entryOf: EntryOf): void {
  const exports = module.exports!.map(({ name, procedure, result, parameters }) => ({
    name,
    entry: entryOf(procedure),
    result: result ? abi.ScoutType.numberOf(result) : NONE,
    parameters: parameters.map(parameterOf),
    listens: listens(module, procedure),
    borrowing: describeBorrowing(host, module, procedure),
  }));
  describe(host.unit, "scout_library", abi.ScoutLibrary, { program, exports }, true);
}

export function describeSlabs(host: HostProgram, module: Module): Value {
  const { unit } = host;
  const { kernels } = host.layout;
  const inSlabs = [...kernels.keys()].map(needsSlabs);
  return describe(unit, "slabs", abi.ScoutSlabPlan, {
    indexed: describeIndexing(host),
    neighbours: [...kernels.values()].map(({ kernel, planes }) =>
      kernelGhostsOf(
        kernel,
        planes.map(({ plane }) => plane),
      ),
    ),
    needsSlabs: inSlabs,
    wantsSlabs: inSlabs.includes(true) || transformsIn(module).some(({ axes }) => axes.length === 3),
    racing: module.racing ?? false,
  });
}
