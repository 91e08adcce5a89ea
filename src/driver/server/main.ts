/** `scoutc lsp`: a language server on standard input and output. */
import { Command } from "commander";
import { finished, PassThrough } from "node:stream";
import { createConnection } from "vscode-languageserver/node";
import type { Home } from "../editor-commands.ts";
import { STATUS } from "../failures.ts";
import { parseWords } from "../parse-words.ts";
import { answerRequests } from "./requests.ts";
import { Session } from "./session.ts";

const LAST_ANSWERS_MS = 500;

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
  finished(process.stdin, () => setTimeout(() => input.end(), LAST_ANSWERS_MS));
  const connection = createConnection(input, process.stdout);
  answerRequests(connection, new Session(connection, home));
  connection.listen();
  return STATUS.success;
}
