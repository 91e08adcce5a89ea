// The wheel: the Python package, with a release's folder as `scoutc/compiler`.
import { cpSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { filesUnder, ROOT } from "../cache.js";
import { runQuietly, SetupError } from "../commands.js";
import { HOST } from "../setup/machine.js";
import { GLIBC, PREFIX } from "./toolchain.js";

const TAG = `py3-none-manylinux_${GLIBC.replace(".", "_")}_${HOST.processor}`;

/** PyPI's limit. */
const MOST_BYTES = 100e6;

/**
 * @param {string} release its folder
 * @param {{ name: string, version: string, description: string }} manifest
 * @param {string} stage an empty folder
 * @param {string} destination the folder for the wheel
 * @returns {Promise<string>} the wheel's path
 */
export async function buildWheel(release, { name, version, description }, stage, destination) {
  const filter = (/** @type {string} */ path) => !path.endsWith("__pycache__");
  cpSync(join(ROOT, "python", name), join(stage, name), { recursive: true, filter });
  cpSync(release, join(stage, name, "compiler"), { recursive: true });

  const info = join(stage, `${name}-${version}.dist-info`);
  const licences = join(info, "licenses");
  mkdirSync(info);
  cpSync(join(release, "licences"), licences, { recursive: true });
  /** @param {string} file @param {string[]} lines */
  const write = (file, lines) => writeFileSync(join(info, file), `${lines.join("\n")}\n`);
  write("METADATA", [
    "Metadata-Version: 2.4",
    `Name: ${name}`,
    `Version: ${version}`,
    `Summary: ${description}`,
    "Classifier: Operating System :: POSIX :: Linux",
    "Classifier: Typing :: Typed",
    "Requires-Python: >=3.9",
    "Requires-Dist: numpy",
    ...filesUnder(licences, /./).map((file) => `License-File: ${relative(licences, file)}`),
    "Description-Content-Type: text/markdown",
    "",
    readFileSync(join(ROOT, "README.md"), "utf8"),
  ]);
  write("WHEEL", ["Wheel-Version: 1.0", `Generator: ${name}`, "Root-Is-Purelib: false", `Tag: ${TAG}`]);
  write("entry_points.txt", ["[console_scripts]", `${name} = ${name}.__main__:main`]);

  await runQuietly([
    join(PREFIX, "bin/python"),
    "-I",
    "-m",
    "wheel",
    "pack",
    stage,
    "--dest-dir",
    destination,
  ]);
  const wheel = join(destination, `${name}-${version}-${TAG}.whl`);
  if (statSync(wheel).size >= MOST_BYTES) throw new SetupError(`${wheel} is too large for PyPI`);
  return wheel;
}
