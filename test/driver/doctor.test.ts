import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findProgram } from "../../scripts/commands.js";
import { SCOUTC } from "../support/files.ts";
import { execute, installation, scratchFolder } from "../support/scout.ts";

test("doctor finds what set-up found", async () => {
  const { status, stdout } = await execute([SCOUTC, "doctor"], { env: { OCL_ICD_VENDORS: scratchFolder() } });
  expect(stdout).toContain(`ok      llvm-bindings: ${installation.tools.addon}\n`);
  expect(stdout).toContain(
    `ok      netCDF-C, HDF5 and libzip: ${installation.tools.sharedLibraries.folder}\n`,
  );
  expect(stdout).toMatch(/^absent +an OpenCL device:\n.* only SCOUT_DEVICE=opencl needs one/m);
  expect(stdout).not.toMatch(/^missing/m);
  expect(status).toBe(0);
});

test("doctor says how to get what a machine with only Node lacks", async () => {
  const bin = scratchFolder();
  for (const name of ["node", "dirname", "readlink"]) symlinkSync(findProgram([name])!, join(bin, name));
  const env = { PATH: bin, XDG_CACHE_HOME: bin, SCOUT_LLVM: "" };
  const { status, stdout, stderr } = await execute([SCOUTC, "doctor"], { env });
  expect(stdout).toMatch(/^missing LLVM 14:\n +run `sudo apt-get install llvm-14 /m);
  expect(stdout).toMatch(/^missing cmake:\n +run `sudo apt-get install cmake`, or .*micromamba/m);
  expect(stdout).toMatch(/^missing netCDF-C.*\n +run .* libnetcdf-dev libhdf5-dev libzip-dev`/m);
  expect({ status, stderr }).toEqual({ status: 3, stderr: "" });
});

test("doctor advises no package that the machine's apt lacks", async () => {
  const bin = scratchFolder();
  for (const name of ["node", "dirname", "readlink", "env"])
    symlinkSync(findProgram([name])!, join(bin, name));
  const policy = (name: string, version: string) =>
    `${name}:\n  Installed: (none)\n  Candidate: ${version}\n`;
  const lists = policy("cmake", "3.31.6-2") + policy("make", "(none)") + policy("zlib1g-dev", "1:1.3");
  writeFileSync(join(bin, "apt-cache"), `#!/bin/sh\necho '${lists}'\n`, { mode: 0o755 });
  const { stdout } = await execute([SCOUTC, "doctor"], { env: { PATH: bin, XDG_CACHE_HOME: bin } });
  expect(stdout.match(/apt-get install [^`]*/g)).toEqual(["apt-get install cmake"]);
  expect(stdout).toMatch(/^missing make:\n.*micromamba/m);
});
