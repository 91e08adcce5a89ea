/** The CPU target: for each kernel, a ScoutCpuKernel with its code for every instruction set. */
import type { Module } from "../ir/ir.ts";
import { isSameLayer } from "../ir/lines/chain.ts";
import { neighboursIn } from "../ir/plane-uses.ts";
import { distinctKernels, type KernelLayout, type ProgramLayout } from "../llvm/abi.ts";
import { stageLayoutsOf } from "../llvm/chain-abi.ts";
import { describe } from "../llvm/descriptors.ts";
import { Library } from "../llvm/library.ts";
import { Unit } from "../llvm/unit.ts";
import { type Machine, preludeOf } from "../llvm/machines/machine.ts";
import { BYTES } from "../numeric/scalar.ts";
import { ScoutCpuKernel } from "../runtime/abi/kernels.ts";
import { Box } from "./box.ts";
import { costOf } from "./cost.ts";
import { oneOffKernels } from "./one-offs.ts";
import { planVectors, type VectorPlan, type Width } from "./plan.ts";
import { planRowMarch, type RowMarch } from "./row-march.ts";
import { emitScalarBox } from "./scalar-box.ts";
import { streamsOf } from "./streams.ts";
import { favoursStrips } from "./strips.ts";
import { VectorBox } from "./vector/box.ts";
import { declareVectorProcedure, VectorLibrary } from "./vector/library.ts";
import { MarchBox } from "./vector/march-box.ts";

/** One function for a kernel. Without a plan, it is scalar code. */
interface Version {
  readonly name: string;
  readonly width: Width;
  readonly plan?: VectorPlan | RowMarch;
}

function widthKey({ set, lanes }: Width): string {
  return `${set.name}_${lanes}`;
}

function planOf(layout: KernelLayout, repeats: boolean): Version["plan"] {
  const plan = planVectors(layout, repeats);
  return plan && layout.kernel.march?.axis === 0 ? planRowMarch(layout) : plan;
}

/** One for each of the runtime's levels. */
function versionsOf(
  layout: KernelLayout,
  module: Module,
  repeats: boolean,
  { levels }: Machine,
): readonly Version[] {
  // A debugger follows one cell at a time, and so do a companion's lists.
  const plan = module.debug || layout.kernel.companion ? undefined : planOf(layout, repeats);
  const versions = levels.map(({ scalar, vector }): Version => {
    const set = (plan && vector) ?? scalar;
    const name = `scout_${layout.name}_${set.name}`;
    return plan && vector
      ? { name, plan, width: { set, lanes: set.vectorBytes / plan.laneBytes } }
      : { name, width: { set, lanes: 1 } };
  });
  return versions.map(({ name }) => versions.find((first) => first.name === name)!);
}

/** It takes the words of the launch and those of the box. */
function declareVersion({ name, width }: Version): string {
  return `declare hidden void @${name}(i64*, i64*) nounwind ${width.set.attributes}`;
}

/** With `onlyLevel`, that level's code stands for all, which saves tests the time of compiling the others. */
export function emitCpu(
  module: Module,
  program: ProgramLayout,
  machine: Machine,
  onlyLevel?: number,
): string {
  const oneOffs = oneOffKernels(module);
  const kernels = distinctKernels(program.cpuKernels)
    .flatMap(stageLayoutsOf)
    .map((layout) => ({
      layout,
      versions: versionsOf(layout, module, !oneOffs.has(layout.kernel), machine).map(
        (_, level, all) => all[onlyLevel ?? level],
      ),
    }));
  const allVersions = [...new Set(kernels.flatMap(({ versions }) => versions))];
  const widths = new Map(allVersions.filter(({ plan }) => plan).map(({ width }) => [widthKey(width), width]));
  const procedures = [...widths.values()].flatMap((width) =>
    module.library.map((procedure) => declareVectorProcedure(procedure, width)),
  );
  const unit = new Unit([preludeOf(machine), ...allVersions.map(declareVersion), ...procedures].join("\n"));
  const library = new Library(unit, module);
  const vectorLibraries = new Map(
    [...widths].map(([key, width]) => [key, new VectorLibrary(library, width)]),
  );

  for (const { layout, versions } of kernels) {
    for (const { name, plan, width } of new Set(versions))
      unit.define(unit.function(name), (parameters) => {
        const box = new Box(library, program, layout, parameters);
        const vectors = vectorLibraries.get(widthKey(width))!;
        if (!plan) emitScalarBox(box);
        else if ("row" in plan) new MarchBox(box, vectors, plan).emit();
        else new VectorBox(box, vectors, plan).emit();
      });
    describeKernel(unit, layout, versions);
  }
  return machine.repair(unit.finish());
}

function describeKernel(unit: Unit, layout: KernelLayout, versions: readonly Version[]): void {
  const { name, kernel, readViews, writeViews } = layout;
  const { body, outputs, reductions } = kernel;
  const reads = neighboursIn(kernel);
  const streams = [
    ...streamsOf(kernel).reads.map((read) => ({ ...read, view: readViews.get(read.plane)! })),
    ...outputs.map((output) => ({ ...output, view: writeViews.get(output.plane)! })),
  ];
  describe(
    unit,
    `${name}_cpu`,
    ScoutCpuKernel,
    {
      versions: versions.map(({ name, width }) => ({ code: unit.function(name), lanes: width.lanes })),
      cost: costOf(body) + outputs.length + reductions.length,
      outputCount: outputs.length,
      rows: Math.max(...versions.map(({ plan }) => (plan && "rows" in plan ? plan.rows : 1))),
      inStrips: favoursStrips(kernel),
      layers: streams.map((stream) => ({
        view: stream.view,
        layer: stream.layer,
        elementBytes: BYTES[stream.plane.type],
        lookAhead: Math.max(
          0,
          ...reads.filter((read) => isSameLayer(read, stream)).map(({ offsets }) => offsets[2] ?? 0),
        ),
      })),
    },
    true,
  );
}
