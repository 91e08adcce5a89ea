/** What can be written at the cursor. The tokens before it tell which kinds of name fit. */
import type { SourceFile } from "../diagnostics/span.ts";
import { type Cursor, cursorAt, Elements, End, is, NumberLiteral, ReservedType } from "../parser/tokens.ts";
import type { Surveyed } from "../sema/check.ts";
import type { Type } from "../sema/program.ts";
import type { Completion } from "./answers.ts";
import { FUNCTIONS } from "./built-ins/functions.ts";
import {
  AXIS_NAMES,
  CONSTANTS,
  CONTEXTUAL_WORDS,
  ELEMENTS,
  RESERVED_WORDS,
  RULES,
  SITES,
  TYPES,
} from "./built-ins/words.ts";
import { describe } from "./hover.ts";
import { contextAt, scopeAt, typeOfReceiver } from "./scopes.ts";
import { calleeOf, openBrackets } from "./signatures.ts";
import {
  calleeNamed,
  constantNamed,
  isBuiltIn,
  membersOf,
  type Subject,
  subjectOfBinding,
  takes,
  typeNamed,
} from "./subjects.ts";
import { isInComment, isInString, isWord, tokenBefore, tokensOf } from "./text.ts";
import { writtenIn } from "./written.ts";

const ITEM_WORDS = ["const", "struct", "typedef", "import", "export", "extern"];
const STATEMENT_WORDS = "forall for if else while do return break continue const uniform renderall".split(
  " ",
);

type Offers = readonly (Subject | undefined)[];

interface Place {
  readonly surveyed: Surveyed;
  readonly file: SourceFile;
  readonly offset: number;
  /** `at(-1)` is the token before the word that is being typed. */
  readonly at: Cursor;
  /** Whether that word is the first on its line. */
  readonly startsLine: boolean;
}

export function completion(surveyed: Surveyed, file: SourceFile, offset: number): Completion[] {
  const tokens = tokensOf(file);
  const last = tokenBefore(file, offset);
  const touched = last && last.end >= offset ? last : undefined;
  if (tokens.length === 0 || isInComment(file, offset) || isInString(file, offset)) return [];
  if (touched && is(touched, NumberLiteral)) return [];
  const at = cursorAt(tokens, touched && isWord(touched) ? touched.index : (last?.index ?? -1) + 1);
  const startsLine = is(at(-1), End) || /[\r\n]/.test(file.text.slice(at(-1).end, offset));

  const offer = (offers: Offers, owner?: Type): Completion[] =>
    [...new Set(offers)].flatMap((subject) => (subject ? completionOf(surveyed, subject, owner) : []));
  if (!is(at(-1), ".")) return offer(offersAt({ surveyed, file, offset, at, startsLine }));
  const receiver = writtenIn(file).receivers.get(at(-2).end);
  const owner = receiver && typeOfReceiver(surveyed, receiver);
  return owner ? offer([...membersOf(surveyed.namespace, owner).values()], owner) : [];
}

function completionOf(surveyed: Surveyed, subject: Subject, owner?: Type): Completion {
  const { code, documentation } = describe(surveyed, subject, owner);
  const label = isBuiltIn(subject) ? subject.name : subject.name.text;
  return { label, kind: subject.kind, detail: code.replaceAll("\n", " or "), documentation };
}

function keywords(...names: readonly string[]): Offers {
  return names.map((name) => RESERVED_WORDS.get(name) ?? CONTEXTUAL_WORDS.get(name));
}

