/** Runs one program in every way, and says where two ways disagree. */
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { renderDiagnostic } from "../../src/diagnostics/render.ts";
import { hasErrors } from "../../src/diagnostics/diagnostic.ts";
import { readLibrary } from "../../src/driver/sources.ts";
import type { Module } from "../../src/ir/ir.ts";
import { lower } from "../../src/ir/lower.ts";
import { isWorthStaging } from "../../src/passes/kernels/worth-staging.ts";
import { check } from "../../src/sema/check.ts";
import type { Program } from "../../src/sema/program.ts";
import { asRanks } from "../mpi/support.ts";
import { openClVariables } from "../opencl/driver.ts";
import {
  type Device,
  type Environment,
  environmentFor,
  installation,
  type Outcome,
} from "../support/scout.ts";
import { type Job, runAll } from "./batch.ts";
import { buildInFull, buildQuickly, type Order } from "./builds.ts";
import { type Behaviour, evaluateProgram } from "./evaluator/index.ts";
import type { Trial } from "./generator/program.ts";
import { argumentsOf, type Run } from "./generator/runs.ts";
import {
  clusterFor,
  describeMachine,
  type Machine,
  machinesFor,
  machinesForSchedules,
  openClFor,
} from "./machines.ts";
import type { Treatment } from "./treatment.ts";

/** What the statistics of a run show: several foralls in one launch, and several steps in one. */
export type Feat = `${"fused" | "blocked"} on the ${Machine["device"]}`;

export interface Verdict {
  /** What each run does at `-O0` on the CPU. */
  readonly behaviours: readonly Behaviour[];
  readonly feats: ReadonlySet<Feat>;
}

export class Disagreement extends Error {
  constructor(
    readonly run: Run,
    who: string,
    expected: Behaviour,
    found: Behaviour,
  ) {
    super(
      `with ${argumentsOf(run).join(" ")}, ${who} differs from -O0 on the cpu: ${differenceOf(expected, found)}`,
    );
  }
}

function differenceOf(expected: Behaviour, found: Behaviour): string {
  const [wanted, given] = [expected, found].map(({ stdout, status, errorLine }) => [
    ...stdout.split("\n").slice(0, -1),
    `status ${status}${errorLine === undefined ? "" : ` at line ${errorLine}`}`,
  ]);
  const at = wanted.findIndex((line, n) => line !== given[n]);
  return `"${given[at]}" for "${wanted[at]}", after ${at} equal lines`;
}

function agree(run: Run, who: string, expected: Behaviour, found: Behaviour): void {
  if (!isDeepStrictEqual({ errorLine: undefined, ...expected }, { errorLine: undefined, ...found }))
    throw new Disagreement(run, who, expected, found);
}

function analyse(path: string, text: string): { program: Program; lowered: Module; staged: Module } {
  const readImport = (): { problem: string } => ({ problem: "generated programs import nothing" });
  const options = { fuse: true, defines: new Map(), library: readLibrary(installation.root), readImport };
  const checked = check({ path, text }, options);
  const lowering = checked.program && lower(checked.program);
  const diagnostics = [...checked.diagnostics, ...(lowering?.diagnostics ?? [])];
  if (checked.program && lowering?.module && !hasErrors(diagnostics))
    return {
      program: checked.program,
      lowered: lowering.module,
      staged: lower(checked.program, { stagingPolicy: isWorthStaging }).module!,
    };
  const messages = diagnostics.map((each) => renderDiagnostic(each, { color: false }));
  throw new Error(`the program does not compile:\n${messages.join("\n")}`);
}

function behaviourOf({ status, stdout, stderr }: Outcome): Behaviour {
  const line = /^.*\.scout:(\d+):\d+: error/.exec(stderr)?.[1];
  if (stderr !== "" && line === undefined) return { status: `${status} (${stderr.trim()})`, stdout };
  return { status, stdout, errorLine: line === undefined ? undefined : Number(line) };
}

interface Statistics {
  readonly lines: readonly { launches: number; cellUpdates: number }[];
  readonly sweeps: readonly { schedules: number }[];
}

function takeStatistics(path: string): Statistics {
  if (!existsSync(path)) return { lines: [], sweeps: [] };
  const statistics = JSON.parse(readFileSync(path, "utf8")) as Statistics;
  rmSync(path);
  return statistics;
}

/** A launch is counted for the first forall in it, and cell updates for each. */
function featsIn({ lines }: Statistics, { sizes, line }: Run, device: Machine["device"]): Feat[] {
  const mostElements = Math.max(
    line,
    sizes.reduce((product, size) => product * (size + 1), 1),
  );
  const fused = lines.some(({ launches }) => launches === 0);
  const blocked = lines.some(
    ({ launches, cellUpdates }) => cellUpdates > 1.2 * Math.max(launches, 1) * mostElements,
  );
  return [
    ...(fused ? [`fused on the ${device}` as const] : []),
    ...(blocked ? [`blocked on the ${device}` as const] : []),
  ];
}

