/** What an editor knows about a program. Nothing here does I/O, and no text or offset makes it throw. */
import type { SourceFile, Span } from "../diagnostics/span.ts";
import { checkAndSurvey, type CheckOptions, type CheckResult } from "../sema/check.ts";
import type { Completion, Edit, Hover, OutlineItem, Refusal, SignatureHelp } from "./answers.ts";
import { completion } from "./completion.ts";
import { hover } from "./hover.ts";
import { outline } from "./outline.ts";
import { definition, references } from "./references.ts";
import { rename, renameTarget } from "./rename.ts";
import { signatureHelp } from "./signatures.ts";

export type AnalysisOptions = Pick<CheckOptions, "library" | "readImport">;

/** A `file` is one of `files`, and an `offset` is the cursor's, so a name that ends there counts. */
export interface Analysis {
  /** What `scoutc` finds, with its default options. */
  readonly result: CheckResult;
  /** The entry, then all that it imports. */
  readonly files: readonly SourceFile[];
  hover(file: SourceFile, offset: number): Hover | undefined;
  /** The name in its declaration or, for an import's path, the start of that file. */
  definition(file: SourceFile, offset: number): Span | undefined;
  /** In `files` only: a file that imports the entry needs an analysis of its own. */
  references(file: SourceFile, offset: number, includeDeclaration: boolean): Span[];
  /** The name that `rename` would change. */
  prepareRename(file: SourceFile, offset: number): Span | Refusal;
  rename(file: SourceFile, offset: number, newName: string): Edit[] | Refusal;
  /** All that fits at the cursor, the likeliest first. The editor filters it by what is typed. */
  completion(file: SourceFile, offset: number): Completion[];
  signatureHelp(file: SourceFile, offset: number): SignatureHelp | undefined;
  outline(file: SourceFile): OutlineItem[];
}

/** Pass the same `library` objects each time, so that they are parsed once. */
export function analyse(entry: SourceFile, { library, readImport }: AnalysisOptions): Analysis {
  const options: CheckOptions = { library, readImport, fuse: true, defines: new Map() };
  const surveyed = checkAndSurvey(entry, options);
  return {
    result: surveyed.result,
    files: [...surveyed.survey.trees.keys()],
    hover: (file, offset) => hover(surveyed, file, offset),
    definition: (file, offset) => definition(surveyed, file, offset),
    references: (file, offset, includeDeclaration) => references(surveyed, file, offset, includeDeclaration),
    prepareRename(file, offset) {
      const target = renameTarget(surveyed, file, offset);
      return "problem" in target ? target : target.span;
    },
    rename(file, offset, newName) {
      const target = renameTarget(surveyed, file, offset);
      return "problem" in target ? target : rename(surveyed, options, target.declaration, newName);
    },
    completion: (file, offset) => completion(surveyed, file, offset),
    signatureHelp: (file, offset) => signatureHelp(surveyed, file, offset),
    outline: (file) => outline(surveyed, file),
  };
}
