// Compiles Scout programs and runs them, on the CPU or the simulated GPU.
import { execFile } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inject } from "vitest";
import { prepareInstallation } from "../../scripts/installation.js";
import { renderDiagnostic } from "../../src/diagnostics/render.ts";
import type { SourceFile } from "../../src/diagnostics/span.ts";
import { type CompileOptions, DEFAULT_OPTIONS } from "../../src/driver/options.ts";
import { compile } from "../../src/driver/pipeline.ts";
import { openSources } from "../../src/driver/sources.ts";
import { simulatedGpu } from "../simulator/build.ts";
import { simulatorEnvironment } from "../simulator/library.js";

export const DEVICES = ["cpu", "gpu"] as const;
export type Device = (typeof DEVICES)[number];

/** A program's text, which is then called `test.scout`, or its file. */
export type Source = string | { readonly file: string };

export type Environment = Record<string, string | undefined>;

export interface Outcome {
  /** The exit status, or the name of the signal that ended the process. */
  readonly status: number | string;
  readonly stdout: string;
  readonly stderr: string;
}

export interface BuildOptions extends Partial<CompileOptions> {
  /** `false` saves time where the program is only run on the CPU. */
  readonly simulate?: boolean;
}

export interface RunOptions {
  /** `gpu` is the simulated GPU. The default is `cpu`. */
  readonly device?: Device;
  readonly args?: readonly string[];
  readonly env?: Environment;
  readonly cwd?: string;
}

export interface Executable {
  readonly path: string;
  run(options?: RunOptions): Promise<Outcome>;
}

export const installation = await prepareInstallation();

const RUN_LIMIT_MS = 120_000;

/** A new empty folder, which is removed after the tests. */
export function scratchFolder(): string {
  return mkdtempSync(join(inject("scratch"), "test-"));
}

export function execute(
  [program, ...args]: readonly string[],
  { env, cwd, limitMs = RUN_LIMIT_MS }: Pick<RunOptions, "env" | "cwd"> & { limitMs?: number } = {},
): Promise<Outcome> {
  const options = { cwd, env: { ...process.env, ...env }, maxBuffer: Infinity, timeout: limitMs };
  return new Promise((settle) => {
    execFile(program, args, options, (error, stdout, stderr) =>
      settle({ status: error ? (error.signal ?? error.code ?? error.message) : 0, stdout, stderr }),
    ).stdin?.end();
  });
}

/** Compiles, verifying the IR between passes. `messages` holds the diagnostics as a user sees them. */
export async function tryCompile(
  source: Source,
  options: Partial<CompileOptions> = {},
): Promise<{ product?: string | Uint8Array; messages: string }> {
  const sources = openSources();
  const entry = typeof source === "string" ? { path: "test.scout", text: source } : sources.read(source.file);
  if ("problem" in entry) throw new Error(`cannot read ${JSON.stringify(source)}: ${entry.problem}`);
  const all = { ...DEFAULT_OPTIONS, verify: true, ...options };
  const { product, diagnostics } = await compile(entry satisfies SourceFile, all, installation, sources);
  return { product, messages: diagnostics.map((d) => `${renderDiagnostic(d, { color: false })}\n`).join("") };
}

async function produce(source: Source, options: Partial<CompileOptions>): Promise<string | Uint8Array> {
  const { product, messages } = await tryCompile(source, options);
  if (product === undefined) throw new Error(`the program does not compile:\n${messages}`);
  return product;
}

/** What `--emit` would show. */
export async function emit(source: Source, options: Partial<CompileOptions>): Promise<string> {
  return String(await produce(source, options));
}

/** One executable for both devices. */
export async function build(
  source: Source,
  { simulate = true, ...options }: BuildOptions = {},
): Promise<Executable> {
  const extraGpu = simulate ? simulatedGpu(installation) : undefined;
  const path = join(scratchFolder(), "program");
  writeFileSync(path, await produce(source, { extraGpu, ...options }), { mode: 0o755 });
  return {
    path,
    run: async ({ device = "cpu", args = [], env, cwd } = {}) =>
      execute([path, ...args], { cwd, env: { ...(await environmentFor(device)), ...env } }),
  };
}

export async function environmentFor(device: Device): Promise<Environment> {
  return device === "gpu" ? simulatorEnvironment(installation.tools.cc) : { SCOUT_DEVICE: "cpu" };
}

/** Compiles a program and runs it once. */
export async function run(source: Source, options: BuildOptions & RunOptions = {}): Promise<Outcome> {
  return (await build(source, { simulate: options.device === "gpu", ...options })).run(options);
}
