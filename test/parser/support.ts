import { renderDiagnostic } from "../../src/diagnostics/render.ts";
import { parse } from "../../src/parser/parse.ts";

export function inMain(statements: string): string {
  return `void main() {\n  ${statements}\n}\n`;
}

export function parseText(text: string): ReturnType<typeof parse> {
  return parse({ path: "test.scout", text });
}

export function errorsOf(text: string): string[] {
  return parseText(text).diagnostics.map((diagnostic) => renderDiagnostic(diagnostic, { color: false }));
}
