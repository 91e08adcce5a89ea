/** `--explain` with `--mpi`: what the ranks exchange, and where they take the slow path of replicas. */
import { locate, type Span } from "../diagnostics/span.ts";
import type { Module, Plane } from "../ir/ir.ts";
import { ghostRowsOf, slabReachesOf, type SlabReach } from "../ir/slabs.ts";
import { forEachStatement } from "../ir/walk.ts";
import type { KernelLayout, ProgramLayout, SweepLayout } from "../llvm/abi.ts";
import type { Schedule } from "../llvm/sweep-abi.ts";

export function explainRanks(module: Module, layout: ProgramLayout): string {
  const lines = new Set([
    ...layout.sweeps.flatMap(explainSweep),
    ...[...layout.kernels.values()].flatMap(explainKernel),
    ...explainElements(module),
  ]);
  const heading = "Under MPI, each rank holds a slab of every field, along the last axis";
  return `\n${[heading, ...lines].join("\n  ")}\n`;
}

function place({ file, start }: Span): string {
  return `${file.path}:${locate(file, start).line}`;
}

function named(planes: readonly Plane[]): string {
  return [...new Set(planes.map(({ name }) => `\`${name}\``))].join(", ");
}

function explainSweep({ sweep, gpu, cpu }: SweepLayout): string[] {
  const exchange = (device: string, schedules: readonly Schedule[]): string[] => {
    if (schedules.length === 0) return [];
    const { plan } = schedules.reduce((a, b) => (b.plan.steps > a.plan.steps ? b : a));
    const ghosts = ghostRowsOf(plan);
    const what = ghosts > 0 ? `exchange of ghost rows ${ghosts} deep` : "pass with no ghost rows";
    return [`${place(sweep.span)}: on a ${device}, one ${what} serves steps up to ${plan.steps} at a time`];
  };
  return [...exchange("GPU", gpu), ...exchange("CPU", cpu)];
}

function explainKernel({ kernel, prints }: KernelLayout): string[] {
  const reaches = [...slabReachesOf(kernel)];
  const used = (how: SlabReach): Plane[] =>
    reaches.filter(([, reach]) => reach === how).map(([plane]) => plane);
  const [gathered, scattered] = [used("gathered"), used("scattered")];
  const slow = `${place(kernel.span)}: slow path:`;
  const everywhere = "so every rank runs all its cells, on replicas of its fields";
  if (scattered.length > 0) return [`${slow} it scatters to ${named(scattered)}, ${everywhere}`];
  if (prints) return [`${slow} it prints, ${everywhere}`];
  if (gathered.length > 0) return [`${slow} it gathers from ${named(gathered)}, which every rank replicates`];
  return [];
}

function explainElements({ procedures }: Module): string[] {
  const planes: Plane[] = [];
  for (const { body } of procedures) {
    forEachStatement(body, (statement) => {
      if (statement.kind === "load" && statement.from.kind === "element") planes.push(statement.from.plane);
    });
  }
  if (planes.length === 0) return [];
  return [
    `slow path: the host reads single elements of ${named(planes)}: each is a broadcast, and many make a replica`,
  ];
}
