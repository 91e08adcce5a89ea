// One JavaScript file for the whole compiler, which loads several times faster than its hundreds of modules.
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { cached, filesUnder, ROOT, stamp } from "./cache.js";
import { SetupError } from "./commands.js";

/**
 * @param {string} entry a TypeScript file, from the project's root
 * @param {string} addon the native part of llvm-bindings
 * @returns {Promise<string>} the bundle's path
 */
export function bundle(entry, addon) {
  const sources = ["src", dirname(entry)].flatMap((folder) => filesUnder(join(ROOT, folder), /\.(ts|ll)$/));
  const settings = [
    fileURLToPath(import.meta.url),
    join(ROOT, "package.json"),
    join(ROOT, "package-lock.json"),
  ];
  const name = `${dirname(entry).replaceAll("/", "-")}.cjs`;
  return cached(name, [addon, ...[...sources, ...settings].map(stamp)], (path) => build(entry, addon, path));
}

/** @param {string} entry @param {string} addon @param {string} outfile */
async function build(entry, addon, outfile) {
  const esbuild = await import("esbuild");
  try {
    await esbuild.build({
      absWorkingDir: ROOT,
      entryPoints: [entry],
      outfile,
      bundle: true,
      platform: "node",
      format: "cjs",
      target: "node20",
      alias: { "llvm-bindings": addon },
      external: [addon],
      logLevel: "silent",
    });
  } catch (error) {
    throw new SetupError(
      `the compiler's sources do not build: ${error instanceof Error ? error.message : error}`,
    );
  }
}
