/** Reads source files and their imports, and refuses those that are not UTF-8. */
import { isUtf8 } from "node:buffer";
import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { buffer } from "node:stream/consumers";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import type { SourceFile } from "../diagnostics/span.ts";
import { describeSystemError } from "./failures.ts";

/** Why a file is no source. `diagnostic` says where, if the fault is in its contents. */
export interface Unreadable {
  readonly problem: string;
  readonly diagnostic?: Diagnostic;
}

/** An `import` of the path `written`, in the file at `from`. */
export interface Import {
  readonly from: string;
  readonly written: string;
}

/** The files of one compilation. A file is read once, by whatever names it is reached. */
export interface Sources {
  read(path: string): SourceFile | Unreadable;
  readImport(from: Pick<SourceFile, "path">, written: string): SourceFile | Unreadable;
  includes(path: string): boolean;
  /** What each import gave, in order. */
  imported(): ReadonlyMap<Import, SourceFile | Unreadable>;
  /** Notes files that `--link` has had other tools read. */
  addLinked(paths: readonly string[]): void;
  linked(): readonly string[];
}

export function openSources(): Sources {
  const files = new Map<string, SourceFile | Unreadable>();
  const imports = new Map<Import, SourceFile | Unreadable>();
  const linked = new Set<string>();

  function read(path: string): SourceFile | Unreadable {
    if (path.includes("\0")) return { problem: "a file's name cannot hold a NUL character" };
    try {
      const identity = identify(path);
      const file = files.get(identity) ?? decode(path, readBytes(path));
      files.set(identity, file);
      return file;
    } catch (error) {
      return { problem: describeSystemError(error) };
    }
  }

  function readImport(from: Pick<SourceFile, "path">, written: string): SourceFile | Unreadable {
    const file = read(importedPath(from.path, written));
    imports.set({ from: from.path, written }, file);
    return file;
  }

  return {
    read,
    readImport,
    imported: () => imports,
    addLinked: (paths) => paths.forEach((path) => linked.add(path)),
    linked: () => [...linked],
    includes: (path) =>
      files.has(identify(path)) ||
      [...linked].some((each) => existsSync(each) && identify(each) === identify(path)),
  };
}

/** The file at `path` is not read, and need not exist. */
export async function readStdin(path: string): Promise<SourceFile | Unreadable> {
  return decode(path, await buffer(process.stdin));
}

/** Follows links as the system does. Messages show the path, so it stays short where that names the same file. */
export function importedPath(from: string, written: string): string {
  if (isAbsolute(written)) return written;
  const real = `${dirname(realPath(from) ?? from)}/${written}`;
  const short = join(dirname(from), written);
  const target = realPath(real);
  return target !== undefined && target === realPath(short) ? short : (target ?? real);
}

/** None for what is missing, or is a pipe without a name. */
export function realPath(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

function identify(path: string): string {
  const { dev, ino } = statSync(path, { bigint: true });
  return `${dev}:${ino}`;
}

function readBytes(path: string): Buffer {
  const status = statSync(path);
  if (status.isDirectory()) throw new Error("it is a folder");
  if (status.isCharacterDevice() || status.isBlockDevice()) throw new Error("it is a device");
  return readFileSync(path);
}

export function decode(path: string, bytes: Buffer): SourceFile | Required<Unreadable> {
  if (looksLikeUtf16(bytes)) return misencoded({ path, text: "" }, 0, "this file is UTF-16, not UTF-8");
  const text = new TextDecoder().decode(bytes);
  if (isUtf8(bytes)) return { path, text };

  // Decoding replaces each bad sequence, so the bytes that come back first differ within the first of them.
  const repaired = Buffer.from(bytes.toString());
  let bad = repaired.findIndex((byte, index) => byte !== bytes[index]);
  while ((repaired[bad] & 0xc0) === 0x80) bad--;
  const offset = new TextDecoder().decode(bytes.subarray(0, bad)).length;
  return misencoded({ path, text }, offset, `the byte 0x${bytes[bad].toString(16)} is not valid UTF-8`);
}

/** A byte-order mark, or two ASCII characters that each take two bytes. */
function looksLikeUtf16(bytes: Buffer): boolean {
  return /^(fffe|feff|(00(?!00)..){2}|((?!00)..00){2})/.test(bytes.toString("hex", 0, 4));
}

function misencoded(file: SourceFile, start: number, message: string): Required<Unreadable> {
  const span = { file, start, end: Math.min(start + 1, file.text.length) };
  return {
    problem: message,
    diagnostic: { severity: "error", span, message, help: "save the file as UTF-8" },
  };
}

/** How the paths of the built-in library's files begin. */
export const LIBRARY_FOLDER = "<library>/";

export function libraryFolder(root: string): string {
  return join(root, "src/runtime/library");
}

/** The built-in functions that are written in Scout. Their paths do not depend on where scoutc is installed. */
export function readLibrary(root: string): SourceFile[] {
  const folder = libraryFolder(root);
  return readdirSync(folder)
    .filter((name) => name.endsWith(".scout"))
    .sort()
    .map((name) => ({ path: LIBRARY_FOLDER + name, text: readFileSync(join(folder, name), "utf8") }));
}
