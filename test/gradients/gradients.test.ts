import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runRanks } from "../mpi/support.ts";
import { build, emit, run, scratchFolder, tryCompile } from "../support/scout.ts";
import { compare } from "./random/compare.ts";
import { programOfSeed } from "./random/program.ts";

test("every construct agrees with a central difference, with one set of bits however little is kept", async () => {
  const source = { file: join(import.meta.dirname, "constructs.scout") };
  // LLVM would take most of the time. It optimises the random programs.
  const [plain, optimised] = await Promise.all([
    build(source, { level: 0, reference: true }),
    build(source, { reference: true, simulate: true, defines: new Map([["DIFFERENCES", "false"]]) }),
  ]);
  for (const args of [
    ["7", "5"],
    ["2", "3"],
  ]) {
    const { stdout, stderr } = await plain.run({ args });
    expect(stdout.match(/right/g), stdout + stderr).toHaveLength(10);
    const expected = { status: 0, stdout: stdout.replaceAll("right\n", ""), stderr: "" };
    expect(await optimised.run({ args, env: { SCOUT_CPU_TILES: "4" } })).toEqual(expected);
    expect(await optimised.run({ args, device: "gpu" })).toEqual(expected);
    for (const bytes of ["0", "4000"])
      expect(await optimised.run({ args, env: { SCOUT_CHECKPOINT_BYTES: bytes } })).toEqual(expected);
  }
});

test("each kind of argument, tie and kink has the derivative that is defined, also under --fp=fast", async () => {
  const source = { file: join(import.meta.dirname, "exact.scout") };
  const outcome = await run(source, { level: 0, reference: true, fp: "fast" });
  expect(outcome).toEqual({ status: 0, stdout: "done\n", stderr: "" });
});

/** Its program is short, and has a linear function and another. */
const SEED = 9;

test("random programs agree with differences or the dot-product identity, and have one set of bits", async () => {
  const verdicts = await compare(
    programOfSeed(SEED, 2),
    SEED,
    { optimised: true, mpi: false },
    scratchFolder(),
  );
  expect(verdicts).toEqual(expect.arrayContaining(["difference", "identity"]));
});

const loopWith = (step: string, ending = ""): string => `
  double cost(const double@cell G[n, n] start, int steps) {
    double@cell G u = start;
    for (int t = 0; t < steps; t++) u = ${step};
    ${ending}
    return sum(u * random(position().x, position().y));
  }
  void main(int n, int steps) {
    uniform grid G[n, n];
    double@cell G start = random(position().x, position().y, 1), slope;
    double value = grad(cost(start, steps), start, slope);
    printf("%.17g %.17g", value, sum(slope * start));
  }`;

const LINEAR = loopWith("0.5 * u + 0.3 * shift(u, 1, -2, mirror, circular) + 0.2 * west(u, clamp)");

test("a linear loop keeps nothing, is blocked both ways, and meets the dot-product identity", async () => {
  expect(await emit(LINEAR, { goal: "explain" })).toContain("so nothing is kept");
  const ir = await emit(LINEAR, { goal: "ir" });
  expect(ir.match(/step of repeating sweep/g)).toHaveLength(2);
  expect(ir).not.toMatch(/checkpoint|atomic/);
  const { stdout } = await (await build(LINEAR, { simulate: false })).run({ args: ["23", "50"] });
  const [value, product] = stdout.split(" ").map(Number);
  expect(product / value).toBeCloseTo(1, 12);
});

test("four turns of a light stencil are reversed in one sweep, with their source", async () => {
  const source = loopWith("u + 0.1 * u * west(u, mirror)").replace(
    /u = u \+.*;/,
    "{ $& u[n / 2, 0] += sin(0.3 * t) * exp(-0.01 * t) * cos(0.1 * t); }",
  );
  const sweeps = (await emit(source, { goal: "ir" })).split("step of ").slice(1);
  const sources = sweeps.map((text) => text.split(/^ {4}\}/m)[0].match(/ part \[/g)?.length ?? 0);
  expect(Math.max(...sources)).toBe(3);
});

test("n steps keep about 2√n states, or as many as fit, and ranks give the same bits", async () => {
  const source = loopWith(
    "0.5 * (u + east(u, circular)) + 0.01 * u * (1 - north(u, 0))",
    "uniform grid Row[n]; double@cell Row row = u[position().x, 0]; row = scan(row); u[0, 0] = sum(row);",
  );
  expect(await emit(source, { goal: "explain" })).toContain("keeps `u` for about 2√n of its n turns");
  const [program, divided] = await Promise.all([
    build(source, { simulate: false }),
    build(source, { mpi: true, simulate: false }),
  ]);
  const measure = async (steps: number, bytes = ""): Promise<{ stdout: string; peak: number }> => {
    const stats = join(scratchFolder(), "stats.json");
    const env = { SCOUT_STATS: stats, SCOUT_CHECKPOINT_BYTES: bytes };
    const { stdout } = await program.run({ args: ["40", String(steps)], env });
    return { stdout, peak: JSON.parse(readFileSync(stats, "utf8")).peakFieldBytes };
  };
  const [base, state] = [(await measure(1)).peak, 8 * 48 * 41];
  for (const steps of [513, 1000, 2500])
    expect(((await measure(steps)).peak - base) / state).toBeLessThan(2.2 * Math.sqrt(steps) + 3);
  const [usual, short] = [await measure(1000), await measure(1000, String(8 * state))];
  expect(short.stdout).toBe(usual.stdout);
  expect((short.peak - base) / state).toBeLessThan(11);
  const env = { SCOUT_CHECKPOINT_BYTES: String(8 * state) };
  expect(await runRanks(divided.path, 3, { args: ["40", "1000"], env })).toEqual({
    status: 0,
    stdout: usual.stdout,
    stderr: "",
  });
});

