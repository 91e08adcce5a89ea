// `scoutc doctor`: what this machine has, what it lacks, and the commands that get it. It installs nothing.
import { constants, existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { ROOT } from "./cache.js";
import { ask, exitOnSetupError, findProgram, permits } from "./commands.js";
import { findAnyMpi } from "./mpi.js";
import { findOpenClDevices } from "./opencl-devices.js";
import { PREBUILT } from "./prebuilt.js";
import { findAddon } from "./setup/addon.js";
import { canFetchCrossTools, findCrossFolder } from "./setup/cross-tools.js";
import { hasNewNode, HOST, IS_SUPPORTED, NODE_ADVICE, PLATFORMS, SUPPORTED } from "./setup/machine.js";
import { hasNodePackages } from "./setup/node-packages.js";
import { adviceFor, findTools, missing, PACKAGES } from "./setup/system-tools.js";

/** @typedef {{ title: string, found: string | false | undefined, remedy: string }} Finding */

/** @returns {Finding[]} */
function required() {
  const tools = findTools();
  const places = {
    ...tools,
    llvm: tools.llvm?.prefix,
    libraries: tools.libraries?.archives[0],
    sharedLibraries: tools.sharedLibraries?.folder,
  };
  const setUp = `node '${join(ROOT, "scripts/build.js").replaceAll("'", "'\\''")}'`;
  const machine = `${process.arch} ${process.platform}`;
  return [
    { title: SUPPORTED, found: IS_SUPPORTED && machine, remedy: `this is ${machine}` },
    {
      title: "Node.js 20 or later",
      found: hasNewNode() && process.version,
      remedy: NODE_ADVICE,
    },
    ...missing({}).map((need) => ({
      title: PACKAGES[need].title,
      found: places[need],
      remedy: places[need] ? "" : adviceFor([PACKAGES[need]]), // asking apt takes most of a second
    })),
    { title: "npm packages", found: hasNodePackages() && ROOT, remedy: setUp },
    { title: "llvm-bindings", found: findAddon(), remedy: setUp },
  ];
}

/** In a release. @param {NonNullable<typeof PREBUILT>} prebuilt @returns {Finding[]} */
function bundled({ tools, runtimeLibrary }) {
  const remedy = "this copy of scoutc is damaged; install it again";
  /** @param {string} program */
  const working = (program) => ask([program, "--version"]) !== undefined && program;
  return [
    { title: "Node.js", found: process.execPath, remedy },
    { title: "LLVM 14", found: working(join(tools.llvm, "opt")) && working(join(tools.llvm, "llc")), remedy },
    { title: "llvm-bindings", found: existsSync(tools.addon) && tools.addon, remedy },
    { title: "a C compiler", found: working(tools.cc), remedy },
    { title: "the runtime", found: existsSync(runtimeLibrary) && runtimeLibrary, remedy },
  ];
}

/** A checkout needs these to build its runtime, but a release's programs only open them. @returns {Finding[]} */
function formatLibraries() {
  return [
    ["netCDF-C", "netcdf", "SCOUT_LIBNETCDF", ".nc", "libnetcdf-dev", "libnetcdf"],
    ["HDF5", "hdf5(_serial)?", "SCOUT_LIBHDF5", ".h5 and .mat", "libhdf5-dev", "hdf5"],
    ["libzip", "zip", "SCOUT_LIBZIP", ".npz", "libzip-dev", "libzip"],
  ].map(([title, name, variable, files, apt, conda]) => {
    const path = process.env[variable] || findSharedLibrary(`lib${name}\\.so[.\\d]*`);
    const remedy = `only ${files} files need it; get ${apt} with apt or ${conda} with conda, or set ${variable}`;
    return { title, found: existsSync(path ?? "") && path, remedy };
  });
}

/** Where the system's loader would. @param {string} name a regular expression @returns {string | undefined} */
function findSharedLibrary(name) {
  const folders = (process.env.LD_LIBRARY_PATH ?? "")
    .split(delimiter)
    .filter((each) => each && permits(`${each}/.`, constants.R_OK));
  return [
    ...folders.flatMap((folder) => readdirSync(folder).map((file) => join(folder, file))),
    ...(ask(["/sbin/ldconfig", "-p"])?.match(new RegExp(`(?<=${HOST.ldconfig}.*=> ).*`, "g")) ?? []),
  ].find((path) => new RegExp(`/${name}$`).test(path));
}

/** @returns {Finding[]} */
function crossTools() {
  const names = /** @type {(keyof typeof PLATFORMS)[]} */ (Object.keys(PLATFORMS));
  const way = canFetchCrossTools() ? "fetches them" : "needs apt-get to fetch them";
  return names
    .filter((name) => PLATFORMS[name] !== HOST)
    .map((name) => ({
      title: `tools for ${name}`,
      found: findCrossFolder(name),
      remedy: `only --target=${name} uses them, and it ${way}`,
    }));
}

/** @returns {Finding[]} */
function optional() {
  const cuda = join(process.env.CUDA_HOME ?? "/usr/local/cuda", "bin");
  const driver = findSharedLibrary("libcuda\\.so\\.1");
  const mpi = findAnyMpi();
  return [
    ...(PREBUILT ? formatLibraries() : []),
    {
      title: "an MPI",
      found: mpi && [mpi.wrapper, mpi.launcher].filter(Boolean).join(", started with "),
      remedy: "only --mpi needs one; it installs Open MPI unless an mpicc is on the PATH or in MPICC",
    },
    ...crossTools(),
    {
      title: "an NVIDIA driver",
      found: existsSync(driver ?? "") && driver,
      remedy: "programs run on the CPU without one",
    },
    {
      title: "nvdisasm",
      found: findProgram(["nvdisasm"], [cuda]),
      remedy: "only --emit=sass needs it; it is in NVIDIA's CUDA toolkit",
    },
  ];
}

/** @param {boolean} canCompile */
function showOpenCl(canCompile) {
  const devices = !findSharedLibrary("libOpenCL\\.so\\.1")
    ? "no OpenCL loader was found (libOpenCL.so.1)"
    : canCompile
      ? findOpenClDevices()
      : "none can be tried while something above is missing";
  if (typeof devices === "string") {
    const remedy = `${devices}; only SCOUT_DEVICE=opencl needs one`;
    return show({ title: "an OpenCL device", found: false, remedy }, "absent");
  }
  for (const { setting, name, refusal } of devices) {
    const remedy = `${name}\n${refusal}`.replaceAll("\n", `\n${" ".repeat(10)}`);
    show({ title: `OpenCL device ${setting}`, found: refusal === undefined && name, remedy }, "refused");
  }
}

/** @param {Finding} finding @param {string} absence */
function show({ title, found, remedy }, absence) {
  const detail = found ? ` ${found}` : `\n${" ".repeat(10)}${remedy}`;
  process.stdout.write(`${(found ? "ok" : absence).padEnd(8)}${title}:${detail}\n`);
}

await exitOnSetupError(async () => {
  const needs = PREBUILT ? bundled(PREBUILT) : required();
  for (const finding of needs) show(finding, "missing");
  for (const finding of optional()) show(finding, "absent");
  const isComplete = needs.every(({ found }) => found);
  showOpenCl(isComplete);
  if (!isComplete) process.exitCode = 3;
});
