/** An editor in miniature, which starts `scoutc lsp` and speaks the protocol to it. */
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { inject, vi } from "vitest";
import * as lsp from "vscode-languageserver/node";
import { TextDocument } from "vscode-languageserver-textdocument";
import { SCOUTC } from "../support/files.ts";

export function eventually<Result>(check: () => Result | Promise<Result>): Promise<Result> {
  return vi.waitFor(check, { timeout: 60_000, interval: 10 });
}

export function edited(text: string, edits: lsp.TextEdit[]): string {
  return TextDocument.applyEdits(TextDocument.create("", "scout", 0, text), edits);
}

export class Client {
  readonly folder = mkdtempSync(join(inject("scratch"), "my 100% sölver-"));
  readonly process: ChildProcessWithoutNullStreams;
  readonly connection: lsp.MessageConnection;
  /** The server's log and stderr, and whatever on its stdout was not the protocol. */
  readonly complaints: string[] = [];
  readonly published = new Map<string, lsp.PublishDiagnosticsParams>();
  refreshes = 0;
  private readonly documents = new Map<string, TextDocument>();
  private version = 0;

  constructor(words: readonly string[] = []) {
    const env = { ...process.env, SCOUT_LLVM: "/nowhere", NODE_EXTRA_CA_CERTS: undefined };
    this.process = spawn(SCOUTC, ["lsp", ...words], { env });
    this.process.stderr.on("data", (text) => this.complaints.push(String(text)));
    this.connection = lsp.createMessageConnection(this.process.stdout, this.process.stdin);
    this.connection.onError(([error]) => this.complaints.push(error.message));
    this.connection.onNotification("window/logMessage", ({ message }) => void this.complaints.push(message));
    this.connection.onNotification(
      "textDocument/publishDiagnostics",
      (sent) => void this.published.set(sent.uri, sent),
    );
    this.connection.onRequest("workspace/codeLens/refresh", () => void this.refreshes++);
    this.connection.listen();
  }

  async start(capabilities: lsp.ClientCapabilities = {}): Promise<void> {
    await this.connection.sendRequest("initialize", { processId: null, rootUri: this.uri(""), capabilities });
    await this.connection.sendNotification("initialized", {});
  }

  /** Gives the exit status. */
  async stop(): Promise<unknown> {
    const status = new Promise((settle) => this.process.on("exit", settle));
    await this.connection.sendRequest("shutdown");
    await this.connection.sendNotification("exit");
    return status;
  }

  /** The server finds all these messages waiting, however slowly they were sent. */
  async allAtOnce<Result>(send: () => Result): Promise<Result> {
    this.process.kill("SIGSTOP");
    try {
      const result = send();
      await this.connection.sendNotification("$/setTrace", { value: "off" });
      return result;
    } finally {
      this.process.kill("SIGCONT");
    }
  }

  /** A name with a `:` is a URI already. */
  uri(name: string): string {
    return name.includes(":") ? name : pathToFileURL(join(this.folder, name)).href;
  }

  save(name: string, text: string): void {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), text);
  }

  /** Opens it, if need be. */
  async type(name: string, text: string): Promise<void> {
    const [uri, version] = [this.uri(name), ++this.version];
    const isOpen = this.documents.has(uri);
    this.documents.set(uri, TextDocument.create(uri, "scout", version, text));
    await (isOpen
      ? this.connection.sendNotification("textDocument/didChange", {
          textDocument: { uri, version },
          contentChanges: [{ text }],
        })
      : this.connection.sendNotification("textDocument/didOpen", {
          textDocument: { uri, version, languageId: "scout", text },
        }));
  }

  async close(name: string): Promise<void> {
    this.documents.delete(this.uri(name));
    await this.connection.sendNotification("textDocument/didClose", {
      textDocument: { uri: this.uri(name) },
    });
  }

  async closeAll(): Promise<void> {
    for (const uri of [...this.documents.keys()]) await this.close(uri);
  }

  /** Those of the latest version. */
  diagnostics(name: string): Promise<lsp.Diagnostic[]> {
    return eventually(() => {
      const sent = this.published.get(this.uri(name));
      if (!sent || sent.version !== this.documents.get(this.uri(name))?.version)
        throw new Error(`nothing is published for ${name}`);
      return sent.diagnostics;
    });
  }

  /** The first line of each. */
  async messages(name: string): Promise<string[]> {
    return (await this.diagnostics(name)).map(({ message }) => String(message).split("\n")[0]);
  }

  /** `at` is an offset, or text that starts at the cursor. */
  ask<Answer>(method: string, name: string, at: string | number = 0, more: object = {}): Promise<Answer> {
    const document = this.documents.get(this.uri(name));
    const offset = typeof at === "number" ? at : document?.getText().indexOf(at);
    const position = document?.positionAt(offset ?? 0) ?? { line: 0, character: 0 };
    return this.connection.sendRequest(`textDocument/${method}`, {
      textDocument: { uri: this.uri(name) },
      position,
      range: { start: position, end: position },
      context: { diagnostics: [], includeDeclaration: true },
      options: { tabSize: 8, insertSpaces: false },
      ...more,
    });
  }
}
