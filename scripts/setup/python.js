// Python with NumPy, which only the tests need: from the machine, or else apt, or else conda-forge.
import { join } from "node:path";
import { ask, SetupError } from "../commands.js";
import { CONDA_PREFIX, INSTALLERS } from "./system-tools.js";

const PACKAGES = { apt: ["python3-numpy"], conda: ["python", "numpy"] };

/** @returns {string} the interpreter's path */
export function ensurePython() {
  let python = findPython();
  for (const install of INSTALLERS) {
    if (!python) install([PACKAGES]);
    python ??= findPython();
  }
  if (python) return python;
  throw new SetupError(`cannot find or install NumPy; try: sudo apt-get install ${PACKAGES.apt.join(" ")}`);
}

/** @returns {string | undefined} */
function findPython() {
  for (const python of ["python3", "/usr/bin/python3", join(CONDA_PREFIX, "bin/python3")]) {
    const path = ask([python, "-c", "import numpy, sys; print(sys.executable)"]);
    if (path) return path;
  }
  return undefined;
}
