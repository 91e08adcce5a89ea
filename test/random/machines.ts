/** The ways in which a `-O2` executable is run. They follow from a run's own numbers, so that it reproduces a fault. */
import type { Device, Environment } from "../support/scout.ts";
import { Dice, times } from "./generator/dice.ts";
import { argumentsOf, type Run } from "./generator/runs.ts";

export interface Machine {
  readonly device: Device | "opencl";
  readonly env: Environment;
  /** If it runs under MPI. */
  readonly ranks?: number;
}

/** The CPU blocks only where it pays, which is rare on grids this small, unless it is told to. */
function forcedTiles(dice: Dice, cpuLevel?: number): Machine {
  const tiles = [
    dice.pick([1, 2, 3, 4, 8, 32]),
    dice.pick([0, 0, 0, 1, 16, 40, 100]),
    dice.pick([0, 1, 3, 7]),
    dice.pick([0, 1, 2, 5, 17]),
    dice.pick([0, 1, 2, 3, 8]),
  ];
  const env = {
    SCOUT_THREADS: `${dice.between(1, 3)}`,
    SCOUT_CPU_LEVEL: `${cpuLevel ?? dice.between(1, 2)}`,
  };
  return { device: "cpu", env: { ...env, SCOUT_CPU_TILES: tiles.join() } };
}

function diceOf(run: Run): Dice {
  return new Dice(argumentsOf(run).reduce((seed, value) => Math.imul(seed, 1009) + value));
}

export function machinesFor(run: Run, cpuLevel?: number): Machine[] {
  const dice = diceOf(run);
  const cpu = {
    SCOUT_THREADS: `${dice.between(1, 3)}`,
    SCOUT_CPU_LEVEL: `${cpuLevel ?? dice.between(0, 2)}`,
  };
  const gpu = {
    SCOUT_SIM_MULTIPROCESSORS: `${dice.pick([1, 4, 132])}`,
    // Tuning changes the schedule and the height of its bands in mid-loop.
    SCOUT_TUNE: `${Number(run.steps > 12)}`,
    SCOUT_SIM_QUICK: dice.pick(["forall", "steps1", "steps2", "none"]),
  };
  return [
    { device: "cpu", env: cpu },
    ...times(run.scale === "medium" ? 3 : 1, () => forcedTiles(dice, cpuLevel)),
    { device: "gpu", env: gpu },
  ];
}

/** One for each way to run a sweep that has so many schedules, since the model would choose only the cheapest. */
export function machinesForSchedules(run: Run, count: number): Machine[] {
  const SCOUT_SIM_MULTIPROCESSORS = `${diceOf(run).pick([1, 4, 132])}`;
  const ways = count > 0 ? ["plain", ...Array(count).keys()] : [];
  return ways.map((way) => ({ device: "gpu", env: { SCOUT_SIM_MULTIPROCESSORS, SCOUT_SCHEDULE: `${way}` } }));
}

/** One only, since a driver may compile all kernels for each run. */
export function openClFor(run: Run): Machine {
  const dice = diceOf(run);
  const env = {
    SCOUT_SCHEDULE: dice.pick(["plain", "0", "1", "2"]),
    SCOUT_SHUFFLES: dice.pick(["auto", "memory"]),
  };
  return { device: "opencl", env };
}

export function clusterFor(run: Run): Machine {
  return diceOf(run).pick<Machine>([
    { ranks: 3, device: "cpu", env: { SCOUT_CPU_TILES: "4" } },
    { ranks: 2, device: "cpu", env: { SCOUT_CPU_TILES: "32,16,5,7,3", SCOUT_THREADS: "2" } },
    { ranks: 5, device: "cpu", env: { SCOUT_REPLICA_BYTES: "0" } },
    { ranks: 3, device: "cpu", env: { SCOUT_REPLICA_BYTES: "0", SCOUT_CPU_TILES: "8" } },
    { ranks: 4, device: "cpu", env: { SCOUT_RANKS_ALONG_Y: "2", SCOUT_CPU_TILES: "2" } },
    { ranks: 2, device: "gpu", env: { SCOUT_REPLICA_BYTES: "0" } },
    { ranks: 4, device: "gpu", env: { SCOUT_RANKS_ALONG_Y: "2", SCOUT_SCHEDULE: `${run.steps}` } },
    { ranks: 3, device: "gpu", env: { SCOUT_SCHEDULE: `${run.steps}` } },
  ]);
}

export function describeMachine({ device, env, ranks }: Machine): string {
  const settings = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  return `${ranks ? `${ranks} ranks of ` : ""}the ${device} (${settings.join(" ")})`;
}
