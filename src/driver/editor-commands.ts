/** `scoutc lsp` and `scoutc fmt`. They are bundled apart from the compiler, and need neither LLVM nor a C compiler. */
import { isMainThread } from "node:worker_threads";
import { reportFailure } from "./report.ts";

/** Where this copy of scoutc is. */
export interface Home {
  readonly root: string;
  /** The bundle of this file. */
  readonly script: string;
}

/** Gives the exit status. The command line starts with `lsp` or `fmt`. */
export async function main(commandLine: readonly string[], home: Home): Promise<number> {
  const [command, ...words] = commandLine;
  try {
    if (command === "fmt") return await (await import("./format-files.ts")).formatFiles(words);
    return (await import("./server/main.ts")).serve(words, home);
  } catch (error) {
    return reportFailure(error, commandLine);
  }
}

// The server runs this bundle once more, as the thread that builds.
if (!isMainThread) void import("./server/build-thread.ts").then(({ takeOrders }) => takeOrders());
