/** `scoutc lsp` */
import type { Home } from "../editor-commands.ts";
import { UsageError } from "../failures.ts";

export async function serve(_words: readonly string[], _home: Home): Promise<number> {
  throw new UsageError("lsp is not ready yet");
}
