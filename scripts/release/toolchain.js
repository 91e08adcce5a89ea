// The packages from conda-forge that a release is built with, and takes its tools from. They run on old systems.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, realpathSync, existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { condaPrefix } from "../cache.js";
import { findProgram, SetupError } from "../commands.js";
import { HOST } from "../setup/machine.js";
import { installWithConda } from "../setup/system-tools.js";

/**
 * @typedef {object} CondaPackage
 * @property {string} name
 * @property {string} version
 * @property {string} build
 * @property {string} license
 * @property {string[]} files
 * @property {string} extracted_package_dir
 */

/** The oldest glibc on which a release and its programs run. */
export const GLIBC = "2.28";
export const TRIPLE = `${HOST.processor}-conda-linux-gnu`;
export const GCC_VERSION = "12.4.0";
export const PREFIX = condaPrefix("release");

const PACKAGES = [
  ...[
    "nodejs=20",
    "llvmdev=14.0.6",
    `gcc_impl_${HOST.conda}=${GCC_VERSION}`,
    `gxx_impl_${HOST.conda}=${GCC_VERSION}`,
  ],
  ...[`sysroot_${HOST.conda}=${GLIBC}`, "libpng", "zlib", "giflib=5.1"],
  // Only for their headers, and for packing.
  ...["libnetcdf=*=nompi*", "hdf5=*=nompi*", "libzip", "python=3.11", "wheel"],
];

/** @type {Set<CondaPackage>} */
const taken = new Set();

/** @type {Map<string, CondaPackage>} */
const owners = new Map();

export function ensureToolchain() {
  if (!findProgram(["micromamba", "mamba", "conda"]))
    throw new SetupError("making a release needs micromamba, mamba or conda on the PATH");
  // Otherwise the packages would be chosen for this machine's glibc.
  process.env.CONDA_OVERRIDE_GLIBC = GLIBC;
  installWithConda([{ apt: [], conda: PACKAGES }], PREFIX);
  if (!existsSync(join(PREFIX, "bin/wheel"))) throw new SetupError("the release's tools were not installed");
  const records = join(PREFIX, "conda-meta");
  for (const name of readdirSync(records).filter((name) => name.endsWith(".json"))) {
    /** @type {CondaPackage} */
    const record = JSON.parse(readFileSync(join(records, name), "utf8"));
    for (const file of record.files) owners.set(file, record);
  }
}

/** @param {string} name of one of GCC's or binutils' programs @returns {string} */
export function gnu(name) {
  return join(PREFIX, "bin", `${TRIPLE}-${name}`);
}

/** A compiler that does not write this machine's paths into what it links. @param {"gcc" | "g++"} name */
export function compiler(name) {
  return [gnu(name), `-specs=${join(PREFIX, "lib/gcc", TRIPLE, GCC_VERSION, "builtin.specs")}`];
}

/**
 * Notes that a file goes into the release, and gives it as its package has it: installing writes this machine's
 * paths into some.
 * @param {string} path from the prefix
 * @returns {string}
 */
export function take(path) {
  const file = relative(realpathSync(PREFIX), realpathSync(join(PREFIX, path)));
  const owner = owners.get(file);
  const original = owner && join(owner.extracted_package_dir, file);
  if (!original || !existsSync(original))
    throw new SetupError(`conda's cache no longer holds ${file}; delete ${PREFIX} and try again`);
  taken.add(owner);
  return original;
}

/** @param {string} path from the prefix @param {string} target */
export function copy(path, target) {
  mkdirSync(dirname(target), { recursive: true });
  copyFileSync(take(path), target);
}

/** @returns {CondaPackage[]} those that `take` has been asked for */
export function takenPackages() {
  return [...taken];
}
