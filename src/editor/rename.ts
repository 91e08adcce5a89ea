/** Gives a name another spelling. The result is analysed, and refused unless it means the same. */
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { describeSpan, type SourceFile, type Span } from "../diagnostics/span.ts";
import { partnerOf } from "../parser/errors/reach.ts";
import { NAME_PART, NAME_START } from "../parser/lexer.ts";
import { CLASSES, cursorAt, is, KEYWORDS, ReservedType, Unreadable } from "../parser/tokens.ts";
import { checkAndSurvey, type CheckOptions, type Surveyed } from "../sema/check.ts";
import type { Edit, Refusal } from "./answers.ts";
import { FUNCTIONS } from "./built-ins/functions.ts";
import { COLOR, CONTEXTUAL_WORDS, ELEMENTS, RULES } from "./built-ins/words.ts";
import { mentionsOf } from "./references.ts";
import { calleeOf, openBrackets } from "./signatures.ts";
import { isBuiltIn, ownerOf, type Subject, subjectOf } from "./subjects.ts";
import { isWord, spanOf, tokenBefore, tokensOf, wordAt } from "./text.ts";
import { type Declaration, writtenIn } from "./written.ts";

const NAME = new RegExp(`^${NAME_START}${NAME_PART}*$`, "u");
const WORDS = new RegExp(`${NAME_PART}+`, "gu");

export function renameTarget(
  surveyed: Surveyed,
  file: SourceFile,
  offset: number,
): { span: Span; declaration: Declaration } | Refusal {
  const token = wordAt(file, offset);
  if (!token) return { problem: "there is no name here" };
  const subject = subjectOf(surveyed, file, token);
  const refuse = (why: string): Refusal => ({
    problem: `\`${token.image}\` ${why}, so it cannot be renamed`,
  });
  if (!subject) return refuse("has no declaration that can be found");
  if (isBuiltIn(subject)) return refuse(subject.kind === "keyword" ? "is a keyword" : "is built in");
  if (subject.kind === "function" && token.image === "main") return refuse("is where the program starts");
  if (subject.kind === "function" && surveyed.namespace.functions.get(token.image)?.syntax.external)
    return refuse("is the name of a function in C");
  const loaded = mentionsOf(surveyed, subject).find((span) => isLoadedByName(surveyed, span));
  if (loaded) return refuse(`is the name that \`load\` seeks in its file at ${describeSpan(loaded)}`);
  return { span: spanOf(file, token), declaration: subject };
}

