/** Collects the syntax errors of a file, and stops the parser when there are too many. */
import type { Diagnostic } from "../../diagnostics/diagnostic.ts";
import type { SourceFile, Span } from "../../diagnostics/span.ts";

/** What is wrong, and what to do about it. */
export type Complaint = Pick<Diagnostic, "message" | "help" | "fixes" | "notes">;

/** Ends the reading of a file: nothing after its place is worth reporting. */
export class GiveUp extends Error {}

/** A file with more errors than this is not Scout at all. */
const MOST_ERRORS = 200;

/** The syntax errors of one file. */
export interface Problems {
  readonly file: SourceFile;
  readonly diagnostics: Diagnostic[];
}

export function report(problems: Problems, span: Span, complaint: Complaint): void {
  if (problems.diagnostics.length === MOST_ERRORS) {
    giveUp(problems, span, { message: `there are more than ${MOST_ERRORS} errors; the rest are not shown` });
  }
  problems.diagnostics.push({ severity: "error", span, ...complaint });
}

export function giveUp(problems: Problems, span: Span, complaint: Complaint): never {
  problems.diagnostics.push({ severity: "error", span, ...complaint });
  throw new GiveUp();
}

/** Source text in backquotes, cut short if it is long. */
export function quote(text: string): string {
  const shown = [...text.slice(0, 100).replace(/[\s\p{Cc}]+/gu, " ")];
  return `\`${shown.length > 48 ? `${shown.slice(0, 45).join("")}...` : shown.join("")}\``;
}
