// A release's folder: the parts of a checkout that are read at run time, and in `prebuilt` all that set-up would make.
import { copyFileSync, cpSync, readdirSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { buildBundle, EDITOR_COMMANDS } from "../bundle.js";
import { filesUnder, ROOT } from "../cache.js";
import { runQuietly, SetupError } from "../commands.js";
import { prebuiltIn } from "../prebuilt.js";
import { buildRuntimeLibrary } from "../runtime-library.js";
import { schemaFolder } from "../schema-header.js";
import { ADDON_PACKAGES, buildAddon } from "./addon.js";
import { isElf, neededGlibcVersions } from "./elf.js";
import { packagesOf, writeLicences } from "./licences.js";
import { copyTools } from "./tools.js";
import { GCC_VERSION, GLIBC, gnu, PREFIX, take, takenPackages, TRIPLE } from "./toolchain.js";

/** `--mpi` compiles its part of the runtime for the machine's MPI, and `--target` compiles the rest. */
const SOURCES = /^src\/(runtime\/.*\.(c|h|inc|scout)|bindings\/.*\.(py|cjs)|opencl\/.*\.cl)$/;
const ARCHIVES = [
  "lib/libpng16.a",
  "lib/libz.a",
  "lib/libgif.a",
  `lib/gcc/${TRIPLE}/${GCC_VERSION}/libstdc++.a`,
];

/** @param {string} root @param {{ name: string, version: string }} manifest */
export async function buildReleaseFolder(root, { name, version }) {
  const prebuilt = prebuiltIn(root);
  for (const path of ownFiles()) cpSync(join(ROOT, path), join(root, path), { recursive: true });
  writeFileSync(join(root, "package.json"), `${JSON.stringify({ name, version, type: "module" })}\n`);
  await copyTools(prebuilt.folder);
  copyFileSync(await buildAddon(), prebuilt.tools.addon);
  cpSync(await schemaFolder(), prebuilt.schema, { recursive: true });
  await runQuietly([gnu("strip"), "--strip-debug", await buildRuntime(), "-o", prebuilt.runtimeLibrary]);
  const addon = `./${relative(prebuilt.folder, prebuilt.tools.addon)}`;
  const inputs = [
    ...(await buildBundle("src/driver/main.ts", addon, prebuilt.bundle)),
    ...(await buildBundle(EDITOR_COMMANDS, undefined, prebuilt.editorBundle)),
  ];
  writeLicences(join(root, "licences"), takenPackages(), [...packagesOf(inputs), ...ADDON_PACKAGES]);
  checkGlibc(root);
}

/** @returns {string[]} from the project's root */
function ownFiles() {
  const scripts = readdirSync(join(ROOT, "scripts")).filter((name) => name.endsWith(".js"));
  const sources = filesUnder(join(ROOT, "src"), /./).map((file) => relative(ROOT, file));
  return [
    ...["README.md", "CHANGELOG.md", "bin", "docs", "samples", "scripts/launch", "scripts/setup"],
    ...scripts.map((name) => join("scripts", name)),
    ...sources.filter((path) => SOURCES.test(path)),
  ];
}

/** The prefix has an `iconv.h` too, so its headers come after glibc's. @returns {Promise<string>} the path of libscout.a */
function buildRuntime() {
  return buildRuntimeLibrary({
    llvm: join(PREFIX, "bin"),
    cc: gnu("gcc"),
    addon: "",
    libraries: { flags: [`-idirafter${join(PREFIX, "include")}`], archives: ARCHIVES.map(take) },
    sharedLibraries: { flags: ['-DSCOUT_LIBRARY_FOLDER=""'], folder: "" },
  });
}

/** @param {string} root */
function checkGlibc(root) {
  for (const file of filesUnder(root, /./).filter(isElf)) {
    const late = neededGlibcVersions(file).find(
      (each) => each.localeCompare(GLIBC, "en", { numeric: true }) > 0,
    );
    if (late) throw new SetupError(`${file} needs glibc ${late}, and a release must run on ${GLIBC}`);
  }
}
