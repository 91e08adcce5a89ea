/** Each text as the entry of a program. A program is checked again only if something that it read has changed. */
import type { Location } from "vscode-languageserver";
import type { SourceFile, Span } from "../../diagnostics/span.ts";
import { analyse, type Analysis } from "../../editor/analysis.ts";
import type { Unreadable } from "../sources.ts";
import type { Guard } from "./guard.ts";
import { Text } from "./text.ts";
import type { Texts } from "./texts.ts";

export interface ReadImport {
  readonly from: SourceFile;
  readonly written: string;
  readonly found: Text | Unreadable;
}

export class Program {
  /** None if the checker itself has failed. */
  readonly analysis: Analysis | undefined;
  readonly imports: ReadImport[] = [];
  /** The entry, and all that it imports, by their identities. */
  readonly texts: Map<string, Text>;

  constructor(
    readonly entry: Text,
    private readonly all: Texts,
    guard: Guard,
  ) {
    this.texts = new Map([[entry.identity, entry]]);
    const library = all.library.map(({ file }) => file);
    this.analysis = guard(`checking ${entry.uri}`, () =>
      analyse(entry.file, { library, readImport: (from, written) => this.readImport(from, written) }),
    );
  }

  isCurrent(): boolean {
    return this.imports.every(({ from, written, found }) => {
      const now = this.all.readImport(from.path, written);
      return "problem" in now && "problem" in found ? now.problem === found.problem : now === found;
    });
  }

  /** By its path, since spans from another thread hold copies of their files. */
  textOf({ path }: SourceFile): Text {
    return [...this.texts.values(), ...this.all.library].find(({ file }) => file.path === path) ?? this.entry;
  }

  locationOf(span: Span): Location {
    return this.textOf(span.file).locationOf(span);
  }

  /** A file is read once, by whatever names it is reached. */
  fileOf(found: Text | Unreadable): SourceFile | Unreadable {
    return found instanceof Text ? (this.texts.get(found.identity) ?? found).file : found;
  }

  private readImport(from: SourceFile, written: string): SourceFile | Unreadable {
    const known = this.imports.find((each) => each.from.path === from.path && each.written === written);
    if (known) return this.fileOf(known.found);
    const found = this.all.readImport(from.path, written);
    this.imports.push({ from, written, found });
    if (found instanceof Text && !this.texts.has(found.identity)) this.texts.set(found.identity, found);
    return this.fileOf(found);
  }
}

export class Programs {
  private readonly known = new WeakMap<Text, Program>();

  constructor(
    readonly texts: Texts,
    private readonly guard: Guard,
  ) {}

  /** None if it has yet to be checked. */
  ready(entry: Text): Program | undefined {
    const program = this.known.get(entry);
    return program?.isCurrent() ? program : undefined;
  }

  of(entry: Text): Program {
    const program = this.ready(entry) ?? new Program(entry, this.texts, this.guard);
    this.known.set(entry, program);
    return program;
  }

  /** None unless the editor has it open. */
  at(uri: string): Program | undefined {
    const entry = this.texts.openAt(uri);
    return entry && this.of(entry);
  }

  /** Those of the open texts that are checked, the one changed last first. */
  allReady(): Program[] {
    return this.texts.open().flatMap((text) => this.ready(text) ?? []);
  }
}
