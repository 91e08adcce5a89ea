/** The tables by which the CPU runs a pass: the structs of cpu_schedule.h. */
import type { Reach, Signal } from "../ir/sweep/plan.ts";
import { planesOf, type Stage } from "../ir/sweep/sweep.ts";
import type { CpuSchedule } from "../llvm/sweep-abi.ts";
import type { Unit } from "../llvm/unit.ts";
import { BYTES, isFloating } from "../numeric/scalar.ts";
import { bitsOf, record, type Field } from "./descriptors.ts";
import { AXES } from "./planes.ts";

const NONE = -1;

function reachFields(reach: readonly Reach[]): number[] {
  return [...AXES.map((axis) => reach[axis]?.low ?? 0), ...AXES.map((axis) => reach[axis]?.high ?? 0)];
}

/** Per signal: pairs of an output and a layer. */
function storesOf({ plan }: CpuSchedule): ReadonlyMap<Signal, readonly number[]> {
  const stores = new Map<Signal, number[]>();
  plan.outputs.forEach(({ layers }, output) =>
    layers.forEach((signal, layer) => stores.set(signal, [...(stores.get(signal) ?? []), output, layer])),
  );
  return stores;
}

/** What a ScoutCpuSchedule adds to a ScoutSchedule. */
export function cpuScheduleFields(unit: Unit, schedule: CpuSchedule, stages: readonly Stage[]): Field[] {
  const { plan, nodes, ages } = schedule;
  const planes = planesOf(plan.sweep);
  const stores = storesOf(schedule);
  const signals = new Map(nodes.flatMap(({ outputs }) => outputs).map((signal, n) => [signal, n]));
  const lists: number[] = [];
  const list = (entries: readonly number[]): number => lists.push(...entries) - entries.length;

  const signalFields = [...signals.keys()].flatMap((signal) => {
    const { type, source } = signal;
    const origin = source.kind === "input" ? [planes.indexOf(source.plane), source.layer] : [NONE, 0];
    const stored = stores.get(signal) ?? [];
    const shape = [BYTES[type], Number(isFloating(type)), ages.get(signal) ?? 0];
    return [...shape, ...origin, stored.length / 2, list(stored)];
  });
  const nodeFields = nodes.flatMap(({ work, need, lag, reads, outputs, kept, releases }) => [
    ...(work ? [stages.indexOf(work.stage), work.step, work.firstReduction] : [NONE, 0, 0]),
    Number(work?.stage.thin ?? false),
    lag,
    ...reachFields(need),
    ...[reads, outputs, kept, releases].map(({ length }) => length),
    list([...reads, ...outputs, ...kept, ...releases].map((signal) => signals.get(signal)!)),
  ]);
  return [
    bitsOf(plan.wraps),
    signals.size,
    record(unit, "pass.signals", signalFields),
    nodes.length,
    record(unit, "pass.nodes", nodeFields),
    record(unit, "pass.lists", lists),
  ];
}
