/** The call that the cursor is in, and its signatures. It is found among the tokens, since it is seldom finished. */
import type { SourceFile } from "../diagnostics/span.ts";
import { STATEMENT_WORDS } from "../parser/errors/recovery.ts";
import { is, type Token } from "../parser/tokens.ts";
import type { Surveyed } from "../sema/check.ts";
import type { Signature, SignatureHelp } from "./answers.ts";
import { describe } from "./hover.ts";
import { contextAt } from "./scopes.ts";
import { isBuiltIn, parameterFor, parametersOf, type Subject, subjectOf } from "./subjects.ts";
import { isInComment, isWord, oneLine, tokenBefore, tokensOf } from "./text.ts";
import { writtenIn } from "./written.ts";

export interface OpenBracket {
  readonly bracket: Token;
  /** The word before it. */
  readonly head?: Token;
  /** The number of commas between it and the cursor. */
  readonly argument: number;
}

/** Those of the cursor's statement, the innermost first. */
export function openBrackets(file: SourceFile, offset: number): OpenBracket[] {
  const tokens = tokensOf(file);
  const open: OpenBracket[] = [];
  let [depth, argument] = [0, 0];
  for (let index = tokenBefore(file, offset)?.index ?? -1; index >= 0; index--) {
    const token = tokens[index];
    if (is(token, ";", "{", "}", ...STATEMENT_WORDS)) break;
    if (is(token, ")", "]")) depth++;
    else if (is(token, ",") && depth === 0) argument++;
    else if (is(token, "(", "[") && depth-- === 0) {
      const head = index > 0 && isWord(tokens[index - 1]) ? tokens[index - 1] : undefined;
      open.push({ bracket: token, head, argument });
      [depth, argument] = [0, 0];
    }
  }
  return open;
}

export function calleeOf(
  surveyed: Surveyed,
  file: SourceFile,
  { bracket, head }: OpenBracket,
): Subject | undefined {
  if (!head || !is(bracket, "(") || writtenIn(file).uses.get(head.startOffset)?.role === "declaration")
    return undefined;
  const subject = subjectOf(surveyed, file, head);
  return subject && ["function", "struct", "type"].includes(subject.kind) ? subject : undefined;
}

interface Form {
  readonly label: string;
  readonly parameters: readonly string[];
}

export function signatureHelp(
  surveyed: Surveyed,
  file: SourceFile,
  offset: number,
): SignatureHelp | undefined {
  if (isInComment(file, offset)) return undefined;
  for (const open of openBrackets(file, offset)) {
    const callee = calleeOf(surveyed, file, open);
    const forms = callee ? formsOf(callee) : [];
    if (!callee || forms.length === 0) continue;
    const { documentation } = describe(surveyed, callee);
    const signatures = forms.map((form) => signatureOf(form, open.argument, documentation));
    const first = contextAt(surveyed, file, offset).scope.names.get(
      tokensOf(file)[open.bracket.index + 1].image,
    );
    // `shift` has a form for each number of axes.
    const lastOffset = first?.kind === "field" ? `d${"xyz"[first.field.grid.rank - 1]}` : undefined;
    const byRank = forms.findIndex(
      ({ parameters }) => lastOffset && parameters.at(-2) === lastOffset && parameters.at(-1) === "rule…",
    );
    const byCount = signatures.findIndex(({ activeParameter }) => activeParameter !== undefined);
    return { signatures, activeSignature: byRank >= 0 ? byRank : Math.max(byCount, 0) };
  }
  return undefined;
}

function formsOf(callee: Subject): Form[] {
  if (isBuiltIn(callee))
    return callee.forms
      .filter((label) => label.includes("("))
      .map((label) => ({ label, parameters: parametersOf(label) }));
  const { kind, name, heading, parts = [] } = callee;
  if (kind === "function") return [{ label: heading(), parameters: parts.map(({ span }) => oneLine(span)) }];
  const parameters = parts.map((member) => member.heading());
  return kind === "struct" ? [{ label: `${name.text}(${parameters.join(", ")})`, parameters }] : [];
}

function signatureOf({ label, parameters }: Form, argument: number, documentation: string): Signature {
  let next = label.indexOf("(") + 1;
  const ranges = parameters.map(({ length }) => {
    const start = next;
    next += length + ", ".length;
    return [start, start + length] as const;
  });
  return { label, parameters: ranges, activeParameter: parameterFor(parameters, argument), documentation };
}
