// The licence of everything that a release bundles, and a list of it all.
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { ROOT } from "../cache.js";
import { SetupError } from "../commands.js";

/** @import { CondaPackage } from "./toolchain.js" */

/** @typedef {{ name: string, version: string, licence: string, origin: string, texts: string[] }} Part */

const INTRODUCTION = `# Bundled software

Each folder here holds the licence of one part. A conda-forge package names its exact source, with the patches, in its
\`info/recipe\`. The files are unchanged, but that symbols are stripped and ICU's data for other languages is left out.

| Part | Version | Licence | From |
| ---- | ------- | ------- | ---- |
`;

/** @param {string} folder @param {CondaPackage[]} condaPackages @param {string[]} npmFolders */
export function writeLicences(folder, condaPackages, npmFolders) {
  // GCC's packages hold only their exception to the GPL.
  const gpl = condaPackages.flatMap(textsIn).filter((text) => basename(text) === "COPYING3")[0];
  const parts = [...condaPackages.map((each) => describeConda(each, gpl)), ...npmFolders.map(describeNpm)];
  parts.sort((a, b) => a.name.localeCompare(b.name));
  for (const { name, texts } of parts) {
    if (texts.length === 0) throw new SetupError(`${name} comes without the text of its licence`);
    for (const text of texts)
      cpSync(text, join(folder, name, basename(text)), { recursive: true, dereference: true });
  }
  const rows = parts.map(
    ({ name, version, licence, origin }) => `| ${name} | ${version} | ${licence} | ${origin} |\n`,
  );
  writeFileSync(join(folder, "README.md"), INTRODUCTION + rows.join(""));
}

/** @param {CondaPackage} record @returns {string[]} */
function textsIn({ name, files, extracted_package_dir: root }) {
  const own = join(root, "info/licenses");
  return [
    ...(existsSync(own) ? readdirSync(own).map((text) => join(own, text)) : []),
    ...files.filter((file) => file.includes("share/licenses/")).map((file) => join(root, file)),
    ...(name === "giflib" ? [join(ROOT, "scripts/release/giflib-licence.txt")] : []),
  ];
}

/** @param {CondaPackage} record @param {string} gpl @returns {Part} */
function describeConda(record, gpl) {
  const { name, version, build, license } = record;
  const texts = [...textsIn(record), ...(license.startsWith("GPL-3") ? [gpl] : [])];
  return { name, version, licence: license, origin: `conda-forge, build ${build}`, texts };
}

/** @param {string} folder @returns {Part} */
function describeNpm(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return { name, version, licence: license, origin: "npm", texts: texts.map((file) => join(folder, file)) };
}

/** @param {string[]} files from the project's root @returns {string[]} the folders of the npm packages among them */
export function packagesOf(files) {
  const folders = files.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []);
  return [...new Set(folders)].map((folder) => resolve(ROOT, folder));
}
