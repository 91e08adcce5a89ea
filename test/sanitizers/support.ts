// Builds programs under a sanitizer, and runs them so that any report fails the test.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import type { Installation } from "../../src/driver/installation.ts";
import { type CompileOptions, DEFAULT_OPTIONS } from "../../src/driver/options.ts";
import { type Compilation, compile } from "../../src/driver/pipeline.ts";
import { type Environment, execute, type Outcome, scratchFolder, type Source } from "../support/scout.ts";

export const THREADS: readonly Environment[] = ["1", "2", "7"].map((SCOUT_THREADS) => ({
  SCOUT_DEVICE: "cpu",
  SCOUT_THREADS,
}));

function compileSource(
  source: Source,
  options: Partial<CompileOptions>,
  tools: Installation,
): Promise<Compilation> {
  const entry =
    typeof source === "string"
      ? { path: "test.scout", text: source }
      : { path: source.file, text: new TextDecoder().decode(readFileSync(source.file)) };
  return compile(entry, { ...DEFAULT_OPTIONS, ...options }, tools);
}

export async function buildProgram(
  tools: Installation,
  source: Source,
  options: Partial<CompileOptions> = {},
): Promise<string> {
  const path = join(scratchFolder(), "program");
  writeFileSync(path, (await compileSource(source, options, tools)).product!, { mode: 0o755 });
  return path;
}

/** A C program that calls the library of a Scout file. */
export async function buildCaller(
  tools: Installation,
  caller: string,
  file: string,
  options: Partial<CompileOptions> = {},
): Promise<string> {
  const cwd = scratchFolder();
  const { files } = await compileSource({ file }, { ...options, library: true }, tools);
  for (const [name, contents] of files!) writeFileSync(join(cwd, name), contents);
  const libraries = [...files!.keys()].filter((name) => name.endsWith(".so"));
  const command = [
    tools.tools.cc,
    "-I.",
    caller,
    ...libraries,
    "-Wl,-rpath,$ORIGIN",
    "-pthread",
    "-o",
    "caller",
  ];
  expect(await execute(command, { cwd })).toMatchObject({ status: 0, stderr: "" });
  return join(cwd, "caller");
}

/** What AddressSanitizer says of any program that has a stack of its own. */
const NOTICE = /^.*fully support makecontext.*\n/gm;

/** `start` adds the variables to its command's. They send reports to files, and leave stderr to the program. */
export async function reportsOf(
  start: (env: Environment) => Promise<Outcome>,
): Promise<{ outcome: Outcome; reports: string }> {
  const folder = scratchFolder();
  const options = `log_path='${join(folder, "report")}':exitcode=66:halt_on_error=1:atexit_sleep_ms=0`;
  const outcome = await start({
    ASAN_OPTIONS: `${options}:allocator_may_return_null=1`,
    TSAN_OPTIONS: `${options}:allocator_may_return_null=1`,
    UBSAN_OPTIONS: `${options}:print_stacktrace=1`,
  });
  const reports = readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
  return { outcome, reports: reports.join("").replace(NOTICE, "") };
}

export async function runClean(
  command: readonly string[],
  env: Environment,
  cwd = scratchFolder(),
): Promise<Outcome> {
  const { outcome, reports } = await reportsOf((more) => execute(command, { cwd, env: { ...env, ...more } }));
  expect(reports, `${JSON.stringify(env)} ${command.join(" ")}`).toBe("");
  return outcome;
}

/** Some kernels lay out addresses so that no program with ThreadSanitizer can start. */
export async function canStart({ tools }: Installation): Promise<boolean> {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "empty.c"), "int main(void) { return 0; }\n");
  expect(await execute([tools.cc, "empty.c"], { cwd })).toMatchObject({ status: 0 });
  return !(await execute([join(cwd, "a.out")])).stderr.includes("unexpected memory mapping");
}
