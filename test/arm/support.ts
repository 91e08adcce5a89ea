// Builds a program for this machine and for Arm, runs the second under qemu-user, and compares all that they do.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { ensureCrossFolder } from "../../scripts/setup/cross-tools.js";
import { ensureQemu } from "../../scripts/setup/emulator.js";
import { buildRuntimeLibrary } from "../../scripts/runtime-library.js";
import { readCommandLine } from "../../src/driver/command-line.ts";
import type { Installation } from "../../src/driver/installation.ts";
import type { CompileOptions } from "../../src/driver/options.ts";
import { readCase } from "../cases/case.ts";
import {
  build,
  type Environment,
  execute,
  installation,
  type Outcome,
  scratchFolder,
  type Source,
  tryCompile,
} from "../support/scout.ts";

export const ARM = "aarch64-linux";

export interface Run {
  readonly args?: readonly string[];
  /** For the Arm program only. */
  readonly env?: Environment;
}

export interface ArmOptions extends Partial<CompileOptions> {
  /** Leaves the runtime unoptimised, which builds in less than half the time. */
  readonly quick?: boolean;
}

const QUICK: Installation = {
  ...installation,
  async cross(machine) {
    const { tools } = await installation.cross(machine);
    const libraries = { ...tools.libraries, flags: [...tools.libraries.flags, "-O0"] };
    return { tools, runtimeLibrary: () => buildRuntimeLibrary({ ...tools, libraries }) };
  },
};

/** By default it finds only the C library. */
export async function emulate(command: readonly string[], env?: Environment, cwd?: string): Promise<Outcome> {
  const QEMU_LD_PREFIX = join(await ensureCrossFolder(ARM), "usr/aarch64-linux-gnu");
  const usual = { QEMU_LD_PREFIX, QEMU_CPU: "cortex-a72", SCOUT_DEVICE: "cpu", SCOUT_THREADS: "3" };
  return execute([ensureQemu(), ...command], { env: { ...usual, ...env }, cwd, limitMs: 0 });
}

export async function buildForArm(source: Source, options: ArmOptions = {}): Promise<string> {
  const { product, messages } = await tryCompile(
    source,
    { ...options, machine: ARM },
    options.quick ? QUICK : installation,
  );
  expect(product, messages).toBeDefined();
  const path = join(scratchFolder(), "program");
  writeFileSync(path, product!, { mode: 0o755 });
  return path;
}

function digestsIn(folder: string): Record<string, string> {
  const digest = (name: string): string =>
    createHash("sha256")
      .update(readFileSync(join(folder, name)))
      .digest("hex");
  return Object.fromEntries(readdirSync(folder).map((name) => [name, digest(name)]));
}

/** Each run must give the same status, stdout, stderr and files. Gives what each did. */
export async function expectSameOnArm(
  source: Source,
  runs: readonly Run[] = [{}],
  options: ArmOptions = {},
): Promise<(Outcome & { files: string[] })[]> {
  const own = await build(source, { ...options, simulate: false });
  const foreign = await buildForArm(source, options);
  const results = [];
  for (const { args = [], env } of runs) {
    const [here, there] = [scratchFolder(), scratchFolder()];
    const expected = await own.run({ args, cwd: here });
    // A message about the command line names the program.
    const found = await emulate(["-0", own.path, foreign, ...args], env, there);
    expect(typeof expected.status).toBe("number");
    expect({ ...found, files: digestsIn(there) }, JSON.stringify({ args, env })).toEqual({
      ...expected,
      files: digestsIn(here),
    });
    results.push({ ...found, files: readdirSync(there).sort() });
  }
  return results;
}

/** Runs each `RUN` of a case once for each of `settings`. */
export async function expectCaseSameOnArm(
  file: string,
  settings: readonly Environment[] = [{}],
  options: ArmOptions = {},
): Promise<void> {
  const each = readCase(file);
  const runs = each.runs.flatMap((run) => settings.map((env) => ({ ...run, env })));
  const results = await expectSameOnArm({ file }, runs, {
    ...readCommandLine([file, ...each.flags])!.options,
    ...options,
  });
  expect(results.map(({ status }) => status)).toEqual(runs.map(({ status }) => status));
}
