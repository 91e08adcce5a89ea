/** Compiles the suite's programs into a folder, where `compare.py` runs each on a GPU and on the CPU. */
import { copyFileSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { program } from "commander";
import { readCase } from "../cases/case.ts";
import { ALONG_PROGRAM, ALONG_RUNS } from "../passes/along-loops.ts";
import { FUTURE_LOOPS, FUTURES_PROGRAM } from "../passes/future-loops.ts";
import { PLANES_PROGRAM, PLANES_RUNS } from "../passes/plane-loops.ts";
import { IDIOMS, PER_SEED, randomExpressions } from "../ptx/expressions.ts";
import { buildExpressions, OPERANDS } from "../ptx/program.ts";
import {
  BANDS_PROGRAM,
  BANDS_SIZES,
  divisionsOf,
  hardDivisionsOf,
  RUNS_PROGRAM,
  RUNS_SIZES,
} from "../ptx/runs.ts";
import { argumentsOf } from "../random/generator/runs.ts";
import { trialOfSeed } from "../random/search.ts";
import { simulatedGpu } from "../simulator/build.ts";
import { installation, type Source, tryCompile } from "../support/scout.ts";
import { FUSED, FUSED_TRIALS } from "../sweeps/fused.ts";
import { LOOPS, programOf } from "../sweeps/loops.ts";

interface Program {
  readonly name: string;
  readonly source: Source;
  readonly runs: readonly (readonly string[])[];
}

const options = program
  .argument("<folder>")
  .argument("[names...]", "only the programs whose names start with one of these")
  .option("--seed <n>", "of the first random program", Number, 1)
  .option("--random <n>", "how many random programs", Number, 300)
  .option("--expressions <n>", "how many random expressions, from the same seed on", Number, 1000)
  .option("--simulated", "also build for the simulated GPU")
  .parse()
  .opts<{ seed: number; random: number; expressions: number; simulated?: boolean }>();
const [folder, ...names] = program.args;

const isWanted = ({ name }: { name: string }): boolean =>
  names.length === 0 || names.some((start) => name.startsWith(start));
const inTests = (...path: string[]): string => join(import.meta.dirname, "..", ...path);

/** Those with flags of their own are left to the suite. */
function casesIn(...path: string[]): Program[] {
  return readdirSync(inTests(...path))
    .filter((name) => name.endsWith(".scout"))
    .map((name) => readCase(inTests(...path, name)))
    .filter(({ runs, flags }) => runs.length > 0 && flags.length === 0)
    .map(({ file, runs }) => ({
      name: `${path.at(-1)}-${basename(file, ".scout")}`,
      source: { file },
      runs: runs.map(({ args }) => args),
    }));
}

function randomProgram(seed: number): Program {
  const { text, runs } = trialOfSeed(seed);
  return { name: `random-${seed}`, source: text, runs: runs.map((run) => argumentsOf(run).map(String)) };
}

const programs: Program[] = [
  ...["core", "language", "loops", "errors", "speed", "additions"].flatMap((kind) => casesIn("cases", kind)),
  ...casesIn("random", "regressions"),
  ...Object.values(LOOPS).map((loop, n) => ({ name: `shape-${n}`, source: programOf(loop), runs: [[]] })),
  ...Object.values(FUSED).map((loop, n) => ({
    name: `fused-${n}`,
    source: programOf(loop, FUSED_TRIALS[loop.rank]),
    runs: [[]],
  })),
  {
    name: "futures",
    source: FUTURES_PROGRAM,
    runs: Object.keys(FUTURE_LOOPS).map((_, n) => [`${n}`, "140"]),
  },
  { name: "along", source: ALONG_PROGRAM, runs: ALONG_RUNS },
  { name: "planes", source: PLANES_PROGRAM, runs: PLANES_RUNS },
  { name: "runs", source: RUNS_PROGRAM, runs: RUNS_SIZES },
  { name: "runs-bands", source: BANDS_PROGRAM, runs: [...BANDS_SIZES, ["301", "259", "263", "1", "3"]] },
  ...["float", "double"].map((type) => ({
    name: `runs-${type}-division`,
    source: divisionsOf(type),
    runs: [[]],
  })),
  ...(["float", "double"] as const).map((type) => ({
    name: `runs-${type}-hard-division`,
    source: hardDivisionsOf(type),
    runs: [["20000000"]],
  })),
  { name: "fft", source: { file: inTests("fft", "shapes.scout") }, runs: [[]] },
  { name: "ordering", source: { file: inTests("math", "ordering.scout") }, runs: [[]] },
  ...Array.from({ length: options.random }, (_, n) => randomProgram(options.seed + n)),
].filter(isWanted);

const expressionSets = [
  { name: "expressions-idioms", expressions: IDIOMS },
  ...Array.from({ length: Math.ceil(options.expressions / PER_SEED) }, (_, n) => ({
    name: `expressions-${options.seed + n}`,
    expressions: randomExpressions(options.seed + n, Math.min(PER_SEED, options.expressions - n * PER_SEED)),
  })),
].filter(isWanted);

mkdirSync(folder, { recursive: true });
copyFileSync(join(import.meta.dirname, "compare.py"), join(folder, "compare.py"));
const extraGpu = options.simulated ? simulatedGpu(installation) : undefined;
for (const { name, source, runs } of programs) {
  const { product, messages } = await tryCompile(source, { extraGpu });
  if (product === undefined) throw new Error(`${name} does not compile:\n${messages}`);
  writeFileSync(join(folder, name), product, { mode: 0o755 });
  writeFileSync(join(folder, `${name}.json`), JSON.stringify(runs));
}
for (const { name, expressions } of expressionSets) {
  const { batches } = await buildExpressions(expressions, resolve(folder, name), {
    simulate: options.simulated,
    opencl: true,
  });
  const lines = batches.flat().map(({ text }) => text);
  const columns = OPERANDS.map((pair) => `a, b = ${pair.join(", ")}`);
  writeFileSync(join(folder, `${name}.legend`), JSON.stringify({ lines, columns }));
  writeFileSync(join(folder, `${name}.json`), JSON.stringify([[]]));
}
console.log(`${programs.length + expressionSets.length} programs are in ${folder}`);
