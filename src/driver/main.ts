/** The `scoutc` command: reads the command line, compiles, and writes the product and the messages. */
import { writeSync } from "node:fs";
import { readCommandLine, type Request } from "./command-line.ts";
import { STATUS, UsageError } from "./failures.ts";
import type { Installation } from "./installation.ts";
import type { ExtraGpu } from "./options.ts";
import { checkOutput, writeFolder, writeOutput } from "./output.ts";
import { print, report, reportFailure } from "./report.ts";
import { openRunCache } from "./run-cache.ts";
import { openSources, readStdin } from "./sources.ts";

/** Where `bin/scoutc` listens for the executable of `scoutc run`. */
const ANSWER_DESCRIPTOR = 3;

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
    return reportFailure(error, commandLine);
  }
}

async function fulfil(request: Request, installation: Installation): Promise<number> {
  const { source, output, options, wordsBeforeSource, fromStdin, record } = request;
  const sources = openSources();
  const entry = fromStdin ? await readStdin(source) : sources.read(source);
  if ("problem" in entry) {
    if (!entry.diagnostic) throw new UsageError(`cannot read '${source}': ${entry.problem}`);
    return report([entry.diagnostic]);
  }

  const cache =
    wordsBeforeSource === undefined ? undefined : openRunCache(entry, options, installation, sources);
  const handOver = (executable: string): number => {
    writeSync(ANSWER_DESCRIPTOR, `${wordsBeforeSource} ${executable}`);
    return STATUS.success;
  };
  if (cache?.found) return handOver(cache.found);

  // `--help` and a faulty command line need not wait for the parser to be built.
  const { compile } = await import("./pipeline.ts");
  const { diagnostics, product, files, explanation, remarks } = await compile(
    entry,
    options,
    installation,
    sources,
  );
  if (remarks) process.stderr.write(remarks);
  const status = await report(diagnostics);
  if (explanation !== undefined) await print(explanation);
  if (record !== undefined && status === STATUS.success) {
    const { describeBuild } = await import("./record.ts");
    checkOutput(record, sources);
    writeOutput(record, describeBuild(entry, options, sources, diagnostics, remarks), 0o666);
  }
  if (files && output !== undefined) writeFolder(output, files, sources);
  if (product === undefined) return status;
  if (cache) return handOver(await cache.keep(product));
  if (output === undefined) {
    await print(product);
  } else {
    checkOutput(output, sources);
    writeOutput(output, product, options.goal === "executable" ? 0o777 : 0o666);
  }
  return status;
}
