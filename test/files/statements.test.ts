import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { build, DEVICES, emit, execute, run } from "../support/scout.ts";
import { floatsOf, folderWith, namesIn, pixelsOf, tableOf, textOf } from "./support.ts";

const QUIET = { status: 0, stdout: "", stderr: "" };

describe("a run that is saved and loaded", () => {
  const source = `
    struct Cell { float2 v; long count[2]; bool live; double mass; byte tag; };
    void main(int from, int to, string name) {
      uniform grid G[37, 9];
      Cell@cell G c;
      float@vertex G u;
      float3@cell G w[2];
      unsigned@cell G seed;
      if (from > 0) {
        load(c, "c.npy"); load(u, "u.csv"); load(w, "w.npy"); load(seed, "seed.txt");
      }
      for (int t = from; t < to; ++t) {
        forall vertices (i, j) in G u = 0.3 * east(u, circular) + random(i, j, t) / 7;
        forall cells (i, j) in G {
          seed = seed * 1664525 + i + 1013904223 * j;
          w[0] = w[1] * 0.7 + float3(u[i, j], u[i + 1, j + 1], t);
          w[1] = w[1] / 3 + w[0];
          c.v = c.v / 3 + float2(w[1].x, w[1].z);
          c.count[t % 2] = c.count[t % 2] * 6364136223846793005 + seed;
          c.live = c.live != (seed % 3 == 0);
          c.mass = c.mass / 7 + c.v.x;
          c.tag += byte(seed % 251);
        }
      }
      save("c.npy", c); save("u.csv", u); save("w.npy", w); save("seed.txt", seed);
      save(name, u, seed);
    }`;

  test("goes on to the same bits, on either device", async () => {
    const program = await build(source);
    const contents = async (...legs: [(typeof DEVICES)[number], number, number][]): Promise<string[]> => {
      const cwd = folderWith();
      for (const [device, from, to] of legs)
        expect(await program.run({ device, cwd, args: [`${from}`, `${to}`, "both.vti"] })).toEqual(QUIET);
      return namesIn(cwd).map((name) => readFileSync(join(cwd, name), "hex"));
    };
    const whole = await contents(["cpu", 0, 11]);
    expect(whole).toHaveLength(5);
    expect(await contents(["cpu", 0, 4], ["gpu", 4, 7], ["cpu", 7, 11])).toEqual(whole);
    expect(await contents(["cpu", 0, 10])).not.toEqual(whole);
  });
});

test.for([0, 2] as const)(
  "a save keeps the values of its moment, and a load sees it, at -O%i",
  async (level) => {
    const source = `
    void main() {
      uniform grid G[1100, 1000];
      float@cell G u, back;
      for (int t = 0; t < 4; ++t) {
        save(format("u%d.npy", t), u);
        forall cells (i, j) in G u += i + 1100 * j;
        save("last.npy", u);
        u[0, 0] = t + 1;
      }
      forall cells in G back = 5;
      load(back, "./last.npy");
      int3 size = shape("u3.npy");
      printf("%d %d %d %d\\n", size.x, size.y, size.z, count(back != u));
    }`;
    const program = await build(source, { level });
    for (const device of DEVICES) {
      const cwd = folderWith();
      expect(await program.run({ device, cwd })).toEqual({ ...QUIET, stdout: "1100 1000 1 1\n" });
      for (const t of [0, 1, 2, 3]) {
        const values = floatsOf(cwd, `u${t}.npy`);
        expect(values).toHaveLength(1_100_000);
        expect(values.findIndex((value, n) => value !== (n === 0 ? t : t * n))).toBe(-1);
      }
    }
  },
);

describe("output stays in order", async () => {
  const program = await build(`
    void main(string path, int index, string ending) {
      uniform grid G[3, 2];
      int@cell G u, v;
      printf("one\\n");
      forall cells (i, j) in G u = v[i + index, j] + i + 10 * j;
      save(path, u);
      printf("two\\n");
      fprintf("log.txt", "%d\\n", 3);
      save("second.csv", u);
      renderall cells in G to "film.gif" color = 1;
      if (ending == "exit") exit(7);
      assert(ending != "assert");
      if (ending == "kernel") forall cells (i, j) in G u = v[i + index + 1, j];
      while (ending == "never") u += 1;
      fprintf("./log.txt", "%s\\n", "four");
    }`);
  const ALL = ["film.gif", "first.csv", "log.txt", "second.csv"];

  describe.for(DEVICES)("on the %s", (device) => {
    test("to the end", async () => {
      const cwd = folderWith({ "log.txt": "of an earlier run\n" });
      const outcome = await program.run({ device, cwd, args: ["first.csv", "0", ""] });
      expect(outcome).toEqual({ ...QUIET, stdout: "one\ntwo\n" });
      expect(namesIn(cwd)).toEqual(ALL);
      expect(textOf(cwd, "log.txt")).toBe("3\nfour\n");
      expect(tableOf(cwd, "second.csv")).toEqual([
        [0, 1, 2],
        [10, 11, 12],
      ]);
    });

    test.for([
      ["exit", 7],
      ["assert", 1],
      ["kernel", 1],
    ] as const)("before an end by %s", async ([ending, status]) => {
      const cwd = folderWith();
      const outcome = await program.run({ device, cwd, args: ["first.csv", "0", ending] });
      expect(outcome).toMatchObject({ status, stdout: "one\ntwo\n" });
      expect(namesIn(cwd)).toEqual(ALL);
      expect(textOf(cwd, "log.txt")).toBe("3\n");
    });

    test.for(["", "exit", "assert", "kernel", "never"])("and stops at a failed save (%s)", async (ending) => {
      const cwd = folderWith();
      const outcome = await program.run({ device, cwd, args: ["absent/first.csv", "0", ending] });
      expect(outcome).toMatchObject({ status: 1, stdout: "one\n" });
      expect(outcome.stderr).toMatch(/^test.scout:7:7: error: .*absent\/first.csv.*\n$/);
      expect(namesIn(cwd)).toEqual([]);
    });

    test("and stops at a failed kernel", async () => {
      const cwd = folderWith();
      const outcome = await program.run({ device, cwd, args: ["first.csv", "1", ""] });
      expect(outcome).toMatchObject({
        status: 1,
        stdout: "one\n",
        stderr: expect.stringMatching(/^test.scout:6:/),
      });
      expect(namesIn(cwd)).toEqual([]);
    });
  });
});

