/** A file's top level, with the members of each struct and the grids of each function. */
import type { SourceFile } from "../diagnostics/span.ts";
import type { Surveyed } from "../sema/check.ts";
import type { OutlineItem } from "./answers.ts";
import { describe } from "./hover.ts";
import { type Declaration, writtenIn } from "./written.ts";

export function outline(surveyed: Surveyed, file: SourceFile): OutlineItem[] {
  const { topLevel, declarations } = writtenIn(file);
  const grids = [...declarations.values()].filter(({ kind }) => kind === "grid");
  const itemOf = (declaration: Declaration): OutlineItem => {
    const { name, kind, span, parts = [] } = declaration;
    const inside =
      kind === "function"
        ? grids.filter((grid) => span.start < grid.span.start && grid.span.start < span.end)
        : parts;
    const detail = describe(surveyed, declaration).code;
    return { name: name.text, kind, detail, span, nameSpan: name.span, children: inside.map(itemOf) };
  };
  return topLevel.filter(({ name }) => name.text !== "").map(itemOf);
}
