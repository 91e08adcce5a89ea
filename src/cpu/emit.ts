/** The CPU target: for each kernel, a ScoutCpuKernel with its code for every instruction set. */
import type { Module } from "../ir/ir.ts";
import type { KernelLayout, ProgramLayout } from "../llvm/abi.ts";
import { Library } from "../llvm/library.ts";
import { llvm, Unit, X86_64_PRELUDE } from "../llvm/unit.ts";
import { BOX_PARAMETERS } from "./abi.ts";
import { Box } from "./box.ts";
import { arrayBytesOf, costOf } from "./cost.ts";
import { INSTRUCTION_SETS, planVectors, type VectorPlan, type Width } from "./plan.ts";
import { emitScalarBox } from "./scalar-box.ts";
import { favoursStrips } from "./strips.ts";
import { emitVectorBox } from "./vector-box.ts";
import { declareVectorProcedure, VectorLibrary } from "./vector-library.ts";

interface VectorVersion {
  readonly name: string;
  readonly plan: VectorPlan;
  readonly width: Width;
}

function widthKey({ set, lanes }: Width): string {
  return `${set.name}_${lanes}`;
}

function vectorVersions(layout: KernelLayout): VectorVersion[] {
  const plan = planVectors(layout);
  if (!plan) return [];
  return INSTRUCTION_SETS.map((set) => ({
    name: `scout_${layout.name}_${set.name}`,
    plan,
    width: { set, lanes: set.registerBytes / plan.laneBytes },
  }));
}

function declareVersion({ name, width }: VectorVersion): string {
  return `declare hidden void @${name}(${BOX_PARAMETERS.join(", ")}) nounwind ${width.set.attributes}`;
}

export function emitCpu(module: Module, program: ProgramLayout): string {
  const kernels = [...program.kernels.values()].map((layout) => ({
    layout,
    versions: vectorVersions(layout),
  }));
  const allVersions = kernels.flatMap(({ versions }) => versions);
  const widths = [...new Map(allVersions.map(({ width }) => [widthKey(width), width])).values()];
  const declarations = [
    ...allVersions.map(declareVersion),
    ...widths.flatMap((width) => module.library.map((procedure) => declareVectorProcedure(procedure, width))),
  ];
  const unit = new Unit([X86_64_PRELUDE, ...declarations].join("\n"));
  const library = new Library(unit, module);
  const vectorLibraries = new Map(
    widths.map((width) => [widthKey(width), new VectorLibrary(library, width)]),
  );

  for (const { layout, versions } of kernels) {
    const define = (code: llvm.Function, emit: (box: Box) => void): void =>
      unit.define(code, (parameters) => emit(new Box(library, program, layout, parameters)));
    const scalar = unit.declare(`${layout.name}_scalar`, "void", BOX_PARAMETERS, true);
    define(scalar, emitScalarBox);
    for (const { name, plan, width } of versions)
      define(unit.function(name), (box) => emitVectorBox(box, vectorLibraries.get(widthKey(width))!, plan));
    describeKernel(unit, layout, scalar, versions);
  }
  return unit.finish();
}

function describeKernel(
  unit: Unit,
  layout: KernelLayout,
  scalar: llvm.Function,
  versions: readonly VectorVersion[],
): void {
  const { body, outputs, reductions } = layout.kernel;
  const levels = [undefined, ...INSTRUCTION_SETS].map((set) =>
    versions.find(({ width }) => width.set === set),
  );
  const mostLanes = Math.max(1, ...versions.map(({ width }) => width.lanes));
  const fields = [
    ...levels.flatMap((version) => [
      llvm.ConstantExpr.getBitCast(version ? unit.function(version.name) : scalar, unit.type("i8*")),
      unit.int64(version?.width.lanes ?? 1),
    ]),
    unit.int64(costOf(body) + outputs.length + reductions.length),
    unit.int64(arrayBytesOf(body) * mostLanes),
    unit.int64(favoursStrips(layout.kernel) ? 1 : 0),
  ];
  const type = llvm.StructType.get(
    unit.context,
    fields.map((field) => field.getType()),
  );
  unit.global(`${layout.name}_cpu`, llvm.ConstantStruct.get(type, fields), true);
}
