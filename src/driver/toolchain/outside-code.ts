/**
 * Makes `extern` functions and what `--link` names ready for the linker. A trial link, without the Scout program,
 * tells which functions and twins there are, and keeps the user's faults apart from the compiler's own.
 */
import { existsSync } from "node:fs";
import { externalCode, prototypeOf, twinOf } from "../../bindings/externals.ts";
import { type Diagnostic, hasErrors } from "../../diagnostics/diagnostic.ts";
import { codeSymbolOf, type External } from "../../ir/exports.ts";
import { LIBRARIES, SHARED } from "./linking.ts";
import { OutsideCodeError } from "../failures.ts";
import type { Installation } from "../installation.ts";
import type { CompileOptions } from "../options.ts";
import { type LinkInputs, prepareInputs } from "./link-inputs.ts";
import type { Said, Workshop } from "./workshop.ts";

export interface OutsideCode {
  readonly diagnostics: readonly Diagnostic[];
  /** The C compiler that can link it. */
  readonly cc: string;
  /** For the linker. They name files of the workshop. */
  readonly words: readonly string[];
  /** All that went into it. */
  readonly files: readonly string[];
  /** What the C and CUDA compilers have warned of. */
  readonly remarks: string;
}

/** As GNU ld, gold, lld and mold word it. */
const UNDEFINED = /undefined reference to [`']([^']+)'|undefined symbol: (\S+)/g;

/** The linker's `--trace` gives a file on each line, which may have an archive's member after it. */
const TRACED = /^(?:-l\S+ \(|\()?(\/[^()\n]+)/gm;

/**
 * A release's own C compiler makes programs that run on old systems too. Code that needs this machine's later glibc, or
 * a library that belongs to its compiler, is left to that one.
 */
export async function prepareOutsideCode(
  externals: readonly External[],
  options: CompileOptions,
  installation: Installation,
  workshop: Workshop,
): Promise<OutsideCode> {
  const { tools, machineCc } = installation;
  const runtime = await installation.runtimeLibrary();
  const prepare = (cc: string): Promise<OutsideCode> =>
    prepareWith(cc, runtime, externals, options, workshop);
  if (machineCc === undefined) return prepare(tools.cc);
  try {
    const outside = await prepare(tools.cc);
    if (!hasErrors(outside.diagnostics)) return outside;
  } catch (error) {
    if (!(error instanceof OutsideCodeError)) throw error;
  }
  return prepare(machineCc);
}

async function prepareWith(
  cc: string,
  runtime: string,
  externals: readonly External[],
  options: CompileOptions,
  workshop: Workshop,
): Promise<OutsideCode> {
  const { link = [], library } = options;
  const inputs = await prepareInputs(options, cc, workshop);
  const words = [workshop.pathOf("externals.o"), "-Wl,--as-needed", ...inputs.words];
  workshop.write("trial.c", "int main(void) { return 0; }\n");
  const frame = library ? [...SHARED, "-Wl,-z,defs"] : [workshop.pathOf("trial.c")];
  const roots = externals.map((_, n) => `-Wl,-u,${codeSymbolOf(n)}`);

  async function tryLink(lacking: ReadonlySet<string>): Promise<Said> {
    workshop.write("externals.c", externalCode(externals, lacking, inputs.usesCuda));
    await workshop.run([cc, "-O1", "-fPIC", "-w", "-c", "externals.c"]);
    const output = ["-Wl,--trace", "-o", workshop.pathOf("trial")];
    return workshop.runForUser([cc, ...frame, ...roots, ...words, runtime, ...LIBRARIES, ...output]);
  }

  const first = await tryLink(new Set());
  const missing = new Set(Array.from(first.said.matchAll(UNDEFINED), ([, gnu, llvm]) => gnu ?? llvm));
  const diagnostics = externals.flatMap((external) => checkLinked(external, missing, inputs));
  if (hasErrors(diagnostics)) return { diagnostics, cc, words, files: [], remarks: inputs.remarks };
  const last = first.failed ? await tryLink(missing) : first;
  if (last.failed)
    throw new OutsideCodeError(
      `cannot link ${link.join(" ")}:\n${last.said.replaceAll(workshop.pathOf("/"), "").trimEnd()}`,
    );
  const traced = Array.from(last.printed.matchAll(TRACED), ([, path]) => path).filter(
    (path) => path !== runtime && !path.startsWith(workshop.pathOf("/")) && existsSync(path),
  );
  return { diagnostics, cc, words, files: [...inputs.files, ...traced], remarks: inputs.remarks };
}

function checkLinked(external: External, missing: ReadonlySet<string>, { code }: LinkInputs): Diagnostic[] {
  const { name, span } = external;
  const twin = twinOf(name);
  const mangled = (symbol: string): string | undefined =>
    code.some((bytes) => bytes.includes(`\0_Z${Buffer.byteLength(symbol)}${symbol}`))
      ? `\`${symbol}\` is there as C++: put \`extern "C"\` before its definition`
      : undefined;
  if (missing.has(name)) {
    const way = missing.has(twin)
      ? "name its source, object or library with `--link`"
      : `\`${twin}\` serves only on a GPU, so \`--link\` a version for the CPU too`;
    const help = mangled(name) ?? `${way}; in C it is \`${prototypeOf(external)}\``;
    return [
      {
        severity: "error",
        span,
        message: `\`${name}\` is \`extern\`, but nothing that is linked defines it`,
        help,
      },
    ];
  }
  const help = missing.has(twin) ? mangled(twin) : undefined;
  return help
    ? [{ severity: "warning", span, message: `\`${twin}\` will not be called on a GPU`, help }]
    : [];
}
