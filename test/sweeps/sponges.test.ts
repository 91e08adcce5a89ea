// Terms that follow the distance to a wall, which a GPU's interior tiles leave out.
import { expect, test } from "vitest";
import { analyse } from "../../src/driver/front-end.ts";
import { DEFAULT_OPTIONS } from "../../src/driver/options.ts";
import type { Kernel } from "../../src/ir/ir.ts";
import { withoutSponges } from "../../src/ir/sweep/sponges.ts";
import { forEachStatement, someExpression } from "../../src/ir/walk.ts";
import { optimise } from "../../src/passes/index.ts";
import { build, installation } from "../support/scout.ts";

const programWith = (damping: string) => `
  float depth(int i, int n) { return max(max(20 - i, i - (n - 21)), 0) / 20.0f; }
  void main(int nx, int ny, int wall) {
    uniform grid G[nx, ny];
    float@cell G u = position().x % 7 - position().y % 5;
    for (int t = 0; t < 7; t++) forall cells (i, j) in G {
      float damp = 0;
      ${damping}
      u = (0.3 * (west(u, 0) + east(u, 0)) + 0.2 * (south(u, 0) + north(u, 0))) / (1 + damp);
    }
    long hash;
    forall cells (i, j) in G hash += float_bits(u) * long(1 + i + 1000 * j);
    printf("%x", hash);
  }`;

function losesItsDivision(damping: string): boolean {
  const source = { path: "test.scout", text: programWith(damping) };
  const lowered = analyse(source, DEFAULT_OPTIONS, installation).module!;
  const kernels: Kernel[] = [];
  for (const { body } of optimise(lowered, { level: 1, limits: [], verify: false }).procedures)
    forEachStatement(body, (each) => each.kind === "launch" && kernels.push(each.kernel));
  const inner = withoutSponges(kernels[1]);
  return !!inner && !someExpression(inner.body, (part) => part.kind === "binary" && part.operator === "/");
}

test.for([
  "damp = 0.1 * (depth(i, nx) + pow(depth(j, ny), 2));",
  "int d = min(min(i, nx - 1 - i), min(j, ny - 1 - j)); if (d < 12) damp = sqrt(12.0f - d) / 7;",
  "if (j < 8) damp = (8 - j) / 9.0f; else if (j >= ny - 8) damp = (j - ny + 9) / 9.0f;",
  "damp = 1 - min(min(i, nx - 1 - i), 10) / 10.0f;",
])("the interior leaves out `%s`", (damping) => expect(losesItsDivision(damping)).toBe(true));

test.for(["damp = j > wall - 3 ? 0.5 : 0;", "damp = max(j - 5, 0) / 99.0f;", "damp = i < nx / 2 ? 0.5 : 0;"])(
  "`%s` is no sponge",
  (damping) => expect(losesItsDivision(damping)).toBe(false),
);

test("the bits stay, also where the far margin is not at a wall", async () => {
  const source = programWith("damp = 0.1 * (depth(i, wall) + depth(j, ny));");
  const [naive, blocked] = await Promise.all([build(source, { level: 0, simulate: false }), build(source)]);
  for (const wall of ["520", "380", "-2147483500"]) {
    const args = ["--", "520", "150", wall];
    expect(await blocked.run({ device: "gpu", args })).toEqual(await naive.run({ args }));
  }
});
