// The extension for VS Code, as a .vsix.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../cache.js";
import { runQuietly } from "../commands.js";
import { packagesOf, writeLicences } from "./licences.js";

const SOURCES = join(ROOT, "editors/vscode");

/** It has hundreds of packages of its own, so only a release fetches it. */
const PACKAGER = "@vscode/vsce@3.9.2";

/**
 * @param {string} version @param {string} stage a folder that does not exist yet @param {string} destination a folder
 * @returns {Promise<string>} the package's path
 */
export async function buildExtension(version, stage, destination) {
  cpSync(SOURCES, stage, { recursive: true, filter: (path) => !path.endsWith(".ts") });
  cpSync(join(ROOT, "grammar/scout.tmLanguage.json"), join(stage, "scout.tmLanguage.json"));
  const esbuild = await import("esbuild");
  const { metafile } = await esbuild.build({
    absWorkingDir: ROOT,
    entryPoints: [join(SOURCES, "extension.ts")],
    outfile: join(stage, "extension.js"),
    bundle: true,
    platform: "node",
    external: ["vscode"],
    metafile: true,
  });
  writeLicences(join(stage, "licences"), [], packagesOf(Object.keys(metafile.inputs)));
  const manifest = JSON.parse(readFileSync(join(stage, "package.json"), "utf8"));
  writeFileSync(join(stage, "package.json"), JSON.stringify({ ...manifest, version }, undefined, 2));
  const path = join(destination, `${manifest.name}-${version}.vsix`);
  const choices = ["--no-dependencies", "--allow-missing-repository", "--skip-license", "--out", path];
  await runQuietly(["npm", "exec", "--yes", "--ignore-scripts", "--", PACKAGER, "package", ...choices], {
    cwd: stage,
  });
  return path;
}
