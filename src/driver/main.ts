import { type Diagnostic, hasErrors } from "../diagnostics/diagnostic.ts";
import { renderDiagnostic } from "../diagnostics/render.ts";
import { readCommandLine, type Request } from "./command-line.ts";
import { describeSystemError, STATUS, UsageError } from "./failures.ts";
import type { Installation } from "./installation.ts";
import { describeInternalError } from "./internal-error.ts";
import type { ExtraGpu } from "./options.ts";
import { checkOutput, writeOutput } from "./output.ts";
import { openSources } from "./sources.ts";

/** Does what the command line says, and gives the exit status. */
export async function main(
  commandLine: readonly string[],
  installation: Installation,
  extraGpu?: ExtraGpu,
): Promise<number> {
  try {
    const request = readCommandLine(commandLine);
    if (!request) return STATUS.success;
    return await fulfil({ ...request, options: { ...request.options, extraGpu } }, installation);
  } catch (error) {
    const explained = error instanceof UsageError || (error instanceof Error && error.name === "SetupError");
    const message = explained ? `error: ${error.message}` : describeInternalError(error, commandLine);
    process.stderr.write(`scoutc: ${message}\n`);
    return error instanceof UsageError ? STATUS.faultyCommandLine : STATUS.faultyCompiler;
  }
}

async function fulfil({ source, output, options }: Request, installation: Installation): Promise<number> {
  const sources = openSources();
  const entry = sources.read(source);
  if ("problem" in entry) {
    if (!entry.diagnostic) throw new UsageError(`cannot read '${source}': ${entry.problem}`);
    return report([entry.diagnostic]);
  }

  // `--help` and a faulty command line need not wait for the parser to be built.
  const { compile } = await import("./pipeline.ts");
  const { diagnostics, product } = await compile(entry, options, installation, sources);
  const status = report(diagnostics);
  if (product === undefined) return status;
  if (output === undefined) {
    await print(product);
  } else {
    checkOutput(output, sources);
    writeOutput(output, product, options.goal === "executable" ? 0o777 : 0o666);
  }
  return status;
}

function report(diagnostics: readonly Diagnostic[]): number {
  const color = process.stderr.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== "dumb";
  for (const diagnostic of diagnostics) {
    process.stderr.write(`${renderDiagnostic(diagnostic, { color }).trimEnd()}\n`);
  }
  return hasErrors(diagnostics) ? STATUS.faultyProgram : STATUS.success;
}

/** A reader that stops early, as `head` does, is no error. */
async function print(product: string | Uint8Array): Promise<void> {
  const error = await new Promise<NodeJS.ErrnoException | null | undefined>((settle) => {
    process.stdout.once("error", settle).write(product, settle);
  });
  if (error && error.code !== "EPIPE")
    throw new UsageError(`cannot write to stdout: ${describeSystemError(error)}`);
}
