/** Builds the edits that go with a `help`. */
import type { Edit, Fix } from "./diagnostic.ts";
import { type Span, spanText } from "./span.ts";

const LONGEST_QUOTATION = 40;

function quoted(text: string): string {
  const characters = [...text.trim().replace(/\s+/g, " ")];
  const isLong = characters.length > LONGEST_QUOTATION;
  return `\`${isLong ? `${characters.slice(0, LONGEST_QUOTATION - 1).join("")}…` : characters.join("")}\``;
}

export function before(span: Span, text: string): Edit {
  return { span: { ...span, end: span.start }, text };
}

export function after(span: Span, text: string): Edit {
  return { span: { ...span, start: span.end }, text };
}

/** With its line, if it has that to itself, and otherwise with the blanks on one side. */
export function without(span: Span): Edit {
  const { text } = span.file;
  let { start, end } = span;
  while (/[ \t]/.test(text.charAt(start - 1))) start--;
  while (/[ \t]/.test(text.charAt(end))) end++;
  const startsLine = start === 0 || /[\r\n]/.test(text[start - 1]);
  const lineEnd = /^(?:\r\n?|\n|$)/.exec(text.slice(end, end + 2))?.[0];
  if (lineEnd !== undefined)
    return { span: { ...span, start, end: end + (startsLine ? lineEnd.length : 0) }, text: "" };
  if (/[;,)\]]/.test(text[end]))
    return { span: { ...span, start: startsLine ? span.start : start }, text: "" };
  if (startsLine || start < span.start || /[([]/.test(text[start - 1]))
    return { span: { ...span, end }, text: "" };
  return { span, text: "" };
}

export function replace(span: Span, text: string): Fix {
  return { title: `Write ${quoted(text)}`, edits: [{ span, text }] };
}

export function remove(span: Span): Fix {
  return { title: `Delete ${quoted(spanText(span))}`, edits: [without(span)] };
}

export function add(edit: Edit): Fix {
  return { title: `Add ${quoted(edit.text)}`, edits: [edit] };
}

/** Several edits within `span`, in order, named by what they make of it. */
export function rewrite(span: Span, ...edits: readonly Edit[]): Fix {
  let [result, at] = ["", span.start];
  for (const edit of edits) {
    result += span.file.text.slice(at, edit.span.start) + edit.text;
    at = edit.span.end;
  }
  return { title: `Write ${quoted(result + span.file.text.slice(at, span.end))}`, edits };
}

export function wrap(span: Span, opening: string, closing: string): Fix {
  return rewrite(span, before(span, opening), after(span, closing));
}

/** What lies between two spans. */
export function gap(first: Span, second: Span): Span {
  return { file: first.file, start: first.end, end: second.start };
}
