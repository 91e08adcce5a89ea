/** From a name to its declaration, and to its other uses. */
import type { SourceFile, Span } from "../diagnostics/span.ts";
import type { Surveyed } from "../sema/check.ts";
import { isBuiltIn, type Subject, subjectOf } from "./subjects.ts";
import { spanOf, tokensOf, wordAt } from "./text.ts";

function subjectAt(surveyed: Surveyed, file: SourceFile, offset: number): Subject | undefined {
  const token = wordAt(file, offset);
  return token && subjectOf(surveyed, file, token);
}

export function definition(surveyed: Surveyed, file: SourceFile, offset: number): Span | undefined {
  for (const [{ span }, imported] of surveyed.survey.imports)
    if (span.file === file && span.start <= offset && offset <= span.end)
      return { file: imported, start: 0, end: 0 };
  const subject = subjectAt(surveyed, file, offset);
  return subject && !isBuiltIn(subject) ? subject.name.span : undefined;
}

export function references(
  surveyed: Surveyed,
  file: SourceFile,
  offset: number,
  includeDeclaration: boolean,
): Span[] {
  const subject = subjectAt(surveyed, file, offset);
  if (!subject) return [];
  const left = includeDeclaration || isBuiltIn(subject) ? undefined : subject.name.span;
  return mentionsOf(surveyed, subject).filter(
    (span) => span.file !== left?.file || span.start !== left.start,
  );
}

/** In the order of the files and their text. */
export function mentionsOf(surveyed: Surveyed, subject: Subject): Span[] {
  const text = isBuiltIn(subject) ? subject.name : subject.name.text;
  return [...surveyed.survey.trees.keys()].flatMap((file) =>
    tokensOf(file)
      .filter((token) => token.image === text && subjectOf(surveyed, file, token) === subject)
      .map((token) => spanOf(file, token)),
  );
}