test("fprintf keeps many files apart, shares stdout, and reports a failure at its line", async () => {
  const source = `
    void main() {
      for (int n = 0; n < 80; ++n) fprintf(format("%d.log", n % 40), "%d,", n);
      printf("a"); fprintf("/dev/stdout", "b"); printf("c");
      fprintf("absent/x.log", "d");
      printf("e");
    }`;
  const cwd = folderWith({ "39.log": "old" });
  expect(await run(source, { cwd })).toEqual({
    status: 1,
    stdout: "abc",
    stderr: "test.scout:5:7: error: cannot write `absent/x.log`: No such file or directory\n",
  });
  expect([textOf(cwd, "0.log"), textOf(cwd, "39.log")]).toEqual(["0,40,", "39,79,"]);
});

test("renderall draws parts and slices with north at the top", async () => {
  const program = await build(`
    void main(int k) {
      uniform grid G[3, 2];
      renderall cells (i, j) in G to "plane.ppm" {
        if (i == 2 && j == 0) continue;
        color = float3(i / 255.0, j / 255.0, i == 0 ? -3 : i == 1 ? 0.5 : 7);
        if (i == 0 && j == 0) color.y = nan;
      }
      uniform grid Box[6, 4, 3];
      int@cell Box place;
      forall cells (x, y, z) in Box place = x;
      renderall cells (x, y, z) in Box[1:6:2, k, :] to "slice.ppm" color = float3(place, y, z) / 255;
      renderall vertices (x, y) in G[:, 2] to "edge.ppm" color = float3(x, y, 0) / 255;
    }`);
  for (const device of DEVICES) {
    const cwd = folderWith();
    expect(await program.run({ device, cwd, args: ["3"] })).toEqual(QUIET);
    expect(pixelsOf(cwd, "plane.ppm")).toEqual([
      ["000100", "010180", "0201ff"],
      ["ff00ff", "010080", "000000"],
    ]);
    expect(pixelsOf(cwd, "slice.ppm")).toEqual([2, 1, 0].map((z) => [1, 3, 5].map((x) => `0${x}030${z}`)));
    expect(pixelsOf(cwd, "edge.ppm")).toEqual([["000200", "010200", "020200", "030200"]]);
  }
});

describe.for([
  ["after a copy", "now = next;", "now", ""],
  ["before a copy", "", "next", "now = next;"],
  ["before a swap", "", "now", "swap(now, next);"],
])("a time loop that saves now and then, %s", ([, before, u, after]) => {
  const source = `
    void main(int steps) {
      uniform grid G[300, 40];
      float@cell G now, next;
      now[150, 20] = 100;
      for (int t = 0; t < steps; ++t) {
        forall cells in G next = 0.25 * (north(now, 0) + south(now, 0) + east(now, 0) + west(now, 0));
        ${before}
        if (t % 20 == 0) save(format("u%02d.npy", t), ${u});
        if (t % 20 == 0) renderall cells in G to format("u%02d.ppm", t) color = ${u};
        ${after}
        if (t % 20 == 0) fprintf("log.txt", "%d %g\\n", t, max(now));
      }
    }`;

  test("stays a repeating sweep", async () => {
    expect(await emit(source, { goal: "ir" })).toMatch(/step of repeating sweep .*\n\s*launch .* at line 7/);
  });

  test("writes what the naive translation does, and holds only its own formats", async () => {
    const [naive, blocked] = await Promise.all([build(source, { level: 0, simulate: false }), build(source)]);
    const contents = async (program: typeof naive, device: (typeof DEVICES)[number]): Promise<string[]> => {
      const cwd = folderWith();
      expect(await program.run({ device, cwd, args: ["45"] })).toEqual(QUIET);
      return namesIn(cwd).map((name) => readFileSync(join(cwd, name), "base64"));
    };
    const expected = await contents(naive, "cpu");
    expect(expected).toHaveLength(7);
    for (const device of DEVICES) expect(await contents(blocked, device)).toEqual(expected);
    const { stdout } = await execute(["nm", blocked.path]);
    expect(stdout.match(/scout_(npy|table|png|pnm|vti|gif)_format/g)?.sort()).toEqual([
      "scout_npy_format",
      "scout_pnm_format",
    ]);
    expect(stdout).not.toMatch(/png_create|EGif|deflate/);
  });
});

test("a field that fills the GPU can be saved and then changed", async () => {
  const source = `
    void main() {
      uniform grid G[1000, 1000];
      float@cell G u;
      for (int t = 0; t < 2; ++t) { u += 1; save("u.npy", u); }
    }`;
  const cwd = folderWith();
  expect(await run(source, { device: "gpu", cwd, env: { SCOUT_SIM_MEMORY: "6000000" } })).toEqual(QUIET);
  expect(floatsOf(cwd, "u.npy").at(-1)).toBe(2);
});
