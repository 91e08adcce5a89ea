/** Writes the tables of the colour maps. */
import { writeFileSync } from "node:fs";
import { renderColorTables } from "./tables.ts";

for (const [path, text] of Object.entries(renderColorTables())) {
  writeFileSync(new URL(`../../${path}`, import.meta.url), text);
}
