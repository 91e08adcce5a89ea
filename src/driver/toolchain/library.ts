/** The files of `--library`. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { entries, header, symbolsOf } from "../../bindings/c.ts";
import type { Library } from "../../bindings/library.ts";
import { nodeModule, nodeTypes } from "../../bindings/node.ts";
import { PYTHON_SUPPORT, pythonModule } from "../../bindings/python.ts";
import { SHARED } from "./linking.ts";
import type { Installation } from "../installation.ts";
import type { Workshop } from "./workshop.ts";

/** By name. */
export type LibraryFiles = ReadonlyMap<string, Uint8Array | string>;

/** Links the program and the runtime with these further arguments, which come first. */
export type Link = (output: string, ...words: string[]) => Promise<Uint8Array>;

const NODE_ENTRY = "napi_register_module_v1";

export async function assembleLibrary(
  library: Library,
  link: Link,
  workshop: Workshop,
  { root }: Installation,
): Promise<LibraryFiles> {
  const { name } = library;
  const showingOnly = (script: string, symbols: readonly string[]): string => {
    workshop.write(script, `{ global: ${symbols.map((symbol) => `"${symbol}"`).join("; ")}; local: *; };\n`);
    return `-Wl,--version-script=${script}`;
  };
  const support = (file: string): string => readFileSync(join(root, "src/bindings", file), "utf8");

  workshop.write("entries.c", entries(library));
  const forC = ["-fPIC", "entries.c", `-Wl,-soname,lib${name}.so`, "-Wl,-z,defs"];
  // The addon is whole in itself: by name, it could be given another library's `.so`.
  const [shared, addon] = await Promise.all([
    link("library.so", ...SHARED, ...forC, showingOnly("c.map", symbolsOf(library))),
    link("addon.node", ...SHARED, `-Wl,-u,${NODE_ENTRY}`, showingOnly("node.map", [NODE_ENTRY])),
  ]);
  return new Map<string, Uint8Array | string>([
    [`lib${name}.so`, shared],
    [`lib${name}.node`, addon],
    [`${name}.h`, header(library)],
    [`${name}.py`, pythonModule(library, PYTHON_SUPPORT.map(support))],
    [`${name}.cjs`, nodeModule(library, support("support.cjs"))],
    [`${name}.d.cts`, nodeTypes(library)],
  ]);
}
