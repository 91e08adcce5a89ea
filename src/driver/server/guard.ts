/** Keeps the server going when a piece of work throws or never ends. */
import { inspect } from "node:util";
import { createContext, Script } from "node:vm";
import { ResponseError } from "vscode-languageserver";

/** Gives nothing if the work failed. A `ResponseError` is an answer, and passes. */
export type Guard = <Result>(what: string, work: () => Result) => Result | undefined;

const LONGEST_WORK_MS = 10_000;

export function describeBug(what: string, error: unknown): string {
  return `internal error while ${what}. This is a bug in scoutc, not in your program.\n${inspect(error)}`;
}

export function newGuard(log: (message: string) => void, timeout = LONGEST_WORK_MS): Guard {
  // Only a script's time limit can stop code that never yields.
  const [script, context] = [new Script("work()"), createContext()];
  return <Result>(what: string, work: () => Result) => {
    try {
      context.work = work;
      return script.runInContext(context, { timeout }) as Result;
    } catch (error) {
      if (error instanceof ResponseError) throw error;
      log(describeBug(what, error));
      return undefined;
    }
  };
}
