// Builds only what a run can reach. `scoutc` compiles every kernel for three x86 levels and to PTX, but a run uses
// one level, and the simulated GPU never reads the PTX.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { findProgram } from "../../scripts/commands.js";
import { emitCpu } from "../../src/cpu/emit.ts";
import type { CompileOptions } from "../../src/driver/options.ts";
import { writeOutput } from "../../src/driver/output.ts";
import { generate } from "../../src/driver/toolchain/back-end.ts";
import { layoutFor } from "../../src/driver/toolchain/layout.ts";
import { llvmArguments, SWEEP_LIMITS } from "../../src/driver/toolchain/targets.ts";
import { EMBEDDING_SOURCE, embeddingFiles } from "../../src/driver/toolchain/embedding.ts";
import { LIBRARIES } from "../../src/driver/toolchain/linking.ts";
import { MACHINES } from "../../src/llvm/machines/index.ts";
import { emitHost } from "../../src/host/emit.ts";
import { longFunctionsOf } from "../../src/host/signatures.ts";
import type { Module } from "../../src/ir/ir.ts";
import { optimise } from "../../src/passes/index.ts";
import { emitGpu } from "../../src/ptx/emit.ts";
import { hostBuildCommands, moduleName, standInForPtx } from "../simulator/build.ts";
import { modulesFolder } from "../simulator/modules-folder.js";
import { SIMULATED } from "../simulator/platform.ts";
import { installation } from "./installation.ts";
import { execute, quoted } from "./processes.ts";

type Commands = readonly (readonly string[])[];

export interface LeanOptions extends CompileOptions {
  /** Whether it is to run on the simulated GPU too. */
  readonly simulate: boolean;
  /** The targets that LLVM optimises as it does for `scoutc`. */
  readonly optimised: readonly ("host" | "cpu")[];
  /** The PTX for a real GPU, or `true` to make it. */
  readonly ptx?: string | boolean;
  /** Whether it is to run through OpenCL too. */
  readonly opencl?: boolean;
  /** Where products are kept by their input's hash, so that no text is compiled twice. */
  readonly store: string;
}

const CPU_FLAGS = readFileSync("/proc/cpuinfo", "utf8");
export const HIGHEST_CPU_LEVEL = /\bavx512vl\b/.test(CPU_FLAGS) ? 2 : Number(/\bavx2\b/.test(CPU_FLAGS));

/** They take an eighth of the time of `-O1`, and give code as fast where `llc` does not optimise. */
const LIGHT_PASSES = "always-inline,globaldce,function(sroa,early-cse,simplifycfg,adce)";

/** gold links in half the time. */
const LINKER = findProgram(["ld.gold"]) ? ["-fuse-ld=gold"] : [];

function hashOf(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

/** Runs commands among these files, in a folder of their own, and writes the last one's output to `path`. */
async function make(path: string, store: string, files: Record<string, string>, commands: Commands) {
  const cwd = mkdtempSync(join(store, "build-"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  const script = commands.map((words) => words.map(quoted).join(" ")).join("\n");
  const { status, stderr } = await execute(["sh", "-ec", script], { cwd, limitMs: 0 });
  if (status !== 0) throw new Error(`one of these ended with ${status}:\n${script}\n${stderr}`);
  writeOutput(path, readFileSync(join(cwd, commands.at(-1)!.at(-1)!)), 0o755);
  rmSync(cwd, { recursive: true });
}

async function objectOf(target: "host" | "cpu", llvm: string, module: Module, options: LeanOptions) {
  const [opt, llc] = ["opt", "llc"].map((name) => join(installation.tools.llvm, name));
  const usual = llvmArguments(target, options, longFunctionsOf(module));
  // Vector code is wrong until its helpers are inlined, since they expect vectors in the baseline's registers.
  const light = /<\d+ x /.test(llvm) ? [`-passes=${LIGHT_PASSES}`] : undefined;
  const words = options.optimised.includes(target)
    ? usual
    : { opt: light, llc: usual.llc.map((word) => word.replace(/^-O\d$/, "-O0")) };
  const commands = [
    ...(words.opt ? [[opt, ...words.opt, `${target}.ll`, "-o", `${target}.bc`]] : []),
    [llc, ...words.llc, `${target}.${words.opt ? "bc" : "ll"}`, "-filetype=obj", "-o", `${target}.o`],
  ];
  const path = join(options.store, `${hashOf(commands.join() + llvm)}.o`);
  if (!existsSync(path)) await make(path, options.store, { [`${target}.ll`]: llvm }, commands);
  return path;
}

/** The simulator finds a build by its PTX. Gives that, or else a text that stands for it. */
async function buildForSimulator(llvm: string, store: string, text = standInForPtx(llvm)): Promise<string> {
  const path = join(modulesFolder(), moduleName(text));
  if (existsSync(path)) return text;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const commands = hostBuildCommands(installation.tools, LIGHT_PASSES);
  await make(path, store, { "simulated.ll": llvm }, commands);
  return text;
}

/** Gives a function that links an executable with one x86 level's kernels, which then stand for every level's. */
export async function leanLinker(
  lowered: Module,
  options: LeanOptions,
): Promise<(cpuLevel: number, path: string) => Promise<void>> {
  const { level, mpi, verify, simulate, store } = options;
  mkdirSync(store, { recursive: true });
  const module = optimise(lowered, { level, mpi, verify, limits: SWEEP_LIMITS });
  const machine = MACHINES[options.machine];
  const layout = layoutFor(module, options);
  const ptx =
    options.ptx === true
      ? String(await generate(module, "ptx", options, installation))
      : options.ptx || undefined;
  const [host, embedded = "", opencl] = await Promise.all([
    objectOf("host", emitHost(module, layout, machine), module, options),
    simulate ? buildForSimulator(emitGpu(module, layout, SIMULATED), store, ptx) : ptx,
    options.opencl ? generate(module, "opencl", options, installation) : "",
  ]);
  const files = embeddingFiles(embedded, String(opencl));
  const archives = [
    ...(mpi ? (await installation.mpi()).linkWords : []),
    await installation.runtimeLibrary(),
  ];
  return async (cpuLevel, path) => {
    const cpu = await objectOf("cpu", emitCpu(module, layout, machine, cpuLevel), module, options);
    await make(path, store, files, [
      [
        installation.tools.cc,
        ...LINKER,
        host,
        cpu,
        EMBEDDING_SOURCE,
        ...archives,
        ...LIBRARIES,
        "-o",
        "program",
      ],
    ]);
  };
}
