/** The texts that the server knows: an editor's, saved or not, and otherwise the disk's. */
import { statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { describeSystemError } from "../failures.ts";
import {
  importedPath,
  libraryFolder,
  openSources,
  readLibrary,
  realPath,
  type Unreadable,
} from "../sources.ts";
import { Text } from "./text.ts";

export class Texts {
  /** The folders that the editor has open. */
  folders: readonly string[] = [];
  readonly library: readonly Text[];
  /** By URI, in the order of their last changes. */
  private readonly opened = new Map<string, Text>();
  private readonly saved = new Map<string, { readonly stamp: string; readonly text: Text | Unreadable }>();

  constructor(root: string) {
    this.library = readLibrary(root).map(({ path, text }) => {
      const onDisk = join(libraryFolder(root), basename(path));
      return new Text(pathToFileURL(onDisk).href, identityOf(onDisk), path, text);
    });
  }

  /** A buffer that is no file imports as if it lay in the first folder. */
  put(uri: string, contents: string, version: number): Text {
    const path = pathOf(uri) ?? resolve(this.folders[0] ?? ".", encodeURIComponent(uri));
    const text = new Text(uri, identityOf(path), path, contents, version);
    this.opened.delete(uri);
    this.opened.set(uri, text);
    return text;
  }

  close(uri: string): void {
    this.opened.delete(uri);
  }

  openAt(uri: string): Text | undefined {
    return this.opened.get(uri);
  }

  /** The one changed last comes first. */
  open(): Text[] {
    return [...this.opened.values()].reverse();
  }

  /** Gives the same object for as long as the text stays the same. */
  read(path: string): Text | Unreadable {
    const identity = identityOf(path);
    return this.open().find((text) => text.identity === identity) ?? this.readSaved(path, identity);
  }

  isCurrent(text: Text): boolean {
    return (this.opened.get(text.uri) ?? this.read(text.file.path)) === text;
  }

  readImport(from: string, written: string): Text | Unreadable {
    return this.read(importedPath(from, written));
  }

  private readSaved(path: string, identity: string): Text | Unreadable {
    try {
      const status = statSync(path, { bigint: true });
      // Reading one would wait for its writer.
      if (status.isFIFO()) return { problem: "it is a pipe" };
      const stamp = [identity, status.ino, status.size, status.ctimeNs].join();
      const known = this.saved.get(path);
      if (known?.stamp === stamp) return known.text;
      const file = openSources().read(path);
      const text = "problem" in file ? file : new Text(pathToFileURL(path).href, identity, path, file.text);
      this.saved.set(path, { stamp, text });
      return text;
    } catch (error) {
      return { problem: describeSystemError(error) };
    }
  }
}

/** None unless it names a file of this machine. */
export function pathOf(uri: string): string | undefined {
  try {
    return fileURLToPath(uri);
  } catch {
    return undefined;
  }
}

/** The file need not exist yet. */
function identityOf(path: string): string {
  return realPath(path) ?? resolve(realPath(dirname(path)) ?? dirname(path), basename(path));
}
