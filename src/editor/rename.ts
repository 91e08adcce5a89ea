/** Gives a name another spelling. The result is analysed, and refused unless it means the same. */
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { describeSpan, type SourceFile, type Span } from "../diagnostics/span.ts";
import { NAME_PART, NAME_START } from "../parser/lexer.ts";
import { CLASSES, KEYWORDS, ReservedType } from "../parser/tokens.ts";
import { checkAndSurvey, type CheckOptions, type Surveyed } from "../sema/check.ts";
import type { Edit, Refusal } from "./answers.ts";
import { COLOR, CONTEXTUAL_WORDS, ELEMENTS, RULES } from "./built-ins/words.ts";
import { mentionsOf } from "./references.ts";
import { isBuiltIn, ownerOf, type Subject, subjectOf } from "./subjects.ts";
import { isWord, spanOf, tokenBefore, tokensOf, wordAt } from "./text.ts";
import { type Declaration, writtenIn } from "./written.ts";

const NAME = new RegExp(`^${NAME_START}${NAME_PART}*$`, "u");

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
  return { span: spanOf(file, token), declaration: subject };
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
  const [doubtful] =
    declaration.kind === "member"
      ? files.flatMap((file) => membersOfUnknownType(before, file, declaration.name.text))
      : [];
  if (doubtful) return refuse(`an error hides whose member is meant at ${describeSpan(doubtful)}`);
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

function membersOfUnknownType(surveyed: Surveyed, file: SourceFile, text: string): Span[] {
  return [...writtenIn(file).uses.values()]
    .filter((use) => use.role === "member" && use.name.text === text && !ownerOf(surveyed, use))
    .map(({ name }) => name.span);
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
      const is = counterpart && subjectOf(after.surveyed, edited, counterpart);
      if (identify(before, was) === identify(after, is)) continue;
      const other =
        is &&
        (isBuiltIn(is)
          ? `the built-in ${is.kind}`
          : `the ${is.kind} declared at ${describeSpan(is.name.span)}`);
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
