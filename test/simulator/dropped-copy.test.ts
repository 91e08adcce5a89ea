import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { analyse } from "../../src/driver/front-end.ts";
import { generate } from "../../src/driver/toolchain/back-end.ts";
import { DEFAULT_OPTIONS } from "../../src/driver/options.ts";
import type { Module } from "../../src/ir/ir.ts";
import { mapProcedureBodies, rewriteStatements } from "../../src/ir/walk.ts";
import { environmentFor, execute, installation, type Outcome, scratchFolder } from "../support/scout.ts";
import { simulatedGpu } from "./build.ts";

const text = `void main() {
  uniform grid G[8, 8];
  float@cell G u;
  forall cells in G[3, 3] u = 5;
  printf("%g", sum(u));
}`;

async function runOnGpu(module: Module): Promise<Outcome> {
  const path = join(scratchFolder(), "program");
  const options = { ...DEFAULT_OPTIONS, extraGpu: simulatedGpu(installation) };
  writeFileSync(path, await generate(module, "executable", options, installation), { mode: 0o755 });
  return execute([path], { env: await environmentFor("gpu") });
}

test("a pass that drops a copy would not go unnoticed", async () => {
  const module = analyse({ path: "test.scout", text }, DEFAULT_OPTIONS, installation).module!;
  const broken = mapProcedureBodies(module, (body) =>
    rewriteStatements(body, (statement) => (statement.kind === "upload" ? [] : [statement])),
  );
  expect((await runOnGpu(module)).stdout).toBe("5");
  expect((await runOnGpu(broken)).stdout).not.toBe("5");
});
