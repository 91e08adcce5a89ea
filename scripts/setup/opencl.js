// What only the tests need for OpenCL: PoCL, which is a driver for the CPU, and a clang that knows AMD's gfx942.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { condaPrefix } from "../cache.js";
import { ask, findProgram } from "../commands.js";
import { aptThenConda, ensureForTests } from "./for-tests.js";

/** Apart from the tools, since each brings an LLVM of its own. */
const POCL_PREFIX = condaPrefix("pocl");
const CLANG_PREFIX = condaPrefix("clang");

/** @returns {Record<string, string>} the variables with which a program finds PoCL, and no other driver */
export function ensurePocl() {
  const packages = { apt: ["pocl-opencl-icd", "ocl-icd-libopencl1"], conda: ["pocl-cpu", "ocl-icd"] };
  return ensureForTests("PoCL", findPocl, packages, aptThenConda(POCL_PREFIX));
}

/** @returns {Record<string, string> | undefined} */
function findPocl() {
  const [machines, condas] = ["/", POCL_PREFIX].map((root) => join(root, "etc/OpenCL/vendors/pocl.icd"));
  if (existsSync(machines)) return { OCL_ICD_VENDORS: machines };
  if (!existsSync(condas)) return undefined;
  /** @param {string} name @param {string} folder */
  const adding = (name, folder) =>
    [process.env[name], join(POCL_PREFIX, folder)].filter(Boolean).join(delimiter);
  return {
    OCL_ICD_VENDORS: condas,
    PATH: adding("PATH", "bin"),
    LD_LIBRARY_PATH: adding("LD_LIBRARY_PATH", "lib"),
  };
}

/** @returns {string} its path */
export function ensureClangForAmd() {
  /** @param {string | undefined} clang */
  const knowsAmd = (clang) =>
    clang &&
    ask([clang, "--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", "-E", "-xc", "/dev/null"]);
  const find = () =>
    ["clang-19", "clang"]
      .map((name) => findProgram([name], [join(CLANG_PREFIX, "bin")]))
      .find((clang) => knowsAmd(clang) !== undefined);
  return ensureForTests(
    "clang 17 or later",
    find,
    { apt: ["clang-19"], conda: ["clang=19"] },
    aptThenConda(CLANG_PREFIX),
  );
}
