// Finds a program that only the tests need, or else installs it with apt or conda.
import { SetupError } from "../commands.js";
import { installWithApt } from "./apt.js";
import { adviceFor, installWithConda } from "./system-tools.js";

/** @import { Packages } from "./system-tools.js" */

/**
 * @template Found
 * @param {string} title @param {() => Found | undefined} find @param {Packages} packages @param {string} prefix
 * @returns {Found}
 */
export function ensureForTests(title, find, packages, prefix) {
  const found =
    find() ?? (installWithApt([packages]), find()) ?? (installWithConda([packages], prefix), find());
  if (found) return found;
  throw new SetupError(`cannot find or install ${title}: ${adviceFor([packages])}`);
}
