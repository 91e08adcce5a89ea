// Debian's or Ubuntu's packages for any processor, unpacked into a folder. That needs no root, and leaves apt's own
// lists and the installed packages as they are.
import {
  constants,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { announce, ask, permits, runQuietly, SetupError } from "../commands.js";
import { debsIn, privateApt } from "./apt.js";
import { HOST } from "./machine.js";

/** @import { Platform } from "./machine.js" */

const UBUNTU_MIRROR = /[\w.-]+\.ubuntu\.com\/ubuntu(-ports)?/g;

/**
 * @param {Platform} platform whose packages they are
 * @param {string[]} wanted their names
 * @param {(name: string) => boolean} takes which to take, of those and of all that they depend on
 * @param {string} folder
 */
export async function unpackPackages(platform, wanted, takes, folder) {
  const what = `${wanted.join(" ")} for ${platform.debian}`;
  announce(`fetching with apt-get, to unpack them and install nothing: ${what}`);
  const scratch = mkdtempSync(join(tmpdir(), "scoutc-apt-"));
  try {
    const { apt, downloads } = aptFor(platform, scratch);
    // One unreachable source fails the update, though the others may serve.
    ask([...apt, "update"]);
    const plan = ask([...apt, "install", "--simulate", "--no-install-recommends", ...wanted]);
    if (plan === undefined)
      throw new SetupError(
        `apt-get cannot find ${what}; check the network, and that apt's sources have ${platform.debian}`,
      );
    const names = Array.from(plan.matchAll(/^Inst ([^\s:]+)/gm), ([, name]) => name).filter(takes);
    await runQuietly([...apt, "download", ...names], { cwd: downloads });
    mkdirSync(folder, { recursive: true });
    for (const file of debsIn(downloads)) await runQuietly(["dpkg-deb", "--extract", file, folder]);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** One that takes this machine for an empty one of that platform. @param {Platform} platform @param {string} folder */
function aptFor(platform, folder) {
  const sources = join(folder, "sources");
  mkdirSync(sources);
  copySources(platform, sources);
  const { apt, downloads } = privateApt(folder, [
    `APT::Architecture=${platform.debian}`,
    `APT::Architectures=${platform.debian}`,
    "Dir::Etc::SourceList=/dev/null",
    `Dir::Etc::SourceParts=${sources}`,
    "Dir::State::Status=/dev/null",
  ]);
  return { apt: ["env", "LC_ALL=C", ...apt], downloads };
}

/** Ubuntu keeps each processor's packages on other servers. @param {Platform} platform @param {string} folder */
function copySources(platform, folder) {
  const parts = "/etc/apt/sources.list.d";
  const files = [
    "/etc/apt/sources.list",
    ...(existsSync(parts) ? readdirSync(parts) : []).map((name) => join(parts, name)),
  ];
  for (const file of files.filter(
    (each) => /\.(list|sources)$/.test(each) && permits(each, constants.R_OK),
  )) {
    const text = readFileSync(file, "utf8");
    const copy = join(folder, `${files.indexOf(file)}-${basename(file)}`);
    writeFileSync(copy, platform === HOST ? text : text.replace(UBUNTU_MIRROR, platform.ubuntuMirror));
  }
}
