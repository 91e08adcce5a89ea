// Runs the `// RUN:` lines of each program in this folder as shell commands, in the manner of LLVM's lit.
import { readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { expect, test } from "vitest";
import { programsUnder, SCOUTC, SIMULATOR } from "../support/files.ts";
import { execute, installation, scratchFolder } from "../support/scout.ts";

/** conda-forge keeps FileCheck and `not` apart from the other tools. */
const TOOL_FOLDERS = [
  dirname(SCOUTC),
  installation.tools.llvm,
  join(installation.tools.llvm, "../libexec/llvm"),
];

/** A line that ends in a backslash goes on in the next. */
function commandsIn(text: string): string[] {
  const lines = Array.from(text.matchAll(/^\/\/ RUN: (.*)/gm), ([, line]) => line);
  return lines.join("\n").replaceAll("\\\n", " ").split("\n").filter(Boolean);
}

test.for(programsUnder(import.meta.dirname))("%s", async (name) => {
  const file = join(import.meta.dirname, name);
  const commands = commandsIn(readFileSync(file, "utf8"));
  expect(commands, "a test needs a RUN line").not.toHaveLength(0);

  // Paths reach the shell in variables, so they need no quoting.
  const env = {
    PATH: [...TOOL_FOLDERS, process.env.PATH].join(delimiter),
    SCOUT_DEVICE: "cpu",
    SCOUT_VERIFY: "1",
    LIT_s: `./${name}`,
    LIT_t: join(scratchFolder(), "t"),
    LIT_sim_scoutc: join(SIMULATOR, "scoutc"),
    LIT_sim_run: join(SIMULATOR, "run"),
  };
  for (const command of commands) {
    const script = command.replace(/%(sim_scoutc|sim_run|s|t)\b/g, '"$${LIT_$1}"');
    const shell = ["bash", "-o", "pipefail", "-ec", script];
    const { status, stdout, stderr } = await execute(shell, { env, cwd: import.meta.dirname });
    expect(status, `${command}\n${stdout}${stderr}`).toBe(0);
  }
});
