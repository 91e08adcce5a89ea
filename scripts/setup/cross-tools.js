// The C compiler and the libraries for another kind of machine, which are fetched when `--target` first names it.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { cached, findBuilt } from "../cache.js";
import { findProgram, SetupError } from "../commands.js";
import { HOST, PLATFORMS } from "./machine.js";
import { findStaticLibraries } from "./static-libraries.js";
import { PACKAGES } from "./system-tools.js";
import { unpackPackages } from "./unpack.js";

/** @import { Tools } from "../../src/driver/installation.ts" */
/** @import { MachineName } from "../../src/llvm/machines/index.ts" */

const LIBRARIES = [...PACKAGES.libraries.apt, ...PACKAGES.sharedLibraries.apt].filter(
  (name) => name !== "g++",
);

/** Of what the compiler depends on, the parts that are particular to the target. This machine's GCC has the rest. */
const CROSS_PART = /^(gcc|cpp|binutils)-.*-linux-gnu$|^lib(c6|gcc|stdc\+\+|atomic).*-cross$|^linux-libc-dev/;

/** The folder's name and inputs in the cache. @param {MachineName} machine @returns {[string, string[]]} */
function entryFor(machine) {
  return [`${machine}-tools`, [...LIBRARIES, CROSS_PART.source, compilerScript(machine)]];
}

/** It finds its files from where it is, since the cache renames the folder. @param {MachineName} machine */
function compilerScript(machine) {
  return `#!/bin/sh
root=\${0%/*}
export LD_LIBRARY_PATH="$root/usr/lib/${HOST.processor}-linux-gnu"
exec "$root/usr/bin/${machine}-gnu-gcc" --sysroot="$root" "$@"
`;
}

/** @returns {boolean} */
export function canFetchCrossTools() {
  return findProgram(["apt-get"]) !== undefined;
}

/** @param {MachineName} machine @returns {string | undefined} the folder of its tools, if they have been fetched */
export function findCrossFolder(machine) {
  return findBuilt(...entryFor(machine));
}

/** @param {MachineName} machine @returns {Promise<string>} that folder */
export function ensureCrossFolder(machine) {
  return cached(...entryFor(machine), async (folder) => {
    if (!canFetchCrossTools())
      throw new SetupError(
        `--target=${machine} takes its tools from Debian or Ubuntu, and this machine has no apt-get; run scoutc on one of those, or on the target`,
      );
    const compiler = `g++-${machine.replace("_", "-")}-gnu`;
    await unpackPackages(HOST, [compiler], (name) => CROSS_PART.test(name), folder);
    await unpackPackages(PLATFORMS[machine], LIBRARIES, (name) => LIBRARIES.includes(name), folder);
    writeFileSync(join(folder, "cc"), compilerScript(machine), { mode: 0o755 });
    librariesIn(folder, machine);
  });
}

/** @param {string} folder @param {MachineName} machine */
function librariesIn(folder, machine) {
  const libraries = findStaticLibraries(join(folder, "cc"), folder);
  if (libraries) return libraries;
  throw new SetupError(
    `the C compiler for ${machine} does not work: it needs GCC 11 or later, and the libraries that \`sudo apt-get install gcc\` brings`,
  );
}

/** @param {Tools} tools this machine's @param {MachineName} machine @returns {Promise<Tools>} */
export async function ensureCrossTools(tools, machine) {
  const folder = await ensureCrossFolder(machine);
  const flags = [`-idirafter${join(folder, "usr/include/hdf5/serial")}`, '-DSCOUT_LIBRARY_FOLDER=""'];
  return {
    ...tools,
    cc: join(folder, "cc"),
    libraries: librariesIn(folder, machine),
    sharedLibraries: { flags, folder: "" },
  };
}
