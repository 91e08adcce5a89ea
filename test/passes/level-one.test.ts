import { describe, expect, test } from "vitest";
import { emit } from "../support/scout.ts";

/** The IR after the first `clock`, which stands before the statements. */
async function optimised(statements: string): Promise<string> {
  const source = `void main(int n, int m, int k) {
    uniform grid G[n, m]; float@cell G u, v, w; float@xface G f; int@cell G whole; double start = clock(); ${statements}
  }`;
  const ir = await emit(source, { goal: "ir", level: 1 });
  return ir.slice(ir.indexOf("= clock"));
}

describe("prove-checks", () => {
  test.each([
    "forall cells in G[1 : n - 1, :] v = west(u) + east(u);",
    "forall cells in G[1 : n - 1, 1 : m - 1] v = west(u, 0) + north(u, clamp);",
    "forall xfaces in G[1 : n, :] f = east(u) - west(u);",
    "v = east(f) - west(f);",
    "forall cells (i, j) in G for (int q = 0; q < n; q++) v += u[q, j];",
    "forall cells (i, j) in G for (int q = m - 1; q >= 0; q--) v += u[i, q];",
    "forall cells (i, j) in G if (i > 0 && j + 2 < m) v = u[i - 1, j + 2];",
    "forall cells (i, j) in G { if (i == 0) continue; v = west(u); }",
    "forall cells (i, j) in G v = u[clamp(whole, 0, n - 1), j % m] + u[n - 1 - i, 0];",
    "forall cells (i, j) in G { int next = i + 1; if (next == n) next = 0; v = u[next, j]; }",
    "uniform grid C[n / 2, m / 2]; float@cell C c; forall cells (i, j) in C c = u[2 * i + 1, 2 * j];",
  ])("leaves no test in %s", async (statements) => {
    expect(await optimised(statements)).not.toMatch(/check|outside|clamp/);
  });

  test.each([
    "forall cells in G[k : n, :] v = west(u);",
    "forall cells in G[1 : n, :] v = east(u);",
    "forall cells (i, j) in G for (int q = 0; q <= n; q++) v += u[q, j];",
    "forall cells (i, j) in G v = u[j, i];",
    "forall cells (i, j) in G v = u[whole % n, j];",
    "forall cells (i, j) in G v = u[abs(whole) % n, j];",
    "forall cells (i, j) in G v = u[(7 * i) % n, j];",
    "forall cells (i, j) in G if (k >= 0 && i + k < n) v = u[i + k, j];",
    "forall cells (i, j) in G for (int q = 0; q < n; q += 3) v += u[q, j];",
    "forall cells (i, j) in G { int q = i; if (u > 0) q++; v = u[q, j]; }",
    "forall cells (i, j) in G { int q = 0; while (v < k) { v += u[q, j]; q++; } }",
    "forall cells (i, j) in G for (int q = 0; q < n; q++) { v += u[q, j]; if (v > 9) q -= 5; }",
  ])("keeps the check that can fail in %s", async (statements) => {
    expect(await optimised(statements)).toMatch(/launch.*check .*outside `u`/s);
  });

  test("an earlier check proves a later one", async () => {
    expect((await optimised("u[k, 0] = 1; v[k, 0] = u[k, 0];")).match(/check/g)).toHaveLength(1);
  });
});

describe("if-to-select", () => {
  test.each([
    "forall cells in G if (u > 0) v = u; else { v = -u; w += 1; }",
    "forall cells in G { if (whole == 1) continue; v = east(u, 0); if (v > 1) continue; w = v; }",
  ])("makes straight code of %s", async (statements) => {
    expect(await optimised(statements)).not.toMatch(/\bif\b|block/);
  });

  test.each([
    "forall cells (i, j) in G if (whole >= 0 && whole < n) v = u[whole, j];",
    "forall cells in G if (u > 0) v = pow(u, w) + sin(u);",
  ])("keeps the branch in %s", async (statements) => {
    expect(await optimised(statements)).toMatch(/\bif\b/);
  });
});

test("simplify drops the old value of an element that every path sets", async () => {
  const ir = await optimised("forall cells in G { float unused = w; if (u > 0) v = 1; else v = 2; }");
  expect(ir).not.toMatch(/@v\{|@w\{|upload @v/);
});

describe("copies and transfers", () => {
  const steps = async (statements: string): Promise<string> =>
    (await optimised(statements))
      .match(/(upload|download|share|swap|clear) .*|launch|: loop|store/g)!
      .join("; ");

  test.each([
    ["u = v; w = 0;", "share @u = @v; clear @w"],
    ["w = -0.0;", "launch"],
    ["forall cells in G[1 :, :] u = v;", "upload @v; upload @u; launch"],
    ["forall cells in G { u = v; v = w; }", "share @u = @v; share @v = @w"],
    ["for (int t = 0; t < k; t++) { v = east(u, 0); u = v; }", "upload @u; : loop; launch; share @u = @v"],
    [
      "for (int t = 0; t < k; t++) { v = u + w; swap(u, v); }",
      "upload @u; upload @w; : loop; launch; swap @u, @v",
    ],
    ["for (int t = 0; t < k; t++) { u += w; u[0, 0] = t; }", "upload @w; : loop; upload @u; launch; store"],
    [
      "u += 1; for (int t = 0; t < k; t++) { u += 1; swap(u, v); v[0, 0] = 1; }",
      "upload @u; launch; : loop; upload @u; launch; swap @u, @v; store",
    ],
  ])("%s is %s", async (statements, expected) => {
    expect(await steps(statements)).toBe(expected);
  });
});
