// The real OpenCL driver that the tests use.
import { join } from "node:path";
import { ensurePocl } from "../../scripts/setup/opencl.js";
import type { Environment } from "../support/processes.ts";

/** PoCL, unless `SCOUT_DEVICE` asks for one of the machine's devices. The driver's cache goes into `cacheFolder` too. */
export function openClVariables(cacheFolder: string): Environment {
  const { SCOUT_DEVICE } = process.env;
  const device = SCOUT_DEVICE?.startsWith("opencl")
    ? { SCOUT_DEVICE }
    : { ...ensurePocl(), SCOUT_DEVICE: "opencl" };
  return {
    ...device,
    XDG_CACHE_HOME: cacheFolder,
    POCL_CACHE_DIR: join(cacheFolder, "pocl"),
    SCOUT_TUNE: "0",
  };
}
