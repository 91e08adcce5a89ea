/** `printf`, `fprintf` and `format`, whose formats are checked against their values. */
import { replace } from "../../diagnostics/fixes.ts";
import { counted } from "../../diagnostics/phrases.ts";
import { type Span, spanText } from "../../diagnostics/span.ts";
import type * as ast from "../../parser/ast.ts";
import type { Call } from "../expressions/calls.ts";
import { outsideCells, requireHost } from "../cells.ts";
import type { Context, Operand } from "../context.ts";
import { convertImplicitly, withDefaultType, whatItIs } from "../expressions/conversions.ts";
import { checkExpression } from "../expressions/expressions.ts";
import { checkEach, fail } from "../faults.ts";
import type { Expression, FormatPiece, Statement } from "../program.ts";
import { fieldNamed } from "../declarations/scopes.ts";
import { DOUBLE, holdsFloating, isIntegral, STRING } from "../types.ts";
import { excerpt, quote } from "../wording.ts";
import { statementFunction, valueFunction, type BuiltIn } from "./built-in.ts";
import { checkPath } from "./files.ts";

/** Literal text, or anything that C would take for a conversion. */
const PIECE = /[^%]+|%[-+ #0]*[\d*]*(?:\.[\d*]*)?[hlLzjt]*[^]?/gu;
const CONVERSION = /^%[-+ #0]*(\d*)(?:\.(\d*))?l{0,2}[diuxXfFeEgGs]$/;

/** The least that C promises for one conversion. */
const WIDEST = 4095;

export function textFunctions(): BuiltIn[] {
  return [
    statementFunction('printf("%g\\n", x)', checkPrintf, [1, Infinity]),
    statementFunction('fprintf(path, "%g\\n", x)', checkFprintf, [2, Infinity]),
    valueFunction('format("%d", k)', checkFormat, [1, Infinity]),
  ];
}

function checkPrintf(context: Context, { arguments: given, span }: Call): Statement {
  return { kind: "print", pieces: checkPieces(context, given), span };
}

function checkFprintf(context: Context, call: Call): Statement {
  const { span } = call;
  requireHost(
    context,
    span,
    "`fprintf`",
    "a cell can use `printf`; to write a file, loop over the elements with `for`",
  );
  const [path, ...given] = call.arguments;
  return { kind: "print", path: checkPath(context, call, path), pieces: checkPieces(context, given), span };
}

function checkFormat(context: Context, { arguments: given, span }: Call): Operand {
  return { value: { kind: "format", pieces: checkPieces(context, given), type: STRING, span } };
}

/** A string literal, or the name of a constant string. */
export function checkLiteralText(
  context: Context,
  syntax: ast.Expression,
  role: string,
): Expression & { value: string } {
  const mayBeText = syntax.kind === "string" || (syntax.kind === "name" && !fieldNamed(context, syntax));
  const text = mayBeText ? checkExpression(outsideCells(context), syntax).value : undefined;
  if (text?.kind === "constant" && typeof text.value === "string") return { ...text, value: text.value };
  return fail(syntax.span, `${role} must be text in quotes, and ${quote(syntax)} is not`, {
    help: `to print a value, write \`printf("${text?.type.kind === "string" ? "%s" : "%g"}\\n", ${excerpt(syntax)})\``,
  });
}

function checkPieces(context: Context, [format, ...given]: readonly ast.Expression[]): FormatPiece[] {
  const written = checkLiteralText(context, format, "a format").value.match(PIECE) ?? [];
  const conversions = written.filter(isConversion);
  for (const conversion of conversions) requireKnown(conversion, format.span);
  if (conversions.length !== given.length) {
    const span = given.at(conversions.length)?.span ?? format.span;
    fail(
      span,
      `the format has ${counted(conversions.length, "conversion")}, but is given ${counted(given.length, "value")}`,
      {
        help: "each value needs one conversion, such as `%g`, `%d` or `%s`",
      },
    );
  }
  const values = checkEach(given, (syntax, index) =>
    convertFor(
      context,
      conversions[index],
      checkExpression(context, syntax),
      findConversion(format, index, conversions[index]),
    ),
  );
  let next = 0;
  return written.map((piece) => {
    if (isConversion(piece)) return { conversion: piece.replaceAll("l", ""), value: values[next++] };
    return piece === "%%" ? "%" : piece;
  });
}

function requireKnown(conversion: string, span: Span): void {
  const match = CONVERSION.exec(conversion);
  if (!match) {
    fail(span, `the format has no conversion \`${conversion.trimEnd()}\``, {
      help: "use `%d`, `%i`, `%u` or `%x` for integers, `%f`, `%e` or `%g` for any number, `%s` for a string, and `%%` for `%`",
    });
  }
  if (match.slice(1).some((digits) => Number(digits) > WIDEST))
    fail(span, `\`${conversion}\` is too wide: a width or a precision is at most ${WIDEST}`);
}

/** Where the conversion of that number is written, unless a constant or an escape hides it. */
function findConversion({ span }: ast.Expression, number: number, conversion: string): Span | undefined {
  const found = [...spanText(span).matchAll(PIECE)].filter(([piece]) => isConversion(piece)).at(number);
  if (found?.[0] !== conversion) return undefined;
  return { ...span, start: span.start + found.index, end: span.start + found.index + conversion.length };
}

function isConversion(piece: string): boolean {
  return piece.startsWith("%") && piece !== "%%";
}

function convertFor(context: Context, conversion: string, operand: Operand, place?: Span): Expression {
  const { value } = operand;
  const { type } = value;
  const wanted = /[diux]$/i.test(conversion)
    ? "an integer"
    : conversion.endsWith("s")
      ? "a string"
      : "a number";
  if (wanted === "a string" && type.kind === "string") return value;
  if (wanted === "an integer" && isIntegral(type)) return withDefaultType(operand);
  if (wanted === "a number" && type.kind === "scalar")
    return holdsFloating(type) ? value : convertImplicitly(context, operand, DOUBLE);
  const fitting = type.kind === "string" ? "%s" : isIntegral(type) ? "%d" : "%g";
  return fail(value.span, `\`${conversion}\` prints ${wanted}, but ${whatItIs(operand)}`, {
    help:
      type.kind === "scalar" || type.kind === "string" ? `use \`${fitting}\`` : "print its parts one by one",
    fixes:
      place && (type.kind === "scalar" || type.kind === "string")
        ? [replace(place, conversion.replace(/l*.$/, fitting[1]))]
        : [],
  });
}
