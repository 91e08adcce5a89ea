// Builds libraries, and calls them from real C, C++, Python and Node programs.
import { transformSync } from "esbuild";
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { GifReader } from "omggif";
import ts from "typescript";
import { beforeAll, describe, expect, test } from "vitest";
import { ensurePython, ensureReaders } from "../../scripts/setup/python.js";
import { DEFAULT_OPTIONS } from "../../src/driver/options.ts";
import { compile } from "../../src/driver/pipeline.ts";
import { simulatedGpu } from "../simulator/build.ts";
import {
  DEVICES,
  environmentFor,
  execute,
  installation,
  scratchFolder,
  tryCompile,
} from "../support/scout.ts";

const HERE = import.meta.dirname;
const folder = scratchFolder();
const python = ensurePython();
const { cc, llvm } = installation.tools;

/** Its file's name, and the names in it, suit no other language. */
const SECOND = {
  path: `2 it's "%.scout`,
  text: `
    export void new(int@cell G[class] errno, int this) { errno += this; }
    export int len(int in = 1) { return in + 1; }
    export void record(const double@cell G[n] a) {
      save("record.npy", a);
      fprintf("record.txt", "%g\\n", a[0]);
    }
    export long endure(double@cell G[n] a, long turns) {
      long t;
      if (exists("state.npz")) load(a, t, "state.npz");
      for (long end = t + turns; t < end && !interrupted(); t++) {
        if (t == 0) save_frame("series.nc", t, a);
        a = east(a, circular) + 1;
      }
      save("state.npz", a, t);
      return t;
    }
    export void draw(const double@cell G[nx, ny] a) {
      renderall cells in G to "film.gif" color = float3(a, 0, 0);
    }
    export void spin(long@cell G[n] a, long host = 0, long steps = 0, long kernel = 0) {
      long x = 0;
      for (long t = 0; t < host; t++) x = x * x + t;
      for (long t = 0; t < steps; t++) a = east(a, circular);
      forall cells in G {
        for (long t = 0; t < kernel; t++) a = a * a + t;
        a += x + 1;
      }
    }`,
};

/** Python reads `ℓ` as `l`, `ϕ` as `φ` and this `µ` as `μ`, and neither it nor JavaScript has subscripts. */
const ALPHABETS = {
  path: "wärme.scout",
  text: `
    export double größe(double ℓ, double l) { return ℓ - l; }
    export int µ₀(int ϕ, int x₁ = 10) { return ϕ * x₁; }
    export int ρ(int x) { return x + 3; }`,
};
const NEXT_ALPHABETS = { ...ALPHABETS, text: "export int ρ(int x) { return x + 4; }" };

async function buildLibrary(source: { path: string; text: string }, into = folder): Promise<void> {
  const options = { ...DEFAULT_OPTIONS, library: true, verify: true, extraGpu: simulatedGpu(installation) };
  const { files, diagnostics } = await compile(source, options, installation);
  expect(diagnostics.map(({ message }) => message)).toEqual([]);
  for (const [name, contents] of files!) writeFileSync(join(into, name), contents);
}

async function succeed(command: readonly string[]): Promise<string> {
  const outcome = await execute(command, { cwd: folder });
  expect(outcome).toMatchObject({ status: 0, stderr: "" });
  return outcome.stdout;
}

beforeAll(async () => {
  const files = ["heat.scout", "habits.scout"].map((path) => ({
    path,
    text: readFileSync(join(HERE, path), "utf8"),
  }));
  mkdirSync(join(folder, "next"));
  await Promise.all([
    ...[...files, SECOND, ALPHABETS].map((source) => buildLibrary(source)),
    buildLibrary(NEXT_ALPHABETS, join(folder, "next")),
  ]);
});

describe.each([
  ["c", "-std=gnu11"],
  ["c++", "-std=c++17"],
])("from %s", (language, standard) => {
  const program = join(folder, `caller-${language}`);
  beforeAll(async () => {
    const strict = [standard, "-Wall", "-Wextra", "-Werror", "-Wtrigraphs", "-I."];
    const libraries = ["-L.", "-lheat", "-l_2_it_s___", "-lwärme", "-Wl,-rpath,$ORIGIN", "-pthread", "-ldl"];
    await succeed([
      cc,
      ...strict,
      "-fno-exceptions",
      "-x",
      language,
      join(HERE, "caller.c"),
      ...libraries,
      "-o",
      program,
    ]);
  });
  test.each(DEVICES)("on the %s", async (device) => {
    const outcome = await execute([program], { env: await environmentFor(device) });
    expect(outcome).toEqual({ status: 0, stdout: "1.50\n", stderr: "" });
  });
});

test.concurrent.for(DEVICES)("from Python on the %s", async (device, { expect }) => {
  const env = { ...(await environmentFor(device)), PYTHONPATH: folder, PYTHONDONTWRITEBYTECODE: "1" };
  const cwd = scratchFolder();
  const { status, stderr } = await execute([python, join(HERE, "caller.py")], {
    env: { ...env, SCOUT_THREADS: "2" },
    cwd,
  });
  expect(status, stderr).toBe(0);
  expect(stderr).toMatch(/^Ran \d\d tests/m);
  const film = new GifReader(readFileSync(join(cwd, "film.gif")));
  const reds = Array.from({ length: film.numFrames() }, (_, frame) => {
    const pixels = new Uint8Array(4 * film.width * film.height);
    film.decodeAndBlitFrameRGBA(frame, pixels);
    return pixels[0];
  });
  expect(reds).toEqual([0, 255]);
});

