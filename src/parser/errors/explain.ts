/** Puts a syntax error into words: with a hint if the code looks like another language, and else as what was expected. */
import type { Fix } from "../../diagnostics/diagnostic.ts";
import { add, after } from "../../diagnostics/fixes.ts";
import type { Span } from "../../diagnostics/span.ts";
import { closingBrace } from "./block-fixes.ts";
import { DECLARATION_HINTS } from "./declaration-hints.ts";
import { EXPRESSION_HINTS } from "./expression-hints.ts";
import { type Failure, openBracket, stretch } from "./failure.ts";
import { endsAllBlocks } from "../grammar/lookahead.ts";
import { type Complaint, quote } from "./problems.ts";
import { shifted } from "./recovery.ts";
import { STATEMENT_HINTS } from "./statement-hints.ts";
import { End, is, Name, NumberLiteral, ReservedType, StringLiteral, type Token } from "../tokens.ts";

type Explanation = Complaint & { readonly span: Span };

/** The first that fits is taken. */
const HINTS = [...STATEMENT_HINTS, ...DECLARATION_HINTS, ...EXPRESSION_HINTS];

export function explainFailure(failure: Failure): Explanation {
  const { at, expected, rules } = failure;
  if (expected === "`}`" && rules.at(-1) !== "Initializer" && endsAllBlocks(at))
    return unclosedBlock(failure);
  const endsLine = at(0).indent !== undefined || is(at(0), "}");
  if (rules.length === 0) return missingAfterLast(failure, expected);
  for (const hint of HINTS) {
    const found = hint(failure);
    if (!found) continue;
    const { where = at(0), ...complaint } = found;
    return { span: stretch(failure.file, where), ...complaint };
  }
  const open = /^`[)\]}]`$/.test(expected) ? openBracket(failure) : undefined;
  if (open && (endsLine || is(at(0), ";", "{"))) {
    const note = { span: stretch(failure.file, open), message: `it would close this \`${open.image}\`` };
    return { ...missingAfterLast(failure, expected), notes: [note] };
  }
  const found = is(at(0), End) ? "the file ends here" : `found ${quote(at(0).image)}`;
  return {
    span: stretch(failure.file, at(0)),
    message: `expected ${expected}, but ${found}`,
    ...guessGap(failure),
  };
}

function missingAfterLast({ at, file }: Failure, what: string): Explanation {
  const { end, image } = at(-1);
  const span = { file, start: end, end };
  return {
    span,
    message: `missing ${what} after ${quote(image)}`,
    fixes: [add({ span, text: what.slice(1, -1) })],
  };
}

/** Two values stand side by side. */
function guessGap({ file, at, expected }: Failure): Pick<Complaint, "help" | "fixes"> | undefined {
  const values = [Name, NumberLiteral, StringLiteral];
  if (
    !is(at(0), ...values, ReservedType) ||
    !is(at(-1), ...values, ")", "]") ||
    !/^`[;)\]}]`$/.test(expected)
  )
    return undefined;
  const mark = expected === "`;`" ? ";" : ",";
  return {
    help: `is ${mark === ";" ? "a `;`" : "a comma"} or an operator missing before it?`,
    fixes: [add(after(stretch(file, at(-1)), mark))],
  };
}

/** The `{` that lacks its `}` is most likely the first whose seeming partner is indented less than it. */
function unclosedBlock(failure: Failure): Explanation {
  const { at } = failure;
  const open: { brace: Token; indent: number }[] = [];
  let suspect: { brace: Token; indent: number } | undefined;
  for (let offset = -at(0).index, indent = 0; offset < 0; offset++) {
    const token = at(offset);
    indent = token.indent ?? indent;
    if (is(token, "{")) open.push({ brace: token, indent });
    if (!is(token, "}")) continue;
    const partner = open.pop();
    if (partner && indent < partner.indent) suspect ??= partner;
    if (open.length === 0) suspect = undefined;
  }
  const unclosed = suspect ?? open.at(-1);
  const message = is(at(0), End) ? "the file ends here" : "the next definition starts here";
  return {
    span: stretch(failure.file, unclosed?.brace ?? at(0)),
    message: "this `{` is never closed",
    notes: [{ span: stretch(failure.file, at(0)), message }],
    help: "add the missing `}`",
    fixes: unclosed && [closeBlock(failure, unclosed.brace, unclosed.indent)],
  };
}

/** On a line of its own, before the next line that is indented no more than the block's first. */
function closeBlock({ file, at }: Failure, brace: Token, indent: number): Fix {
  let next = brace.index - at(0).index + 1;
  while (next < 0 && (at(next).indent ?? Infinity) > indent) next++;
  return add(closingBrace(file, shifted(at, next - 1), brace, indent));
}
