// Compiles a folder of C, redoing only the files that have changed.
import { existsSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join, relative } from "node:path";
import { cached, filesUnder, ROOT, stamp } from "./cache.js";
import { ask, runQuietly } from "./commands.js";
import { schemaFolder } from "./schema-header.js";

/** A header in another folder of the runtime is named from here. */
export const RUNTIME = join(ROOT, "src/runtime");

const C_FLAGS = [
  ...["-std=gnu11", "-D_GNU_SOURCE=", "-O2", "-fPIC", "-pthread", "-ffp-contract=off", "-fsigned-char"],
  ...["-ffunction-sections", "-fdata-sections", "-Wall", "-Wextra", "-Werror", `-iquote${RUNTIME}`],
];

/**
 * @param {string} name of the product
 * @param {string} folder from the project's root
 * @param {string} cc
 * @param {(objects: string[], path: string) => Promise<void>} combine makes the product of the object files
 * @param {readonly string[]} [flags] for the compiler, besides the usual ones
 * @param {readonly string[]} [inputs] on which it depends, besides the folder
 * @returns {Promise<string>} the product's path
 */
export async function buildCLibrary(name, folder, cc, combine, flags = [], inputs = []) {
  const compiler = [cc, ...C_FLAGS, ...flags];
  const schema = await schemaFolder();
  // The folder `mpi` needs an MPI's headers, so it is a library of its own.
  const files = filesUnder(join(ROOT, folder), /\.(c|h|inc)$/).filter(
    (file) => !file.startsWith(join(ROOT, folder, "mpi/")),
  );
  return cached(name, [...compiler, ...inputs, schema, ...files.map(stamp)], async (path) => {
    const waiting = files.filter((file) => file.endsWith(".c"));
    /** @type {string[]} */
    const objects = [];
    const work = async () => {
      for (let file; (file = waiting.pop());) objects.push(await compileObject(compiler, schema, file));
    };
    await Promise.all(Array.from({ length: availableParallelism() }, work));
    await combine(objects.sort(), path);
  });
}

/** @param {string[]} compiler @param {string} schema its folder @param {string} file @returns {Promise<string>} */
function compileObject(compiler, schema, file) {
  const name = join("objects", relative(ROOT, file).replace(/\.c$/, ".o"));
  const texts = [file, join(schema, "schema.h")].reduce(
    (known, each) => textsWithIncludes(each, known),
    new Map(),
  );
  return cached(name, [...compiler, ...texts.values()], (path) =>
    runQuietly([...compiler, ...leniency(compiler[0]), `-iquote${schema}`, "-c", file, "-o", path]),
  );
}

/** @type {Map<string, string | undefined>} */
const versions = new Map();

/**
 * Warnings are errors only with GCC 12, which the project is checked with. Another compiler's must not stop set-up.
 * @param {string} cc @returns {string[]}
 */
function leniency(cc) {
  if (!versions.has(cc)) versions.set(cc, ask([cc, "-dumpversion"]));
  return versions.get(cc) === "12" ? [] : ["-Wno-error"];
}

/** @param {string} file @param {Map<string, string>} texts @returns {Map<string, string>} */
function textsWithIncludes(file, texts) {
  if (texts.has(file) || !existsSync(file)) return texts;
  const text = readFileSync(file, "utf8");
  texts.set(file, text);
  for (const [, header] of text.matchAll(/^\s*#\s*include\s*"(.+?)"/gm)) {
    for (const folder of [dirname(file), RUNTIME]) textsWithIncludes(join(folder, header), texts);
  }
  return texts;
}
