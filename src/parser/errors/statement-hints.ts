/** Hints for statements that are written as in another language, such as `switch`, or that stand in the wrong place. */
import type { Fix } from "../../diagnostics/diagnostic.ts";
import { add, after, before, remove, replace, without, wrap } from "../../diagnostics/fixes.ts";
import { type SourceFile, spanText } from "../../diagnostics/span.ts";
import { closestName } from "../../diagnostics/suggest.ts";
import { SITE_OF_ELEMENTS } from "../ast.ts";
import { dropColon } from "./block-fixes.ts";
import { type Hint, stretch } from "./failure.ts";
import { startsDefinition, startsFunction } from "../grammar/lookahead.ts";
import { quote } from "./problems.ts";
import { Assignment, type Cursor, Elements, is, Name, reads, ReservedType } from "../tokens.ts";
import { nextInLine, partnerOf } from "./reach.ts";

const FORALL = "`forall cells in G`, or `forall cells (i, j) in G` to name the indices";
const COUNTED_LOOP = "`for (int i = 0; i < n; i++)`";

/** Words that start a statement elsewhere, and what to write for each. */
const FOREIGN_STATEMENTS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    "switch case default": "write `if (k == 0) ... else if (k == 1) ... else ...`",
    goto: "use a loop with `break` or `continue`, or a function with `return`",
    "elif elseif elsif": "write `else if`",
    "foreach parfor": `write ${FORALL}`,
    "end endif enddo then begin": "a block is written `{ ... }`",
    call: "write just the function's name and its arguments",
    print: 'write `printf("%g\\n", x);`',
    "try throw raise": 'stop with `assert(condition, "why")` or `exit(1)`',
  }).flatMap(([words, help]) => words.split(" ").map((word) => [word, help] as const)),
);

function translate(file: SourceFile, start: Cursor): Fix[] {
  const word = stretch(file, start(0));
  if (is(start(0), "elif", "elseif", "elsif")) return [replace(word, "else if")];
  if (is(start(0), "foreach", "parfor") && is(start(1), Elements)) return [replace(word, "forall")];
  return is(start(0), "call") ? [remove(word)] : [];
}

const foreignStatement: Hint = ({ file, start, at }) => {
  const help = FOREIGN_STATEMENTS.get(start(0).image);
  // These words are legal names too, so the mistake must be next to the word, or in the shape of a header.
  const isNear = at(0).index - start(0).index <= 1 || is(start(1), Name) || is(at(0), "{");
  if (!help || !isNear || is(start(1), "=")) return undefined;
  return {
    where: start(0),
    message: `Scout has no \`${start(0).image}\``,
    help,
    fixes: translate(file, start),
  };
};

const misspeltKeyword: Hint = ({ file, start, at, rules }) => {
  const isHeader =
    is(at(0), "{") || is(start(1), Elements, "grid") || (is(start(1), "(") && is(at(0), ";", Name));
  if (!is(start(0), Name) || !isHeader || !rules.includes("Statement")) return undefined;
  const meant = closestName(start(0).image, ["if", "else", "while", "for", "forall", "renderall", "uniform"]);
  if (!meant) return undefined;
  return {
    where: start(0),
    message: `${quote(start(0).image)} does not start a statement`,
    help: `did you mean \`${meant}\`?`,
    fixes: [replace(stretch(file, start(0)), meant)],
  };
};

/** Where `in` belongs: the indices lack their parentheses, or it is missing or misspelt. */
function mendDomain(file: SourceFile, at: Cursor): Fix[] {
  const [here, word] = [stretch(file, at(0)), nextInLine(at, 0, "in")];
  if (word !== undefined)
    return is(at(-1), Elements) ? [wrap(stretch(file, at(0), at(word - 1)), "(", ")")] : [];
  if (is(at(0), "of", "on", "over", ":") && is(at(1), Name)) return [replace(here, "in")];
  return is(at(0), Name) ? [add(before(here, "in "))] : [];
}

const forallHeader: Hint = ({ file, at, expected, rules }) => {
  if (expected === "`to`") {
    return {
      message: "`renderall` needs a file to write",
      help: 'write `renderall cells in G to "picture.png"`',
    };
  }
  if (rules.at(-1) !== "Domain") return undefined;
  const here = stretch(file, at(0));
  if (expected === "`in`")
    return {
      message: `expected \`in\`, but found ${quote(at(0).image)}`,
      help: `write ${FORALL}`,
      fixes: mendDomain(file, at),
    };
  if (is(at(0), ReservedType) && is(at(1), Name)) {
    const types = [at(0)];
    for (let next = 2; reads(at, next, ",", ReservedType, Name); next += 3) types.push(at(next + 1));
    return {
      message: "a cell's indices are named without a type",
      help: "write `forall cells (i, j) in G`",
      fixes: [{ title: "Delete the types", edits: types.map((type) => without(stretch(file, type))) }],
    };
  }
  if (expected !== "`cells`") return undefined;
  const written = at(0).image;
  const plural = [...SITE_OF_ELEMENTS].find(([, site]) => site === written)?.[0];
  const meant = plural ?? closestName(written, SITE_OF_ELEMENTS.keys());
  return {
    message: `\`${at(-1).image}\` is followed by what it runs over, such as \`cells\`, \`xfaces\` or \`vertices\``,
    help: meant ? `write \`${at(-1).image} ${meant}\`` : `write ${FORALL}`,
    fixes: meant
      ? [replace(here, meant)]
      : is(at(0), "(", "in")
        ? [add(after(stretch(file, at(-1)), " cells"))]
        : [],
  };
};

