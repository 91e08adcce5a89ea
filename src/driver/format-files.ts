/** `scoutc fmt`: formats files in place, or says which are not formatted. */
import { Command } from "commander";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { format } from "../format/format.ts";
import { describeSystemError, STATUS, UsageError } from "./failures.ts";
import { replaceFile } from "./output.ts";
import { parseWords } from "./parse-words.ts";
import { print, report, reportFailure } from "./report.ts";
import { decode } from "./sources.ts";

const STDIN = "-";
const BYTE_ORDER_MARK = "\ufeff";

/** `words` follow `fmt`. Gives the exit status, which is the worst of any file. */
export async function formatFiles(words: readonly string[]): Promise<number> {
  const command = new Command("scoutc fmt")
    .description("Lays Scout files out in the one style. Only white space changes.")
    .argument("<file...>", "a file, a folder of .scout files, or - for stdin and stdout")
    .option("--check", "write nothing; name the files that would change, and fail if there are any");
  if (!parseWords(command, words)) return STATUS.success;
  const { check = false } = command.opts<{ check?: boolean }>();

  let status: number = STATUS.success;
  const fail = (error: unknown): void => {
    status = Math.max(status, reportFailure(error, ["fmt", ...words]));
  };
  const paths = command.args.flatMap((word) => (word === STDIN ? [word] : filesNamed(word, fail)));
  for (const path of new Set(paths)) {
    await formatFile(path, check).then((result) => (status = Math.max(status, result)), fail);
  }
  return status;
}

function filesNamed(path: string, fail: (error: unknown) => void): string[] {
  let isComplete = true;
  /** Links are not followed, since they may lead out of the folder. */
  const under = (folder: string): string[] => {
    try {
      return reading(folder, () => readdirSync(folder, { withFileTypes: true })).flatMap((entry) => {
        const inner = `${folder.replace(/\/$/, "")}/${entry.name}`;
        if (entry.name.startsWith(".") || entry.name === "node_modules") return [];
        return entry.isDirectory() ? under(inner) : entry.isFile() && /\.scout$/i.test(inner) ? [inner] : [];
      });
    } catch (error) {
      isComplete = false;
      fail(error);
      return [];
    }
  };
  try {
    const status = reading(path, () => statSync(path));
    if (status.isFile()) return [path];
    if (!status.isDirectory())
      throw new UsageError(`'${path}' is not an ordinary file; give - to format stdin`);
    const files = under(path).sort();
    if (files.length === 0 && isComplete) throw new UsageError(`there is no .scout file under '${path}'`);
    return files;
  } catch (error) {
    fail(error);
    return [];
  }
}

async function formatFile(path: string, check: boolean): Promise<number> {
  const bytes = path === STDIN ? await buffer(process.stdin) : reading(path, () => readFileSync(path));
  const file = decode(path === STDIN ? "<stdin>" : path, bytes);
  if ("problem" in file) return report([file.diagnostic]);
  const { text, diagnostics } = format(file);
  if (text === undefined) return report(diagnostics);

  const changes = text !== file.text;
  if (check) {
    if (changes) await print(`${file.path}\n`);
    return changes ? STATUS.faultyProgram : STATUS.success;
  }
  const contents = bytes.toString("utf8", 0, 3) === BYTE_ORDER_MARK ? BYTE_ORDER_MARK + text : text;
  if (path === STDIN) await print(contents);
  else if (changes) replaceFile(path, contents);
  return STATUS.success;
}

function reading<Result>(path: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw new UsageError(`cannot read '${path}': ${describeSystemError(error)}`);
  }
}
