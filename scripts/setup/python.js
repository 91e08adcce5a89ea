// The Pythons that only the tests need: from the machine, or else installed.
import { join } from "node:path";
import { condaPrefix } from "../cache.js";
import { ask } from "../commands.js";
import { installWithApt } from "./apt.js";
import { ensureForTests } from "./for-tests.js";
import { CONDA_PREFIX, INSTALLERS, installWithConda } from "./system-tools.js";

/** @import { Installer } from "./for-tests.js" */
/** @import { Packages } from "./system-tools.js" */

/** Apart from the tools, whose versions these packages must not decide. */
const READERS_PREFIX = condaPrefix("readers");
const NOTEBOOKS_PREFIX = condaPrefix("notebooks");
const FRAMEWORKS_PREFIX = condaPrefix("frameworks");

/** With NumPy. @returns {string} the interpreter's path */
export function ensurePython() {
  return ensure(["numpy"], { apt: ["python3-numpy"], conda: ["python", "numpy"] }, CONDA_PREFIX, INSTALLERS);
}

/** With the packages that users open our files in. @returns {string} the interpreter's path */
export function ensureReaders() {
  const packages = {
    apt: ["python3-xarray", "python3-netcdf4", "python3-h5py", "python3-vtk9", "python3-matplotlib"],
    conda: ["python=3.11", "xarray", "netcdf4", "h5py", "vtk-base", "matplotlib-base"],
  };
  /** @type {Installer} */
  const withConda = (needs) => installWithConda(needs, READERS_PREFIX);
  return ensure(["xarray", "netCDF4", "h5py", "vtkmodules", "matplotlib"], packages, READERS_PREFIX, [
    withConda,
    installWithApt,
  ]);
}

/** With Jupyter's kernel and nbclient. @returns {string} the interpreter's path */
export function ensureNotebooks() {
  const packages = {
    apt: ["python3-numpy", "python3-nbclient", "python3-ipykernel", "python3-matplotlib"],
    conda: ["python=3.11", "numpy", "nbclient", "ipykernel", "matplotlib-base"],
  };
  /** @type {Installer} */
  const withConda = (needs) => installWithConda(needs, NOTEBOOKS_PREFIX);
  return ensure(["nbclient", "ipykernel", "matplotlib"], packages, NOTEBOOKS_PREFIX, [
    withConda,
    installWithApt,
  ]);
}

/** With PyTorch and JAX, for the CPU. @returns {string} the interpreter's path */
export function ensureFrameworks() {
  const packages = {
    apt: ["python3-torch", "python3-jax"],
    conda: ["python=3.12", "pytorch-cpu", "jax", "jaxlib=*=cpu*"],
  };
  return ensure(["torch", "jax"], packages, FRAMEWORKS_PREFIX, [
    (needs) => installWithConda(needs, FRAMEWORKS_PREFIX),
  ]);
}

/**
 * @param {string[]} modules @param {Packages} packages @param {string} prefix @param {Installer[]} installers
 * @returns {string}
 */
function ensure(modules, packages, prefix, installers) {
  return ensureForTests(modules.join(", "), () => findPython(modules, prefix), packages, installers);
}

/** @param {string[]} modules @param {string} prefix @returns {string | undefined} */
function findPython(modules, prefix) {
  const script =
    "import importlib.util, sys; all(map(importlib.util.find_spec, sys.argv[1:])) and print(sys.executable)";
  for (const python of ["python3", "/usr/bin/python3", join(prefix, "bin/python3")]) {
    const path = ask([python, "-c", script, ...modules]);
    if (path) return path;
  }
  return undefined;
}
