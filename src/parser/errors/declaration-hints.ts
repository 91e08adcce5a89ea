/** Hints for types and declarations that are written as in another language, such as `float *u`. */
import { type Edit, type Fix } from "../../diagnostics/diagnostic.ts";
import { add, after, before, gap, remove, replace, rewrite } from "../../diagnostics/fixes.ts";
import { type SourceFile, spanText } from "../../diagnostics/span.ts";
import { splitAtComma } from "./block-fixes.ts";
import { type Hint, stretch } from "./failure.ts";
import { quote } from "./problems.ts";
import {
  type Cursor,
  End,
  is,
  isReserved,
  Name,
  NumberLiteral,
  reads,
  ReservedType,
  StringLiteral,
} from "../tokens.ts";
import { nextInLine, partnerOf } from "./reach.ts";

const GRID = "`uniform grid G[nx, ny];`";
const FUNCTION = "a function starts with its result type, as in `float twice(float x) { return 2 * x; }`";

const LEAVE_OUT = "leave it out";
const STATIC_VARIABLE = "leave it out; a value that must outlast the call goes in an `out` parameter";

const SYNONYMS: ReadonlyMap<string, string> = new Map(
  Object.entries({ constexpr: "const", class: "struct" }),
);

/** Words that start a declaration elsewhere, and what to write for each. */
const FOREIGN_WORDS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    "static inline volatile register __global__ __device__ __host__ __shared__": LEAVE_OUT,
    constexpr: "write `const`",
    enum: "write constants: `const A = 0, B = 1;`",
    "class union": "write `struct P { float3 r; float m; };`",
    "def function fn func subroutine": FUNCTION,
    "using namespace template from":
      'the top level holds functions, `const`, `struct`, `typedef` and `import "other.scout";`',
  }).flatMap(([words, help]) => words.split(" ").map((word) => [word, help] as const)),
);

const foreignWord: Hint = ({ file, start, at, rules }) => {
  // A parameter list is a construct of its own, so `def f(x)` starts two tokens before it.
  const where = [start(0), at(-1), ...(is(start(0), "(") ? [start(-2)] : [])].find(
    (token) =>
      FOREIGN_WORDS.has(token.image) &&
      (token !== start(0) || is(start(1), Name, ReservedType, "const", "{", "<")),
  );
  if (!where) return undefined;
  const outlivesCall = is(where, "static") && rules.includes("Block") && !is(start(1), "const", "constexpr");
  const help = outlivesCall ? STATIC_VARIABLE : FOREIGN_WORDS.get(where.image);
  const span = stretch(file, where);
  const meant = SYNONYMS.get(where.image);
  const fixes = meant ? [replace(span, meant)] : help === LEAVE_OUT ? [remove(span)] : [];
  return { where, message: `Scout has no \`${where.image}\``, help, fixes };
};

/** `double complex`, `complex float`, `std::complex<double>` and Fortran's `complex(8)` and `complex*16`. */
const complexType: Hint = ({ file, at }) => {
  const isReal = (offset: number): boolean => is(at(offset), "float", "double");
  const offset = [0, -1, -2, -3, -4, 1, 2].find(
    (from) =>
      is(at(from), "complex", "_Complex") &&
      ((isReal(from - 1) && is(at(from + 1), Name, "@", "*")) ||
        isReal(from + 1) ||
        (is(at(from + 1), "<") && isReal(from + 2)) ||
        reads(at, from + 1, "*", NumberLiteral, Name) ||
        reads(at, from + 2, NumberLiteral, ")", ":") ||
        reads(at, from + 1, ":", ":")),
  );
  if (offset === undefined) return undefined;
  const type = [-1, 1, 2].some((step) => is(at(offset + step), "float")) ? "cfloat" : "cdouble";
  // Fortran's kinds count bytes in several ways, so only C's spellings have one answer.
  const first = reads(at, offset - 3, "std", ":", ":") ? offset - 3 : offset - Number(isReal(offset - 1));
  const last =
    is(at(offset + 1), "<") && is(at(offset + 3), ">") ? offset + 3 : offset + Number(isReal(offset + 1));
  return {
    where: at(offset),
    message: "the complex types are `cfloat` and `cdouble`",
    help: `write \`${type} z = ${type}(re, im);\``,
    fixes: first < last ? [replace(stretch(file, at(first), at(last)), type)] : [],
  };
};

const EXTERNAL = "`extern double j0(double x);`";

