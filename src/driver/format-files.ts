/** `scoutc fmt` */
import { UsageError } from "./failures.ts";

/** `words` follow `fmt`. Gives the exit status. */
export async function formatFiles(_words: readonly string[]): Promise<number> {
  throw new UsageError("fmt is not ready yet");
}
