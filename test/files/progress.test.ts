import { describe, expect, test } from "vitest";
import { build, DEVICES, emit, execute } from "../support/scout.ts";
import { findProgram } from "../../scripts/commands.js";

describe("SCOUT_PROGRESS", async () => {
  // Each turn of the outer loop takes a tenth of `seconds`.
  const program = await build(`
    void work(int@cell G[n] u, int depth) {
      if (depth > 0) work(u, depth - 1);
      for (int t = 0; t < 100; ++t) { u += 1; if (t == 3) return; }
    }
    void main(double seconds) {
      uniform grid G[8];
      int@cell G u;
      work(u, 0);
      double start = clock();
      for (int left = 10; left >= 1; --left) {
        work(u, 1);
        while (clock() - start < seconds * (11 - left) / 10) {}
      }
      printf("%d\\n", u[0]);
    }`);

  test.concurrent.for(DEVICES)("1 follows the outermost counted loop on the %s", async (device) => {
    const { stdout, stderr } = await program.run({ device, args: ["1.5"], env: { SCOUT_PROGRESS: "1" } });
    expect(stdout).toBe("84\n");
    expect(stderr).toMatch(
      /^\[\.{24}\] +0% {2}test.scout:4:7\n(\[#+\.+\] +\d0% {2}0:00:\d\d left {2}test.scout:11:7\n)+$/,
    );
  });

  const script = findProgram(["script"]);
  test.skipIf(!script).concurrent.for([
    ["2.8", "", true],
    ["0.3", "", false],
    ["2.8", "0", false],
  ] as const)("on a terminal, for %s s and set to '%s'", async ([seconds, SCOUT_PROGRESS, shows]) => {
    const env = { SCOUT_PROGRESS, SCOUT_DEVICE: "cpu" };
    const { stdout } = await execute([script!, "-qec", `'${program.path}' ${seconds}`, "/dev/null"], { env });
    const screen = stdout.replaceAll("\x1b[K", "<erase>");
    expect(screen).toMatch(shows ? /^(\r\[#+\.+\] +\d0%.*<erase>)+\r<erase>84\r\n$/ : /^84\r\n$/);
  });

  test("is silent in a pipe, and takes only 0 or 1", async () => {
    expect(await program.run({ args: ["0"] })).toEqual({ status: 0, stdout: "84\n", stderr: "" });
    expect(await program.run({ args: ["0"], env: { SCOUT_PROGRESS: "yes" } })).toMatchObject({ status: 2 });
  });

  test.for([
    ["for (double t = 0; t < n && u[0] < 5; t += 0.1) u += 1;", 1],
    ["for (int a = 0; n > a; a += 2) for (int b = 0; b < n; ++b) u += 1;", 1],
    ["while (u[0] < n) u += 1;", 0],
    ["for (int t = 0; t < n; ++t) u[t] = 1;", 0],
  ] as const)("counts %s", async ([loop, reports]) => {
    const ir = await emit(`void main(int n) { uniform grid G[n]; int@cell G u; ${loop} }`, { goal: "ir" });
    expect(ir.match(/^ *progress /gm) ?? []).toHaveLength(reports);
  });
});
