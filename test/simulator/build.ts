// Compiles kernels for the host, into the shared library that the simulated driver loads in place of their PTX.
import { createHash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Installation, Tools } from "../../src/driver/installation.ts";
import type { ExtraGpu } from "../../src/driver/options.ts";
import { writeOutput } from "../../src/driver/output.ts";
import { type CommandWords, withWorkshop } from "../../src/driver/toolchain/workshop.ts";
import { modulesFolder } from "./modules-folder.js";
import { EXPORTED_SYMBOLS, SIMULATED } from "./platform.ts";

/**
 * With SSE alone, and unoptimised, every aligned vector access is a `movaps`, which faults as a GPU does where
 * its address is not aligned.
 */
const LLC = ["-O0", "-mcpu=x86-64-v2", "-fp-contract=off", "-relocation-model=pic", "-filetype=obj"];

export function simulatedGpu({ tools }: Installation): ExtraGpu {
  return {
    platform: SIMULATED,
    async build(llvm, ptx) {
      const library = await compileForHost(llvm, tools);
      const text = (await ptx) || standInForPtx(llvm);
      mkdirSync(modulesFolder(), { recursive: true, mode: 0o700 });
      writeOutput(join(modulesFolder(), moduleName(text)), library, 0o755);
      return text;
    },
  };
}

/** The simulated driver finds a build by its PTX, so one that has none holds this instead. */
export function standInForPtx(llvm: string): string {
  return createHash("sha256").update(llvm).digest("hex");
}

/** The commands that make `simulated.so` of `simulated.ll`, one after another. */
export function hostBuildCommands({ llvm, cc }: Tools, passes = "default<O1>"): CommandWords[] {
  const opt = [`-passes=internalize,${passes}`, `-internalize-public-api-list=${EXPORTED_SYMBOLS.join(",")}`];
  return [
    [join(llvm, "opt"), ...opt, "simulated.ll", "-o", "simulated.bc"],
    [join(llvm, "llc"), ...LLC, "simulated.bc", "-o", "simulated.o"],
    [cc, "-shared", "-Wl,-z,defs", "simulated.o", "-lm", "-o", "simulated.so"],
  ];
}

function compileForHost(llvm: string, tools: Tools): Promise<Buffer> {
  return withWorkshop(async (workshop) => {
    workshop.write("simulated.ll", llvm);
    for (const command of hostBuildCommands(tools)) await workshop.run(command);
    return workshop.read("simulated.so");
  });
}

/** The text's length and FNV-1a hash, as in libcuda/modules.c. */
export function moduleName(ptx: string): string {
  const bytes = Buffer.from(ptx);
  const hash = bytes.reduce((sofar, byte) => Math.imul(sofar ^ byte, 16777619), 2166136261);
  return `${bytes.length}-${hash >>> 0}.so`;
}
