/** Tries many random programs: `npx tsx test/random/hunt.ts --help`. */
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { program } from "commander";
import { caseText } from "./case-text.ts";
import { type Finding, trialOfSeed, trySeed } from "./search.ts";
import { type Treatment, treatmentOf } from "./treatment.ts";
import { wholeNumber } from "./whole-number.ts";

interface Options {
  readonly seed: number;
  readonly count: number;
  readonly shrink: number;
  readonly full: number;
  readonly mpi: number;
  readonly wide: number;
  readonly opencl: number;
  readonly faults: string;
  readonly cases?: string;
  readonly first?: boolean;
  readonly show?: boolean;
}

const options = program
  .description("Compiles random programs, and compares what they do at each level and on each device.")
  .option("--seed <n>", "the first program's seed; the others follow it", wholeNumber, 1)
  .option("--count <n>", "how many programs", wholeNumber, 100)
  .option("--full <n>", "build one seed in n just as scoutc does; 0 for none", wholeNumber, 25)
  .option("--mpi <n>", "also run one seed in n as MPI ranks; 0 for none", wholeNumber, 19)
  .option("--wide <n>", "build one seed in n with --warp=64; 0 for none", wholeNumber, 6)
  .option("--opencl <n>", "also run one seed in n on a real OpenCL driver; 0 for none", wholeNumber, 0)
  .option("--shrink <seconds>", "how long to shrink each program that shows a fault", wholeNumber, 120)
  .option("--faults <folder>", "where those programs go", "dist/faults")
  .option("--cases <folder>", "also write the others there, with their output and their -O2 executables")
  .option("--first", "stop at the first fault")
  .option("--show", "only print the programs")
  .parse()
  .opts<Options>();

function write(folder: string, name: string, text: string): string {
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

/** Keeps what should be kept, and gives the headings under which the program counts. */
function record(
  finding: Finding,
  { cpuLevel, mpiLevel, warp, opencl }: Treatment,
  executable: string,
): string[] {
  const name = basename(executable);
  if (finding.kind === "fault") {
    const path = write(options.faults, `${name}.scout`, caseText(finding.trial));
    console.error(`${path}: ${finding.error.stack}`);
    process.exitCode = 1;
    return ["faulty"];
  }
  if (options.cases) {
    write(options.cases, `${name}.scout`, caseText(finding.trial, finding.verdict.behaviours));
    copyFileSync(executable, join(options.cases, name));
  }
  return [
    "agreed",
    cpuLevel === undefined ? "built in full" : `built for x86 level ${cpuLevel}`,
    ...(mpiLevel === undefined ? [] : ["run under MPI"]),
    ...(warp === 64 ? ["with wide warps"] : []),
    ...(opencl ? ["run through OpenCL"] : []),
    ...[...finding.verdict.feats].sort(),
  ];
}

function inScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "scoutc-random-"));
  process.env.SCOUT_SIM_MODULES = join(folder, "modules");
  return work(folder).finally(() => rmSync(folder, { recursive: true, force: true }));
}

async function hunt(seeds: readonly number[]): Promise<void> {
  const counts = new Map<string, number>();
  let tried = 0;
  for (const seed of seeds) {
    const headings = await inScratchFolder(async (folder) => {
      const executable = join(folder, `random_${seed}`);
      // A case's executable is for a real GPU, so it needs its PTX.
      const treatment = treatmentOf(seed, options.cases ? { ...options, full: 1, wide: 0 } : options);
      return record(await trySeed(seed, treatment, executable, options.shrink), treatment, executable);
    });
    for (const heading of headings) counts.set(heading, (counts.get(heading) ?? 0) + 1);
    console.log(`seed ${seed}: ${headings.join(", ")}`);
    tried++;
    if (options.first && counts.has("faulty")) break;
  }
  console.log(`Of ${tried} programs:`);
  for (const [heading, count] of [...counts].sort()) console.log(`${String(count).padStart(6)} ${heading}`);
}

const seeds = Array.from({ length: options.count }, (_, n) => options.seed + n);
if (options.show) for (const seed of seeds) console.log(caseText(trialOfSeed(seed)));
else await hunt(seeds);