/** The formats whose arrays have names, unless a `:` follows that picks them. */
const NAMED_ARRAYS = /\.(npz|nc4?|cdf|h5|hdf5|mat)"$/i;
const PICKED_ARRAYS = /\.\w+:[^["]/;

/** Whether it stands before the path of a `load` that takes several variables, or one of several. */
function isLoadedByName(surveyed: Surveyed, { file, start }: Span): boolean {
  const call = openBrackets(file, start).at(-1);
  if (!call || calleeOf(surveyed, file, call) !== FUNCTIONS.get("load")) return false;
  const at = cursorAt(tokensOf(file), call.bracket.index);
  const close = partnerOf(at, 0);
  if (close === undefined) return false;
  const [{ argument: variables }] = openBrackets(file, at(close).startOffset);
  const inside = Array.from({ length: close }, (_, offset) => at(offset).image);
  if (call.argument === variables || inside.some((image) => PICKED_ARRAYS.test(image))) return false;
  return variables > 1 || inside.some((image) => NAMED_ARRAYS.test(image));
}

export function rename(
  before: Surveyed,
  options: CheckOptions,
  declaration: Declaration,
  text: string,
): Edit[] | Refusal {
  if (!NAME.test(text))
    return {
      problem: `\`${text}\` is not a name: that has only letters, digits and \`_\`, and starts with no digit`,
    };
  if (KEYWORDS.includes(text) || CLASSES.get(ReservedType)?.includes(text))
    return { problem: `\`${text}\` is a keyword` };
  if (declaration.kind === "function" && text === "main")
    return { problem: "the program would start at a function named `main`" };
  const files = [...before.survey.trees.keys()];
  const refuse = (why: string): Refusal => ({
    problem: `\`${declaration.name.text}\` cannot be renamed to \`${text}\`: ${why}`,
  });
  for (const file of files) {
    const doubt = findDoubt(before, file, declaration);
    if (doubt) return refuse(doubt);
  }
  const edits = mentionsOf(before, declaration).map((span) => ({ span, text }));
  if (isUnheardOf(text.normalize(), files)) return edits;

  const edited = files.map((file) => withEdits(file, edits));
  const readImport: CheckOptions["readImport"] = (from, path) => {
    const original = files[edited.indexOf(from)];
    const found = [...before.survey.imports].find(
      ([item]) => item.span.file === original && item.path === path,
    );
    return found ? edited[files.indexOf(found[1])] : { problem: "it cannot be read" };
  };
  const after = checkAndSurvey(edited[0], { ...options, readImport });
  const harm = findHarm({ surveyed: before, files }, { surveyed: after, files: edited });
  return harm ? refuse(harm) : edits;
}

/** A place that may be a use of the declaration, though an error keeps that from being known. */
function findDoubt(surveyed: Surveyed, file: SourceFile, { kind, name }: Declaration): string | undefined {
  const tokens = tokensOf(file);
  for (const token of tokens) {
    const place = (): string => describeSpan(spanOf(file, token));
    if (is(token, Unreadable) && token.image.normalize().match(WORDS)?.includes(name.text))
      return `an error hides the text at ${place()}`;
    if (kind !== "member" || token.image !== name.text || !is(cursorAt(tokens, token.index)(-1), ".", "->"))
      continue;
    const use = writtenIn(file).uses.get(token.startOffset);
    if (use?.role !== "member" || !ownerOf(surveyed, use))
      return `an error hides whose member is meant at ${place()}`;
  }
  return undefined;
}

/** Such a name can clash with nothing, which spares the second analysis. */
function isUnheardOf(text: string, files: readonly SourceFile[]): boolean {
  const isSpecial =
    text === COLOR.name || [RULES, CONTEXTUAL_WORDS, ELEMENTS].some((words) => words.has(text));
  return !isSpecial && files.every((file) => tokensOf(file).every(({ image }) => image !== text));
}

function withEdits(file: SourceFile, edits: readonly Edit[]): SourceFile {
  const own = edits.filter(({ span }) => span.file === file);
  const pieces = own.map(({ span, text }, n) => file.text.slice(own[n - 1]?.span.end, span.start) + text);
  return own.length === 0
    ? file
    : { path: file.path, text: pieces.join("") + file.text.slice(own.at(-1)?.span.end) };
}

/** The two versions have their files in one order, and the same number of tokens in each. */
interface Version {
  readonly surveyed: Surveyed;
  readonly files: readonly SourceFile[];
}

function findHarm(before: Version, after: Version): string | undefined {
  const known = new Set(errorsOf(before).map(({ span }) => placeOf(before, span)));
  const error = errorsOf(after).find(({ span }) => !known.has(placeOf(after, span)));
  const broken = error && `there would be an error at ${describeSpan(error.span)}: ${error.message}`;
  // That a name is taken says more than what follows from it.
  if (error?.message.endsWith("declared twice")) return broken;
  for (const [index, file] of before.files.entries()) {
    const edited = after.files[index];
    for (const token of tokensOf(file).filter(isWord)) {
      const counterpart = tokensOf(edited).at(token.index);
      const was = subjectOf(before.surveyed, file, token);
      const now = counterpart && subjectOf(after.surveyed, edited, counterpart);
      if (identify(before, was) === identify(after, now)) continue;
      const other =
        now &&
        (isBuiltIn(now)
          ? `the built-in ${now.kind}`
          : `the ${now.kind} declared at ${describeSpan(now.name.span)}`);
      return `\`${token.image}\` at ${describeSpan(spanOf(file, token))} would ${other ? `then mean ${other}` : "lose its meaning"}`;
    }
  }
  return broken;
}

function errorsOf({ surveyed }: Version): Diagnostic[] {
  return surveyed.survey.diagnostics.filter(({ severity }) => severity === "error");
}

/** The same in both versions, as offsets are not. */
function placeOf({ files }: Version, { file, start }: Span): string {
  return `${files.indexOf(file)} ${tokenBefore(file, start + 1)?.index}`;
}

function identify(version: Version, subject: Subject | undefined): Subject | string | undefined {
  return subject && !isBuiltIn(subject) ? placeOf(version, subject.name.span) : subject;
}
