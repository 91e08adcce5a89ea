// Builds what all tests share before they start, and removes their files afterwards.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { prepareInstallation } from "../../scripts/installation.js";
import { canFetchCrossTools } from "../../scripts/setup/cross-tools.js";
import { ensureQemu } from "../../scripts/setup/emulator.js";
import { ensureNeovim } from "../../scripts/setup/neovim.js";
import { ensureClangForAmd, ensurePocl } from "../../scripts/setup/opencl.js";
import { ensureNotebooks, ensurePython, ensureReaders } from "../../scripts/setup/python.js";

declare module "vitest" {
  interface ProvidedContext {
    scratch: string;
  }
}

export default async function setUp(project: TestProject): Promise<() => void> {
  await prepareInstallation();
  // Here, because two test files must not run a package manager at once.
  ensurePython();
  ensureReaders();
  ensureNotebooks();
  ensureNeovim();
  ensurePocl();
  ensureClangForAmd();
  if (canFetchCrossTools()) ensureQemu();
  const scratch = mkdtempSync(join(tmpdir(), "scoutc-tests-"));
  project.provide("scratch", scratch);
  process.env.SCOUT_SIM_MODULES = join(scratch, "modules");
  return () => rmSync(scratch, { recursive: true, force: true });
}
