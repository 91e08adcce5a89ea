// Builds the stand-in for NVIDIA's driver.
import { mkdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { buildCLibrary } from "../../scripts/c-library.js";
import { runQuietly } from "../../scripts/commands.js";
import { modulesFolder } from "./modules-folder.js";

/** The variables that make a program run on the simulated GPU. @param {string} cc */
export async function simulatorEnvironment(cc) {
  const folder = await buildCLibrary("libcuda", "test/simulator/libcuda", cc, (objects, path) => {
    mkdirSync(path);
    return runQuietly([
      cc,
      "-shared",
      "-Wl,-Bsymbolic",
      ...objects,
      "-ldl",
      "-o",
      join(path, "libcuda.so.1"),
    ]);
  });
  return {
    LD_LIBRARY_PATH: [folder, process.env.LD_LIBRARY_PATH].filter(Boolean).join(delimiter),
    SCOUT_DEVICE: "gpu",
    SCOUT_SIM_MODULES: modulesFolder(),
  };
}
