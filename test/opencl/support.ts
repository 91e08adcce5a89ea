// Runs a program through a real OpenCL driver, and compares all that it does with the CPU.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject } from "vitest";
import { ensureClangForAmd } from "../../scripts/setup/opencl.js";
import {
  build,
  type BuildOptions,
  type Environment,
  type Executable,
  execute,
  type Outcome,
  scratchFolder,
  type Source,
} from "../support/scout.ts";
import { openClVariables } from "./driver.ts";

export const ON_DRIVER = openClVariables(join(inject("scratch"), "opencl"));

export interface Run {
  readonly args?: readonly string[];
  /** For OpenCL only. */
  readonly env?: Environment;
}

export function buildForOpenCl(source: Source, options: BuildOptions = {}): Promise<Executable> {
  return build(source, { reference: true, opencl: true, ...options });
}

function filesIn(folder: string): Record<string, string> {
  return Object.fromEntries(
    readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "hex")]),
  );
}

/** The status, stdout, stderr and files must be the CPU's. Gives what it did. */
export async function expectSameOnDriver(
  program: Executable,
  { args = [], env }: Run = {},
): Promise<Outcome> {
  const [here, there] = [scratchFolder(), scratchFolder()];
  const expected = await program.run({ args, cwd: here });
  const found = await execute([program.path, ...args], {
    env: { ...ON_DRIVER, ...env },
    cwd: there,
    limitMs: 0,
  });
  expect(typeof expected.status).toBe("number");
  const stderr = found.stderr.replace("out of GPU memory", "out of memory");
  expect({ ...found, stderr, files: filesIn(there) }, JSON.stringify({ args, env })).toEqual({
    ...expected,
    files: filesIn(here),
  });
  return found;
}

/** Without AMD's libraries, OpenCL's built-in functions stay calls. */
export async function assemblyForAmd(text: string): Promise<string> {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "kernels.cl"), text);
  const target = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib"];
  const options = ["-cl-std=CL2.0", "-cl-fp32-correctly-rounded-divide-sqrt", "-O2", "-S", "-o", "-"];
  const { stdout, status, stderr } = await execute(
    [ensureClangForAmd(), ...target, ...options, "kernels.cl"],
    { cwd, limitMs: 0 },
  );
  expect(status, stderr).toBe(0);
  return stdout;
}
