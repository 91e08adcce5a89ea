/** The fixes that several messages share. They work on the text, since a typed value no longer says how it was written. */
import type { Fix } from "../diagnostics/diagnostic.ts";
import { after, before, gap, replace, rewrite, without, wrap } from "../diagnostics/fixes.ts";
import { joinSpans, type Span, spanText } from "../diagnostics/span.ts";

/** Whether it is one operand: no operator stands outside its brackets. */
export function isOperand(span: Span): boolean {
  let [outside, depth] = ["", 0];
  for (const character of spanText(span)) {
    if (")]".includes(character)) depth--;
    else if ("([".includes(character)) outside += depth++ === 0 ? "(" : "";
    else if (depth === 0) outside += character;
  }
  // A name straight after parentheses is the operand of a cast.
  return /^([\d.]+[eE][+-])?[\p{L}\p{M}\p{N}_.(]+$/u.test(outside) && !/\([^.(]/.test(outside);
}

/** Makes it the only argument of `callee`. */
export function passTo(callee: string, span: Span): Fix {
  const isEnclosed = isOperand(span) && /^\([^()]*\)$/.test(spanText(span));
  return isEnclosed ? rewrite(span, before(span, callee)) : wrap(span, `${callee}(`, ")");
}

/** Puts `suffix` after it, in parentheses if need be. */
export function followWith(span: Span, suffix: string): Fix {
  return isOperand(span) ? rewrite(span, after(span, suffix)) : wrap(span, "(", `)${suffix}`);
}

/** Compares it with 0. Only after a `!` does that need parentheses, since all else that takes a condition binds loosely. */
export function compareInText(span: Span): Fix {
  if (/!\s*$/.test(span.file.text.slice(Math.max(0, span.start - 20), span.start)))
    return wrap(span, "(", " != 0)");
  return spanText(span).includes("?") ? followWith(span, " != 0") : rewrite(span, after(span, " != 0"));
}

/** `a % b` becomes `mod(a, b)`, if nothing but the operator stands between them. */
export function callInstead(callee: string, operator: string, left: Span, right: Span): Fix[] {
  const between = gap(left, right);
  if (spanText(between).trim() !== operator) return [];
  const edits = [before(left, `${callee}(`), { span: between, text: ", " }, after(right, ")")];
  return [rewrite(joinSpans(left, right), ...edits)];
}

/** The type, and a field's site and grid, just before a declared name. */
const TYPE = String.raw`[\p{L}\d_]+(?:\s*@\s*\w+(?:\s+[\p{L}\d_:]+\s*(?:\[[^\]]*\])?)?)?\s+$`;
/** An untyped constant has nothing else to declare it, and one at the margin is at the top level. */
const CONST_AND_TYPE = new RegExp(String.raw`(?<=[(,;{][ \t]*|\n[ \t]+)const\s+${TYPE}`, "u");
const PARAMETER_TYPE = new RegExp(String.raw`(?<=[(,]\s*)${TYPE}`, "u");

/** Where `pattern` starts, in the text that leads up to `name`. */
function startOf(pattern: RegExp, name: Span): number | undefined {
  const from = Math.max(0, name.start - 400);
  const match = pattern.exec(name.file.text.slice(from, name.start));
  return match ? from + match.index : undefined;
}

/** The `const` of the variable, field or parameter that is declared by this name. */
export function dropConst(name: Span): Fix[] {
  const start = startOf(CONST_AND_TYPE, name);
  if (start === undefined) return [];
  const word = { ...name, start, end: start + "const".length };
  return [{ title: `Delete the \`const\` of \`${spanText(name)}\``, edits: [without(word)] }];
}

/** For the parameter that is declared by this name, unless it is marked already. */
export function markParameter(name: Span, modifier: "const" | "out"): Fix[] {
  const start = startOf(PARAMETER_TYPE, name);
  if (start === undefined) return [];
  return [
    {
      title: `Mark \`${spanText(name)}\` as \`${modifier}\``,
      edits: [before({ ...name, start }, `${modifier} `)],
    },
  ];
}

/** For the integer quotient at `span`: its dividend becomes floating. */
export function divideFloating(span: Span, scalar: string): Fix[] {
  const [, open, dividend] = /^(\(?\s*)([\p{L}\d_.]+)\s*\/(?![/*])/u.exec(spanText(span)) ?? [];
  if (dividend === undefined) return [];
  const first = { ...span, start: span.start + open.length, end: span.start + open.length + dividend.length };
  // In a longer chain, an earlier quotient would change too.
  if (spanText(span).split("/").length > 2) return [];
  return [replace(first, /^\d+$/.test(dividend) ? `${dividend}.0` : `${scalar}(${dividend})`)];
}
