/** Finds the files that import a file, whether or not an editor has them open. */
import { readdir, stat } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { parseMended } from "../../parser/parse.ts";
import { realPath } from "../sources.ts";
import { Text } from "./text.ts";
import { pathOf, type Texts } from "./texts.ts";

const importsOfText = new WeakMap<Text, readonly string[]>();

/** The sources in the editor's folders and, for a text outside them all, those next to it. */
async function sourcesAround(text: Text, { folders }: Texts): Promise<string[]> {
  const [paths, visited] = [[] as string[], new Set<string | undefined>()];
  const visit = async (folder: string, descends: boolean): Promise<void> => {
    const real = realPath(folder);
    if (visited.has(real)) return;
    visited.add(real);
    for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
      if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
      const path = join(folder, entry.name);
      const kind = entry.isSymbolicLink() ? await stat(path).catch(() => undefined) : entry;
      if (kind?.isFile() && /\.scout$/i.test(path)) paths.push(path);
      if (kind?.isDirectory() && descends) await visit(path, true);
    }
  };
  for (const folder of folders) await visit(folder, true);
  const isInside = folders.some((folder) => !relative(folder, text.file.path).startsWith("../"));
  if (!isInside && pathOf(text.uri)) await visit(dirname(text.file.path), false);
  return paths;
}

/** The result gives those of the open texts and of the sources around `asker` that import a text, directly or not. */
export async function findImporters(asker: Text, texts: Texts): Promise<(target: Text) => Text[]> {
  const paths = await sourcesAround(asker, texts);
  const candidates = new Map<string, Text>();
  for (const text of [...texts.open(), ...paths.map((path) => texts.read(path))])
    if (text instanceof Text && !candidates.has(text.identity)) candidates.set(text.identity, text);
  const importers = new Map<string, Text[]>();
  // The map grows as imports lead out of the folders.
  for (const text of candidates.values())
    for (const written of importsOf(text)) {
      const imported = texts.readImport(text.file.path, written);
      if (!(imported instanceof Text)) continue;
      importers.set(imported.identity, [...(importers.get(imported.identity) ?? []), text]);
      if (!candidates.has(imported.identity)) candidates.set(imported.identity, imported);
    }
  return (target) => {
    const reached = new Map([[target.identity, target]]);
    for (const identity of reached.keys())
      for (const importer of importers.get(identity) ?? []) reached.set(importer.identity, importer);
    return [...reached.values()].slice(1);
  };
}

function importsOf(text: Text): readonly string[] {
  let paths = importsOfText.get(text);
  if (!paths) {
    const items = text.file.text.includes("import") ? parseMended(text.file).items : [];
    paths = items.flatMap((item) => (item.kind === "import" ? item.path : []));
    importsOfText.set(text, paths);
  }
  return paths;
}
