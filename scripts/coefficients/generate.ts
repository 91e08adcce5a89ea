/** Writes the math library's constants and polynomials. */
import { writeFileSync } from "node:fs";
import { renderGeneratedFiles } from "./render.ts";

for (const [name, text] of Object.entries(renderGeneratedFiles())) {
  writeFileSync(new URL(`../../src/runtime/library/${name}`, import.meta.url), text);
}