const externalFunction: Hint = ({ file, start, at, expected, rules }) => {
  if (reads(start, 0, "export", "extern") && is(start(2), ReservedType))
    return {
      where: start(0),
      message: "an `extern` function cannot be exported",
      help: "export a function that calls it",
    };
  if (!is(start(0), "extern")) return undefined;
  const where = start(0);
  if (is(start(1), StringLiteral))
    return {
      where,
      message: "`extern` always means C, and names no language",
      help: `write ${EXTERNAL}`,
      fixes: [remove(stretch(file, start(1)))],
    };
  if (is(start(1), "const") || expected === "`(`")
    return {
      where,
      message: "only a function can be `extern`",
      help: `declare it as in ${EXTERNAL}; \`import\` brings in the constants of another file`,
    };
  if (rules.includes("Block") && is(start(1), ReservedType))
    return { where, message: "an `extern` function is declared at the top level", help: "move it there" };
  if (rules.includes("Parameter") && is(at(0), "*", "**"))
    return {
      message: "Scout has no pointers or references",
      help: "for C's `int64_t n, float *u`, declare the field `float@cell G[n] u`",
    };
  if (!reads(at, -1, ")", "{")) return undefined;
  return {
    message: "an `extern` function has no body",
    help: "end it with `;` and give its code to `--link`, or leave out `extern`",
    fixes: [remove(stretch(file, where))],
  };
};

const C_TYPE_WORDS = ["unsigned", "signed", "short", "long", "int", "char", "double"];

const typeOfSeveralWords: Hint = ({ file, at }) => {
  let first = 0;
  while (first > -3 && is(at(first - 1), ...C_TYPE_WORDS)) first--;
  const words: string[] = [];
  while (words.length < 4 && is(at(first + words.length), ...C_TYPE_WORDS))
    words.push(at(first + words.length).image);
  if (words.length < 2 || is(at(first + words.length), "=", ";")) return undefined;
  const chief = ["double", "long", "char", "unsigned"].find((word) => words.includes(word)) ?? "int";
  const meant = chief === "char" ? "byte" : chief;
  return {
    where: at(first),
    message: `Scout has no type \`${words.join(" ")}\``,
    help: `write \`${meant}\`; the integer types are \`byte\`, \`int\`, \`unsigned\` and \`long\``,
    fixes: [replace(stretch(file, at(first), at(first + words.length - 1)), meant)],
  };
};

const pointer: Hint = ({ file, at, expected, rules }) => {
  const isDeclared = expected === "a name" || is(at(-1), ReservedType);
  const isUsed =
    (expected === "a value" || is(at(-1), "(")) && is(at(1), Name, "(") && !is(at(-1), "+", "-", "*", "/");
  if (is(at(0), "->"))
    return {
      message: "Scout has no `->`",
      help: "write `.` for a member; a function's result type stands before its name",
      fixes: is(at(-1), ")") ? [] : [replace(stretch(file, at(0)), ".")],
    };
  if (!is(at(0), "*", "&", "**") || !(isDeclared || isUsed)) return undefined;
  const sign = stretch(file, at(0));
  const isReference = is(at(0), "&") && isDeclared && rules.includes("Parameter") && is(at(-2), "(", ",");
  const unsigned = { span: gap(stretch(file, at(-1)), stretch(file, at(1))), text: " " };
  const asOut = rewrite(stretch(file, at(-1), at(1)), before(stretch(file, at(-1)), "out "), unsigned);
  return {
    message: "Scout has no pointers or references",
    help: "fields are passed by reference already; to let a function change a variable, declare the parameter `out`",
    fixes: isReference ? [asOut] : isDeclared ? [] : [remove(sign)],
  };
};

/** `typedef struct { … } P;`, at its `struct`, becomes `struct P { … };`. */
function nameStruct(file: SourceFile, at: Cursor): Fix[] {
  const open = is(at(1), Name) ? 2 : 1;
  let close = open;
  while (!is(at(close), "}", End)) close++;
  if (!is(at(open), "{") || !reads(at, close, "}", Name, ";")) return [];
  const head = `struct ${at(close + 1).image}`;
  const edits = [
    { span: stretch(file, at(-1), at(open - 1)), text: head },
    { span: stretch(file, at(close), at(close + 1)), text: "}" },
  ];
  return [{ title: `Write \`${head} { … };\``, edits }];
}

const cStruct: Hint = ({ file, at }) => {
  if (reads(at, -1, "typedef", "struct")) {
    return {
      message: "a struct needs no `typedef`",
      help: "write `struct P { float3 r; float m; };`, and then `P` is a type",
      fixes: nameStruct(file, at),
    };
  }
  const offset = [0, -2].find((from) => reads(at, from, "struct", Name, Name));
  if (offset === undefined) return undefined;
  return {
    where: at(offset),
    message: "a struct's type is its name alone",
    help: "leave out `struct`",
    fixes: [remove(stretch(file, at(offset)))],
  };
};

