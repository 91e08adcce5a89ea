/** Runs one program in every way, and says where two ways disagree. */
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import type { Level } from "../../src/driver/options.ts";
import { readLibrary } from "../../src/driver/sources.ts";
import { check } from "../../src/sema/check.ts";
import type { Program } from "../../src/sema/program.ts";
import { simulatedGpu } from "../simulator/build.ts";
import {
  type Device,
  type Environment,
  environmentFor,
  execute,
  installation,
  tryCompile,
} from "../support/scout.ts";
import { type Behaviour, evaluateProgram } from "./evaluator/index.ts";
import type { Trial } from "./generator/program.ts";
import { argumentsOf, type Run } from "./generator/runs.ts";
import { describeMachine, machinesFor } from "./machines.ts";

/** What the statistics of a run show: several foralls in one launch, and several steps in one. */
export type Feat = `${"fused" | "blocked"} on the ${Device}`;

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

async function compileTo(path: string, file: string, level: Level): Promise<string> {
  const { product, messages } = await tryCompile(
    { file },
    { level, extraGpu: level > 0 ? simulatedGpu(installation) : undefined },
  );
  if (product === undefined) throw new Error(`the program does not compile:\n${messages}`);
  writeFileSync(path, product, { mode: 0o755 });
  return path;
}

function typedProgram(text: string): Program {
  const readImport = (): { problem: string } => ({ problem: "generated programs import nothing" });
  const options = { fuse: true, defines: new Map(), library: readLibrary(installation.root), readImport };
  return check({ path: "test.scout", text }, options).program!;
}

async function behaviourOf(
  path: string,
  run: Run,
  device: Device,
  env: Environment = {},
): Promise<Behaviour> {
  const command = [path, ...argumentsOf(run).map(String)];
  const { status, stdout, stderr } = await execute(command, {
    env: { ...(await environmentFor(device)), ...env },
  });
  const line = /^.*\.scout:(\d+):\d+: error/.exec(stderr)?.[1];
  if (stderr !== "" && line === undefined) return { status: `${status} (${stderr.trim()})`, stdout };
  return { status, stdout, errorLine: line === undefined ? undefined : Number(line) };
}

/** A launch is counted for the first forall in it, and cell updates for each. */
function featsIn(statistics: string, { sizes, line }: Run, device: Device): Feat[] {
  if (!existsSync(statistics)) return [];
  const { lines } = JSON.parse(readFileSync(statistics, "utf8")) as {
    lines: { launches: number; cellUpdates: number }[];
  };
  rmSync(statistics);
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

/** Throws if the compiler fails, or anything disagrees. It leaves the `-O2` executable at `path`. */
export async function compare({ text, runs }: Trial, path: string): Promise<Verdict> {
  const [source, statistics] = [`${path}.scout`, `${path}.json`];
  writeFileSync(source, text);
  const optimised = await compileTo(path, source, 2);
  const naive = await compileTo(`${path}-O0`, source, 0);
  const program = typedProgram(text);
  const [behaviours, feats] = [[] as Behaviour[], new Set<Feat>()];
  for (const run of runs) {
    const expected = await behaviourOf(naive, run, "cpu");
    const agree = (who: string, found: Behaviour): void => {
      if (!isDeepStrictEqual({ errorLine: undefined, ...expected }, { errorLine: undefined, ...found }))
        throw new Disagreement(run, who, expected, found);
    };
    if (typeof expected.status === "string")
      throw new Error(`with ${argumentsOf(run).join(" ")}, -O0 ends with ${expected.status}`);
    if (run.scale === "small") agree("the evaluator", evaluateProgram(program, argumentsOf(run)));
    // Keeping statistics waits for every launch, which could hide a missing wait, so some runs go without.
    const watched = run.scale === "large" || (run.scale === "medium" && run.steps % 2 === 0);
    const common = {
      XDG_CACHE_HOME: `${path}-${argumentsOf(run).join("-")}`,
      SCOUT_STATS: watched ? statistics : undefined,
    };
    for (const machine of machinesFor(run)) {
      const found = await behaviourOf(optimised, run, machine.device, { ...machine.env, ...common });
      agree(`-O2 on ${describeMachine(machine)}`, found);
      for (const feat of featsIn(statistics, run, machine.device)) feats.add(feat);
    }
    behaviours.push(expected);
  }
  return { behaviours, feats };
}
