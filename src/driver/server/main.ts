/** `scoutc lsp`: a language server on standard input and output. */
import { Command } from "commander";
import { performance } from "node:perf_hooks";
import { finished, PassThrough } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { createConnection, ExitNotification } from "vscode-languageserver/node";
import type { Home } from "../editor-commands.ts";
import { STATUS } from "../failures.ts";
import { parseWords } from "../parse-words.ts";
import { answerRequests } from "./requests.ts";
import { Session } from "./session.ts";

/** How long the server stays idle before it ends, once its input has ended, and once it has been told to. */
const AFTER_INPUT_MS = 500;
const AFTER_EXIT_MS = 50;

/** Only time with nothing to do counts, so a slow machine loses no answer. */
async function idleFor(duration: number): Promise<void> {
  const idle = (): number => performance.eventLoopUtilization().idle;
  for (const end = idle() + duration; idle() < end;) await setTimeout(duration / 10);
}

/** Returns once it listens. The process ends when the editor says so, or goes. */
export function serve(words: readonly string[], home: Home): number {
  const command = new Command("scoutc lsp")
    .description("Serves an editor through the Language Server Protocol, on standard input and output.")
    .option("--stdio", "changes nothing; some editors add it")
    // vscode-languageserver reads this one itself.
    .option("--clientProcessId <pid>", "end when this process does");
  if (!parseWords(command, words)) return STATUS.success;
  // The connection exits when its input ends, even with requests unanswered, as those of a script would be.
  const input = process.stdin.pipe(new PassThrough(), { end: false });
  const endAfter = async (duration: number): Promise<void> => {
    process.stdin.unpipe(input);
    await idleFor(duration);
    input.end();
  };
  const connection = createConnection(input, process.stdout);
  finished(process.stdin, () => void endAfter(AFTER_INPUT_MS));
  connection.onNotification(ExitNotification.type, () => void endAfter(AFTER_EXIT_MS));
  // The editor has gone. The protocol asks for this status after any end without a `shutdown`.
  process.stdout.on("error", () => process.exit(1));
  answerRequests(connection, new Session(connection, home));
  connection.listen();
  return STATUS.success;
}
