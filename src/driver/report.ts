/** What the commands write to the terminal, and the exit status that goes with it. */
import { type Diagnostic, hasErrors, MOST_DIAGNOSTICS } from "../diagnostics/diagnostic.ts";
import { describeSystemError, OutsideCodeError, STATUS, UsageError } from "./failures.ts";
import { describeInternalError } from "./internal-error.ts";

export async function report(diagnostics: readonly Diagnostic[]): Promise<number> {
  if (diagnostics.length === 0) return STATUS.success;
  // Unicode's tables of widths are slow to load.
  const { renderDiagnostic } = await import("../diagnostics/render.ts");
  const color = process.stderr.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  const isError = ({ severity }: Diagnostic): boolean => severity === "error";
  const tooMany = diagnostics.length > MOST_DIAGNOSTICS;
  const wanted = tooMany && hasErrors(diagnostics) ? diagnostics.filter(isError) : diagnostics;
  for (const diagnostic of wanted.slice(0, MOST_DIAGNOSTICS)) {
    process.stderr.write(`${renderDiagnostic(diagnostic, { color }).trimEnd()}\n`);
  }
  if (tooMany)
    process.stderr.write(
      `scoutc: there are more than ${MOST_DIAGNOSTICS} messages; the rest are not shown\n`,
    );
  return hasErrors(diagnostics) ? STATUS.faultyProgram : STATUS.success;
}

/** A reader that stops early, as `head` does, is no error. */
export async function print(product: string | Uint8Array): Promise<void> {
  const error = await new Promise<NodeJS.ErrnoException | null | undefined>((settle) => {
    process.stdout.once("error", settle).write(product, settle);
  });
  if (error && error.code !== "EPIPE")
    throw new UsageError(`cannot write to stdout: ${describeSystemError(error)}`);
}

/** For what a command has thrown. */
export function reportFailure(error: unknown, commandLine: readonly string[]): number {
  if (error instanceof OutsideCodeError) {
    process.stderr.write(`scoutc: error: ${error.message}\n`);
    return STATUS.faultyProgram;
  }
  const explained = error instanceof UsageError || (error instanceof Error && error.name === "SetupError");
  const message = explained ? `error: ${error.message}` : describeInternalError(error, commandLine);
  process.stderr.write(`scoutc: ${message}\n`);
  return error instanceof UsageError ? STATUS.faultyCommandLine : STATUS.faultyCompiler;
}