/** At the `(` of `G(n, n)`, or the second `[` of `G[n][n]`. */
function bracketSizes(file: SourceFile, at: Cursor): Fix[] {
  const edits: Edit[] = [];
  let open = 0;
  for (let close; is(at(open), "(", "[") && (close = partnerOf(at, open)) !== undefined; open = close + 1) {
    if (is(at(open - 1), "]")) edits.push({ span: stretch(file, at(open - 1), at(open)), text: ", " });
    else
      edits.push({ span: stretch(file, at(open)), text: "[" }, { span: stretch(file, at(close)), text: "]" });
  }
  return edits.length > 0 ? [{ title: "Put the sizes in one pair of square brackets", edits }] : [];
}

const gridDeclaration: Hint = ({ file, start, at, expected, rules }) => {
  if (reads(start, 0, "grid", Name))
    return {
      where: start(0),
      message: "a grid is declared with `uniform grid`",
      help: `write ${GRID}`,
      fixes: [add(before(stretch(file, start(0)), "uniform "))],
    };
  if (expected === "`grid`")
    return {
      message: "`uniform` is followed by `grid`",
      help: `write ${GRID}`,
      fixes: is(at(1), Name)
        ? [replace(stretch(file, at(0)), "grid")]
        : [add(after(stretch(file, at(-1)), " grid"))],
    };
  if (rules.at(-1) === "GridClause" && expected === "`(`")
    return {
      message: `\`${at(-1).image}\` is followed by one number for each axis, in parentheses`,
      help: "write `uniform grid G[nx, ny] spacing (dx, dy) origin (x, y);`",
    };
  if (!is(start(0), "uniform") || !(expected === "`[`" || reads(at, -1, "]", "["))) return undefined;
  return {
    message: "a grid's sizes stand in one pair of square brackets",
    help: `write ${GRID}`,
    fixes: bracketSizes(file, at),
  };
};

const fieldDeclaration: Hint = ({ at, expected, rules }) => {
  if (is(at(0), "@") && (rules.at(-1) === "Function" || rules.includes("Members"))) {
    return rules.includes("Members")
      ? { message: "a struct cannot hold a field", help: "make a field of structs: `P@cell G p;`" }
      : {
          message: "a field can neither stand at the top level nor be returned",
          help: "declare it in `main`, and pass it to functions as a parameter",
        };
  }
  if (expected !== "a name" || !reads(at, -3, "@", Name, Name) || isReserved(at(0))) return undefined;
  if (is(at(0), ":"))
    return {
      message: `only ${quote(`${at(-1).image}:${at(-1).image}`)} can stand for ${quote(at(-1).image)}`,
      help: "name the grid once",
    };
  return {
    message: "a field is declared with its grid, and then its name",
    help: `write ${quote(`${at(-4).image}@${at(-2).image} G u;`)} after ${GRID}`,
  };
};

/** At the `]` of `w[] = {1, 2, 1}`. */
function countItems(file: SourceFile, at: Cursor): Fix[] {
  const open = nextInLine(at, 1, "{");
  if (open === undefined || !is(at(open - 1), "=")) return [];
  let [count, depth] = [0, 0];
  for (let here = open; !is(at(here), ";", End); here++) {
    if (depth === 1 && is(at(here - 1), "{", ",") && !is(at(here), "}")) count++;
    depth += Number(is(at(here), "(", "[", "{")) - Number(is(at(here), ")", "]", "}"));
    if (depth === 0) break;
  }
  return count > 0 ? [replace(stretch(file, at(-1), at(0)), `[${count}]`)] : [];
}

/** At the `[` of `float[3] w`. */
function moveSize(file: SourceFile, at: Cursor): Fix[] {
  const close = partnerOf(at, 0);
  if (close === undefined || !is(at(close + 1), Name)) return [];
  const [size, name] = [stretch(file, at(0), at(close)), stretch(file, at(close + 1))];
  return [replace({ ...name, start: at(-1).end }, ` ${spanText(name)}${spanText(size)}`)];
}

