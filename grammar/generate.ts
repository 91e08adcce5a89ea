/** Rewrites the generated files of this folder. Run it with `npx tsx grammar/generate.ts`. */
import { writeFileSync } from "node:fs";
import { generatedFiles } from "./generator/files.ts";

for (const [path, text] of Object.entries(generatedFiles()))
  writeFileSync(new URL(path, import.meta.url), text);
