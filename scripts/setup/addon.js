// The native part of llvm-bindings, which is built from source against this machine's LLVM.
import { constants, existsSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { availableParallelism } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { buildFolder } from "../cache.js";
import { announce, ask, attempt, permits, SetupError } from "../commands.js";

/** @import { SystemTools } from "./system-tools.js" */

const PRODUCT = "Release/llvm-bindings.node";

/** @param {SystemTools} system @returns {string} the addon's path */
export function ensureAddon(system) {
  const source = dirname(createRequire(import.meta.url).resolve("llvm-bindings/package.json"));
  const own = join(source, "build");
  const out = loads(own) || permits(source, constants.W_OK) ? own : join(buildFolder(), "llvm-bindings");
  if (!loads(out)) build(source, out, system);
  return join(out, PRODUCT);
}

/** @param {string} out @returns {boolean} */
function loads(out) {
  return ask([process.execPath, "-e", "require(process.argv[1])", join(out, PRODUCT)]) !== undefined;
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
