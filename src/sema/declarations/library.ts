/** The built-in library, which is written in Scout. A file is parsed, and a function checked, only when it is needed. */
import { hasErrors } from "../../diagnostics/diagnostic.ts";
import { describeSpan, type SourceFile } from "../../diagnostics/span.ts";
import { parseOnce } from "../../parser/parse.ts";
import type { Namespace } from "../context.ts";
import { plainVersion } from "./functions.ts";
import type { FunctionDefinition } from "../program.ts";
import { addItem, findFunction, newNamespace } from "./top-level.ts";
import { reachableFrom } from "./callers.ts";

/** In the library, only top-level declarations start at the margin. */
const DECLARED_NAME = /^(?:const )?(?:\w+ )?(\w+) ?[([={;]|^typedef \w+ (\w+)/gm;

export function openLibrary(files: readonly SourceFile[]): Namespace {
  const homes = new Map<string, SourceFile>();
  for (const file of files)
    for (const match of file.text.matchAll(DECLARED_NAME)) homes.set(match[1] ?? match[2], file);
  const parsed = new Set<SourceFile>();
  const load = (name: string): void => {
    const file = homes.get(name);
    if (!file || parsed.has(file)) return;
    parsed.add(file);
    const { tree, diagnostics } = parseOnce(file);
    library.diagnostics.push(...diagnostics);
    for (const item of tree.items) if (item.kind !== "import") addItem(library, item);
  };
  const library = newNamespace({ fuse: false, load });
  return library;
}

/** Undefined if the library has no such function. An error in the library is the compiler's own. */
export function findLibraryFunction(namespace: Namespace, name: string): FunctionDefinition {
  const library = namespace.library ?? namespace;
  const entry = findFunction(library, name);
  const instance = entry && plainVersion(entry);
  if (!instance) throw new Error(`the built-in library has no function ${name}`);
  const reporters = [library, ...reachableFrom([instance])];
  const faulty = reporters.find(({ diagnostics }) => hasErrors(diagnostics));
  const error = faulty?.diagnostics.find(({ severity }) => severity === "error");
  if (error)
    throw new Error(`the built-in library has an error at ${describeSpan(error.span)}: ${error.message}`);
  return instance.definition;
}
