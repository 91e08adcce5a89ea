/** Fixes for calls that are written as in another language. */
import type { Fix } from "../../diagnostics/diagnostic.ts";
import { gap, replace, rewrite } from "../../diagnostics/fixes.ts";
import { type Span, spanText } from "../../diagnostics/span.ts";
import { isOperand } from "../fixes.ts";
import type { Call } from "./calls.ts";

/** What takes the place of a call with that many arguments, `$1` and so on, by the callee's names. */
const FORMULAS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    "log1p/1": "log(1 + $1)",
    "expm1/1": "(exp($1) - 1)",
    "erfc/1": "(1 - erf($1))",
    "where/3": "($1 ? $2 : $3)",
    "merge/3": "($3 ? $1 : $2)",
    "complex/2 Complex/2 dcmplx/2 CMPLX/2 make_cuDoubleComplex/2": "cdouble($1, $2)",
    "cmplx/2 CMPLXF/2 make_cuComplex/2": "cfloat($1, $2)",
    "creal/1 crealf/1 re/1 Re/1": "$1.re",
    "imag/1 cimag/1 cimagf/1 aimag/1 im/1 Im/1": "$1.im",
    "left/1": "west($1)",
    "right/1": "east($1)",
    "left/2": "west($1, $2)",
    "right/2": "east($1, $2)",
    "fft2/1 fftn/1": "fft($1)",
    "ifft2/1 ifftn/1": "ifft($1)",
  }).flatMap(([calls, formula]) => calls.split(" ").map((call) => [call, formula] as const)),
);

/** Without the parentheses that may stand around it. None if a comment hides its end. */
function bareSpan({ callee, arguments: given, span }: Call): Span | undefined {
  const last = given.at(-1)?.span;
  const close = last && /^\s*\)/.exec(span.file.text.slice(last.end, span.end));
  return close ? { ...callee.span, end: last.end + close[0].length } : undefined;
}

export function translateCall(call: Call): Fix[] {
  const [formula, span] = [FORMULAS.get(`${call.callee.text}/${call.arguments.length}`), bareSpan(call)];
  if (!formula || !span) return [];
  const text = formula.replace(/\$(\d)/g, (mark: string, number: string, at: number) => {
    const argument = call.arguments[Number(number) - 1].span;
    const isAlone = /[(,] ?$/.test(formula.slice(0, at)) && /[),]/.test(formula[at + mark.length]);
    return isAlone || isOperand(argument) ? spanText(argument) : `(${spanText(argument)})`;
  });
  return [replace(span, text)];
}

/** `u(i, j)` becomes `u[i, j]`. */
export function bracketArguments(call: Call): Fix[] {
  const span = bareSpan(call);
  const opening = span && gap(call.callee.span, call.arguments[0].span);
  if (!opening || spanText(opening).trim() !== "(") return [];
  return [rewrite(span, { span: opening, text: "[" }, { span: { ...span, start: span.end - 1 }, text: "]" })];
}