const misusedAlong: Hint = ({ start, at, rules }) => {
  const message = "`along` follows the grid of a `forall` and its part, and takes one axis";
  const help = "write `forall cells in G along z { ... }`, or `along -z` for falling order";
  const isInHeader = is(at(0), "along") && ["Domain", "Renderall"].includes(rules.at(-1) ?? "");
  if (isInHeader) return { message, help };
  const isBody =
    is(start(0), "along") && rules.includes("Forall") && (is(start(-1), "]") || is(start(-2), "in"));
  return isBody && !is(start(1), Assignment, "(", "[", ".") ? { where: start(0), message, help } : undefined;
};

/** Python's `i in range(n)` and `i in range(first, n)`. */
function countRange(file: SourceFile, start: Cursor): Fix[] {
  const close = reads(start, 0, Name, "in", "range", "(") ? partnerOf(start, 3) : undefined;
  if (close === undefined || close === 4) return [];
  const comma = nextInLine(start, 4, ",", ")");
  if (comma === undefined || (comma < close && nextInLine(start, comma + 1, ",", ")") !== close)) return [];
  const text = (first: number, last: number): string => spanText(stretch(file, start(first), start(last)));
  const [from, to] =
    comma < close ? [text(4, comma - 1), text(comma + 1, close - 1)] : ["0", text(4, close - 1)];
  const [name, bound] = [text(0, 0), /[&|^?<>=]/.test(to) ? `(${to})` : to];
  return [
    replace(stretch(file, start(0), start(close)), `(int ${name} = ${from}; ${name} < ${bound}; ${name}++)`),
  ];
}

const loopHeader: Hint = ({ file, start, at, expected, rules }) => {
  if (rules.at(-1) === "Condition" && expected === "`(`") {
    const body = nextInLine(at, 0, "{");
    return {
      message: `the condition of \`${at(-1).image}\` stands in parentheses`,
      help: `write \`${at(-1).image} (condition) { ... }\``,
      fixes: body ? [wrap(stretch(file, at(0), at(body - 1)), "(", ")")] : [],
    };
  }
  if (reads(start, -1, "do", Name, "=") && is(at(0), ",")) {
    return { where: start(-1), message: "a counted loop starts with `for`", help: `write ${COUNTED_LOOP}` };
  }
  if (!rules.includes("ForHeader")) return undefined;
  if (is(start(0), Elements, "all"))
    return {
      where: start(-1),
      message: "a loop over a grid starts with `forall`",
      help: `write ${FORALL}`,
      fixes: [replace(stretch(file, start(-1), start(is(start(0), "all") ? 0 : -1)), "forall")],
    };
  const isInHeader = rules.at(-1) === "ForHeader" && (expected !== "`)`" || is(at(0), ";"));
  if (!isInHeader) return undefined;
  return {
    message: "a `for` has three clauses in parentheses, with `;` between them",
    help: `write ${COUNTED_LOOP}`,
    fixes: countRange(file, start),
  };
};

const misplacedWord: Hint = (failure) => {
  const { file, at, expected, start } = failure;
  if (expected === "`while`") {
    return {
      where: start(0),
      message: "this `do` has no `while`",
      help: `write \`do { ... } while (condition);\`, or ${COUNTED_LOOP} to count`,
    };
  }
  if (expected !== "a statement") return undefined;
  if (is(at(0), "else")) {
    return {
      message: "this `else` belongs to no `if`",
      help: "put several statements under an `if` in `{ }`, and no `;` after its condition or its `}`",
      fixes: reads(at, -2, "}", ";") ? [remove(stretch(file, at(-1)))] : [],
    };
  }
  if (is(at(0), ":"))
    return {
      message: "a `:` does not start a body",
      help: "delete it, and put a body of several statements in `{ }`",
      fixes: dropColon(failure),
    };
  if (reads(at, 0, "struct", Name, Name)) return undefined;
  if (!startsDefinition(at)) return undefined;
  return { message: `\`${at(0).image}\` belongs at the top level`, help: "move it out of the function" };
};

const nestedFunction: Hint = ({ start, at, rules }) => {
  if (!startsFunction(start) || at(0) !== start(2) || !rules.includes("Block")) return undefined;
  return {
    where: start(1),
    message: "a function cannot be defined inside another",
    help: `move ${quote(start(1).image)} to the top level; a variable gets its value with \`=\``,
  };
};

const topLevelStatement: Hint = ({ file, start, at, rules }) => {
  if (rules.includes("Block") || at(0).index - start(0).index > 1) return undefined;
  if (!["Item", "Function"].includes(rules[rules.length - 1])) return undefined;
  if (is(start(0), "}"))
    return {
      message: "this `}` closes nothing",
      help: "delete it, or add the `{` that is missing above",
      fixes: [remove(stretch(file, start(0)))],
    };
  if (is(start(0), "uniform")) {
    return {
      message: "a grid cannot be declared at the top level",
      help: "declare it in `main`, and pass its fields to other functions",
    };
  }
  if (reads(start, 0, "main", "("))
    return {
      where: start(0),
      message: "`main` needs a result type",
      help: "write `void main(...)`",
      fixes: [add(before(stretch(file, start(0)), "void "))],
    };
  const isStatement = is(start(0), "if", "for", "while", "do", "return", "forall", "renderall");
  if (!isStatement && !(is(start(0), Name) && is(start(1), "(", "=", "+=", "-=", "[", "."))) return undefined;
  return {
    where: start(0),
    message: "a statement cannot stand outside a function",
    help:
      start(0).indent === 0
        ? "put it in `void main() { ... }`; a function starts with its result type"
        : "is there a `}` too many above it?",
  };
};

export const STATEMENT_HINTS: readonly Hint[] = [
  misusedAlong,
  foreignStatement,
  misspeltKeyword,
  forallHeader,
  loopHeader,
  misplacedWord,
  nestedFunction,
  topLevelStatement,
];
