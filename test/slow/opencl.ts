// A real OpenCL driver gives the CPU's bits, and every kernel that we have can be printed as OpenCL C.
import { existsSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { ensurePython } from "../../scripts/setup/python.js";
import { readCommandLine } from "../../src/driver/command-line.ts";
import { readCase } from "../cases/case.ts";
import { runRanks } from "../mpi/support.ts";
import {
  assemblyForAmd,
  buildForOpenCl,
  expectSameOnDriver,
  ON_DRIVER,
  type Run,
} from "../opencl/support.ts";
import { TOUR } from "../opencl/tour.ts";
import { ALONG_PROGRAM, ALONG_RUNS } from "../passes/along-loops.ts";
import { IDIOMS, randomExpressions, type Sample } from "../ptx/expressions.ts";
import { buildExpressions, OPERANDS } from "../ptx/program.ts";
import { BANDS_PROGRAM, BANDS_SIZES, hardDivisionsOf, RUNS_PROGRAM, RUNS_SIZES } from "../ptx/runs.ts";
import { programsUnder, ROOT, SCOUTC } from "../support/files.ts";
import { emit, type Environment, execute, scratchFolder, type Source } from "../support/scout.ts";

const EXPRESSION_SEEDS = [1, 2];

/** The model's choice, and then each way to run a sweep. */
const SCHEDULES = [undefined, "plain", "0", "1", "2"];

const own = (path: string): { file: string } => ({ file: join(ROOT, "test", path) });
const withArguments = (lists: readonly (readonly string[])[]): Run[] => lists.map((args) => ({ args }));

/** Each text once. */
function programsIn(...folders: string[]): string[] {
  const files = folders
    .map((folder) => join(ROOT, folder))
    .filter(existsSync)
    .flatMap((folder) => programsUnder(folder).map((name) => join(folder, name)));
  return [...new Map(files.toReversed().map((file) => [readFileSync(file, "utf8"), file])).values()].sort();
}

async function expectCase(file: string): Promise<void> {
  const { flags, runs } = readCase(file);
  const program = await buildForOpenCl({ file }, readCommandLine([file, ...flags])!.options);
  const hasSweeps = /\/\/ kernel \w*steps\d/.test(readFileSync(program.path, "latin1"));
  for (const [n, { args, status }] of runs.entries())
    for (const SCOUT_SCHEDULE of hasSweeps && n === 0 ? SCHEDULES : [undefined])
      expect(await expectSameOnDriver(program, { args, env: { SCOUT_SCHEDULE } })).toMatchObject({ status });
}

for (const file of programsIn("test/cases", "../shared/cases").filter(
  (each) => readCase(each).runs.length > 0,
))
  test(`case ${relative(ROOT, file)}`, () => expectCase(file));

test.each(["-O0", "--warp=64", "--debug", "--fp=strict"])("each kind of kernel with %s", async (flag) => {
  const source = own("simulator/wide-warps.scout");
  const program = await buildForOpenCl(source, readCommandLine([source.file, flag])!.options);
  for (const env of [{ SCOUT_SCHEDULE: "0" }, { SCOUT_TUNE: "1", SCOUT_SHUFFLES: "memory" }])
    expect(await expectSameOnDriver(program, { args: ["500", "60", "25"], env })).toMatchObject({
      status: 0,
    });
});

test.each<[string, Source, Run[]]>([
  ["many arguments", TOUR, [{}]],
  ["runs of cells", RUNS_PROGRAM, withArguments(RUNS_SIZES.slice(-3))],
  ["bands", BANDS_PROGRAM, withArguments(BANDS_SIZES.slice(2, 4))],
  ["line solves", ALONG_PROGRAM, withArguments(ALONG_RUNS)],
  ["hard `float` quotients", hardDivisionsOf("float"), [{ args: ["200000"] }]],
  ["hard `double` quotients", hardDivisionsOf("double"), [{ args: ["200000"] }]],
  ["the math library", own("math/bits.scout"), [{ args: ["20000"] }]],
  ["Fourier transforms", own("fft/shapes.scout"), [{ args: ["20000"] }]],
  ["sorts and scans", own("math/ordering.scout"), [{}]],
  ["saved files", own("sanitizers/tour.scout"), [{}]],
])("program: %s", async (_, source, runs) => {
  const program = await buildForOpenCl(source);
  for (const run of runs) await expectSameOnDriver(program, run);
});

test("ranks", async () => {
  const program = await buildForOpenCl(TOUR, { mpi: true });
  const expected = await program.run({ cwd: scratchFolder() });
  expect(expected).toMatchObject({ status: 0 });
  for (const ranks of [2, 3])
    expect(await runRanks(program.path, ranks, { env: ON_DRIVER, cwd: scratchFolder() })).toEqual(expected);
});

test("a library that Python calls", async () => {
  const cwd = scratchFolder();
  const built = await execute([SCOUTC, "--library", own("library/heat.scout").file, "-o", "."], { cwd });
  expect(built).toMatchObject({ status: 0 });
  const script = `import heat, numpy
u = numpy.random.default_rng(1).random((50, 70), dtype="f")
heat.diffuse(u, 9)
print(u.tobytes().hex(), heat.total(u[0].astype("d"), u[1].astype("d")))`;
  const call = (env: Environment) => execute([ensurePython(), "-c", script], { cwd, env, limitMs: 0 });
  const expected = await call({ SCOUT_DEVICE: "cpu" });
  expect(expected).toMatchObject({ status: 0 });
  expect(await call(ON_DRIVER)).toEqual(expected);
});

test.each<[string, readonly Sample[]]>([
  ["idioms", IDIOMS],
  ...EXPRESSION_SEEDS.map((seed): [string, Sample[]] => [`seed ${seed}`, randomExpressions(seed)]),
])("expressions: %s", async (_, samples) => {
  const path = join(scratchFolder(), "expressions");
  const { batches } = await buildExpressions(samples, path, { opencl: true });
  const [expected, found] = await Promise.all(
    [{ SCOUT_DEVICE: "cpu" }, ON_DRIVER].map(async (env) => {
      const { stdout, ...rest } = await execute([path], { env, limitMs: 0 });
      expect(rest).toEqual({ status: 0, stderr: "" });
      return stdout.split("\n").map((line) => line.split(" "));
    }),
  );
  const wrong = batches.flat().flatMap(({ text }, row) => {
    const at = expected[row].findIndex((value, column) => value !== found[row][column]);
    return at < 0
      ? []
      : [`${text} at ${OPERANDS[at].join(", ")} is ${found[row][at]}, not ${expected[row][at]}`];
  });
  expect(wrong).toEqual([]);
});

test.each([32, 64] as const)("each kind of kernel compiles for gfx942, with warps of %d", async (warp) => {
  const text = await emit(own("simulator/wide-warps.scout"), { goal: "opencl", warp });
  const assembly = await assemblyForAmd(text);
  expect(assembly.match(/\.amdhsa_kernel /g)).toHaveLength(text.match(/^\/\/ kernel /gm)!.length);
});

for (const file of programsIn("samples", "bench", "../shared/solvers"))
  if (/^(void|int) main\(/m.test(readFileSync(file, "utf8")))
    test(`text of ${relative(ROOT, file)}`, async () =>
      expect((await emit({ file }, { goal: "opencl" })).match(/^#error.*|.*\bundefined\b.*/gm)).toBeNull());
