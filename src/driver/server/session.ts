/** Keeps the editor up to date: after each change it checks what the change reaches, and sends what is new. */
import { type Connection, CodeLensRefreshRequest, TextDocuments } from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import type { Home } from "../editor-commands.ts";
import { Builds } from "./builds.ts";
import { type Guard, newGuard } from "./guard.ts";
import { Lenses } from "./lenses.ts";
import { Problems } from "./problems.ts";
import { type Program, Programs } from "./programs.ts";
import { Texts } from "./texts.ts";

/** Lets the changes that are already on their way come first. */
const SETTLE_MS = 5;
/** Not every editor watches files, and none those outside its folders. So the few that are imported are polled. */
const POLL_MS = 500;

export class Session {
  readonly guard: Guard;
  readonly texts: Texts;
  readonly programs: Programs;
  readonly problems: Problems;
  readonly lenses: Lenses;
  /** Whether the editor can be told to ask for its lenses again. */
  refreshesLenses = false;
  private readonly builds: Builds;
  /** The programs that the editor has been told of. */
  private reported: readonly Program[] = [];
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly connection: Connection,
    home: Home,
  ) {
    const log = (message: string): void => connection.console.error(message);
    this.guard = newGuard(log);
    this.texts = new Texts(home.root);
    this.programs = new Programs(this.texts, this.guard);
    this.builds = new Builds(home, this.programs, log, () => this.report());
    this.problems = new Problems(
      this.programs,
      this.builds,
      (message) => void connection.sendDiagnostics(message).catch(ignore),
    );
    this.lenses = new Lenses(this.programs, this.builds);

    const documents = new TextDocuments(TextDocument);
    documents.onDidChangeContent(({ document }) => {
      this.lenses.follow(this.texts.put(document.uri, document.getText(), document.version));
      this.checkSoon();
    });
    documents.onDidClose(({ document }) => {
      this.texts.close(document.uri);
      this.lenses.forget(document.uri);
      this.checkSoon();
    });
    documents.listen(connection);
    connection.onDidChangeWatchedFiles(() => this.lookAtDisk());
    setInterval(() => this.lookAtDisk(), POLL_MS).unref();
  }

  private lookAtDisk(): void {
    if (this.reported.some((program) => this.programs.ready(program.entry) !== program)) this.checkSoon();
  }

  private checkSoon(): void {
    this.timer ??= setTimeout(() => this.checkNext(), SETTLE_MS);
  }

  /** One program at a time, so that requests are answered in between. */
  private checkNext(): void {
    this.timer = undefined;
    const next = this.texts.open().find((text) => !this.programs.ready(text));
    if (next) this.programs.of(next);
    this.reported = this.programs.allReady();
    this.report();
    this.builds.reconsider();
    if (this.reported.length < this.texts.open().length) this.checkSoon();
  }

  private report(): void {
    this.guard("reporting", () => {
      this.problems.publish();
      if (this.lenses.update() && this.refreshesLenses)
        this.connection.sendRequest(CodeLensRefreshRequest.type).catch(ignore);
    });
  }
}

/** An editor that has gone, or refuses, needs no more. */
function ignore(): void {}
