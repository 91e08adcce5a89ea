import { toEbnf } from "./ebnf.ts";
import { productions } from "./productions.ts";
import { toRailroad } from "./railroad.ts";
import { toTextMate } from "./textmate.ts";

/** The text of each generated file, by its path within grammar/. */
export function generatedFiles(): Record<string, string> {
  const all = productions();
  return {
    "scout.ebnf": toEbnf(all),
    "railroad.svg": toRailroad(all),
    "scout.tmLanguage.json": toTextMate(),
  };
}
