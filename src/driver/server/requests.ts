/** What the server offers an editor, and who answers each request. */
import * as lsp from "vscode-languageserver";
import manifest from "../../../package.json" with { type: "json" };
import { format } from "../../format/format.ts";
import type { Program } from "./programs.ts";
import { completion, type Cursor, definition, hover, outline, signatureHelp } from "./questions.ts";
import { cursorsOnName, highlights, prepareRename, type Purpose, references, rename } from "./references.ts";
import type { Session } from "./session.ts";
import { pathOf } from "./texts.ts";

function capabilitiesFor({ rename }: lsp.TextDocumentClientCapabilities): lsp.ServerCapabilities {
  return {
    textDocumentSync: { openClose: true, change: lsp.TextDocumentSyncKind.Incremental },
    codeActionProvider: { codeActionKinds: [lsp.CodeActionKind.QuickFix] },
    codeLensProvider: { resolveProvider: false },
    completionProvider: { triggerCharacters: [".", "@"] },
    definitionProvider: true,
    documentFormattingProvider: true,
    documentHighlightProvider: true,
    documentSymbolProvider: true,
    hoverProvider: true,
    referencesProvider: true,
    renameProvider: rename?.prepareSupport ? { prepareProvider: true } : true,
    signatureHelpProvider: { triggerCharacters: ["(", ","] },
    workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
  };
}

function pathsOf(folders: readonly { readonly uri: string }[]): string[] {
  return folders.flatMap(({ uri }) => pathOf(uri) ?? []);
}

export function answerRequests(connection: lsp.Connection, session: Session): void {
  const { guard, texts, programs, problems, lenses } = session;
  let abilities: lsp.TextDocumentClientCapabilities = {};

  connection.onInitialize(({ capabilities, workspaceFolders, rootUri }) => {
    abilities = capabilities.textDocument ?? {};
    session.refreshesLenses = capabilities.workspace?.codeLens?.refreshSupport ?? false;
    texts.folders = pathsOf(workspaceFolders ?? (rootUri ? [{ uri: rootUri }] : []));
    connection.onNotification(
      lsp.DidChangeWorkspaceFoldersNotification.type,
      ({ event: { added, removed } }) => {
        texts.folders = [
          ...texts.folders.filter((path) => !pathsOf(removed).includes(path)),
          ...pathsOf(added),
        ];
      },
    );
    return {
      capabilities: capabilitiesFor(abilities),
      serverInfo: { name: "scoutc", version: manifest.version },
    };
  });

  connection.onShutdown(() => lenses.stopWaiting());

  function ask<Answer>(
    { uri }: lsp.TextDocumentIdentifier,
    answer: (program: Program) => Answer,
  ): Answer | undefined {
    const program = programs.at(uri);
    return program && guard(`answering about ${uri}`, () => answer(program));
  }

  function askAt<Answer>(
    { textDocument, position }: lsp.TextDocumentPositionParams,
    answer: (cursor: Cursor, abilities: lsp.TextDocumentClientCapabilities) => Answer,
  ): Answer | undefined {
    return ask(textDocument, (program) => {
      const { entry, analysis } = program;
      return (
        analysis &&
        answer({ program, analysis, file: entry.file, offset: entry.offsetAt(position) }, abilities)
      );
    });
  }

  async function askAllAt<Answer>(
    place: lsp.TextDocumentPositionParams,
    purpose: Purpose,
    answer: (cursors: readonly Cursor[]) => Answer,
  ): Promise<Answer | undefined> {
    const cursor = askAt(place, (found) => found);
    const cursors = cursor && (await cursorsOnName(cursor, purpose, programs, guard));
    return cursors && guard(`answering about ${place.textDocument.uri}`, () => answer(cursors));
  }

  connection.onHover((place) =>
    askAt(place, (cursor) => lenses.hover(cursor.program.entry, cursor.offset) ?? hover(cursor, abilities)),
  );
  connection.onDefinition((place) => askAt(place, definition));
  connection.onCompletion((place) => askAt(place, completion));
  connection.onSignatureHelp((place) => askAt(place, signatureHelp));
  connection.onDocumentHighlight((place) => askAt(place, highlights));
  connection.onPrepareRename((place) => askAt(place, prepareRename));
  connection.onReferences((place) =>
    askAllAt(place, "references", (cursors) => references(cursors, place.context.includeDeclaration)),
  );
  connection.onRenameRequest((place) =>
    askAllAt(place, "rename", (cursors) => rename(cursors, place.newName)),
  );
  connection.onDocumentSymbol(({ textDocument }) =>
    ask(textDocument, (program) => outline(program, abilities)),
  );
  connection.onCodeAction((request) => ask(request.textDocument, () => problems.quickFixes(request)));
  connection.onCodeLens(({ textDocument: { uri } }, token) => lenses.whenBuilt(uri, token));
  connection.onDocumentFormatting(({ textDocument: { uri } }) =>
    guard(`formatting ${uri}`, () => {
      const text = texts.openAt(uri);
      const formatted = text && format(text.file).text;
      return formatted === undefined ? undefined : text?.editsToBecome(formatted);
    }),
  );
}
