// `npm run release`: builds the archive, the wheel and the extension for VS Code into dist/release.
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { ROOT } from "../cache.js";
import { announce, exitOnSetupError, runQuietly } from "../commands.js";
import { HOST } from "../setup/machine.js";
import { ensureNodePackages } from "../setup/node-packages.js";
import { buildExtension } from "./extension.js";
import { buildReleaseFolder } from "./folder.js";
import { ensureToolchain } from "./toolchain.js";
import { buildWheel } from "./wheel.js";

const DESTINATION = join(ROOT, "dist/release");
const STAGE = join(ROOT, "dist/release-stage");

/** @param {string} name of a folder on the stage @returns {Promise<string>} the archive's path */
async function buildArchive(name) {
  const archive = join(DESTINATION, `${name}.tar.gz`);
  await runQuietly(["tar", "--sort=name", "--owner=0", "--group=0", "-czf", archive, "-C", STAGE, name]);
  return archive;
}

/** Whatever the modes of the originals. @param {string} folder */
function openToAll(folder) {
  for (const name of readdirSync(folder, { recursive: true, encoding: "utf8" })) {
    const path = join(folder, name);
    chmodSync(path, statSync(path).mode & 0o100 ? 0o755 : 0o644);
  }
}

await exitOnSetupError(async () => {
  const manifest = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const name = `${manifest.name}-${manifest.version}-linux-${HOST.processor}`;
  ensureNodePackages();
  ensureToolchain();
  process.umask(0o022);
  for (const folder of [DESTINATION, STAGE]) {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
  }
  announce("building the release, which takes a few minutes the first time");
  await buildReleaseFolder(join(STAGE, name), manifest);
  openToAll(STAGE);
  const wheel = buildWheel(join(STAGE, name), manifest, join(STAGE, "wheel"), DESTINATION);
  const extension = buildExtension(manifest.version, join(STAGE, "vscode"), DESTINATION);
  for (const file of await Promise.all([buildArchive(name), wheel, extension]))
    console.log(`${relative(ROOT, file)}: ${(statSync(file).size / 1e6).toFixed(1)} MB`);
  rmSync(STAGE, { recursive: true });
});