const arrayDeclaration: Hint = ({ file, at, expected, rules }) => {
  const inDeclarator = rules.at(-1) === "DeclaredName" || rules.at(-4) === "DeclaredName";
  if (inDeclarator && reads(at, -1, "[", "]"))
    return {
      message: "an array needs its size",
      help: "write it as in `float w[3] = {1, 2, 1};`",
      fixes: countItems(file, at),
    };
  if (inDeclarator && is(at(0), ",") && expected === "`]`") {
    return {
      message: "each size of an array has its own brackets",
      help: "write `float a[3][3];`, or declare a field on a grid",
      fixes: [
        {
          title: "Give each size its own brackets",
          edits: [{ span: gap(stretch(file, at(-1)), stretch(file, at(1))), text: "][" }],
        },
      ],
    };
  }
  if (expected === "a name" && is(at(0), "["))
    return {
      message: "an array's size follows its name",
      help: "write `float w[3];`",
      fixes: moveSize(file, at),
    };
  if (!reads(at, -1, "{", "}") || expected !== "a value") return undefined;
  return {
    message: "a list must give every element",
    help: "leave out `= {}`: everything starts at zero",
    fixes: is(at(-2), "=") ? [remove(stretch(file, at(-2), at(0)))] : [],
  };
};

const reservedName: Hint = (failure) => {
  const { file, at, expected } = failure;
  if (reads(at, -1, "out", "const") || reads(at, -2, "const", "out", ReservedType)) {
    return {
      message: "a parameter is `const` or `out`, never both",
      help: "leave out one of them",
      fixes: (is(at(0), "const") ? [at(-1), at(0)] : [at(-2), at(-1)]).map((word) =>
        remove(stretch(file, word)),
      ),
    };
  }
  if (expected === "a name" && is(at(0), "const") && is(at(1), ReservedType, Name)) {
    return {
      message: "`const` stands before the type",
      help: "write `const float x`",
      fixes: [replace(stretch(file, at(-1), at(0)), `const ${at(-1).image}`)],
    };
  }
  const isNamed = /^(a|the) name/.test(expected) && isReserved(at(0)) && at(0).indent === undefined;
  if (isNamed && is(at(0), ReservedType) && is(at(1), Name, "@") && is(at(-1), ",")) {
    return {
      message: "one declaration has one type",
      help: "write `;` in place of the comma before it",
      fixes: splitAtComma(failure, -1),
    };
  }
  if (!isNamed || is(at(1), Name)) return undefined;
  return {
    message: `\`${at(0).image}\` is a reserved word, so it cannot be a name`,
    help: "choose another name",
  };
};

const topLevel: Hint = ({ file, at, start, expected, rules }) => {
  if (rules.at(-1) === "Parameters" && expected === "`(`" && is(at(0), "=", ";", ",", "[")) {
    return {
      where: at(-1),
      message: `${quote(at(-1).image)} is a variable, and the top level holds only constants`,
      help: "put `const` before it, or declare it in `main` and pass it to other functions",
      fixes:
        is(at(0), "=", "[") && !is(at(-3), "export", "extern")
          ? [add(before(stretch(file, at(-2)), "const "))]
          : [],
    };
  }
  if (expected === "`{`" && reads(at, -1, ")", ";")) {
    const declaration = stretch(file, start(0), at(0));
    return {
      message: "a function needs a body",
      help: "delete this declaration: a function can be called above its definition; for one written in C, put `extern` before it",
      fixes: [remove(declaration), add(before(declaration, "extern "))],
    };
  }
  if (rules.includes("Parameter") && expected === "a name" && is(at(0), ",", ")", "=", ":")) {
    return {
      where: at(-1),
      message: "a parameter needs a type and a name",
      help: "write it as in `int steps`",
    };
  }
  if (is(start(0), "const") && at(0) === start(3) && is(at(0), "(") && !rules.includes("Block")) {
    return {
      where: start(0),
      message: "a function's result cannot be `const`",
      help: "leave out `const`",
      fixes: [remove(stretch(file, start(0)))],
    };
  }
  if (rules.at(-1) === "Import")
    return {
      message: "`import` takes a file's name in quotes",
      help: 'write `import "other.scout";`; the math functions are built in',
    };
  if (is(start(0), "export") && at(0) === start(1))
    return {
      message: "only a function can be exported",
      help: "leave out `export`: `import` sees all of a file",
      fixes: [remove(stretch(file, start(0)))],
    };
  if (rules.at(-1) !== "Members" || !is(at(0), "=")) return undefined;
  return {
    message: "a member cannot have a default value",
    help: "members start at zero; build other values as in `P(r, m)`",
  };
};

export const DECLARATION_HINTS: readonly Hint[] = [
  complexType,
  foreignWord,
  typeOfSeveralWords,
  externalFunction,
  pointer,
  cStruct,
  gridDeclaration,
  fieldDeclaration,
  arrayDeclaration,
  reservedName,
  topLevel,
];
