/** Writes files, and never leaves half of one. No product of the compiler replaces a source file. */
import { accessSync, chmodSync, chownSync, constants, existsSync, realpathSync } from "node:fs";
import { mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { describeSystemError, UsageError } from "./failures.ts";
import { scratchPath } from "./scratch.ts";
import type { Sources } from "./sources.ts";

/** Refuses a path that cannot or must not be written. */
export function checkOutput(path: string, sources: Sources): void {
  if (!existsSync(path)) return writing(path, () => accessSync(dirname(path), constants.W_OK));
  if (statSync(path).isDirectory()) throw new UsageError(`cannot write '${path}': it is a folder`);
  if (sources.includes(path) || /\.scout$/i.test(realFile(path) ?? "")) {
    throw new UsageError(`the output would overwrite the source file '${path}'; give -o another name`);
  }
}

/** The file appears whole or not at all. A device or a pipe is written to, never replaced. */
export function writeOutput(path: string, contents: string | Uint8Array, mode: number): void {
  writing(path, () => {
    const file = existsSync(path) ? realFile(path) : path;
    if (file === undefined) return writeFileSync(path, contents);
    putInPlace(file, (unfinished) => writeFileSync(unfinished, contents, { mode, flag: "wx" }));
  });
}

/** Gives an ordinary file new contents, whole or not at all. It keeps its mode, and its owner where that is allowed. */
export function replaceFile(path: string, contents: string): void {
  writing(path, () => {
    const file = realpathSync.native(path);
    const { mode, uid, gid } = statSync(file);
    // A rename would not mind, and root may write to anything.
    if ((mode & 0o222) === 0) throw new Error("it is read-only");
    accessSync(file, constants.W_OK);
    putInPlace(file, (unfinished) => {
      writeFileSync(unfinished, contents, { mode: 0o600, flag: "wx", flush: true });
      try {
        chownSync(unfinished, -1, gid);
        chownSync(unfinished, uid, -1);
      } catch {
        // Only root can give a file away, and others only to their own groups.
      }
      chmodSync(unfinished, mode);
    });
  });
}

function putInPlace(file: string, write: (unfinished: string) => void): void {
  const unfinished = scratchPath(dirname(file), ".scoutc-");
  try {
    write(unfinished);
    renameSync(unfinished, file);
  } finally {
    rmSync(unfinished, { force: true });
  }
}

/** Makes the folder if need be, and leaves its other files alone. Bytes are code, and so executable. */
export function writeFolder(
  folder: string,
  files: ReadonlyMap<string, string | Uint8Array>,
  sources: Sources,
): void {
  if (existsSync(folder) && !statSync(folder).isDirectory())
    throw new UsageError(`cannot write into '${folder}': it is not a folder`);
  writing(folder, () => mkdirSync(folder, { recursive: true }));
  // Not `join`, which drops a `..` even after a link.
  const pathOf = (name: string): string => `${folder.replace(/\/$/, "")}/${name}`;
  for (const name of files.keys()) checkOutput(pathOf(name), sources);
  for (const [name, contents] of files)
    writeOutput(pathOf(name), contents, typeof contents === "string" ? 0o666 : 0o777);
}

/** Where an existing path leads, if to an ordinary file. */
function realFile(path: string): string | undefined {
  return statSync(path).isFile() ? realpathSync.native(path) : undefined;
}

function writing(path: string, work: () => void): void {
  try {
    work();
  } catch (error) {
    throw new UsageError(`cannot write '${path}': ${describeSystemError(error)}`);
  }
}
