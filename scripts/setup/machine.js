// The machine itself, and what set-up cannot get for the user.
import { SetupError } from "../commands.js";

/** The kinds of machine that Scout runs on and compiles for, by their names in `--target`, and what others call them. */
export const PLATFORMS = {
  "x86_64-linux": {
    processor: "x86_64",
    node: "x64",
    debian: "amd64",
    ubuntuMirror: "archive.ubuntu.com/ubuntu",
    conda: "linux-64",
    ldconfig: "x86-64",
    loader: "ld-linux-x86-64.so.2",
  },
  "aarch64-linux": {
    processor: "aarch64",
    node: "arm64",
    debian: "arm64",
    ubuntuMirror: "ports.ubuntu.com/ubuntu-ports",
    conda: "linux-aarch64",
    ldconfig: "AArch64",
    loader: "ld-linux-aarch64.so.1",
  },
};

/** @typedef {(typeof PLATFORMS)[keyof typeof PLATFORMS]} Platform */

const own = Object.values(PLATFORMS).find(({ node }) => node === process.arch);

export const IS_SUPPORTED = process.platform === "linux" && own !== undefined;
export const SUPPORTED = "Linux on x86-64 or 64-bit Arm";

/** This machine's, if it is supported. */
export const HOST = own ?? PLATFORMS["x86_64-linux"];

export const NODE_ADVICE = "get it from https://nodejs.org, or with `conda install -c conda-forge nodejs`";

/** @returns {boolean} */
export function hasNewNode() {
  return parseInt(process.versions.node) >= 20;
}

export function checkMachine() {
  if (!IS_SUPPORTED) throw new SetupError(`Scout needs ${SUPPORTED}`);
  if (!hasNewNode())
    throw new SetupError(
      `Scout needs Node.js 20 or later, and this is ${process.versions.node}: ${NODE_ADVICE}`,
    );
}
