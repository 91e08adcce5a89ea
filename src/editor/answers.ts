/** What the editor's questions are answered with. Places are spans, and documentation is Markdown. */
import type { Span } from "../diagnostics/span.ts";

export type { Edit } from "../diagnostics/diagnostic.ts";

export type NameKind =
  | "variable"
  | "parameter"
  | "constant"
  | "index"
  | "field"
  | "grid"
  | "function"
  | "struct"
  | "type"
  | "member"
  | "site"
  | "border rule"
  | "keyword";

export interface Hover {
  readonly span: Span;
  /** Scout text: a declaration, or a built-in's signatures, one a line. */
  readonly code: string;
  /** May be empty. */
  readonly documentation: string;
}

/** Why something cannot be done, in words for the user. */
export interface Refusal {
  readonly problem: string;
}

export interface Completion {
  readonly label: string;
  readonly kind: NameKind;
  /** Its declaration or signature, on one line. */
  readonly detail?: string;
  readonly documentation?: string;
}

export interface Signature {
  readonly label: string;
  /** Where each parameter starts and ends in `label`. */
  readonly parameters: readonly (readonly [start: number, end: number])[];
  /** Absent if the call has more arguments than this signature takes. */
  readonly activeParameter?: number;
  readonly documentation: string;
}

export interface SignatureHelp {
  readonly signatures: readonly Signature[];
  readonly activeSignature: number;
}

export interface OutlineItem {
  readonly name: string;
  readonly kind: NameKind;
  readonly detail: string;
  /** The whole declaration, which contains `nameSpan`. */
  readonly span: Span;
  readonly nameSpan: Span;
  readonly children: readonly OutlineItem[];
}
