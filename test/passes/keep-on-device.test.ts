// Scalars between kernels stay on the device: the same answers as -O0, and waits that do not grow with the steps.
import { describe, expect, test } from "vitest";
import { build, emit } from "../support/scout.ts";

const SMOOTH = "u += 0.1 * (north(u, 0) + south(u, 0) + east(u, 0) + west(u, 0) - 4 * u);";

/** The body of a loop over `t`, and how often the host must wait in each turn. */
const LOOPS: Record<string, [string, number]> = {
  "a field is scaled by its maximum": [`${SMOOTH} u /= max(u);`, 0],
  "a result goes straight to the next kernel": [
    `long most = max(long(k)); forall cells in G k = int((k + most) % 101);`,
    0,
  ],
  "a scalar is carried into the next turn": [`${SMOOTH} u *= s; s = 50 / max(u);`, 0],
  "old values are handed on": [`u = u * older + 1; older = old; old = s; s = 1 / max(u);`, 0],
  "a scalar gathers results, and is printed at the end": [`u /= max(u); total += sum(u); ${SMOOTH}`, 0],
  "a function and a branch lie between": [
    `s = limited(max(u), t); if (s > 0.7) old = s; else older = -s; u = u * s + old - older;`,
    0,
  ],
  "an element scales the field": [`${SMOOTH} u /= u[3, 4] + u[30, 1];`, 0],
  "a result goes into another grid's element": [`s = max(u); u /= s; history[t] = s; ${SMOOTH}`, 0],
  "a result is asserted": [`s = max(u); assert(s > 0 && s < 1e9); u = (u + 1) / s;`, 0],
  "results are ints and bools": [
    `int top = max(k); bool odd = any(k % 2 == 1); forall cells in G k = odd ? top - k : k + 1;`,
    0,
  ],
  "a part is empty on some turns": [
    `int top = -5; double some; forall cells in G[:t % 3, :] { top = max(top, k); some += u; }
     forall cells in G { k = (k + top) % 50; u = 0.5 * u + 0.001 * some; }`,
    0,
  ],
  "a kernel with a loop takes a result": [
    `s = max(u); forall cells in G { float v = u; while (v > s / 4) v /= 2; u = v + 1; }`,
    0,
  ],
  "only some turns need a result": [`${SMOOTH} if (t % 3 == 0) u /= max(u);`, 0],
  "a result is printed now and then": [
    `s = max(u); u = u / s + 1; if (t % 1000 == 5) printf("%g\\n", s);`,
    0,
  ],
  "a test ends the loop": [
    `double a = sum(u * u) / sum(u); u = u / a + 0.1; if (max(u) > 1e9 || t == 500) break;`,
    1,
  ],
  "a result bounds a part": [`int n = max(k) % 20; forall cells in G[:n, :] k = (k + 7) % 53;`, 1],
  "a result is an index": [`int n = max(k) % 12; s = u[n, n]; u /= s; k = (k + n + 1) % 97;`, 1],
};

const source = `
  float limited(float value, int t) {
    if (value > 100) return 0.5;
    return 1 / (value + 1 / (t + 1));
  }
  void main(int which, int steps, int width = 40) {
    uniform grid G[width, 12];
    uniform grid Steps[steps];
    float@cell G u;
    int@cell G k;
    float@cell Steps history;
    forall cells (i, j) in G {
      k = (7 * i + 13 * j) % 29;
      u = k + 1;
    }
    float s = 0.5, old = 0.25, older = 0.125;
    double total;
    ${Object.values(LOOPS)
      .map(([body], n) => `if (which == ${n}) for (int t = 0; t < steps; t++) { ${body} }`)
      .join("\n")}
    printf("%.17g %d %.9g %.9g %.9g %.17g %.17g\\n", sum(double(u)), sum(k), s, old, older, total, sum(double(history)));
  }`;

describe("loops with scalar code between their kernels", async () => {
  const [plain, optimised] = await Promise.all([build(source, { level: 0, simulate: false }), build(source)]);

  test.each(Object.entries(LOOPS).map(([name, [, waits]], n) => [name, n, waits] as const))(
    "%s",
    async (_, which, waitsPerTurn) => {
      const waits: number[] = [];
      // The longest run goes round each ring of promises twice.
      for (const steps of [0, 1, 10, 140]) {
        const args = [`${which}`, `${steps}`];
        const expected = await plain.run({ args });
        expect(expected.status).toBe(0);
        expect(await optimised.run({ args })).toEqual(expected);
        const { stderr, ...outcome } = await optimised.run({
          device: "gpu",
          args,
          env: { SCOUT_SIM_WAITS: "1" },
        });
        expect({ ...outcome, stderr: stderr.replaceAll("wait\n", "") }).toEqual(expected);
        waits.push(stderr.split("\n").length);
      }
      expect(waits[3] - waits[2]).toBe(130 * waitsPerTurn);
    },
  );

  test("stages that run one by one give and take promises too", async () => {
    for (const args of [
      ["0", "70"],
      ["4", "70"],
      ["10", "70"],
    ]) {
      const outcome = await optimised.run({ device: "gpu", args, env: { SCOUT_SIM_SPILLS: "sweep" } });
      expect(outcome).toEqual(await plain.run({ args }));
    }
  });
});

test("an assertion that fails on the device ends the program as it does on the host", async () => {
  const failing = `
    void main() {
      uniform grid G[50, 20];
      float@cell G u = 1;
      for (int t = 0; ; t++) {
        float top = max(u);
        assert(top < 1000, "it blew up");
        int column = mod(int(top), 40) + 5;
        forall cells (i, j) in G u = u[column - 5, j] + top;
        if (t % 4 == 0) printf("%d\\n", t);
      }
    }`;
  const [plain, optimised] = await Promise.all([
    build(failing, { level: 0, simulate: false }),
    build(failing),
  ]);
  const tail = ({ status, stdout, stderr }) => ({
    status,
    stdout,
    stderr: stderr.replace(/^.*?\.scout/, ""),
  });
  const expected = tail(await plain.run());
  expect(expected).toEqual({
    status: 1,
    stdout: "0\n4\n8\n",
    stderr: expect.stringMatching(/:7:.*it blew up\n$/),
  });
  expect(tail(await optimised.run())).toEqual(expected);
  expect(tail(await optimised.run({ device: "gpu" }))).toEqual(expected);
});

test("a result that the host needs at once gets no relay, and nor does any under MPI", async () => {
  const irOf = (body: string, mpi = false) =>
    emit(
      `void main(int n) { uniform grid G[n, n]; float@cell G u = 1; for (int t = 0; t < n; t++) { ${body} } }`,
      { goal: "ir", mpi },
    );
  expect(await irOf("u /= max(u);")).toContain("promise");
  expect(await irOf("u /= max(u);", true)).not.toContain("promise");
  expect(await irOf(`float s = max(u); printf("%g\\n", s); u /= s;`)).not.toContain("promise");
});
