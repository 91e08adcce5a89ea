// Arm programs under qemu-user give x86's bits: every case, the math library, transforms, files and random programs.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { ensureArmLibraries } from "../../scripts/setup/emulator.js";
import { ensurePython } from "../../scripts/setup/python.js";
import { ARM, buildForArm, emulate, expectCaseSameOnArm, expectSameOnArm } from "../arm/support.ts";
import { readCase } from "../cases/case.ts";
import { IDIOMS, randomExpressions } from "../ptx/expressions.ts";
import { batchesOf, programFor } from "../ptx/program.ts";
import { argumentsOf } from "../random/generator/runs.ts";
import { trialOfSeed } from "../random/search.ts";
import { programsUnder, ROOT, SCOUTC } from "../support/files.ts";
import { execute, installation, scratchFolder } from "../support/scout.ts";

const RANDOM_PROGRAMS = 30;

/** The usual way, time blocking on any grid, and scalar kernels. */
const SETTINGS = [
  {},
  { SCOUT_CPU_TILES: "4", SCOUT_THREADS: "2" },
  { SCOUT_CPU_LEVEL: "0", SCOUT_THREADS: "1" },
];

const own = (path: string): { file: string } => ({ file: join(ROOT, "test", path) });

/** Those that run, each text once. */
function casesIn(...folders: string[]): string[] {
  const files = folders
    .filter(existsSync)
    .flatMap((folder) => programsUnder(folder).map((name) => join(folder, name)));
  const byText = new Map(files.toReversed().map((file) => [readFileSync(file, "utf8"), file]));
  return [...byText.values()].filter((file) => readCase(file).runs.length > 0).sort();
}

for (const file of casesIn(join(ROOT, "test/cases"), join(ROOT, "../shared/cases")))
  test(`case ${relative(ROOT, file)}`, () => expectCaseSameOnArm(file, SETTINGS));

test.each([{ level: 0 }, { level: 0, debug: true }, { fp: "strict" }] as const)("a case with %j", (options) =>
  expectCaseSameOnArm(own("cases/speed/heat2d.scout").file, [{}], options),
);

test("the math library", async () => {
  const runs = SETTINGS.map((env) => ({ args: ["20000"], env }));
  const [{ stdout }] = await expectSameOnArm(own("math/bits.scout"), runs);
  expect(stdout).toContain("random_normal float");
});

test.each([0, 1, 2, 3, 4, 5, 6])("expressions at awkward operands, lot %d", async (lot) => {
  const text = programFor(batchesOf(lot === 0 ? IDIOMS : randomExpressions(lot)));
  const [{ status }] = await expectSameOnArm(text, [{}, { env: { SCOUT_CPU_LEVEL: "0" } }]);
  expect(status).toBe(0);
});

test("Fourier transforms", async () => {
  const [{ status }] = await expectSameOnArm(own("fft/shapes.scout"), [{ args: ["20000"] }]);
  expect(status).toBe(0);
});

test("saved files, with pages of 4, 16 and 64 KiB", async () => {
  const runs = [4, 16, 64].map((size) => ({ env: { QEMU_PAGESIZE: `${size << 10}` } }));
  const [{ files }] = await expectSameOnArm(own("sanitizers/tour.scout"), runs);
  expect(files).toEqual(["log.txt", "p.npy", "p.vti", "u.csv", "u.gif", "u.png"]);
});

test("each machine loads what the other has saved through a shared library", async () => {
  const [cwd, QEMU_LD_PREFIX] = [scratchFolder(), await ensureArmLibraries()];
  const source = join(cwd, "files.scout");
  writeFileSync(
    source,
    `void main(string path, bool saves) {
      uniform grid G[37, 11];
      double@cell G u = random(position().x, position().y), v;
      if (saves) save(path, u);
      load(v, path);
      printf("%d\\n", sum(u == v));
    }`,
  );
  const foreign = await buildForArm({ file: source });
  expect(await execute([SCOUTC, source], { cwd })).toMatchObject({ status: 0 });
  const machines = [
    (...args: string[]) => execute(["./files", ...args], { cwd }),
    (...args: string[]) => emulate([foreign, ...args], { QEMU_LD_PREFIX }, cwd),
  ];
  for (const path of ["u.nc", "u.h5", "u.npz"])
    for (const [saving, loading] of [machines, machines.toReversed()])
      for (const outcome of [await saving(path, "true"), await loading(path, "false")])
        expect(outcome, path).toEqual({ status: 0, stdout: "407\n", stderr: "" });
});

test("a library serves C on Arm, and tells Python and Node here that it is not theirs", async () => {
  const cwd = scratchFolder();
  const { tools } = await installation.cross(ARM);
  for (const command of [
    [SCOUTC, "--library", `--target=${ARM}`, own("library/heat.scout").file, "-o", "."],
    [tools.cc, "-I.", own("arm/caller.c").file, "libheat.so", "-Wl,-rpath,$ORIGIN", "-o", "caller"],
  ])
    expect(await execute(command, { cwd })).toMatchObject({ status: 0 });
  expect(await emulate([join(cwd, "caller")])).toEqual({
    status: 0,
    stdout: "20 8 1\n0x1p-127 kept\n",
    stderr: "",
  });
  for (const command of [
    [ensurePython(), "-c", "import heat"],
    [process.execPath, "heat.cjs"],
  ])
    expect((await execute(command, { cwd })).stderr).toContain(
      "is for aarch64, and this machine needs --target=x86_64-linux",
    );
});

test.each(Array.from({ length: RANDOM_PROGRAMS }, (_, n) => n + 1))("random program %d", async (seed) => {
  const { text, runs } = trialOfSeed(seed);
  const quick = runs.filter(({ scale }) => scale !== "large").map((run) => argumentsOf(run).map(String));
  expect(quick).not.toEqual([]);
  await expectSameOnArm(
    text,
    quick.map((args, n) => ({ args, env: SETTINGS[n % SETTINGS.length] })),
  );
});
