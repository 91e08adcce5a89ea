// The npm packages of a checkout. An installed scoutc has no lock file, and got its packages from npm.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../cache.js";
import { announce, attempt, SetupError } from "../commands.js";

/** @returns {boolean} */
export function hasNodePackages({ withDev = true } = {}) {
  const lockFile = join(ROOT, "package-lock.json");
  if (!existsSync(lockFile)) return true;
  /** @type {Record<string, { version: string, optional?: boolean, dev?: boolean }>} */
  const locked = JSON.parse(readFileSync(lockFile, "utf8")).packages;
  return Object.entries(locked).every(
    ([folder, { version, optional, dev }]) =>
      !folder || optional || (dev && !withDev) || installedVersion(folder) === version,
  );
}

export function ensureNodePackages() {
  if (hasNodePackages()) return;
  announce("installing the npm packages in package-lock.json");
  // The one install script that matters builds llvm-bindings, and addon.js does that with the right tools.
  if (
    !attempt(["npm", "ci", "--ignore-scripts", "--include=dev", "--no-audit", "--no-fund"], { cwd: ROOT })
  ) {
    throw new SetupError("npm could not install the packages");
  }
}

/** @param {string} folder @returns {string | undefined} */
function installedVersion(folder) {
  const manifest = join(ROOT, folder, "package.json");
  return existsSync(manifest) ? JSON.parse(readFileSync(manifest, "utf8")).version : undefined;
}
