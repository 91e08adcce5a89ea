// libpng, zlib and giflib as static archives, which the runtime library takes in.
import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { ask } from "../commands.js";

/** @import { PictureLibraries } from "../../src/driver/installation.ts" */

const HEADERS = ["png.h", "zlib.h", "gif_lib.h"];

/** @param {string | undefined} cc @param {string} condaPrefix @returns {PictureLibraries | undefined} */
export function findPictureLibraries(cc, condaPrefix) {
  if (!cc) return undefined;
  return (
    complete(cc, [], (name) => ask([cc, `-print-file-name=${name}`])?.trim() ?? name) ??
    complete(cc, ["-isystem", join(condaPrefix, "include")], (name) => join(condaPrefix, "lib", name))
  );
}

/**
 * @param {string} cc @param {string[]} flags @param {(name: string) => string} locate
 * @returns {PictureLibraries | undefined}
 */
function complete(cc, flags, locate) {
  const archives = ["libpng16.a", "libz.a", "libgif.a"].map(locate);
  if (!archives.every((path) => isAbsolute(path) && existsSync(path))) return undefined;
  const includes = HEADERS.flatMap((header) => ["-include", header]);
  const compiles = ask([cc, ...flags, ...includes, "-fsyntax-only", "-xc", "/dev/null"]) !== undefined;
  return compiles ? { flags, archives } : undefined;
}
