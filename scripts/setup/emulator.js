// What only the tests need to run Arm programs: qemu-user, and the shared libraries of an Arm machine.
import { cached } from "../cache.js";
import { findProgram, SetupError } from "../commands.js";
import { installWithApt } from "./apt.js";
import { PLATFORMS } from "./machine.js";
import { PACKAGES } from "./system-tools.js";
import { unpackPackages } from "./unpack.js";

/** @returns {string} its path */
export function ensureQemu() {
  const find = () => findProgram(["qemu-aarch64", "qemu-aarch64-static"]);
  if (!find()) installWithApt([{ apt: ["qemu-user"], conda: [] }]);
  const qemu = find();
  if (qemu) return qemu;
  throw new SetupError("cannot find or install qemu-aarch64: run `sudo apt-get install qemu-user`");
}

/** @returns {Promise<string>} a root folder with libc, netCDF-C, HDF5 and libzip */
export function ensureArmLibraries() {
  const wanted = PACKAGES.sharedLibraries.apt;
  return cached("aarch64-linux-root", wanted, (folder) =>
    unpackPackages(PLATFORMS["aarch64-linux"], wanted, (name) => /^(lib|zlib)(?!.*-dev$)/.test(name), folder),
  );
}
