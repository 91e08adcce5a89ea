/**
 * Shows a diagnostic:
 *
 *     heat.scout:5:21: error: there is no `haet` here
 *      5 |   forall cells in G haet = 1.0;
 *        |                     ^~~~
 *     help: did you mean `heat`?
 */
import type { Diagnostic } from "./diagnostic.ts";
import { excerpt } from "./excerpt.ts";
import { describeSpan, locate, type Span } from "./span.ts";

export interface RenderOptions {
  readonly color: boolean;
}

const STYLES = {
  error: "1;31",
  warning: "1;35",
  note: "1;36",
  help: "1;32",
  strong: "1",
  faint: "2",
} as const;

type Paint = (style: keyof typeof STYLES, text: string) => string;

/** Several lines, with no line ending after the last. */
export function renderDiagnostic(diagnostic: Diagnostic, { color }: RenderOptions): string {
  const paint: Paint = (style, text) => (color ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text);
  const { severity, span, message, notes = [], help } = diagnostic;
  return [
    ...renderPlace(severity, span, message, paint),
    ...notes.flatMap((note) => renderPlace("note", note.span, note.message, paint)),
    ...(help === undefined ? [] : [`${paint("help", "help:")} ${help}`]),
  ].join("\n");
}

function renderPlace(
  label: "error" | "warning" | "note",
  span: Span,
  message: string,
  paint: Paint,
): string[] {
  const number = String(locate(span.file, span.start).line);
  const { text, markStart, markWidth } = excerpt(span);
  const mark = paint(label, "^".padEnd(markWidth, "~"));
  return [
    `${paint("strong", `${describeSpan(span)}:`)} ${paint(label, `${label}:`)} ${paint("strong", message)}`,
    `${paint("faint", ` ${number} |`)} ${text}`.trimEnd(),
    `${paint("faint", ` ${" ".repeat(number.length)} |`)} ${" ".repeat(markStart)}${mark}`,
  ];
}
