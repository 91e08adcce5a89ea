/** Phrases that many error messages share: quoted source and "did you mean". */
import type { Note } from "../diagnostics/diagnostic.ts";
import { replace } from "../diagnostics/fixes.ts";
import { counted, listed } from "../diagnostics/phrases.ts";
import { type Span, spanText } from "../diagnostics/span.ts";
import { closestName } from "../diagnostics/suggest.ts";
import type { Name } from "../parser/ast.ts";
import type { Advice } from "./faults.ts";

const LONGEST_EXCERPT = 48;

/** The source text on one line, or an ellipsis if it is too long to help. */
export function excerpt({ span }: { readonly span: Span }): string {
  if (span.end - span.start > 8 * LONGEST_EXCERPT) return "…";
  const text = spanText(span).replace(/\s+/g, " ");
  return text.length > LONGEST_EXCERPT ? "…" : text;
}

/** The source text in backticks, as the subject or object of a sentence. */
export function quote(node: { readonly span: Span }): string {
  const text = excerpt(node);
  return text === "…" ? "this expression" : `\`${text}\``;
}

export function axes(count: number): string {
  return counted(count, "axis", "axes");
}

/** "`a`, `b` and `c`" */
export function quoteAll(names: readonly string[]): string {
  return listed(names.map((name) => `\`${name}\``));
}

/** For the slip at `span`. */
export function meant(span: Span, name: string): Advice {
  return { help: `did you mean \`${name}\`?`, fixes: [replace(span, name)] };
}

export function didYouMean({ text, span }: Name, candidates: Iterable<string>): Advice | undefined {
  const closest = closestName(text, candidates);
  return closest === undefined ? undefined : meant(span, closest);
}

export function declaredHere(name: string, span: Span): Note[] {
  return [{ span, message: `\`${name}\` is declared here` }];
}

/** `i, j`, or the like, for examples. */
export function exampleIndices(rank: number): string {
  return ["i", "j", "k"].slice(0, rank).join(", ");
}
