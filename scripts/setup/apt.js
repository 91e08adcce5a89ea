// Debian's and Ubuntu's package manager.
import { chmodSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { announce, ask, attempt, findProgram } from "../commands.js";

/** @import { Packages } from "./system-tools.js" */

const APT = ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-q", "-o", "DPkg::Lock::Timeout=300"];

/** Leaves out the needs that this release has no packages for, since one unknown name fails all. @param {Packages[]} needs */
export function installWithApt(needs) {
  const asRoot = rootPrefix();
  if (!findProgram(["apt-get"]) || !asRoot) return;
  announce(`updating the lists of packages with ${[...asRoot, "apt-get"].join(" ")}`);
  // One unreachable source fails the update, though the others may serve.
  attempt([...asRoot, ...APT, "update"]);
  const packages = needs.flatMap((need) => (aptLacks(need.apt) ? [] : need.apt));
  if (packages.length > 0) aptInstall(asRoot, packages);
}

/** @param {string[]} asRoot @param {string[]} packages names, or paths of files @returns {boolean} */
export function aptInstall(asRoot, packages) {
  announce(`installing with ${[...asRoot, "apt-get"].join(" ")}: ${packages.join(" ")}`);
  return attempt([...asRoot, ...APT, "install", "-y", "--no-install-recommends", ...packages]);
}

/** Whether this machine has apt, and its lists lack one of these. @param {string[]} packages @returns {boolean} */
export function aptLacks(packages) {
  const answer = ask([
    "env",
    "LC_ALL=C",
    "apt-cache",
    "-o",
    "APT::Cmd::Pattern-Only=true",
    "policy",
    ...packages,
  ]);
  if (answer === undefined) return false;
  const offered = [...answer.matchAll(/^(\S+):\n.*\n *Candidate: \d/gm)].map(([, name]) => name);
  return !packages.every((name) => offered.includes(name));
}

/** The words that run a command as root, if any do. @returns {string[] | undefined} */
export function rootPrefix() {
  if (process.getuid?.() === 0) return [];
  if (!findProgram(["sudo"])) return undefined;
  return process.stderr.isTTY || ask(["sudo", "-n", "true"]) !== undefined ? ["sudo"] : undefined;
}

/**
 * An apt-get that keeps its lists in `folder`, and so needs no root and leaves the machine's as they are. It must download
 * in `downloads`: under root it does that as a user of its own, to whom it gives only that folder.
 * @param {string} folder @param {string[]} settings further ones @returns {{ apt: string[], downloads: string }}
 */
export function privateApt(folder, settings) {
  const lists = join(folder, "lists");
  const downloads = join(lists, "partial");
  mkdirSync(downloads, { recursive: true });
  chmodSync(folder, 0o755);
  const all = [`Dir::State::Lists=${lists}`, `Dir::Cache=${folder}`, ...settings];
  return { apt: ["apt-get", "-q", ...all.flatMap((setting) => ["-o", setting])], downloads };
}

/** @param {string} folder @returns {string[]} their paths */
export function debsIn(folder) {
  return readdirSync(folder)
    .filter((name) => name.endsWith(".deb"))
    .map((name) => join(folder, name));
}
