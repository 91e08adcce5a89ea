/** The constants that describe a sweep to the runtime: the structs of sweep.h. */
import { describeSpan } from "../diagnostics/span.ts";
import type { Expression, Kernel, Plane } from "../ir/ir.ts";
import type { Plan } from "../ir/sweep/plan.ts";
import {
  inputsOf,
  planesOf,
  recordsOf,
  reductionsOf,
  runStagesOf,
  stagesCanFail,
  type Stage,
  type Sweep,
} from "../ir/sweep/sweep.ts";
import { seamsOf } from "../ir/sweep/torus.ts";
import type { ProgramLayout, SweepLayout } from "../llvm/abi.ts";
import { gpuScheduleName, type Schedule } from "../llvm/sweep-abi.ts";
import type { Unit, Value } from "../llvm/unit.ts";
import { bitcastScalar } from "../numeric/arithmetic.ts";
import { cpuScheduleFields } from "./cpu-schedule.ts";
import { bitsOf, record, REDUCTIONS, type Field } from "./descriptors.ts";
import { AXES } from "./planes.ts";

/** In the order of ScoutStageKind. */
const STAGE_KINDS: readonly Stage["kind"][] = ["launch", "share", "swap", "clear"];

interface Describing {
  readonly unit: Unit;
  readonly layout: ProgramLayout;
  readonly kernels: ReadonlyMap<Kernel, Value>;
}

function boundFields(sweep: Sweep, bound: Expression | undefined): Field[] {
  if (!bound) return [0, 0];
  if (bound.kind === "constant") return [1, Number(bound.value)];
  return [2, sweep.parameters.findIndex(({ variable }) => variable === bound)];
}

function stageFields({ unit, layout, kernels }: Describing, sweep: Sweep, stage: Stage): Field[] {
  const all = planesOf(sweep);
  const head = (planes: readonly Plane[]): Field[] => [
    STAGE_KINDS.indexOf(stage.kind),
    record(
      unit,
      "stage.planes",
      planes.map((plane) => all.indexOf(plane)),
    ),
  ];
  const part = stage.kind === "launch" ? stage.part : [];
  const bounds = (["low", "high", "step"] as const).flatMap((which) =>
    AXES.flatMap((axis) => boundFields(sweep, part[axis]?.[which])),
  );
  if (stage.kind === "share") return [...head([stage.to, stage.from]), 0, 0, ...bounds];
  if (stage.kind === "swap") return [...head([stage.first, stage.second]), 0, 0, ...bounds];
  if (stage.kind === "clear") return [...head([stage.plane]), 0, 0, ...bounds];
  const own = layout.cpuKernels.get(stage.kernel)!;
  const scalars = [...own.scalars.keys()].map((scalar) =>
    sweep.parameters.findIndex(({ variable }) => variable === scalar),
  );
  return [
    ...head(own.planes.map(({ plane }) => plane)),
    kernels.get(stage.kernel)!,
    record(unit, "stage.scalars", scalars),
    ...bounds,
  ];
}

function outcomeFields({ sweep, outputs, outcomes }: Plan): Field[] {
  const planes = planesOf(sweep);
  return outcomes.flatMap((outcome) => {
    if (outcome.kind === "zero") return [0, 0];
    return outcome.kind === "input"
      ? [1, planes.indexOf(outcome.plane)]
      : [2, outputs.indexOf(outcome.output)];
  });
}

/** A ScoutSchedule. */
function scheduleFields(unit: Unit, { plan, cost, fewestCells }: Schedule): Field[] {
  const planes = planesOf(plan.sweep);
  return [
    plan.steps,
    unit.int64(bitcastScalar("double", "long", cost)),
    ...AXES.map((axis) => fewestCells[axis] ?? 0),
    plan.outputs.length,
    record(
      unit,
      "pass.outputs",
      plan.outputs.flatMap(({ plane, lastOnly }) => [planes.indexOf(plane), Number(lastOnly)]),
    ),
    record(unit, "pass.outcomes", outcomeFields(plan)),
  ];
}

/** A ScoutSweep. */
export function describeSweep(
  describing: Describing,
  { sweep, index, gpu, cpu, joined }: SweepLayout,
): Value {
  const { unit } = describing;
  const { stages, parameters } = sweep;
  const allStages = [...stages, ...joined];
  const planes = planesOf(sweep);
  const inputs = inputsOf(stages);
  const records = recordsOf(stages);
  const reductions = reductionsOf(stages);
  const summing = runStagesOf(stages).filter(({ kernel }) =>
    kernel.reductions.some(({ operator }) => operator === "sum"),
  );
  const gpuFields = gpu.flatMap((schedule, n) => [
    ...scheduleFields(unit, schedule),
    gpuScheduleName(index, n, schedule),
    schedule.owned[0],
    schedule.owned[1] ?? 1,
    schedule.warps,
    schedule.sharedBytes,
    schedule.extraTurns,
  ]);
  const cpuFields = cpu.flatMap((schedule) => [
    ...scheduleFields(unit, schedule),
    ...cpuScheduleFields(unit, schedule, allStages),
  ]);
  return record(unit, `sweep${index}`, [
    describeSpan(sweep.span),
    index,
    sweep.grid.size.length,
    bitsOf(seamsOf(sweep)),
    bitsOf(summing[0]?.kernel.stagger ?? []),
    Number(summing.some(({ thin }) => thin)),
    Number(stagesCanFail(stages)),
    Number(runStagesOf(stages).some(({ kernel }) => describing.layout.kernels.get(kernel)!.promises)),
    Number(parameters.some(({ variable }) => variable.promise)),
    planes.length,
    record(
      unit,
      "sweep.roles",
      planes.map((plane) => bitsOf([inputs.has(plane), sweep.live.has(plane), records.includes(plane)])),
    ),
    parameters.length,
    record(
      unit,
      "sweep.varies",
      parameters.map(({ varies, indexesRecord }) => bitsOf([varies, indexesRecord === true])),
    ),
    stages.length,
    record(
      unit,
      "sweep.stages",
      allStages.flatMap((stage) => stageFields(describing, sweep, stage)),
    ),
    reductions.length,
    record(
      unit,
      "sweep.reductions",
      reductions.map(({ operator }) => REDUCTIONS.indexOf(operator)),
    ),
    gpu.length,
    record(unit, "sweep.gpu", gpuFields),
    cpu.length,
    record(unit, "sweep.cpu", cpuFields),
  ]);
}
