/** References and renaming. A name that other files can see is sought in every program that imports its file. */
import { basename } from "node:path";
import { setImmediate } from "node:timers/promises";
import * as lsp from "vscode-languageserver";
import { describeSpan, type Span } from "../../diagnostics/span.ts";
import type { Analysis } from "../../editor/analysis.ts";
import type { OutlineItem } from "../../editor/answers.ts";
import type { Guard } from "./guard.ts";
import { findImporters } from "./importers.ts";
import type { Program, Programs } from "./programs.ts";
import type { Cursor } from "./questions.ts";
import type { Text } from "./text.ts";
import { workspaceEdit } from "./workspace-edit.ts";

export type Purpose = "references" | "rename";

/** The cursor, and then the same name in each other program that holds it. */
export async function cursorsOnName(
  cursor: Cursor,
  purpose: Purpose,
  programs: Programs,
  guard: Guard,
): Promise<Cursor[]> {
  const { program, analysis, file, offset } = cursor;
  const declared = guard("finding a declaration", () => {
    const span = analysis.definition(file, offset);
    return span && concernsImporters(analysis, span, purpose) ? span : undefined;
  });
  if (!declared) return [cursor];
  const home = program.textOf(declared.file);
  const cursors: Cursor[] = [];
  /** One mention in each file whose importers count. A file may use a name that only its importer declares. */
  const mentions = new Map([[home.identity, { text: home, start: declared.start }]]);
  const add = (found: Cursor): void => {
    cursors.push(found);
    const spans = guard("finding references", () =>
      found.analysis.references(found.file, found.offset, true),
    );
    for (const { file, start } of spans ?? []) {
      const text = found.program.textOf(file);
      if (!mentions.has(text.identity)) mentions.set(text.identity, { text, start });
    }
  };
  add(cursor);
  const importersOf = await findImporters(program.entry, programs.texts);
  for (const { text, start } of mentions.values())
    for (const entry of importersOf(text)) {
      if (cursors.some((known) => known.program.entry.identity === entry.identity)) continue;
      // There may be many, and other requests should not wait for them all.
      await setImmediate();
      const other = programs.of(entry);
      const { analysis } = other;
      const file = other.texts.get(text.identity)?.file;
      if (!analysis || !file) refuse(`${nameOf(other)} may use this name, and cannot be checked`);
      const meant = guard("finding a declaration", () => analysis.definition(file, start));
      if (meant?.start === declared.start && other.textOf(meant.file).identity === home.identity)
        add({ program: other, analysis, file, offset: start });
      else if (purpose === "rename" && guard("looking a name up", () => analysis.hover(file, start)))
        refuse(
          `in ${nameOf(other)}, the name at ${describeSpan({ file, start, end: start })} means something else`,
        );
    }
  const isCurrent = ({ program }: Cursor): boolean =>
    programs.texts.isCurrent(program.entry) && program.isCurrent();
  if (!cursors.every(isCurrent))
    throw new lsp.ResponseError(lsp.LSPErrorCodes.ContentModified, "the text has changed");
  return cursors;
}

/**
 * Importers see the top level, but for `main`, and the members of its structs. Even a local name can clash with theirs
 * once it is renamed: the size in `float@cell G[n] u` would become their constant.
 */
function concernsImporters(analysis: Analysis, { file, start, end }: Span, purpose: Purpose): boolean {
  if (start === end || !analysis.files.includes(file)) return false;
  const declares = ({ nameSpan, kind, children }: OutlineItem): boolean =>
    nameSpan.start === start || (kind === "struct" && children.some(declares));
  const holds = ({ span }: OutlineItem): boolean => span.start <= start && end <= span.end;
  return analysis
    .outline(file)
    .filter(({ kind, name }) => kind !== "function" || name !== "main")
    .some((item) => declares(item) || (purpose === "rename" && holds(item)));
}

export function references(cursors: readonly Cursor[], includeDeclaration: boolean): lsp.Location[] {
  const found = cursors.flatMap(({ program, analysis, file, offset }) =>
    analysis
      .references(file, offset, includeDeclaration)
      .map((span) => ({ span, target: program.textOf(span.file) })),
  );
  return distinct(found).map(({ target, span }) => target.locationOf(span));
}

export function highlights({ program, analysis, file, offset }: Cursor): lsp.DocumentHighlight[] {
  const spans = analysis.references(file, offset, true).filter((span) => span.file.path === file.path);
  return spans.map((span) => ({ range: program.entry.rangeOf(span) }));
}

export function prepareRename({ program, analysis, file, offset }: Cursor): lsp.Range {
  const name = analysis.prepareRename(file, offset);
  return "problem" in name ? refuse(name.problem) : program.entry.rangeOf(name);
}

/** All or nothing: if one program refuses, none is changed. */
export function rename(cursors: readonly Cursor[], newName: string): lsp.WorkspaceEdit {
  const edits = cursors.flatMap(({ program, analysis, file, offset }, n) => {
    const found = analysis.rename(file, offset, newName);
    if ("problem" in found) refuse(n === 0 ? found.problem : `in ${nameOf(program)}: ${found.problem}`);
    return found.map((edit) => ({ ...edit, target: program.textOf(edit.span.file) }));
  });
  return workspaceEdit(distinct(edits));
}

/** Two programs may reach one file by different links. It keeps the first one's name. */
function distinct<Place extends { readonly target: Text; readonly span: Span }>(
  places: readonly Place[],
): Place[] {
  const [targets, kept] = [new Map<string, Text>(), new Map<string, Place>()];
  for (const place of places) {
    const { identity } = place.target;
    if (!targets.has(identity)) targets.set(identity, place.target);
    kept.set(`${place.span.start} ${identity}`, { ...place, target: targets.get(identity) });
  }
  return [...kept.values()];
}

function nameOf({ entry }: Program): string {
  return basename(entry.file.path);
}

function refuse(problem: string): never {
  throw new lsp.ResponseError(lsp.LSPErrorCodes.RequestFailed, problem);
}
