/** How every command of `scoutc` reads its words. */
import { type Command, CommanderError } from "commander";
import { UsageError } from "./failures.ts";

/** False where it has answered already, as for `--help`. Throws a `UsageError` for words that do not fit. */
export function parseWords(command: Command, words: readonly string[]): boolean {
  try {
    command
      .helpOption("-h, --help", "show this help")
      .configureOutput({ outputError: () => undefined })
      .exitOverride()
      .parse(words, { from: "user" });
    return true;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return false;
    throw new UsageError(
      `${error.message.replace(/^error: /, "")}\nRun '${command.name()} --help' to see the options.`,
    );
  }
}
