// What the compiler needs from the machine, set up on first use and remembered afterwards.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { buildFolder, cached, EXECUTABLES, filesUnder, ROOT, stamp } from "./cache.js";
import { attempt, findProgram, SetupError } from "./commands.js";
import { PREBUILT } from "./prebuilt.js";
import { buildRuntimeLibrary } from "./runtime-library.js";
import { checkMachine } from "./setup/machine.js";

/** @import { Installation, Tools } from "../src/driver/installation.ts" */

/** @returns {Promise<Installation>} */
export async function prepareInstallation() {
  checkMachine();
  const tools = PREBUILT?.tools ?? (await rememberedTools());
  const runtimeLibrary = async () => PREBUILT?.runtimeLibrary ?? buildRuntimeLibrary(tools);
  return {
    root: ROOT,
    tools,
    machineCc: PREBUILT && findProgram(["cc", "gcc", "clang"]),
    executables: EXECUTABLES,
    stamp: () => stampOfCompiler(tools),
    runtimeLibrary,
    mpi: async () => (await import("./mpi.js")).prepareMpi(tools, await runtimeLibrary()),
    async cross(machine) {
      const foreign = await (await import("./setup/cross-tools.js")).ensureCrossTools(tools, machine);
      return { tools: foreign, runtimeLibrary: () => buildRuntimeLibrary(foreign) };
    },
  };
}

/** @param {Tools} tools @returns {string} */
function stampOfCompiler(tools) {
  const own = ["src", "scripts"].flatMap((folder) => filesUnder(join(ROOT, folder), /./));
  const others = [PREBUILT?.bundle ?? join(ROOT, "package-lock.json"), join(tools.llvm, "llc"), tools.cc];
  return [JSON.stringify(tools), ...[...own, ...others].map(stamp)].join("\n");
}

/** @returns {Promise<Tools>} */
async function rememberedTools() {
  const inputs = [join(ROOT, "package-lock.json"), ...filesUnder(join(ROOT, "scripts/setup"), /./)].map(
    stamp,
  );
  inputs.push(process.env.SCOUT_LLVM ?? "");
  const record = await cached("tools.json", inputs, setUp);
  /** @type {Tools} */
  const tools = JSON.parse(readFileSync(record, "utf8"));
  const needed = [join(tools.llvm, "llc"), tools.cc, tools.addon, ...tools.libraries.archives];
  if (needed.every((path) => existsSync(path))) return tools;
  try {
    rmSync(record, { force: true });
  } catch {
    throw new SetupError(`the tools that ${record} names are gone; run scoutc once as that file's owner`);
  }
  return JSON.parse(readFileSync(await cached("tools.json", inputs, setUp), "utf8"));
}

/** Package managers cannot run twice at once, so set-up holds a lock. @param {string} record */
async function setUp(record) {
  const flock = findProgram(["flock"]);
  const lock = flock ? [flock, join(buildFolder(), "setup.lock")] : [];
  if (!attempt([...lock, process.execPath, join(ROOT, "scripts/setup/main.js"), record])) {
    throw new SetupError((existsSync(record) && readFileSync(record, "utf8")) || "set-up did not finish");
  }
}
