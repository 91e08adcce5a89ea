/** From source to Scout IR, before any pass. */
import { checkExternals } from "../bindings/externals.ts";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import type { SourceFile } from "../diagnostics/span.ts";
import type { Module } from "../ir/ir.ts";
import { lower } from "../ir/lower.ts";
import { makeGradients } from "../passes/gradients/index.ts";
import { isWorthStaging } from "../passes/kernels/worth-staging.ts";
import { check } from "../sema/check.ts";
import { UsageError } from "./failures.ts";
import type { Installation } from "./installation.ts";
import type { CompileOptions } from "./options.ts";
import { openSources, readLibrary, type Sources } from "./sources.ts";

export function analyse(
  entry: SourceFile,
  { fp, defines, debug, level, mpi, library: asLibrary, pullback }: CompileOptions,
  { root }: Pick<Installation, "root">,
  { readImport }: Pick<Sources, "readImport"> = openSources(),
): { module?: Module; diagnostics: readonly Diagnostic[] } {
  const library = readLibrary(root);
  const checked = check(entry, { fuse: fp !== "strict", defines, library, pullback, readImport });
  if (checked.usageErrors.length > 0) throw new UsageError(checked.usageErrors.join("\n"));
  if (!checked.program) return { diagnostics: checked.diagnostics };
  const { module, diagnostics } = lower(checked.program, {
    asLibrary,
    debug,
    racing: fp === "fast",
    stagingPolicy: level === 2 ? isWorthStaging : undefined,
  });
  const whole = module ? makeGradients(module, pullback !== undefined) : { diagnostics };
  return {
    module: whole.module,
    diagnostics: [
      ...checked.diagnostics,
      ...whole.diagnostics,
      ...checkExternals(module?.externals ?? [], mpi),
    ],
  };
}
