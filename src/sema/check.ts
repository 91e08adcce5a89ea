/** From source files to the typed program, with every error and warning found on the way. */
import { hasErrors, type Diagnostic } from "../diagnostics/diagnostic.ts";
import type { SourceFile } from "../diagnostics/span.ts";
import type * as ast from "../parser/ast.ts";
import { parse, type Parsed, parseMended, parseOnce } from "../parser/parse.ts";
import type { FunctionEntry, Instance, Namespace } from "./context.ts";
import { applyDefines } from "./declarations/defines.ts";
import { report } from "./faults.ts";
import { plainVersion, trialVersion } from "./declarations/functions.ts";
import { findLibraryFunction, openLibrary } from "./declarations/library.ts";
import type { FunctionDefinition, Program } from "./program.ts";
import { problemWith, type PullbackRequest, withPullback } from "./pullback.ts";
import { checkRules } from "./rules/index.ts";
import { newSurvey, type Survey } from "./survey.ts";
import { addItem, newNamespace, resolve } from "./declarations/top-level.ts";
import { mentionedFirst, reachableFrom } from "./declarations/callers.ts";

export interface CheckOptions {
  /** Whether products and sums are fused where the language says so. */
  readonly fuse: boolean;
  readonly defines: ReadonlyMap<string, string>;
  readonly library: readonly SourceFile[];
  readonly pullback?: PullbackRequest;
  /** Gives the same object for the same file. */
  readImport(from: SourceFile, path: string): SourceFile | { problem: string };
}

export interface CheckResult {
  /** Present if there is no error of either kind. */
  readonly program?: Program;
  readonly diagnostics: Diagnostic[];
  /** What is wrong with the `defines` or the `pullback`. */
  readonly usageErrors: string[];
}

export function check(entry: SourceFile, options: CheckOptions): CheckResult {
  const sources = readProgram(entry, options, parse);
  if (hasErrors(sources.diagnostics)) return unread(sources);
  return checkSources(sources, openNamespace(sources, options), options);
}

export interface Surveyed {
  /** The same as that of `check`. */
  readonly result: CheckResult;
  readonly namespace: Namespace;
  readonly survey: Survey;
}

/** Checks for an editor: it goes on after syntax errors, covers every function, and notes what the names mean. */
export function checkAndSurvey(entry: SourceFile, options: CheckOptions): Surveyed {
  const survey = newSurvey();
  const written = readProgram(entry, options, parseOnce);
  const mended = readProgram(
    entry,
    options,
    (file) => ({ tree: parseMended(file), diagnostics: [] }),
    survey,
  );
  const namespace = openNamespace(mended, options, survey);
  const checked = checkSources(mended, namespace, options);
  survey.diagnostics.push(...written.diagnostics, ...checked.diagnostics);
  // An imported file's `main`, and a function whose name is taken, are no part of the program.
  for (const syntax of [...survey.trees.values()].flatMap(({ items }) => items)) {
    if (syntax.kind !== "function" || namespace.functions.get(syntax.name.text)?.syntax === syntax) continue;
    const stray: FunctionEntry = { syntax, namespace, versions: new Map() };
    survey.diagnostics.push(...(plainVersion(stray) ?? trialVersion(stray)).diagnostics);
  }
  return { result: hasErrors(written.diagnostics) ? unread(written) : checked, namespace, survey };
}

function unread({ diagnostics, files }: Sources): CheckResult {
  return { diagnostics: inOrder(diagnostics, files), usageErrors: [] };
}

function openNamespace({ items }: Sources, { fuse, library }: CheckOptions, survey?: Survey): Namespace {
  const namespace = newNamespace({ fuse, library: openLibrary(library), survey });
  for (const item of items) addItem(namespace, item);
  return namespace;
}

