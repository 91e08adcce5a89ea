// One JavaScript file for the whole compiler, which loads several times faster than its hundreds of modules.
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { cached, filesUnder, ROOT, stamp } from "./cache.js";
import { SetupError } from "./commands.js";
import { PREBUILT } from "./prebuilt.js";
import { ensureNodePackages, hasNodePackages } from "./setup/node-packages.js";

export const EDITOR_COMMANDS = "src/driver/editor-commands.ts";

/**
 * @param {string} entry a TypeScript file, from the project's root
 * @param {string} addon the native part of llvm-bindings
 * @returns {Promise<string>} the bundle's path
 */
export async function bundle(entry, addon) {
  if (PREBUILT) return PREBUILT.bundle;
  const name = `${dirname(entry).replaceAll("/", "-")}.cjs`;
  return cached(name, [addon, ...stampsFor(entry)], async (path) => {
    await buildBundle(entry, addon, path);
  });
}

/** `scoutc lsp` and `scoutc fmt`, which need nothing but npm's packages. @returns {Promise<string>} the bundle's path */
export async function bundleEditorCommands() {
  if (PREBUILT) return PREBUILT.editorBundle;
  return cached("editor-commands.cjs", stampsFor(EDITOR_COMMANDS), async (path) => {
    if (!hasNodePackages({ withDev: false })) ensureNodePackages();
    await buildBundle(EDITOR_COMMANDS, undefined, path);
  });
}

/** @param {string} entry @returns {string[]} */
function stampsFor(entry) {
  const sources = ["src", dirname(entry)].flatMap((folder) => filesUnder(join(ROOT, folder), /\.(ts|ll)$/));
  const settings = [
    fileURLToPath(import.meta.url),
    join(ROOT, "package.json"),
    join(ROOT, "package-lock.json"),
  ];
  return [...sources, ...settings].map(stamp);
}

/**
 * @param {string} entry
 * @param {string | undefined} addon as the bundle is to `require` it. Without one, nothing may import llvm-bindings.
 * @param {string} outfile
 * @returns {Promise<string[]>} the files that went into it
 */
export async function buildBundle(entry, addon, outfile) {
  const esbuild = await import("esbuild");
  try {
    const { metafile } = await esbuild.build({
      absWorkingDir: ROOT,
      entryPoints: [entry],
      outfile,
      bundle: true,
      platform: "node",
      format: "cjs",
      target: "node20",
      plugins: [
        {
          name: "addon",
          setup: (build) =>
            build.onResolve({ filter: /^llvm-bindings$/ }, ({ importer }) =>
              addon
                ? { path: addon, external: true }
                : { errors: [{ text: `${entry} must not reach ${importer}, which loads LLVM` }] },
            ),
        },
      ],
      metafile: true,
      logLevel: "silent",
    });
    return Object.keys(metafile.inputs);
  } catch (error) {
    throw new SetupError(
      `the compiler's sources do not build: ${error instanceof Error ? error.message : error}`,
    );
  }
}
