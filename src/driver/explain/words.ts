/** The phrases that the parts of `--explain` share. */
import { listed } from "../../diagnostics/phrases.ts";
import { locate, type Span } from "../../diagnostics/span.ts";

export function lineOf({ file, start }: Span): number {
  return locate(file, start).line;
}

export function placeOf(span: Span): string {
  return `${span.file.path}:${lineOf(span)}`;
}

/** Four or more in a row are a range. */
export function linesOf(things: readonly { readonly span: Span }[]): string {
  const lines = [...new Set(things.map(({ span }) => lineOf(span)))].sort((a, b) => a - b);
  const runs: number[][] = [];
  for (const line of lines) {
    if (runs.at(-1)?.at(-1) === line - 1) runs.at(-1)!.push(line);
    else runs.push([line]);
  }
  const items = runs.flatMap<string | number>((run) => (run.length > 3 ? `${run[0]} to ${run.at(-1)}` : run));
  return `${lines.length > 1 ? "lines" : "line"} ${listed(items)}`;
}

/** To two digits, or to the nearest whole number if that is finer. */
export function rounded(number: number): number {
  return number >= 10 ? Math.round(number) : Number(number.toPrecision(2));
}

export function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}
