import { readFileSync } from "node:fs";
import { build, type BuildOptions, type Executable } from "../support/scout.ts";

function textOf(name: string): string {
  return readFileSync(new URL(`programs/${name}.scout`, import.meta.url), "utf8");
}

/** Its errors name `test.scout`. */
export function buildProgram(name: string, options: BuildOptions = {}): Promise<Executable> {
  return build(textOf(name), options);
}

/** The number of the first line that holds these words. */
export function lineOf(name: string, words: string): number {
  return textOf(name).split(words)[0].split("\n").length;
}
