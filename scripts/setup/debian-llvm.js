// LLVM 14 for Debian 13, which has none: Debian 12's packages run there. They are unpacked rather than installed,
// because one tool in them depends on a library that Debian has dropped. apt's own sources stay as they are.
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { announce, ask, attempt } from "../commands.js";
import { aptInstall, debsIn, privateApt, rootPrefix } from "./apt.js";

const FOLDER = "/usr/local/lib/scoutc-llvm-14";

export const UNPACKED_LLVM = join(FOLDER, "usr/lib/llvm-14");

const KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg";

const PACKAGES = [
  "libllvm14",
  "llvm-14",
  "llvm-14-dev",
  "llvm-14-tools",
  "llvm-14-runtime",
  "llvm-14-linker-tools",
];

/** What those link with, from the machine's own release. */
const LIBRARIES = ["libffi-dev", "libncurses-dev", "libxml2-dev", "libz3-dev", "zlib1g-dev"];

/** @returns {boolean} */
export function isDebian() {
  return existsSync("/etc/os-release") && /^ID=debian$/m.test(readFileSync("/etc/os-release", "utf8"));
}

/** Does nothing without root, or on another system than Debian. */
export function unpackDebianLlvm() {
  const [mirror, asRoot] = [findMirror(), rootPrefix()];
  if (!mirror || !asRoot) return;
  announce(`getting Debian 12's LLVM 14, for ${FOLDER}`);
  const scratch = mkdtempSync(join(tmpdir(), "scoutc-llvm-"));
  try {
    const files = download(mirror, scratch);
    // The tools look for their shared library only in the system's folders.
    const shared = files.find((file) => basename(file).startsWith("libllvm14_"));
    if (!shared || !aptInstall(asRoot, [shared, ...LIBRARIES]) || existsSync(FOLDER)) return;
    const unfinished = `${FOLDER}.unfinished`;
    if (files.every((file) => attempt([...asRoot, "dpkg-deb", "--extract", file, unfinished])))
      attempt([...asRoot, "mv", "-T", unfinished, FOLDER]);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** The one that this machine gets Debian's packages from. @returns {string | undefined} */
function findMirror() {
  const targets = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Origin: Debian", "Label: Debian"];
  return ask(targets)?.split("\n")[0];
}

/** apt checks Debian's signatures, as ever. @param {string} mirror @param {string} folder @returns {string[]} */
function download(mirror, folder) {
  const sources = join(folder, "sources.list");
  writeFileSync(sources, `deb [signed-by=${KEYRING}] ${mirror} bookworm main\n`);
  const { apt, downloads } = privateApt(folder, [
    `Dir::Etc::SourceList=${sources}`,
    "Dir::Etc::SourceParts=/dev/null",
    "APT::Default-Release=",
  ]);
  const fetched =
    attempt([...apt, "update"]) && attempt([...apt, "download", ...PACKAGES], { cwd: downloads });
  return fetched ? debsIn(downloads) : [];
}