const PRELUDE = `
  extern double outside(double x);
  double inner(double x) { return outside(x); }
  double leaves(double x) { return inner(x); }
  double square(double x) { return x * x; }
  double product(double x, double y) { return x * y; }
  double twice(double x) { double slope; return grad(square(x), x, slope); }
  double forged(double x) { return bits_double(double_bits(x)); }
  double total(const double@cell G[n] u) { return sum(u); }
  int whole(double x) { return int(x); }`;

test.each([
  [
    "grad(leaves(x), x, dx)",
    /:3:\d+: error: `grad` cannot follow `outside`[^]*`inner` is called here[^]*`leaves` is differentiated here/,
  ],
  ["grad(twice(x), x, dx)", /:7:\d+: error: `grad` cannot be nested/],
  ["grad(forged(x), x, dx)", /:8:\d+: error: .* made from bits/],
  ["grad(sin(x), x, dx)", /needs a call of one of your functions/],
  ["grad(whole(x), x, dx)", /`whole` gives an `int`/],
  ["grad(square(x), x, dx, f)", /`f` has no place for its derivative/],
  ["grad(square(x), f, dx)", /`f` is not an argument/],
  ["grad(square(2 * x), x, dx)", /`x` must be a whole argument/],
  ["grad(product(x, x), x, dx)", /names `x` twice/],
  ["grad(product(x, dx), x, dx)", /names `dx`, which is to get a derivative/],
  ["grad(square(x), x, f)", /is a `double`, but `f` is a `float`/],
  ["grad(total(u), u, elsewhere)", /on `G`, but `elsewhere` is .* on `H`/],
  ["forall cells in G u = grad(square(x), x, dx)", /`grad` cannot be used inside/],
])("%s is refused", async (statement, message) => {
  const main = `void main() {
    uniform grid G[3], H[3]; double@cell G u; double@cell H elsewhere; double x, dx; float f; ${statement};
  }`;
  expect((await tryCompile(PRELUDE + main, { goal: "check" })).messages).toMatch(message);
});

const filesWith = (loaded: string, saved: string): string => `
  double cost(double@cell G[n, m] u, int fail) {
    double@cell G read = 2;
    for (int t = 0; t < n; t++) {
      save(${saved}, read);
      load(read, ${loaded});
      u *= u * read / 4;
      read += 1;
      fprintf("log.txt", "%g\\n", sum(u));
      forall cells in G[0, 0] printf("%g\\n", u);
      renderall cells in G to format("frame%d.png", t) color = gray(float(u));
      assert(t != fail);
    }
    return sum(u);
  }
  void main(int fail = -1) {
    uniform grid G[3, 1];
    double@cell G u = 1, du;
    printf("%g\\n", grad(cost(u, fail), u, du));
    printf("%g\\n", du[0, 0]);
  }`;

test("output, files and errors happen once, and a file that the call replaces counts as it was", async () => {
  const source = filesWith('format("./%s.npy", "state")', '"state.npy"');
  const program = await build(source, { level: 1, reference: true });
  const cwd = scratchFolder();
  const { stdout, stderr } = await program.run({ cwd, env: { SCOUT_PROGRESS: "1" } });
  expect(stdout).toBe("0.5\n0.1875\n0.0351562\n0.105469\n0.28125\n");
  expect(stderr.match(/ 0%/g)).toHaveLength(1);
  expect(readFileSync(join(cwd, "log.txt"), "utf8")).toBe("1.5\n0.5625\n0.105469\n");
  expect(await program.run({ cwd, args: ["1"] })).toEqual({
    status: 1,
    stdout: "0.5\n0.1875\n",
    stderr: expect.stringMatching(/^test.scout:12:7: error: [^\n]*\n$/),
  });
});

test.each([
  ['format("shot%d.npy", t)', 'format("model%d.npy", t)', false],
  ['format("%d-in.npy", t)', 'format("%d-out.npy", t)', false],
  ['format("shot%d.npy", t)', '"runs/../shot1.npy"', true],
])("a load of %s beside a save of %s is noted: %s", async (loaded, saved, isNoted) => {
  const ir = await emit(filesWith(loaded, saved), { goal: "ir", level: 0 });
  expect(ir.includes("checkpoint note")).toBe(isNoted);
});
