// Compiles Scout programs and runs them, on the CPU or the simulated GPU.
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inject } from "vitest";
import { type Diagnostic, hasErrors } from "../../src/diagnostics/diagnostic.ts";
import { renderDiagnostic } from "../../src/diagnostics/render.ts";
import type { SourceFile } from "../../src/diagnostics/span.ts";
import { analyse } from "../../src/driver/front-end.ts";
import { type CompileOptions, DEFAULT_OPTIONS } from "../../src/driver/options.ts";
import { compile } from "../../src/driver/pipeline.ts";
import { openSources, type Sources } from "../../src/driver/sources.ts";
import { simulatedGpu } from "../simulator/build.ts";
import { installation, simulatorVariables } from "./installation.ts";
import { HIGHEST_CPU_LEVEL, leanLinker } from "./lean-build.ts";
import { type Environment, execute, type Outcome } from "./processes.ts";

export { type Environment, execute, installation, type Outcome };

export const DEVICES = ["cpu", "gpu"] as const;
export type Device = (typeof DEVICES)[number];

/** A program's text, which is then called `test.scout`, or its file. */
export type Source = string | { readonly file: string };

export interface BuildOptions extends Partial<CompileOptions> {
  /** `false` saves time where the program is only run on the CPU. */
  readonly simulate?: boolean;
  /** Builds just as `scoutc` does, with PTX and every x86 level. Otherwise only what the runs reach is built. */
  readonly whole?: boolean;
  /** Makes the PTX too. */
  readonly ptx?: boolean;
  /** Makes the OpenCL C too. */
  readonly opencl?: boolean;
  /** Has LLVM optimise the host's code too, and not only the kernels. */
  readonly optimiseHost?: boolean;
  /** For the side of a comparison that is taken to be right: scalar kernels, and no optimisation by LLVM. */
  readonly reference?: boolean;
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

/** Set by the slow suite `whole`. */
export const ALWAYS_WHOLE = process.env.SCOUT_WHOLE_BUILDS === "1";

/** A new empty folder, which is removed after the tests. */
export function scratchFolder(): string {
  return mkdtempSync(join(inject("scratch"), "test-"));
}

function entryOf(source: Source, sources: Sources): SourceFile {
  const entry = typeof source === "string" ? { path: "test.scout", text: source } : sources.read(source.file);
  if ("problem" in entry) throw new Error(`cannot read ${JSON.stringify(source)}: ${entry.problem}`);
  return entry;
}

function messagesOf(diagnostics: readonly Diagnostic[]): string {
  return diagnostics.map((each) => `${renderDiagnostic(each, { color: false })}\n`).join("");
}

/** Compiles, verifying the IR between passes. `messages` holds the diagnostics as a user sees them. */
export async function tryCompile(
  source: Source,
  options: Partial<CompileOptions> = {},
  using = installation,
): Promise<{ product?: string | Uint8Array; messages: string }> {
  const sources = openSources();
  const all = { ...DEFAULT_OPTIONS, verify: true, ...options };
  const { product, diagnostics } = await compile(entryOf(source, sources), all, using, sources);
  return { product, messages: messagesOf(diagnostics) };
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

/** Gives the executable for a run with this `SCOUT_CPU_LEVEL`. */
type Builds = (cpuLevel?: string) => Promise<string>;

async function buildWhole(source: Source, { simulate, ...options }: BuildOptions): Promise<Builds> {
  const extraGpu = simulate ? simulatedGpu(installation) : undefined;
  const path = join(scratchFolder(), "program");
  writeFileSync(path, await produce(source, { extraGpu, ...options }), { mode: 0o755 });
  return async () => path;
}

async function buildLean(source: Source, given: BuildOptions): Promise<Builds> {
  const { simulate = false, reference, optimiseHost } = given;
  const options = { ...DEFAULT_OPTIONS, verify: true, ...given };
  const sources = openSources();
  const { module, diagnostics } = analyse(entryOf(source, sources), options, installation, sources);
  if (!module || hasErrors(diagnostics))
    throw new Error(`the program does not compile:\n${messagesOf(diagnostics)}`);
  const link = await leanLinker(module, {
    ...options,
    simulate,
    optimised: [
      ...(optimiseHost ? ["host" as const] : []),
      ...(options.level > 0 && !reference ? ["cpu" as const] : []),
    ],
    store: join(inject("scratch"), "objects"),
  });
  const linked: Promise<string>[] = [];
  return (asked = "") => {
    const level = reference ? 0 : Math.min(/^\d$/.test(asked) ? Number(asked) : Infinity, HIGHEST_CPU_LEVEL);
    return (linked[level] ??= (async () => {
      const path = join(scratchFolder(), "program");
      await link(level, path);
      return path;
    })());
  };
}

/** One executable for both devices. Unless it is `whole`, `path` holds only this processor's best x86 level. */
export async function build(source: Source, options: BuildOptions = {}): Promise<Executable> {
  const isWhole = options.whole || options.link || options.debug || options.extraGpu || ALWAYS_WHOLE;
  const builds = await (isWhole ? buildWhole : buildLean)(source, {
    simulate: !options.reference,
    ...options,
  });
  return {
    path: await builds(process.env.SCOUT_CPU_LEVEL),
    async run({ device = "cpu", args = [], env, cwd } = {}) {
      const path = await builds(env?.SCOUT_CPU_LEVEL ?? process.env.SCOUT_CPU_LEVEL);
      const usual = { ...(await environmentFor(device)), SCOUT_SIM_WARP: options.warp?.toString() };
      return execute([path, ...args], { cwd, env: { ...usual, ...env } });
    },
  };
}

export async function environmentFor(device: Device): Promise<Environment> {
  return device === "gpu" ? simulatorVariables() : { SCOUT_DEVICE: "cpu" };
}

/** Compiles a program and runs it once. */
export async function run(source: Source, options: BuildOptions & RunOptions = {}): Promise<Outcome> {
  return (await build(source, { simulate: options.device === "gpu", ...options })).run(options);
}