/** One run of one executable. */
interface Attempt {
  readonly run: Run;
  readonly order: Order;
  readonly machine: Machine;
}

async function jobsOf(attempts: readonly Attempt[]): Promise<(Job & { statistics: string })[]> {
  const devices: Record<Device, Environment> = {
    cpu: await environmentFor("cpu"),
    gpu: await environmentFor("gpu"),
  };
  const jobs = [];
  for (const [n, { run, order, machine }] of attempts.entries()) {
    const start = machine.ranks ? asRanks(order.path, machine.ranks) : { command: [order.path], env: {} };
    // Keeping statistics waits for every launch, which could hide a missing wait, so some runs go without.
    const telling = run.scale === "large" || (run.scale === "medium" && run.steps % 2 === 0);
    const statistics = `${order.path}-${n}.json`;
    const env = {
      ...start.env,
      ...(machine.device === "opencl" ? openClVariables(`${order.path}-opencl`) : devices[machine.device]),
      ...machine.env,
      SCOUT_SIM_WARP: order.warp?.toString(),
      XDG_CACHE_HOME: `${order.path}-${argumentsOf(run).join("-")}`,
      SCOUT_STATS: telling && order.level > 0 && !order.mpi ? statistics : undefined,
    };
    jobs.push({ command: [...start.command, ...argumentsOf(run).map(String)], env, statistics });
  }
  return jobs;
}

function widestAndLongest(runs: readonly Run[]): readonly Run[] {
  const medium = runs.filter(({ scale }) => scale === "medium").sort((a, b) => b.steps - a.steps);
  return [...runs.filter(({ scale }) => scale === "large"), ...medium.slice(0, 1)];
}

/** Throws if the compiler fails, or anything disagrees. It leaves the `-O2` executable at `path`. */
export async function compare({ text, runs }: Trial, treatment: Treatment, path: string): Promise<Verdict> {
  const { cpuLevel, mpiLevel, warp, opencl } = treatment;
  const source = `${path}.scout`;
  writeFileSync(source, text);
  const { program, lowered, staged } = analyse(source, text);
  const naive: Order = { path: `${path}-O0`, level: 0, warp, simulate: false };
  const optimised: Order = { path, level: 2, warp, simulate: true, opencl };
  const ranked: Order[] =
    mpiLevel === undefined ? [] : [{ path: `${path}-mpi`, level: mpiLevel, mpi: true, warp, simulate: true }];
  for (const order of [naive, optimised, ...ranked])
    await (cpuLevel === undefined
      ? buildInFull(source, order)
      : buildQuickly(order.level === 2 ? staged : lowered, cpuLevel, order));

  const attempts = runs.flatMap((run): Attempt[] => [
    { run, order: naive, machine: { device: "cpu", env: { SCOUT_THREADS: "1" } } },
    ...machinesFor(run, cpuLevel).map((machine) => ({ run, order: optimised, machine })),
    ...(opencl ? [{ run, order: optimised, machine: openClFor(run) }] : []),
    ...ranked.map((order) => ({ run, order, machine: clusterFor(run) })),
  ]);
  const [behaviours, feats] = [new Map<Run, Behaviour>(), new Set<Feat>()];
  let mostSchedules = 0;
  const judge = async (batch: readonly Attempt[]): Promise<void> => {
    const jobs = await jobsOf(batch);
    const outcomes = await runAll(jobs, dirname(path));
    for (const [n, { run, order, machine }] of batch.entries()) {
      const found = behaviourOf(outcomes[n]);
      if (order === naive) {
        behaviours.set(run, found);
        if (typeof found.status === "string")
          throw new Error(`with ${argumentsOf(run).join(" ")}, -O0 ends with ${found.status}`);
        if (run.scale === "small")
          agree(run, "the evaluator", found, evaluateProgram(program, argumentsOf(run)));
        continue;
      }
      agree(
        run,
        `-O${order.level} --warp=${warp} on ${describeMachine(machine)}`,
        behaviours.get(run)!,
        found,
      );
      const statistics = takeStatistics(jobs[n].statistics);
      for (const feat of featsIn(statistics, run, machine.device)) feats.add(feat);
      if (machine.device === "gpu")
        mostSchedules = Math.max(mostSchedules, ...statistics.sweeps.map(({ schedules }) => schedules));
    }
  };
  await judge(attempts);
  const forced = widestAndLongest(runs).flatMap((run) =>
    machinesForSchedules(run, mostSchedules).map((machine) => ({ run, order: optimised, machine })),
  );
  if (forced.length > 0) await judge(forced);
  return { behaviours: runs.map((run) => behaviours.get(run)!), feats };
}
