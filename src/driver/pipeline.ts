/** The whole compiler, stage by stage: parse, check, lower, optimise, and generate code. */
import { basename } from "node:path";
import { checkSymbols } from "../bindings/c.ts";
import { libraryName } from "../bindings/names.ts";
import { type Diagnostic, hasErrors } from "../diagnostics/diagnostic.ts";
import type { SourceFile } from "../diagnostics/span.ts";
import { printModule } from "../ir/print.ts";
import { MACHINES } from "../llvm/machines/index.ts";
import { NVIDIA_WARP } from "../llvm/warps.ts";
import { parse } from "../parser/parse.ts";
import { printTree } from "../parser/print.ts";
import { optimise, PASSES } from "../passes/index.ts";
import { explainBuild } from "./explain/index.ts";
import { UsageError } from "./failures.ts";
import { analyse } from "./front-end.ts";
import type { Installation } from "./installation.ts";
import type { LibraryFiles } from "./toolchain/library.ts";
import { prepareOutsideCode } from "./toolchain/outside-code.ts";
import { SWEEP_LIMITS } from "./toolchain/targets.ts";
import { withWorkshop } from "./toolchain/workshop.ts";
import { type CompileOptions, type Level, OWN_MACHINE } from "./options.ts";
import { openSources, type Sources } from "./sources.ts";

export interface Compilation {
  readonly diagnostics: readonly Diagnostic[];
  /** An executable's bytes or the text asked for; none after an error, or for a mere check. */
  readonly product?: Uint8Array | string;
  /** Instead of an executable, for a library. */
  readonly files?: LibraryFiles;
  /** For `alsoExplain`. */
  readonly explanation?: string;
  /** The warnings of the compilers that `--link` has run. */
  readonly remarks?: string;
}

/** The name by which `--print-after` knows the IR before any pass. */
const LOWERING = "lower";

/** A file without `main` passes `--check`, since others may import it. */
const NO_MAIN = {
  message: "this file has no `main` function",
  help: "add `void main() { … }`, import this file from a program that has one, or compile its exports with `--library`",
};
const NO_EXPORTS = {
  message: "this file exports no function, so its library would be empty",
  help: "write `export` before each function that other languages should call",
};

/** Throws a `UsageError` where the options do not fit the program. */
export async function compile(
  entry: SourceFile,
  options: CompileOptions,
  installation: Installation,
  sources: Sources = openSources(),
): Promise<Compilation> {
  const { goal, level, verify, printAfter, warp } = options;
  if (printAfter !== undefined) checkPassName(printAfter, level);
  if ((goal === "ptx" || goal === "sass") && warp !== NVIDIA_WARP)
    throw new UsageError(
      `--emit=${goal} shows code for NVIDIA's GPUs, whose warps have ${NVIDIA_WARP} lanes, so it cannot go with --warp=${warp}`,
    );
  if (goal === "ast") return showTree(entry);

  const { module, diagnostics } = analyse(entry, options, installation, sources);
  if (goal === "check" || hasErrors(diagnostics)) return { diagnostics };
  if (!module) {
    const span = { file: entry, start: 0, end: 0 };
    return {
      diagnostics: [...diagnostics, { severity: "error", span, ...(options.library ? NO_EXPORTS : NO_MAIN) }],
    };
  }
  const library = module.exports && {
    name: libraryName(basename(entry.path)),
    processor: MACHINES[options.machine].processor,
    exports: module.exports.filter(({ isFormula }) => !isFormula),
  };
  const clashes = library ? checkSymbols(library) : [];
  if (clashes.length > 0) return { diagnostics: [...diagnostics, ...clashes] };

  const stages = new Map([[LOWERING, module]]);
  const optimised = optimise(module, {
    level,
    mpi: options.mpi,
    limits: SWEEP_LIMITS,
    verify,
    after: (pass, result) => void stages.set(pass, result),
  });
  if (goal === "ir") return { diagnostics, product: printModule(stages.get(printAfter ?? "") ?? optimised) };

  if (goal === "explain") return { diagnostics, product: explainBuild(module, optimised, options) };
  const explanation = options.alsoExplain ? explainBuild(module, optimised, options) : undefined;

  // Loading LLVM takes longer than checking a program does.
  const { generate, generateLibrary } = await import("./toolchain/back-end.ts");
  const make = async (linking: Installation, outside?: readonly string[]): Promise<Compilation> =>
    library && goal === "executable"
      ? {
          diagnostics,
          explanation,
          files: await generateLibrary(optimised, library, options, linking, outside),
        }
      : {
          diagnostics,
          explanation,
          product: await generate(optimised, goal, options, linking, outside),
        };
  const { externals = [] } = module;
  if (goal !== "executable") return make(installation);
  const fitting =
    options.machine === OWN_MACHINE
      ? installation
      : { ...installation, machineCc: undefined, ...(await installation.cross(options.machine)) };
  if (externals.length === 0 && !options.link) return make(fitting);
  return withWorkshop(async (workshop) => {
    const outside = await prepareOutsideCode(externals, options, fitting, workshop);
    sources.addLinked(outside.files);
    const linking = { ...fitting, tools: { ...fitting.tools, cc: outside.cc } };
    const made = hasErrors(outside.diagnostics) ? {} : await make(linking, outside.words);
    return { ...made, diagnostics: [...diagnostics, ...outside.diagnostics], remarks: outside.remarks };
  });
}

function checkPassName(name: string, level: Level): void {
  const running = new Set([
    LOWERING,
    ...PASSES.filter((pass) => pass.level <= level).map((pass) => pass.name),
  ]);
  if (running.has(name)) return;
  throw new UsageError(`no pass '${name}' runs at -O${level}; choose from ${[...running].join(", ")}`);
}

function showTree(entry: SourceFile): Compilation {
  const { tree, diagnostics } = parse(entry);
  return { diagnostics, product: hasErrors(diagnostics) ? undefined : printTree(tree) };
}