test.concurrent.for(DEVICES)("with Python's habits and in place on the %s", async (device, { expect }) => {
  const env = { ...(await environmentFor(device)), PYTHONPATH: folder, PYTHONDONTWRITEBYTECODE: "1" };
  const { status, stderr } = await execute([ensureReaders(), join(HERE, "habit_checks.py")], {
    env: { ...env, SCOUT_THREADS: "2" },
  });
  expect(status, stderr).toBe(0);
  expect(stderr).toMatch(/^Ran \d\d tests/m);
});

describe("from Node", () => {
  const source = join(folder, "caller.mts");
  beforeAll(() => {
    copyFileSync(join(HERE, "node-caller.txt"), source);
    writeFileSync(join(folder, "caller.mjs"), transformSync(readFileSync(source), { loader: "ts" }).code);
  });
  test.each(DEVICES)("on the %s", async (device) => {
    const outcome = await execute([process.execPath, join(folder, "caller.mjs")], {
      env: await environmentFor(device),
    });
    expect(outcome).toEqual({ status: 0, stdout: "1.50\n", stderr: "" });
  });
  test("a module that is loaded again runs the new code", async () => {
    const script = `
      for (const build of process.argv.slice(1)) {
        for (const name of ["wärme.cjs", "libwärme.node"]) {
          fs.copyFileSync(path.join(build, name), "new");
          fs.renameSync("new", name);
        }
        delete require.cache[require.resolve("./wärme.cjs")];
        console.log(require("./wärme.cjs").ρ(1));
      }`;
    const command = [process.execPath, "-e", script, folder, join(folder, "next")];
    expect(await execute(command, { cwd: scratchFolder() })).toEqual({
      status: 0,
      stdout: "4\n5\n",
      stderr: "",
    });
  });
  test("the types admit the right calls and no others", () => {
    const program = ts.createProgram([source], {
      strict: true,
      module: ts.ModuleKind.NodeNext,
      lib: ["lib.es2022.d.ts"],
      target: ts.ScriptTarget.ES2022,
      typeRoots: [join(installation.root, "node_modules/@types")],
      types: ["node"],
    });
    const own = program.getSourceFiles().filter(({ fileName }) => fileName.startsWith(folder));
    const problems = own.flatMap((file) => ts.getPreEmitDiagnostics(program, file));
    expect(own).toHaveLength(4);
    expect(problems.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n"))).toEqual([]);
  });
});

test("a library shows only its own symbols, and needs only libc and libm", async () => {
  const shown = await succeed([join(llvm, "llvm-nm"), "-D", "--defined-only", "-j", "lib_2_it_s___.so"]);
  const suffixes =
    "call_from_python draw draw_gpu endure endure_gpu free_resources last_error len new new_gpu record record_gpu set_writer spin spin_gpu stop_on_sigint".split(
      " ",
    );
  expect(shown.trim().split("\n")).toEqual(suffixes.map((suffix) => `_2_it_s____${suffix}`));
  const dynamic = await succeed([join(llvm, "llvm-readobj"), "--needed-libs", "libheat.so", "libheat.node"]);
  const others = dynamic.match(/^ +\S+\.so\.\d+$/gm)!.filter((line) => !/ lib(c|m|dl|pthread)\./.test(line));
  expect(others).toEqual([]);
});

test("a GPU that cannot be used means the CPU, in silence", async () => {
  const env = { ...(await environmentFor("gpu")), SCOUT_DEVICE: "auto", SCOUT_SIM_REFUSE_PTX: "1" };
  const script = "console.log(require('./heat.cjs').halve(3))";
  const outcome = await execute([process.execPath, "-e", script], { env, cwd: folder });
  expect(outcome).toEqual({ status: 0, stdout: "1.5\n", stderr: "" });
});

test("--library makes its folder, whatever the path holds", async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "-a b.scout"), "export int one() { return 1; }");
  const scoutc = [join(installation.root, "bin/scoutc"), "--library"];
  expect(await execute([...scoutc, "-o", `new/"$x' y`, "--", "-a b.scout"], { cwd })).toMatchObject({
    status: 0,
  });
  const names = ["_a_b.cjs", "_a_b.d.cts", "_a_b.h", "_a_b.py", "lib_a_b.node", "lib_a_b.so"];
  expect(readdirSync(join(cwd, `new/"$x' y`)).sort()).toEqual(names);
});

test("exports without a `main` are pointed to --library", async () => {
  expect((await tryCompile("export void f() {}")).messages).toMatch(/has no `main`[^]*help: .*`--library`/);
});

test.each([
  ["void main() {}", "this file exports no function"],
  ["export void last_error() {}", "in C this function would be `test_last_error`"],
  ["export void f(int@cell G[n] a) {}\nexport void f_gpu() {}", "test.scout:2:13: error: in C this function"],
])("refuses %j", async (source, message) => {
  expect((await tryCompile(source, { library: true })).messages).toContain(message);
});