function checkSources({ files }: Sources, namespace: Namespace, options: CheckOptions): CheckResult {
  const usageErrors: string[] = [];
  applyDefines(namespace, options.defines, usageErrors);
  const { used, all } = checkNamespace(namespace);
  const own = [namespace, ...all].flatMap((reporter) => reporter.diagnostics);
  const diagnostics = inOrder([...own, ...checkRules(definitionsOf(all))], files);
  if (hasErrors(diagnostics) || usageErrors.length > 0) return { diagnostics, usageErrors };

  const program: Program = {
    main: namespace.functions.get("main")?.plain?.definition,
    exports: definitionsOf([...namespace.functions.values()].flatMap(({ plain }) => plain ?? [])).filter(
      ({ exported }) => exported,
    ),
    functions: definitionsOf(used),
    libraryFunction: (name) => findLibraryFunction(namespace, name),
  };
  if (!options.pullback) return { program, diagnostics, usageErrors };
  const problem = problemWith(options.pullback, program);
  if (problem) return { diagnostics, usageErrors: [`--pullback: ${problem}`] };
  const made = withPullback(program, options.pullback);
  return { program: made.program, diagnostics: [...made.diagnostics, ...diagnostics], usageErrors };
}

interface Sources {
  readonly files: Set<SourceFile>;
  readonly items: Exclude<ast.Item, ast.Import>[];
  readonly diagnostics: Diagnostic[];
}

function readProgram(
  entry: SourceFile,
  options: CheckOptions,
  read: (file: SourceFile) => Parsed,
  survey?: Survey,
): Sources {
  const sources: Sources = { files: new Set([entry]), items: [], diagnostics: [] };
  for (const file of sources.files) {
    const { tree, diagnostics } = read(file);
    survey?.trees.set(file, tree);
    sources.diagnostics.push(...diagnostics);
    for (const item of tree.items) {
      if (item.kind === "import") {
        const imported = options.readImport(file, item.path);
        if ("problem" in imported) {
          const help = "the path is relative to the file that imports it";
          report(sources, item.span, `cannot import \`${item.path}\`: ${imported.problem}`, { help });
        } else {
          sources.files.add(imported);
          survey?.imports.set(item, imported);
        }
      } else if (file === entry || item.kind !== "function" || item.name.text !== "main")
        sources.items.push(item);
    }
  }
  return sources;
}

/** `all` adds a version of each element function that nothing calls, which is checked only for its errors. */
function checkNamespace(namespace: Namespace): { used: Instance[]; all: Instance[] } {
  for (const type of namespace.types.values()) resolve(namespace, type, type.name);
  for (const constant of namespace.constants.values()) resolve(namespace, constant, constant.name);
  for (const entry of mentionedFirst(namespace.functions)) plainVersion(entry);
  const entries = [...namespace.functions.values()];
  const used = reachableFrom(entries.flatMap((entry) => entry.plain ?? []));
  const covered = new Set(used.map((instance) => instance.entry));
  const trials = entries.filter((entry) => !covered.has(entry)).map(trialVersion);
  return { used, all: reachableFrom([...used, ...trials]) };
}

function definitionsOf(instances: readonly Instance[]): FunctionDefinition[] {
  return instances.map((instance) => instance.definition);
}

/** Several versions of one function can find the same fault, so each place keeps one error and one warning. */
function inOrder(diagnostics: readonly Diagnostic[], files: ReadonlySet<SourceFile>): Diagnostic[] {
  const ranks = new Map([...files].map((file, rank) => [file, rank]));
  const rankOf = ({ span }: Diagnostic): number => ranks.get(span.file) ?? ranks.size;
  const distinct = new Map<string, Diagnostic>();
  for (const diagnostic of diagnostics) {
    const key = [rankOf(diagnostic), diagnostic.span.start, diagnostic.span.end, diagnostic.severity].join();
    if (!distinct.has(key)) distinct.set(key, diagnostic);
  }
  return [...distinct.values()].sort((a, b) => rankOf(a) - rankOf(b) || a.span.start - b.span.start);
}
