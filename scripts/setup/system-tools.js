// LLVM 14, cmake, make, C and C++ compilers and the libraries: from the machine, apt or conda-forge.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { condaPrefix } from "../cache.js";
import { announce, ask, attempt, findProgram, SetupError } from "../commands.js";
import { aptLacks, installWithApt } from "./apt.js";
import { isDebian, UNPACKED_LLVM, unpackDebianLlvm } from "./debian-llvm.js";
import { findSharedLibraries } from "./shared-libraries.js";
import { findStaticLibraries } from "./static-libraries.js";

/** @import { SharedLibraries, StaticLibraries } from "../../src/driver/installation.ts" */

/**
 * @typedef {{ bin: string, prefix: string, cmakeFolder: string }} Llvm
 * @typedef {{
 *   llvm: Llvm, cc: string, cxx: string, cmake: string, make: string, libraries: StaticLibraries,
 *   sharedLibraries: SharedLibraries
 * }} SystemTools
 * @typedef {keyof SystemTools} Need
 * @typedef {{ apt: string[], conda: string[] }} Packages
 */

export const CONDA_PREFIX = condaPrefix("conda");

/** In the order in which they are tried. */
export const INSTALLERS = [installWithApt, installWithConda];

/** @type {Record<Need, { title: string, apt: string[], conda: string[] }>} */
export const PACKAGES = {
  llvm: {
    title: "LLVM 14",
    apt: ["llvm-14", "llvm-14-dev", "llvm-14-tools", "zlib1g-dev"],
    conda: ["llvmdev=14", "llvm-tools=14", "zlib"],
  },
  cc: { title: "a C compiler", apt: ["gcc", "libc6-dev"], conda: ["gcc"] },
  cxx: { title: "a C++ compiler", apt: ["g++"], conda: ["gxx"] },
  cmake: { title: "cmake", apt: ["cmake"], conda: ["cmake<4"] },
  make: { title: "make", apt: ["make"], conda: ["make"] },
  libraries: {
    title: "static libpng, zlib, giflib and libstdc++ (11 or later)",
    apt: ["libpng-dev", "zlib1g-dev", "libgif-dev", "g++"],
    // Later builds of giflib there have no static archive.
    conda: ["libpng", "zlib", "giflib=5.1", "gxx"],
  },
  sharedLibraries: {
    title: "netCDF-C, HDF5 and libzip",
    apt: ["libnetcdf-dev", "libhdf5-dev", "libzip-dev"],
    conda: ["libnetcdf=*=nompi*", "hdf5=*=nompi*", "libzip"],
  },
};

/** @returns {SystemTools} */
export function ensureSystemTools() {
  for (const install of [installWithApt, fromEarlierDebian, installWithConda]) {
    const needs = missing(findTools());
    if (needs.length > 0) install(needs.map((need) => PACKAGES[need]));
  }
  const tools = findTools();
  const needs = missing(tools).map((need) => PACKAGES[need]);
  if (needs.length === 0) return /** @type {SystemTools} */ (tools);
  const titles = needs.map(({ title }) => title);
  throw new SetupError(`cannot find or install ${titles.join(", ")}: ${adviceFor(needs)}`);
}

/** @param {Packages[]} needs */
function fromEarlierDebian(needs) {
  if (needs.includes(PACKAGES.llvm) && aptLacks(PACKAGES.llvm.apt)) unpackDebianLlvm();
}

/** One line, which names no package that this machine's apt lacks. @param {Packages[]} needs @returns {string} */
export function adviceFor(needs) {
  const packages = [...new Set(needs.flatMap((need) => need.apt))];
  const conda = "put micromamba, mamba or conda on the PATH for set-up to use";
  if (!aptLacks(packages)) return `run \`sudo apt-get install ${packages.join(" ")}\`, or ${conda}`;
  return isDebian() ? `give set-up root or sudo, or ${conda}` : conda;
}

/** @returns {Partial<SystemTools>} */
export function findTools() {
  const conda = [join(CONDA_PREFIX, "bin")];
  const cc = findProgram(["cc", "gcc", "clang"], conda);
  return {
    llvm: findLlvm(),
    cc,
    cxx: findProgram(["c++", "g++", "clang++"], conda),
    cmake: findProgram(["cmake"], conda),
    make: findProgram(["make"], conda),
    libraries: findStaticLibraries(cc, CONDA_PREFIX),
    sharedLibraries: findSharedLibraries(cc, CONDA_PREFIX),
  };
}

/** @param {Partial<SystemTools>} tools @returns {Need[]} */
export function missing(tools) {
  return /** @type {Need[]} */ (Object.keys(PACKAGES)).filter((need) => !tools[need]);
}

/** @returns {Llvm | undefined} */
function findLlvm() {
  const chosen = process.env.SCOUT_LLVM;
  if (chosen) {
    const llvm = describeLlvm(join(chosen, "bin/llvm-config"));
    if (!llvm) throw new SetupError(`SCOUT_LLVM is ${chosen}, which holds no LLVM 14 with headers and NVPTX`);
    return llvm;
  }
  return [
    findProgram(["llvm-config-14"]),
    findProgram(["llvm-config"]),
    join(UNPACKED_LLVM, "bin/llvm-config"),
    join(CONDA_PREFIX, "bin/llvm-config"),
  ]
    .map((config) => (config ? describeLlvm(config) : undefined))
    .find((llvm) => llvm !== undefined);
}

/** @param {string} config @returns {Llvm | undefined} */
function describeLlvm(config) {
  const answer = ask([config, "--version", "--targets-built", "--prefix", "--bindir", "--cmakedir"]);
  if (!answer) return undefined;
  const [version, targets, prefix, bin, cmakeFolder] = answer.split("\n");
  const complete = [join(bin, "opt"), join(bin, "llc"), join(cmakeFolder, "LLVMConfig.cmake")].every(
    existsSync,
  );
  return version.startsWith("14.") &&
    targets.includes("NVPTX") &&
    complete &&
    ask([join(bin, "llc"), "--version"])
    ? { bin, prefix, cmakeFolder }
    : undefined;
}

/** @param {Packages[]} needs @param {string} [prefix] */
export function installWithConda(needs, prefix = CONDA_PREFIX) {
  const conda = findProgram(["micromamba", "mamba", "conda"]);
  if (!conda) return;
  const packages = needs.flatMap((need) => need.conda);
  announce(`installing from conda-forge into ${prefix}: ${packages.join(" ")}`);
  const verb = existsSync(join(prefix, "conda-meta")) ? "install" : "create";
  // With -q, micromamba would not say why it fails.
  attempt([conda, verb, "-y", "-p", prefix, "--override-channels", "-c", "conda-forge", ...packages]);
}
