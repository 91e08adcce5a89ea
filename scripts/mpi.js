// Open MPI, which is installed when `--mpi` first needs it, and libscout-mpi.a, the part of the runtime that uses it.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { buildCLibrary } from "./c-library.js";
import { ask, findProgram, runQuietly, SetupError } from "./commands.js";
import { CONDA_PREFIX, INSTALLERS } from "./setup/system-tools.js";

/** @import { Mpi, Tools } from "../src/driver/installation.ts" */

const PACKAGES = { apt: ["libopenmpi-dev", "openmpi-bin"], conda: ["openmpi"] };

/** @returns {{ launcher: string, includes: string[], folders: string[] } | undefined} */
function findOpenMpi() {
  const wrapper = findProgram(["mpicc"], [join(CONDA_PREFIX, "bin")]);
  if (!wrapper) return undefined;
  const [includes, folders] = ["incdirs", "libdirs"].map((what) =>
    ask([wrapper, `--showme:${what}`])?.split(" "),
  );
  if (!folders || !includes?.some((folder) => existsSync(join(folder, "mpi.h")))) return undefined;
  return { launcher: join(dirname(wrapper), "mpirun"), includes, folders };
}

/**
 * @param {Tools} tools
 * @param {string} runtime the path of libscout.a, whose name changes with the headers that this library shares
 * @returns {Promise<Mpi>}
 */
export async function prepareMpi({ llvm, cc }, runtime) {
  let found = findOpenMpi();
  for (const install of INSTALLERS) {
    if (found) break;
    install([PACKAGES]);
    found = findOpenMpi();
  }
  if (!found) {
    throw new SetupError(
      "--mpi needs Open MPI, with its mpicc on the PATH\n" +
        `  with apt: sudo apt-get install ${PACKAGES.apt.join(" ")}\n` +
        "  without: put micromamba, mamba or conda on the PATH, and run this again",
    );
  }
  const archive = await buildCLibrary(
    "libscout-mpi.a",
    "src/runtime/mpi",
    cc,
    (objects, path) => runQuietly([join(llvm, "llvm-ar"), "qcs", path, ...objects]),
    found.includes.map((folder) => `-idirafter${folder}`),
    [runtime],
  );
  const search = found.folders.flatMap((folder) => [`-L${folder}`, `-Wl,-rpath,${folder}`]);
  return { launcher: found.launcher, linkWords: [archive, ...search, "-lmpi"] };
}
