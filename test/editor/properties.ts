/** What must hold of every program, and of every damaged one. test/slow/editor.ts tries all the samples and cases. */
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect } from "vitest";
import { describeSpan, type SourceFile, spanText } from "../../src/diagnostics/span.ts";
import { analyse, type AnalysisOptions } from "../../src/editor/analysis.ts";
import { isWord, spanOf, tokensOf } from "../../src/editor/text.ts";
import { writtenIn } from "../../src/editor/written.ts";
import { lower } from "../../src/ir/lower.ts";
import { printModule } from "../../src/ir/print.ts";
import { check } from "../../src/sema/check.ts";
import type { Program } from "../../src/sema/program.ts";
import { LIBRARY, rendered } from "../sema/checking.ts";
import { programsUnder, ROOT } from "../support/files.ts";
import { applied } from "./editing.ts";

export const PROGRAMS = ["samples", "test/cases"].flatMap((folder) =>
  programsUnder(join(ROOT, folder)).map((name) => join(folder, name)),
);

const onDisk = new Map<string, SourceFile>();

export function read(path: string): SourceFile {
  const file = onDisk.get(path) ?? { path, text: readFileSync(join(ROOT, path), "utf8") };
  onDisk.set(path, file);
  return file;
}

function optionsWith(changed: readonly SourceFile[] = []): AnalysisOptions {
  return {
    library: LIBRARY,
    readImport(from, written) {
      const path = join(dirname(from.path), written);
      return (
        changed.find((file) => file.path === path) ??
        (PROGRAMS.includes(path) ? read(path) : { problem: "no such file" })
      );
    },
  };
}

export function everyWordHasHover(file: SourceFile): void {
  const analysis = analyse(file, optionsWith());
  if (!analysis.result.program) return;
  const lacking = tokensOf(file).filter(
    (token) => isWord(token) && !analysis.hover(file, token.startOffset)?.code,
  );
  expect(lacking.map((token) => describeSpan(spanOf(file, token)))).toEqual([]);
}

/** Names are restored before printing too, since the printer numbers those that are alike. */
function printed(program: Program, restore = (text: string): string => text): string {
  const { module } = lower(program, { asLibrary: !program.main, debug: false, racing: false });
  const nodes = new Set<object>(module ? [module] : []);
  for (const node of nodes) {
    if ("name" in node && typeof node.name === "string") node.name = restore(node.name);
    for (const value of Object.values(node)) if (value && typeof value === "object") nodes.add(value);
  }
  return module ? restore(printModule(module)) : "";
}

/** Renames every `stride`th declaration in turn. A fresh name is as long as the old one, so that no place moves. */
export function renamingKeepsIr(entry: SourceFile, stride = 1): void {
  let analysis = analyse(entry, optionsWith());
  const { program } = analysis.result;
  if (!program) return;
  const originals = new Map<string, string>();
  const names = [...writtenIn(entry).declarations.values()].map(({ name }) => name);
  for (const [n, { text, span }] of names.entries()) {
    if (n % stride !== 0 || text === "main") continue;
    const fresh = String.fromCharCode(0x4e00 + n).repeat(spanText(span).length);
    const edits = analysis.rename(analysis.files[0], span.start, fresh);
    if ("problem" in edits && /is the name (of a function in C|that `load` seeks)/.test(edits.problem))
      continue;
    if ("problem" in edits) throw new Error(`${describeSpan(span)}: ${edits.problem}`);
    originals.set(fresh[0], text);
    const files = analysis.files.map((file) => ({ path: file.path, text: applied(file, edits) }));
    analysis = analyse(files[0], optionsWith(files));
  }
  expect(analysis.result.program, rendered(analysis.result)).toBeDefined();
  const restore = (text: string): string =>
    text.replace(/([\u4e00-\u9fff])\1*/g, (run) => originals.get(run[0])!.slice(0, run.length));
  expect(printed(analysis.result.program!, restore)).toBe(printed(program));
}

/** Asks everything at these offsets. Nothing may throw, and the diagnostics are the compiler's. */
export function survives(file: SourceFile, offsets: Iterable<number>, renames = false): void {
  const options = optionsWith([file]);
  const analysis = analyse(file, options);
  expect(rendered(analysis.result)).toBe(
    rendered(check(file, { ...options, fuse: true, defines: new Map() })),
  );
  for (const { span, nameSpan } of analysis.outline(file).flatMap((item) => [item, ...item.children]))
    expect(span.start <= nameSpan.start && nameSpan.end <= span.end && span.end <= file.text.length).toBe(
      true,
    );
  for (const offset of offsets) {
    analysis.hover(file, offset);
    analysis.definition(file, offset);
    analysis.references(file, offset, true);
    analysis.completion(file, offset);
    analysis.signatureHelp(file, offset);
    if (renames) analysis.rename(file, offset, "fresh");
  }
}

export function everyNth(length: number, stride: number): number[] {
  return Array.from({ length: Math.floor(length / stride) + 1 }, (_, n) => length - n * stride);
}

export function survivesPrefixes({ path, text }: SourceFile, stride: number): void {
  for (const end of everyNth(text.length, stride)) survives({ path, text: text.slice(0, end) }, [end]);
}

export function survivesDeletions({ path, text }: SourceFile, count: number): void {
  const cut = fc.tuple(fc.nat(text.length), fc.constantFrom(1, 1, 2, 5, 20, 200));
  for (const [start, length] of fc.sample(cut, { numRuns: count, seed: text.length, unbiased: true }))
    survives({ path, text: text.slice(0, start) + text.slice(start + length) }, [start], true);
}
