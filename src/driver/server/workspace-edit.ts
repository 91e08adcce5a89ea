/** The compiler's edits, as the protocol has them. */
import type { TextEdit, WorkspaceEdit } from "vscode-languageserver";
import type { Edit } from "../../diagnostics/diagnostic.ts";
import type { Text } from "./text.ts";

export function workspaceEdit(edits: readonly (Edit & { readonly target: Text })[]): WorkspaceEdit {
  const changes: Record<string, TextEdit[]> = {};
  for (const { target, span, text } of edits)
    (changes[target.uri] ??= []).push({ range: target.rangeOf(span), newText: text });
  return { changes };
}
