// Finds a program that only the tests need, or else installs it with apt or conda.
import { SetupError } from "../commands.js";
import { installWithApt } from "./apt.js";
import { adviceFor, installWithConda } from "./system-tools.js";

/** @import { Packages } from "./system-tools.js" */

/** @typedef {(needs: Packages[]) => void} Installer */

/** @param {string} prefix conda's @returns {Installer[]} */
export function aptThenConda(prefix) {
  return [installWithApt, (needs) => installWithConda(needs, prefix)];
}

/**
 * @template Found
 * @param {string} title @param {() => Found | undefined} find @param {Packages} packages @param {Installer[]} installers
 * @returns {Found}
 */
export function ensureForTests(title, find, packages, installers) {
  let found = find();
  for (const install of installers) {
    if (!found) install([packages]);
    found ??= find();
  }
  if (found) return found;
  throw new SetupError(`cannot find or install ${title}: ${adviceFor([packages])}`);
}
