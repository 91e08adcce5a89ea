// A release has a folder `prebuilt`, with its tools and all that a checkout builds on first use.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** @import { Tools } from "../src/driver/installation.ts" */

/** @param {string} root of a release */
export function prebuiltIn(root) {
  const folder = join(root, "prebuilt");
  /** @type {Tools} */
  const tools = {
    llvm: join(folder, "bin"),
    cc: join(folder, "bin/cc"),
    addon: join(folder, "lib/llvm-bindings.node"),
    libraries: { flags: [], archives: [] },
    sharedLibraries: { flags: [], folder: "" },
  };
  return {
    folder,
    tools,
    bundle: join(folder, "compiler.cjs"),
    editorBundle: join(folder, "editor-commands.cjs"),
    runtimeLibrary: join(folder, "libscout.a"),
    schema: join(folder, "schema"),
  };
}

const own = prebuiltIn(dirname(dirname(fileURLToPath(import.meta.url))));

/** Nothing, unless this copy is a release. */
export const PREBUILT = existsSync(own.folder) ? own : undefined;
