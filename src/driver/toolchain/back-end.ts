/** From optimised Scout IR to a product: emits LLVM IR for the host, the CPU and the GPU, and runs the tools on it. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Library } from "../../bindings/library.ts";
import { emitCpu } from "../../cpu/emit.ts";
import { emitHost } from "../../host/emit.ts";
import { longFunctionsOf } from "../../host/signatures.ts";
import type { Module } from "../../ir/ir.ts";
import { type ProgramLayout } from "../../llvm/abi.ts";
import { MACHINES } from "../../llvm/machines/index.ts";
import { NVIDIA_WARP } from "../../llvm/warps.ts";
import { printOpenCl } from "../../opencl/print.ts";
import { emitGpu } from "../../ptx/emit.ts";
import { repair } from "../../ptx/repair.ts";
import { type StreamSchedule } from "../../ptx/stream/schedules.ts";
import type { Installation } from "../installation.ts";
import { EMBEDDING_SOURCE, embeddingFiles } from "./embedding.ts";
import { layoutFor } from "./layout.ts";
import { assembleLibrary, type LibraryFiles, type Link } from "./library.ts";
import { LIBRARIES } from "./linking.ts";
import type { CompileOptions, TextForm } from "../options.ts";
import { disassemblePtx } from "./sass.ts";
import { llvmArguments, type Target } from "./targets.ts";
import { type CommandWords, inBackground, withWorkshop, type Workshop } from "./workshop.ts";

interface Build {
  readonly module: Module;
  readonly layout: ProgramLayout<StreamSchedule>;
  readonly options: CompileOptions;
  readonly installation: Installation;
  readonly workshop: Workshop;
}

function emit({ module, layout, options }: Build, target: Target): string {
  if (target === "gpu") return emitGpu(module, layout);
  return (target === "host" ? emitHost : emitCpu)(module, layout, MACHINES[options.machine]);
}

function withBuild<Product>(
  module: Module,
  options: CompileOptions,
  installation: Installation,
  make: (build: Build) => Promise<Product>,
): Promise<Product> {
  const layout = layoutFor(module, options);
  return withWorkshop((workshop) => make({ module, layout, options, installation, workshop }));
}

export function generateLibrary(
  module: Module,
  library: Library,
  options: CompileOptions,
  installation: Installation,
  outside: readonly string[] = [],
): Promise<LibraryFiles> {
  return withBuild(module, options, installation, async (build) =>
    assembleLibrary(library, await prepareLink(build, outside), build.workshop, installation),
  );
}

/** An executable's bytes, or the text of another form. */
export function generate(
  module: Module,
  goal: "executable" | Exclude<TextForm, "ast" | "ir">,
  options: CompileOptions,
  installation: Installation,
  outside: readonly string[] = [],
): Promise<Uint8Array | string> {
  return withBuild<Uint8Array | string>(module, options, installation, async (build) => {
    const { workshop } = build;
    switch (goal) {
      case "executable":
        return (await prepareLink(build, outside))("program");
      case "llvm":
        return showLlvm(build);
      case "llvm-gpu":
        return workshop.run(optimiser(build, "gpu", "-S"));
      case "ptx":
        return makePtx(build);
      case "opencl":
        return makeOpenCl(build);
      case "asm":
        return showAssembly(build);
      case "sass":
        return disassemblePtx(await makePtx(build), workshop);
    }
  });
}

function llvmTool({ installation }: Build, name: string): string {
  return join(installation.tools.llvm, name);
}

/** Writes a target's LLVM IR, and gives the command that optimises it. */
function optimiser(build: Build, target: Target, ...output: string[]): CommandWords {
  build.workshop.write(`${target}.ll`, emit(build, target));
  const { opt } = llvmArguments(target, build.options, longFunctionsOf(build.module));
  return [llvmTool(build, "opt"), ...opt, `${target}.ll`, ...output];
}

/** Starts `opt | llc`, which run while the next target is emitted. */
function translate(build: Build, target: Target, ...output: string[]): Promise<string> {
  const llc: CommandWords = [llvmTool(build, "llc"), ...llvmArguments(target, build.options).llc, ...output];
  return inBackground(build.workshop.run(optimiser(build, target), llc));
}

/** The GPU's kernels as optimised LLVM IR, of which both PTX and OpenCL C are made. */
function optimiseGpu(build: Build): Promise<string> {
  const optimised = build.workshop.run(optimiser(build, "gpu", "-S", "-preserve-ll-uselistorder"));
  return inBackground(optimised.then((llvm) => repair("llvm", llvm)));
}

async function makePtx(build: Build, kernels = optimiseGpu(build)): Promise<string> {
  const { workshop, options } = build;
  if (options.warp !== NVIDIA_WARP) return "";
  workshop.write("repaired.ll", await kernels);
  const { llc } = llvmArguments("gpu", options);
  return repair("ptx", await workshop.run([llvmTool(build, "llc"), ...llc, "repaired.ll", "-o", "-"]));
}

async function makeOpenCl(build: Build, kernels = optimiseGpu(build)): Promise<string> {
  const part = (file: string): string =>
    readFileSync(join(build.installation.root, "src/opencl", file), "utf8");
  const parts = { prelude: part("prelude.cl"), ownKernels: part("own-kernels.cl") };
  return printOpenCl(await kernels, build.options.warp, parts);
}

async function showLlvm(build: Build): Promise<string> {
  const start = (target: Target): Promise<string> =>
    inBackground(build.workshop.run(optimiser(build, target, "-o", `${target}.bc`)));
  await Promise.all([start("cpu"), start("host")]);
  return build.workshop.run([llvmTool(build, "llvm-link"), "-S", "host.bc", "cpu.bc"]);
}

async function showAssembly(build: Build): Promise<string> {
  const [cpu, host] = await Promise.all([translate(build, "cpu"), translate(build, "host")]);
  return `# The host program\n${host}\n# The CPU kernels\n${cpu}`;
}

/** Compiles all three targets. `outside` gives the linker the code of `extern` functions. */
async function prepareLink(build: Build, outside: readonly string[]): Promise<Link> {
  const { module, layout, options, installation, workshop } = build;
  const cpu = translate(build, "cpu", "-filetype=obj", "-o", "cpu.o");
  const kernels = optimiseGpu(build);
  const [ptx, opencl] = [makePtx(build, kernels), makeOpenCl(build, kernels)].map(inBackground);
  const host = translate(build, "host", "-filetype=obj", "-o", "host.o");
  const extra = options.extraGpu?.build(emitGpu(module, layout, options.extraGpu.platform), ptx);
  const [runtime] = await Promise.all([installation.runtimeLibrary(), cpu, ptx, opencl, host, extra]);

  const mpi = options.mpi ? (await installation.mpi()).linkWords : [];
  for (const [name, text] of Object.entries(embeddingFiles(await (extra ?? ptx), await opencl)))
    workshop.write(name, text);
  return async (output, ...words) => {
    await workshop.run([
      installation.tools.cc,
      ...words,
      "host.o",
      "cpu.o",
      EMBEDDING_SOURCE,
      ...outside,
      ...mpi,
      runtime,
      ...LIBRARIES,
      "-o",
      output,
    ]);
    return workshop.read(output);
  };
}
