/** Analyses source text in which `‸` marks the cursor. */
import { locate, type SourceFile, type Span } from "../../src/diagnostics/span.ts";
import { analyse, type Analysis } from "../../src/editor/analysis.ts";
import type { Edit } from "../../src/editor/answers.ts";
import { LIBRARY } from "../sema/checking.ts";

export interface Opened {
  readonly analysis: Analysis;
  readonly file: SourceFile;
  readonly offset: number;
}

export function open(marked: string, others: Record<string, string> = {}): Opened {
  const file = { path: "test.scout", text: marked.replace("‸", "") };
  const files = [file, ...Object.entries(others).map(([path, text]) => ({ path, text }))];
  const analysis = analyse(file, {
    library: LIBRARY,
    readImport: (_, path) => files.find((each) => each.path === path) ?? { problem: "no such file" },
  });
  return { analysis, file, offset: marked.indexOf("‸") };
}

export function applied(file: SourceFile, edits: readonly Edit[]): string {
  return edits
    .filter(({ span }) => span.file === file)
    .reduceRight(
      (text, edit) => text.slice(0, edit.span.start) + edit.text + text.slice(edit.span.end),
      file.text,
    );
}

export function placeOf(span: Span | undefined): string | undefined {
  return span && `${span.file.path}:${locate(span.file, span.start).line}`;
}

/** The statements stand last in a `main` that has the usual names. */
export function inMain(statements: string, end = "\n}"): string {
  return `struct State { double rho; float2 m; };
const N = 8;
// Twice the value.
float twice(float x, int times = 2) { return times * x; }
void main() {
  uniform grid G[N, N], Cube[N, N, N];
  float@cell G u;
  State@cell G q;
  float3@cell G wind, many[4];
  float@cell Cube box;
  State s;
  ${statements}${end}`;
}
