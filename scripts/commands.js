// Finding and running the programs that set-up needs.
import { execFile, spawnSync } from "node:child_process";
import { accessSync, constants } from "node:fs";
import { delimiter, resolve } from "node:path";

/** A fault of the machine or the checkout. Its message is all that the user needs to see. */
export class SetupError extends Error {
  name = "SetupError";
}

/** @param {() => Promise<void>} work */
export async function exitOnSetupError(work) {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    announce(`error: ${error.message}`);
    process.exitCode = 3;
  }
}

/** @param {string} message */
export function announce(message) {
  process.stderr.write(`scoutc: ${message}\n`);
}

/** @param {string} path @param {number} mode @returns {boolean} */
export function permits(path, mode) {
  try {
    accessSync(path, mode);
    return true;
  } catch {
    return false;
  }
}

/**
 * The first of these programs that is in `folders` or on the PATH.
 * @param {string[]} names @param {string[]} folders @returns {string | undefined}
 */
export function findProgram(names, folders = []) {
  const searched = [...folders, ...(process.env.PATH ?? "").split(delimiter).filter(Boolean)];
  return names
    .flatMap((name) => searched.map((folder) => resolve(folder, name)))
    .find((path) => permits(path, constants.X_OK));
}

/** What a command prints, or nothing if it fails. @param {string[]} command @returns {string | undefined} */
export function ask([program, ...args]) {
  const result = spawnSync(program, args, { encoding: "utf8" });
  return result.status === 0 ? result.stdout.trim() : undefined;
}

/**
 * Runs a long command where the user can watch it: on stderr, since stdout may be the compiler's output.
 * @param {string[]} command @param {import("node:child_process").SpawnSyncOptions} options
 * @returns {boolean} whether it succeeded
 */
export function attempt([program, ...args], options = {}) {
  // Not marked as a tool to end with the compiler: a package manager that is cut short breaks the system.
  const env = { ...(options.env ?? process.env), SCOUT_TOOL_OF: undefined };
  return spawnSync(program, args, { stdio: ["ignore", 2, 2], ...options, env }).status === 0;
}

/**
 * Runs a command, whose output is shown only if it fails.
 * @param {string[]} command @param {{ cwd?: string }} options @returns {Promise<void>}
 */
export function runQuietly([program, ...args], options = {}) {
  return new Promise((succeed, fail) => {
    execFile(program, args, { ...options, maxBuffer: Infinity }, (error, _stdout, stderr) =>
      error ? fail(new SetupError(`${program} failed:\n${stderr || error.message}`)) : succeed(),
    );
  });
}
