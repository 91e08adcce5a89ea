/** An error or a warning as data. render.ts turns it into text. */
import type { Span } from "./span.ts";

/** Another place that explains a diagnostic: the earlier write, the call that led here. */
export interface Note {
  readonly span: Span;
  readonly message: string;
}

/** Puts `text` in the place of `span`. */
export interface Edit {
  readonly span: Span;
  readonly text: string;
}

/** One way to do what a `help` says, for an editor to offer. Its edits do not overlap. */
export interface Fix {
  readonly title: string;
  readonly edits: readonly Edit[];
}

export interface Diagnostic {
  readonly severity: "error" | "warning";
  readonly span: Span;
  readonly message: string;
  /** What to do about it. */
  readonly help?: string;
  /** Alternatives, the likeliest first. */
  readonly fixes?: readonly Fix[];
  readonly notes?: readonly Note[];
}

export function hasErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some((diagnostic) => diagnostic.severity === "error");
}

/** Nobody reads more than this many, and finding them all would take long. */
export const MOST_DIAGNOSTICS = 1000;
