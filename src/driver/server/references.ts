/** References and renaming. A name that other files can see is sought in every program that imports its file. */
import { basename } from "node:path";
import { setImmediate } from "node:timers/promises";
import * as lsp from "vscode-languageserver";
import type { Span } from "../../diagnostics/span.ts";
import type { Analysis } from "../../editor/analysis.ts";
import type { OutlineItem } from "../../editor/answers.ts";
import type { Guard } from "./guard.ts";
import { importersOf } from "./importers.ts";
import type { Program, Programs } from "./programs.ts";
import type { Cursor } from "./questions.ts";
import type { Text } from "./text.ts";
import { workspaceEdit } from "./workspace-edit.ts";

/** The cursor, and then the name's declaration in each other program that holds it. */
export async function cursorsOnName(cursor: Cursor, programs: Programs, guard: Guard): Promise<Cursor[]> {
  const { program, analysis, file, offset } = cursor;
  const declared = guard("finding a declaration", () => {
    const span = analysis.definition(file, offset);
    return span && isShared(analysis, span) ? span : undefined;
  });
  if (!declared) return [cursor];
  const home = program.textOf(declared.file);
  const cursors = [cursor];
  for (const entry of await importersOf(home, program.entry, programs.texts)) {
    if (entry.identity === program.entry.identity) continue;
    // There may be many, and other requests should not wait for them all.
    await setImmediate();
    const other = programs.of(entry);
    const text = other.texts.get(home.identity);
    if (!other.analysis || !text) refuse(`${nameOf(other)} may use this name, and cannot be checked`);
    cursors.push({ program: other, analysis: other.analysis, file: text.file, offset: declared.start });
  }
  const isCurrent = ({ program }: Cursor): boolean =>
    programs.texts.isCurrent(program.entry) && program.isCurrent();
  if (!cursors.every(isCurrent))
    throw new lsp.ResponseError(lsp.LSPErrorCodes.ContentModified, "the text has changed");
  return cursors;
}

/** Importers see the top level, but for `main`, and the members of its structs. */
function isShared(analysis: Analysis, { file, start }: Span): boolean {
  const declares = ({ nameSpan, kind, children }: OutlineItem): boolean =>
    nameSpan.start === start || (kind === "struct" && children.some(declares));
  const isMain = ({ kind, name }: OutlineItem): boolean => kind === "function" && name === "main";
  return (
    analysis.files.includes(file) && analysis.outline(file).some((item) => declares(item) && !isMain(item))
  );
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
