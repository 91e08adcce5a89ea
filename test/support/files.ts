import { readdirSync } from "node:fs";
import { join } from "node:path";

export const ROOT = join(import.meta.dirname, "../..");
export const SCOUTC = join(ROOT, "bin/scoutc");
export const SIMULATOR = join(ROOT, "test/simulator");

/** The programs in a folder and below it, as paths from that folder. */
export function programsUnder(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".scout"))
    .sort();
}
