/** Runs the checker on source text. */
import { readdirSync, readFileSync } from "node:fs";
import { renderDiagnostic } from "../../src/diagnostics/render.ts";
import type { SourceFile } from "../../src/diagnostics/span.ts";
import { check, type CheckResult } from "../../src/sema/check.ts";
import type { Program } from "../../src/sema/program.ts";

const LIBRARY_FOLDER = new URL("../../src/runtime/library/", import.meta.url);

export const LIBRARY: readonly SourceFile[] = readdirSync(LIBRARY_FOLDER)
  .filter((name) => name.endsWith(".scout"))
  .map((path) => ({ path, text: readFileSync(new URL(path, LIBRARY_FOLDER), "utf8") }));

export interface Settings {
  readonly fuse?: boolean;
  readonly defines?: Record<string, string>;
  readonly files?: Record<string, string>;
  readonly library?: readonly SourceFile[];
}

export function checkText(text: string, settings: Settings = {}): CheckResult {
  const entry = { path: "test.scout", text };
  const others = Object.entries(settings.files ?? {}).map(([path, text]) => ({ path, text }));
  return check(entry, {
    fuse: settings.fuse ?? true,
    defines: new Map(Object.entries(settings.defines ?? {})),
    library: settings.library ?? LIBRARY,
    readImport: (_, path) =>
      [entry, ...others].find((file) => file.path === path) ?? { problem: "no such file" },
  });
}

export function rendered({ diagnostics }: CheckResult): string {
  return diagnostics.map((diagnostic) => renderDiagnostic(diagnostic, { color: false })).join("\n");
}

/** The typed program, which must have no error and no warning. */
export function programOf(text: string, settings: Settings = {}): Program {
  const result = checkText(text, settings);
  if (!result.program || result.diagnostics.length > 0)
    throw new Error(rendered(result) + result.usageErrors.join("\n"));
  return result.program;
}

/** A program whose `main` has the usual names and then the statements, which are on the last line but one. */
export function inMain(statements: string, topLevel = ""): string {
  return `${topLevel}
void main(int n, unsigned w, long l, byte y, bool ok, float a, float b, float c, double d) {
  uniform grid G[n, n], H[n, n], Line[n], Cube[n, n, n];
  float@cell G heat, spare, f[9];
  int@cell G tag;
  float@xface G flux;
  float@vertex G psi;
  float@cell H other;
  float@cell Line row, pair[2];
  float@cell Cube box;
  float3 v; int2 at; float list[3]; string name;
  ${statements}
}`;
}
