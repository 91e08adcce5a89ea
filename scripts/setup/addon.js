// The native part of llvm-bindings, which is built from source against this machine's LLVM.
import { constants, existsSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { BUILD_FOLDERS, buildFolder, ROOT } from "../cache.js";
import { announce, ask, attempt, permits, SetupError } from "../commands.js";

/** @import { SystemTools } from "./system-tools.js" */

const PRODUCT = "Release/llvm-bindings.node";

const PACKAGE = "node_modules/llvm-bindings";

/** @returns {string | undefined} the addon's path, if it is built and loads */
export function findAddon() {
  const outs = [
    join(ROOT, PACKAGE, "build"),
    ...BUILD_FOLDERS.map((folder) => join(folder, "llvm-bindings")),
  ];
  const out = outs.find(loads);
  return out && join(out, PRODUCT);
}

/** @param {SystemTools} system @returns {string} the addon's path */
export function ensureAddon(system) {
  const found = findAddon();
  if (found) return found;
  const own = join(ROOT, PACKAGE);
  const out = permits(own, constants.W_OK) ? join(own, "build") : join(buildFolder(), "llvm-bindings");
  build(existsSync(own) ? own : fetchSource(), out, system);
  return join(out, PRODUCT);
}

/**
 * Only a checkout has the package. As a dependency, its install script would fail `npm install scoutc` on every
 * machine that has no LLVM 14 yet.
 * @returns {string}
 */
function fetchSource() {
  const { devDependencies } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const wanted = `llvm-bindings@${devDependencies["llvm-bindings"]}`;
  const prefix = join(buildFolder(), "packages");
  announce(`installing ${wanted} with npm into ${prefix}`);
  const flags = ["--ignore-scripts", "--global=false", "--no-audit", "--no-fund", "--loglevel=error"];
  if (!attempt(["npm", "install", "--prefix", prefix, ...flags, wanted]))
    throw new SetupError(`npm could not install ${wanted}`);
  return join(prefix, PACKAGE);
}

/** @param {string} out @returns {boolean} */
function loads(out) {
  const addon = join(out, PRODUCT);
  return existsSync(addon) && ask([process.execPath, "-e", "require(process.argv[1])", addon]) !== undefined;
}

/** @param {string} source @param {string} out @param {SystemTools} system */
function build(source, out, system) {
  announce("building llvm-bindings, which takes a minute or two");
  rmSync(out, { recursive: true, force: true });
  const cmakeJs = createRequire(join(source, "index.js")).resolve("cmake-js/bin/cmake-js");
  // The package's cmake files run cmake-js, node and npm by name.
  const programs = [
    join(cmakeJs, "../../../.bin"),
    ...[process.execPath, system.cmake, system.make].map(dirname),
  ];
  const env = {
    ...process.env,
    ...localHeaders(),
    PATH: [...programs, process.env.PATH].join(delimiter),
    CC: system.cc,
    CXX: system.cxx,
    CMAKE_PREFIX_PATH: system.llvm.prefix,
    CMAKE_BUILD_PARALLEL_LEVEL: String(availableParallelism()),
  };
  // Reading LLVM's headers is most of the work, and a unity build does it twice rather than 46 times.
  const settings = [
    `LLVM_DIR=${system.llvm.cmakeFolder}`,
    "CMAKE_UNITY_BUILD=ON",
    "CMAKE_UNITY_BUILD_BATCH_SIZE=24",
  ];
  const command = [
    process.execPath,
    cmakeJs,
    "build",
    "--out",
    out,
    ...settings.map((each) => `--CD${each}`),
  ];
  if (!attempt(command, { cwd: source, env }) || !loads(out))
    throw new SetupError("llvm-bindings did not build");
}

/** Without this setting, cmake-js downloads Node's headers. @returns {Record<string, string>} */
function localHeaders() {
  const prefix = dirname(dirname(process.execPath));
  return existsSync(join(prefix, "include/node/node.h")) ? { npm_config_nodedir: prefix } : {};
}
