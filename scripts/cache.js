// The cache of what set-up builds, and of the executables of `scoutc run`. Each product is named after a hash of its
// inputs and appears by a rename, so one that exists is whole and up to date, and any number of processes may share it.
import { createHash, randomUUID } from "node:crypto";
import { channel } from "node:diagnostics_channel";
import {
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
} from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join, parse, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { permits, SetupError } from "./commands.js";
import { PREBUILT } from "./prebuilt.js";

/** @import { Cache } from "../src/driver/installation.ts" */

export const ROOT = dirname(dirname(fileURLToPath(import.meta.url)));
export const USER_FOLDER = join(process.env.XDG_CACHE_HOME || join(home(), ".cache"), "scoutc");

/** New products go into the last of these. */
const USER_FOLDERS = [
  USER_FOLDER,
  ...(process.env.XDG_CACHE_HOME || canWriteIn(USER_FOLDER) ? [] : spareFolder()),
];

const DIST = join(ROOT, "dist");
export const BUILD_FOLDERS = [DIST, ...USER_FOLDERS.map((folder) => join(folder, `dist-${hash([ROOT])}`))];
const USER_DIST = BUILD_FOLDERS[BUILD_FOLDERS.length - 1];

/** Older versions stay for a while, since another process may be about to use one. */
const BUILDS = openCache(BUILD_FOLDERS, buildFolder, 6);

export const findBuilt = BUILDS.find;

const RUN_FOLDER = join(USER_FOLDERS[USER_FOLDERS.length - 1], "run");
export const EXECUTABLES = openCache([RUN_FOLDER], runFolder, 200);

/** Where a set of conda's packages goes. @param {string} name @returns {string} */
export function condaPrefix(name) {
  return join(USER_FOLDER, process.arch === "x64" ? name : `${name}-${process.arch}`);
}

/** A container's user may have none. @returns {string} */
function home() {
  try {
    return homedir();
  } catch {
    return "/nonexistent";
  }
}

/** @param {string} folder which need not exist yet @returns {boolean} */
function canWriteIn(folder) {
  return existsSync(folder) ? permits(folder, constants.W_OK | constants.X_OK) : canWriteIn(dirname(folder));
}

/** For a user whose home is read-only. What it holds gets run, so it must be theirs alone. @returns {string[]} */
function spareFolder() {
  const user = process.getuid?.();
  const folder = resolve(tmpdir(), `scoutc-cache-${user}`);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const status = lstatSync(folder);
    return status.isDirectory() && status.uid === user && (status.mode & 0o077) === 0 ? [folder] : [];
  } catch {
    return [];
  }
}

/** Machines of several kinds may share a home. @param {readonly unknown[]} inputs @returns {string} */
function hash(inputs) {
  return createHash("sha256")
    .update(JSON.stringify([process.arch, inputs]))
    .digest("hex")
    .slice(0, 16);
}

/** `dist`, or a folder of the user's where the installation is read-only or a release. @returns {string} */
export function buildFolder() {
  const folder = !PREBUILT && canWriteIn(DIST) ? DIST : USER_DIST;
  try {
    mkdirSync(folder, { recursive: true });
  } catch {
    throw new SetupError(`cannot write to ${DIST} or ${folder}; set XDG_CACHE_HOME to a folder of yours`);
  }
  return folder;
}

/** Only its owner may enter it, since what it holds gets run. @returns {string} */
function runFolder() {
  mkdirSync(RUN_FOLDER, { recursive: true, mode: 0o700 });
  return RUN_FOLDER;
}

/** @param {string} folder @param {RegExp} pattern @returns {string[]} */
export function filesUnder(folder, pattern) {
  return readdirSync(folder, { withFileTypes: true })
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return filesUnder(path, pattern);
      return pattern.test(entry.name) ? [path] : [];
    })
    .sort();
}

/** Changes when the file does, and costs no reading. @param {string} path @returns {string} */
export function stamp(path) {
  const status = statSync(path, { throwIfNoEntry: false });
  return `${path} ${status?.size} ${status?.mtimeMs}`;
}

/**
 * The path of the product of these inputs, which `make` writes if there is none yet.
 * @param {string} name @param {string[]} inputs @param {(path: string) => Promise<void>} make
 * @returns {Promise<string>}
 */
export async function cached(name, inputs, make) {
  try {
    return BUILDS.find(name, inputs) ?? (await BUILDS.keep(name, inputs, make));
  } catch (error) {
    const { code = "" } = /** @type {NodeJS.ErrnoException} */ (error);
    if (!["ENOSPC", "EDQUOT"].includes(code)) throw error;
    throw new SetupError(`cannot write in ${buildFolder()}: no space is left`);
  }
}

/**
 * @param {string[]} folders where products are looked for
 * @param {() => string} writableFolder the one of them for new products
 * @param {number} kept how many products of one name stay: those used last
 * @returns {Cache}
 */
function openCache(folders, writableFolder, kept) {
  /** @param {string} name @param {readonly unknown[]} inputs */
  const versioned = (name, inputs) => {
    const { dir, name: stem, ext } = parse(name);
    return join(dir, `${stem}.${hash(inputs)}${ext}`);
  };
  return {
    find(name, inputs) {
      const file = versioned(name, inputs);
      const path = folders.map((folder) => join(folder, file)).find((path) => existsSync(path));
      if (path) markUsed(path);
      return path;
    },
    async keep(name, inputs, make) {
      const path = join(writableFolder(), versioned(name, inputs));
      const unfinished = join(dirname(path), `unfinished-${randomUUID()}${parse(name).ext}`);
      channel("scoutc:scratch").publish(unfinished);
      try {
        mkdirSync(dirname(path), { recursive: true });
        await make(unfinished);
        // A rename cannot replace a folder, which another process has made meanwhile.
        if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) renameSync(unfinished, path);
      } finally {
        rmSync(unfinished, { force: true, recursive: true });
      }
      removeLeastUsed(dirname(path), parse(name).name, kept);
      return path;
    },
  };
}

/** @param {string} path */
function markUsed(path) {
  try {
    utimesSync(path, new Date(), new Date());
  } catch {
    // It is another user's, who decides what stays.
  }
}

/** @param {string} folder @param {string} stem @param {number} kept */
function removeLeastUsed(folder, stem, kept) {
  const versions = readdirSync(folder)
    .filter((name) => name.startsWith(`${stem}.`))
    .map((name) => join(folder, name))
    .map((path) => ({ path, used: statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .sort((a, b) => b.used - a.used);
  for (const { path } of versions.slice(kept)) rmSync(path, { force: true, recursive: true });
}