function offersAt(place: Place): Offers {
  const { surveyed, file, offset, at, startsLine } = place;
  const { namespace, survey } = surveyed;
  const previous = writtenIn(file).uses.get(at(-1).startOffset)?.role;
  const types = [...namespace.types.keys(), ...TYPES.keys()].map((name) => typeNamed(namespace, name));
  if (is(at(-1), "@")) return [...SITES.values()];
  if (is(at(-1), "uniform")) return keywords("grid");
  if (is(at(-2), "@")) return gridsAt(place);
  if (
    is(at(-1), "const", "typedef", "export") ||
    (is(at(-1), "extern", "out") && previous !== "value" && previous !== "declaration")
  )
    return types;
  const namesSomethingNew =
    is(at(-1), "struct", ReservedType) || previous === "type" || is(at(-2), "uniform") || is(at(-3), "@");
  if (is(at(-1), "import") || (namesSomethingNew && !startsLine && isWord(at(-1)))) return [];
  const header = offersInHeader(place);
  if (header && header !== "body") return header;

  const [open] = openBrackets(file, offset);
  const declared = open?.head && writtenIn(file).declarations.get(open.head.startOffset);
  if (declared?.kind === "function" && is(at(-1), "(", ",")) return [...types, ...keywords("const", "out")];
  if (is(at(-1), "]", ")") && !open && statementAt(at)(0).image === "uniform")
    return keywords("spacing", "origin");
  const startsStatement =
    !open &&
    (is(at(-1), ";", "{", "}", ")", "]", "else", "do", End) || isWord(at(-1))) &&
    !is(at(-1), "return");
  if (!scopeAt(survey, file, offset) && startsStatement)
    return isInStruct(at) ? types : [...keywords(...ITEM_WORDS), ...types];

  const locals = localsAt(place);
  const callee = open && calleeOf(surveyed, file, open);
  const startsArgument = open && is(at(-1), ",");
  if (startsArgument && takes(callee, open.argument, "axis")) return [...AXIS_NAMES.values()];
  if (startsArgument && takes(callee, open.argument, "circular")) return [RULES.get("circular")];
  const indexed = open?.head && is(open.bracket, "[") && locals.get(open.head.image)?.kind === "field";
  const rules = startsArgument && (indexed || takes(callee, open.argument, "rule")) ? [...RULES.keys()] : [];
  return [
    ...(header === "body" ? keywords("along") : []),
    ...rules
      .filter((name) => !locals.has(name) && !namespace.constants.has(name))
      .map((name) => RULES.get(name)),
    ...locals.values(),
    ...[...namespace.constants.keys(), ...CONSTANTS.keys()]
      .filter((name) => !locals.has(name))
      .map((name) => constantNamed(namespace, name)),
    ...[...namespace.functions.keys()]
      .filter((name) => name !== "main")
      .map((name) => calleeNamed(namespace, name)),
    ...(startsStatement ? keywords(...STATEMENT_WORDS) : keywords("true", "false")),
    ...types,
    ...[...FUNCTIONS.keys()].map((name) => calleeNamed(namespace, name)),
  ];
}

function isInStruct(at: Cursor): boolean {
  let back = -1;
  while (!is(at(back), "{", "}", End)) back--;
  return is(at(back), "{") && is(at(back - 2), "struct");
}

/** At the start of the cursor's statement or, if it is in one, its `forall` or `renderall`. */
function statementAt(at: Cursor): Cursor {
  let back = 0;
  while (!is(at(back - 1), ";", "{", "}", End) && (back === 0 || !is(at(back), "forall", "renderall")))
    back--;
  return (offset) => at(back + offset);
}

/** In `forall cells (i, j) in G along x`, where only some words fit. After the grid, the body can start too. */
function offersInHeader(place: Place): Offers | "body" | undefined {
  const { at, file } = place;
  const header = statementAt(at);
  const position = at(0).index - header(0).index;
  if (position === 0 || !is(header(0), "forall", "renderall")) return undefined;
  if (position === 1) return [...ELEMENTS.values()];
  if (!is(header(1), Elements)) return undefined;
  let keyword = 2;
  while (keyword < position && !is(header(keyword), "in")) keyword++;
  if (keyword === position) return is(at(-1), "(", ",") ? [] : keywords("in");
  if (keyword === position - 1) return gridsAt(place);
  if (is(at(is(at(-1), "-") ? -2 : -1), "along")) return [...AXIS_NAMES.values()];
  const endsDomain =
    keyword === position - 2 ||
    (is(at(-1), "]") && openBrackets(file, at(-1).startOffset)[0]?.head === header(keyword + 1));
  if (!endsDomain) return undefined;
  return is(header(0), "renderall") ? keywords("to") : "body";
}

function localsAt({ surveyed, file, offset }: Place): Map<string, Subject | undefined> {
  const { names } = contextAt(surveyed, file, offset).scope;
  return new Map(
    [...names].map(([name, binding]) => [name, subjectOfBinding(surveyed.namespace, name, binding)]),
  );
}

function gridsAt(place: Place): Offers {
  return [...localsAt(place).values()].filter((subject) => subject?.kind === "grid");
}
