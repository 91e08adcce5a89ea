import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";

/** Where the compiler leaves the host builds of kernels, and the simulated driver finds them. @returns {string} */
export function modulesFolder() {
  return process.env.SCOUT_SIM_MODULES ?? join(tmpdir(), `scoutc-simulator-${userInfo().uid}`);
}
