/** The errors and warnings of the open programs, sorted by the files that they are in, and their quick fixes. */
import { basename } from "node:path";
import * as lsp from "vscode-languageserver";
import { type Diagnostic, MOST_DIAGNOSTICS } from "../../diagnostics/diagnostic.ts";
import { locate, type SourceFile, type Span } from "../../diagnostics/span.ts";
import { safeFixes } from "../../editor/fixes.ts";
import { parseOnce } from "../../parser/parse.ts";
import type { Builds } from "./builds.ts";
import type { Program, Programs } from "./programs.ts";
import { Text } from "./text.ts";
import { workspaceEdit } from "./workspace-edit.ts";

interface Problem {
  readonly shown: lsp.Diagnostic;
  readonly diagnostic: Diagnostic;
  readonly program: Program;
}

const CHECKER_FAILED =
  "scoutc failed to check this text. That is a bug in scoutc; the language server's log has the details";

export class Problems {
  /** By URI, what the editor was last sent. */
  private readonly sent = new Map<string, string>();
  /** By URI. One that is out of date stands until it is checked again, so that its errors do not blink. */
  private readonly latest = new Map<string, Program>();
  private readonly importSpans = new WeakMap<Program, ReadonlyMap<string, Span>>();

  constructor(
    private readonly programs: Programs,
    private readonly builds: Builds,
    private readonly send: (message: lsp.PublishDiagnosticsParams) => void,
  ) {}

  /** Sends what has changed. A text that is still to be checked has to wait. */
  publish(): void {
    const { texts } = this.programs;
    const byUri = this.gather();
    // What is cleared goes first, since the editor may take it for the same file as a URI that is spelt otherwise.
    for (const uri of [...[...this.sent.keys()].filter((uri) => !byUri.has(uri)), ...byUri.keys()]) {
      const open = texts.openAt(uri);
      if (open && !this.programs.ready(open)) continue;
      const diagnostics = (byUri.get(uri) ?? []).map(({ shown }) => shown);
      const message = { uri, version: open?.version, diagnostics };
      const summary = JSON.stringify(message);
      if (this.sent.get(uri) !== summary) this.send(message);
      if (byUri.has(uri)) this.sent.set(uri, summary);
      else this.sent.delete(uri);
    }
  }

  /** For all problems on the range's lines, since some editors give only the cursor. The nearest come first. */
  quickFixes({ textDocument: { uri }, range, context: { only } }: lsp.CodeActionParams): lsp.CodeAction[] {
    const kind = lsp.CodeActionKind.QuickFix;
    if ((only && !only.includes(kind) && !only.includes(lsp.CodeActionKind.Empty)) || !this.programs.at(uri))
      return [];
    const isBefore = (a: lsp.Position, b: lsp.Position): boolean =>
      (a.line - b.line || a.character - b.character) < 0;
    const isApart = ({ shown }: Problem): number =>
      Number(isBefore(shown.range.end, range.start) || isBefore(range.end, shown.range.start));
    return (this.gather().get(uri) ?? [])
      .filter(
        ({ shown }) => shown.range.start.line <= range.end.line && range.start.line <= shown.range.end.line,
      )
      .filter(({ program }) => this.programs.ready(program.entry) === program)
      .sort((a, b) => isApart(a) - isApart(b))
      .flatMap(({ shown, diagnostic, program }) =>
        safeFixes(diagnostic).map(({ title, edits }) => ({
          title,
          kind,
          diagnostics: [shown],
          isPreferred: diagnostic.fixes?.length === 1,
          edit: workspaceEdit(edits.map((edit) => ({ ...edit, target: program.textOf(edit.span.file) }))),
        })),
      );
  }

  /** Every open text has an entry. */
  private gather(): Map<string, Problem[]> {
    const { texts } = this.programs;
    for (const program of this.programs.allReady()) this.latest.set(program.entry.uri, program);
    for (const uri of this.latest.keys()) if (!texts.openAt(uri)) this.latest.delete(uri);
    const byUri = new Map(texts.open().map(({ uri }) => [uri, new Map<string, Problem>()]));
    const isCurrent = new Map<Text, boolean>();
    for (const program of this.latest.values())
      for (const diagnostic of this.diagnosticsOf(program)) {
        const text = program.textOf(diagnostic.span.file);
        if (!isCurrent.has(text)) isCurrent.set(text, texts.library.includes(text) || texts.isCurrent(text));
        if (!isCurrent.get(text)) continue;
        const problems = byUri.get(text.uri) ?? new Map<string, Problem>();
        const key = [diagnostic.span.start, diagnostic.span.end, diagnostic.message].join();
        if (!problems.has(key)) problems.set(key, { shown: show(diagnostic, program), diagnostic, program });
        byUri.set(text.uri, problems);
      }
    return new Map([...byUri].map(([uri, problems]) => [uri, [...problems.values()]]));
  }

  /** An import that leads to errors gets one too. */
  private diagnosticsOf(program: Program): Diagnostic[] {
    const { entry, analysis } = program;
    // The built-in library, to which a definition may lead, is no program: its files use each other's names.
    if (this.programs.texts.library.some(({ identity }) => identity === entry.identity)) return [];
    const top = { file: entry.file, start: 0, end: 0 };
    if (!analysis) return [{ severity: "warning", span: top, message: CHECKER_FAILED }];
    const found = [...analysis.result.diagnostics, ...(this.builds.of(program)?.diagnostics ?? [])].slice(
      0,
      MOST_DIAGNOSTICS,
    );
    const elsewhere = new Map<Span, Diagnostic>();
    for (const error of found.filter(
      ({ severity, span }) => severity === "error" && span.file.path !== entry.file.path,
    )) {
      if (!this.importSpans.has(program)) this.importSpans.set(program, importsLeadingTo(program));
      const span = this.importSpans.get(program)?.get(error.span.file.path) ?? top;
      const { message, notes = [] } = elsewhere.get(span) ?? {
        message: `${placeOf(error.span)}: ${error.message}`,
      };
      const note = { span: error.span, message: error.message };
      elsewhere.set(span, { severity: "error", span, message, notes: [...notes, note] });
    }
    return [...elsewhere.values(), ...found];
  }
}

function placeOf({ file, start }: Span): string {
  return `in ${basename(file.path)}, line ${locate(file, start).line}`;
}

/** For the path of each imported file, the entry's `import` through which it is first reached. */
function importsLeadingTo(program: Program): Map<string, Span> {
  const entry: SourceFile = program.entry.file;
  const own = parseOnce(entry).tree.items.filter((item) => item.kind === "import");
  const spans = new Map<string, Span>();
  for (const { from, written, found } of program.imports) {
    const span =
      from.path === entry.path ? own.find(({ path }) => path === written)?.span : spans.get(from.path);
    if (span && found instanceof Text && !spans.has(found.file.path)) spans.set(found.file.path, span);
  }
  return spans;
}

function show({ severity, span, message, help, notes = [] }: Diagnostic, program: Program): lsp.Diagnostic {
  return {
    range: program.locationOf(span).range,
    severity: severity === "error" ? lsp.DiagnosticSeverity.Error : lsp.DiagnosticSeverity.Warning,
    source: "scoutc",
    message: help === undefined ? message : `${message}\nhelp: ${help}`,
    relatedInformation: notes.map((note) => ({
      location: program.locationOf(note.span),
      message: note.message,
    })),
  };
}
