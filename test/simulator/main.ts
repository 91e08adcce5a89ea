import type { Installation } from "../../src/driver/installation.ts";
import { main as compilerMain } from "../../src/driver/main.ts";
import { simulatedGpu } from "./build.ts";

export function main(commandLine: readonly string[], installation: Installation): Promise<number> {
  return compilerMain(commandLine, installation, simulatedGpu(installation));
}
