/** Hints for expressions that are written as in another language, such as `a ** b`. */
import { type Edit, type Fix } from "../../diagnostics/diagnostic.ts";
import { add, after, remove, replace, rewrite } from "../../diagnostics/fixes.ts";
import { type SourceFile, type Span, spanText } from "../../diagnostics/span.ts";
import { splitAtComma } from "./block-fixes.ts";
import { type Failure, type Hint, openBracket, stretch } from "./failure.ts";
import { quote } from "./problems.ts";
import {
  Assignment,
  type Cursor,
  Increment,
  is,
  Name,
  NumberLiteral,
  reads,
  ReservedType,
} from "../tokens.ts";
import { IMPLIED_PRODUCT, nextInLine, operandEnd, operandStart, partnerOf } from "./reach.ts";

/** Operators of other languages, and Scout's. */
const OPERATORS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    and: "`&&`",
    or: "`||`",
    not: "`!`",
    xor: "`^`",
    mod: "`a % b`, or `mod(a, b)`",
    "===": "`==`",
    "!==": "`!=`",
    "<>": "`!=`",
    "&&=": "`a = a && b`",
    "||=": "`a = a || b`",
    "**=": "`x = pow(x, y)`",
    "@": "a `forall` with a loop in it to multiply matrices, or `dot(a, b)` for vectors",
    if: "`condition ? a : b`",
  }),
);

/** Those that bind as Scout's do, so that one can take the other's place. */
const SYNONYMS: ReadonlyMap<string, string> = new Map(
  Object.entries({ and: "&&", or: "||", xor: "^", mod: "%", "===": "==", "!==": "!=", "<>": "!=" }),
);

/** At a `**`. A tower of them is left alone. */
function callPow(file: SourceFile, at: Cursor): Fix[] {
  const [first, last] = [operandStart(at, -1), operandEnd(at, is(at(1), "-", "+") ? 2 : 1)];
  if (first === undefined || last === undefined || is(at(last + 1), "**")) return [];
  if ([at(first), at(last)].some(({ image }) => IMPLIED_PRODUCT.test(image))) return [];
  const bare = (from: number, to: number): string => {
    const skipped = Number(is(at(from), "(") && partnerOf(at, from) === to);
    return spanText(stretch(file, at(from + skipped), at(to - skipped)));
  };
  return [replace(stretch(file, at(first), at(last)), `pow(${bare(first, -1)}, ${bare(1, last)})`)];
}

/** `word` ends before `operand`. It binds more loosely than `!`, so more than one operand needs parentheses. */
function negate(at: Cursor, word: Span, operand: number): Fix[] {
  const { file } = word;
  const end = nextInLine(at, operand, ")", ";", ",", "?", "&&", "||", "and", "or");
  if (end === undefined || end === operand) return [];
  const span = { ...word, end: at(end - 1).end };
  const text = spanText(stretch(file, at(operand), at(end - 1)));
  if (/\.\s*(and|or)\s*\./i.test(text)) return [];
  return [replace(span, operandEnd(at, operand) === end - 1 ? `!${text}` : `!(${text})`)];
}

const power: Hint = ({ file, at }) => {
  if (!is(at(0), "**")) return undefined;
  const isSimple =
    is(at(-1), Name, NumberLiteral) &&
    !is(at(-2), ".") &&
    is(at(1), Name, NumberLiteral) &&
    !is(at(2), "(", "[", ".");
  const call = isSimple ? `pow(${at(-1).image}, ${at(1).image})` : "pow(x, y)";
  return { message: "Scout has no `**`", help: `write ${quote(call)}`, fixes: callPow(file, at) };
};

const FORTRAN_OPERATORS: ReadonlyMap<string, string> = new Map(
  Object.entries({ eq: "==", ne: "!=", lt: "<", le: "<=", gt: ">", ge: ">=", and: "&&", or: "||", not: "!" }),
);

const fortranOperator: Hint = ({ file, at }) => {
  const offset = [-3, 0].find((from) => reads(at, from, ".", Name, "."));
  if (offset === undefined) return undefined;
  const where = at(offset + 1);
  const meant = FORTRAN_OPERATORS.get(where.image.toLowerCase());
  if (!meant) return undefined;
  const word = stretch(file, at(offset), at(offset + 2));
  return {
    where,
    message: `\`.${where.image}.\` is not an operator in Scout`,
    help: `write \`${meant}\``,
    fixes: meant === "!" ? negate(at, word, offset + 3) : [replace(word, meant)],
  };
};

const foreignOperator: Hint = ({ file, at, expected }) => {
  if (reads(at, 0, ":", "="))
    return {
      message: "Scout has no `:=`",
      help: "write `=`",
      fixes: [replace(stretch(file, at(0), at(1)), "=")],
    };
  if (
    reads(at, -1, "=", ">") ||
    reads(at, -1, "=", "<") ||
    reads(at, 0, "=", ">") ||
    reads(at, 0, "=", "<")
  ) {
    const [equals, order] = is(at(0), "=") ? [at(0), at(1)] : [at(-1), at(0)];
    return {
      message: "in a comparison the `=` comes last",
      help: "write `<=` or `>=`",
      fixes: [replace(stretch(file, equals, order), `${order.image}=`)],
    };
  }
  if (!/^`[;)\]}]`$/.test(expected)) return undefined;
  const where = is(at(-1), "not") ? at(-1) : at(0);
  const meant = OPERATORS.get(where.image);
  if (!meant || (is(where, "if") && is(at(1), "("))) return undefined;
  const [word, synonym] = [stretch(file, where), SYNONYMS.get(where.image)];
  const fixes = synonym ? [replace(word, synonym)] : is(at(-1), "not") ? negate(at, word, 0) : [];
  return { where, message: `\`${where.image}\` is not an operator in Scout`, help: `write ${meant}`, fixes };
};

const changeInExpression: Hint = (failure) => {
  const { file, at, expected, rules } = failure;
  if (is(at(0), Increment)) {
    return {
      message: `\`${at(0).image}\` is a statement, so it cannot be part of an expression`,
      help: "put it in a statement of its own, before or after this one",
    };
  }
  if (!is(at(0), Assignment) || !/^`[;)\]}]`$/.test(expected)) return undefined;
  const message = "an assignment is a statement, so it cannot be part of an expression";
  if (rules.at(-1) === "Arguments" && is(at(-2), "(", ",")) {
    const help = is(at(-1), "axis", "dim")
      ? "a reduction or `scan` takes no axis: add to a smaller field, as in `forall cells (i, j) in G rows[j] += u;`, or keep running sums with `forall cells in G along x total = west(total, 0) + u;`"
      : "give them in the order of the parameters";
    return { message: "arguments cannot be given by name", help };
  }
  if (!openBracket(failure)) return { message, help: "write `b = c; a = b;` for `a = b = c;`" };
  return {
    message,
    help: `${is(at(0), "=") ? "to compare, write `==`; " : ""}to assign, use a statement of its own`,
    fixes: is(at(0), "=") ? [replace(stretch(file, at(0)), "==")] : [],
  };
};

const cast: Hint = ({ file, at, expected }) => {
  if (
    reads(at, -3, "(", Name, ")") &&
    !is(at(-4), Name, "if", "while") &&
    is(at(0), Name, NumberLiteral, "(")
  ) {
    const last = operandEnd(at, 0);
    const operand = last === undefined ? undefined : stretch(file, at(0), at(last));
    return {
      where: at(-2),
      message: "only a reserved type name can be a cast in parentheses",
      help: `write ${quote(`${at(-2).image}(x)`)} to convert, or \`*\` to multiply`,
      fixes: operand && [
        replace({ ...operand, start: at(-3).startOffset }, `${at(-2).image}(${spanText(operand)})`),
        add(after(stretch(file, at(-1)), " * ")),
      ],
    };
  }
  if (!is(at(-1), ReservedType) || expected !== "`(`") return undefined;
  if (is(at(-2), "(") && is(at(-3), "sizeof"))
    return {
      where: at(-3),
      message: "Scout has no `sizeof`",
      help: "`width(G)` and `height(G)` give a grid's sizes",
    };
  return {
    where: at(-1),
    message: `\`${at(-1).image}\` is a type, and a value is needed here`,
    help: `to convert a value, write \`${at(-1).image}(x)\``,
  };
};

/** At the `[` of `[1, 2]`, or of `[[1, 2], [3, 4]]`. */
function braceList(file: SourceFile, at: Cursor): Fix[] {
  const end = partnerOf(at, 0);
  if (end === undefined || !is(at(-1), "=")) return [];
  const edits: Edit[] = [];
  for (let open = 0; open < end; open++) {
    const close = is(at(open), "[") && is(at(open - 1), "=", "[", ",") ? partnerOf(at, open) : undefined;
    if (close !== undefined)
      edits.push({ span: stretch(file, at(open)), text: "{" }, { span: stretch(file, at(close)), text: "}" });
  }
  return [rewrite(stretch(file, at(0), at(end)), ...edits.sort((a, b) => a.span.start - b.span.start))];
}

/** At the `(` of `np.sqrt(x)`, `z.real()` or `u.sum()`. */
function callMethod(file: SourceFile, at: Cursor): Fix[] {
  const [first, name] = [operandStart(at, -3), at(-1).image];
  if (first === undefined) return [];
  if (first === -3 && is(at(-3), "np", "numpy", "math", "Math"))
    return [replace(stretch(file, at(-3), at(-1)), name)];
  if (!is(at(1), ")")) return [];
  const owner = spanText(stretch(file, at(first), at(-3)));
  const text = is(at(-1), "real", "imag") ? `${owner}.${name.slice(0, 2)}` : `${name}(${owner})`;
  return [replace(stretch(file, at(first), at(1)), text)];
}

/** At a comma where a statement should end. */
function mendComma(failure: Failure): Fix[] {
  const { file, at, start } = failure;
  const [comma, around] = [stretch(file, at(0)), stretch(file, at(-1), at(1))];
  if (reads(at, -1, NumberLiteral, ",", NumberLiteral) && /^\d+,\d+$/.test(spanText(around))) {
    const mayGroupThousands = /^[1-9]\d{0,2},\d{3}$/.test(spanText(around));
    const points = mayGroupThousands ? ["", "."] : ["."];
    return points.map((text) => rewrite(around, { span: comma, text }));
  }
  // Python's `a, b = b, a` is not two statements.
  const first = Array.from({ length: at(0).index - start(0).index }, (_, offset) => start(offset));
  const doesSomething = is(at(-1), ")") || first.some((token) => is(token, Assignment, Increment));
  return doesSomething ? splitAtComma(failure, 0) : [];
}

const brackets: Hint = (failure) => {
  const { file, at, expected, rules } = failure;
  if (is(at(0), ":") && (rules.at(-1) === "Indices" || rules.at(-4) === "Indices")) {
    return {
      message: "only a `forall` can take a part of a grid",
      help: "write `forall cells in G[1 : nx-1, :] u = ...;`",
    };
  }
  if (expected === "a value" && is(at(0), "["))
    return {
      message: "a list of values stands in braces",
      help: "write `float w[3] = {1, 2, 1};`",
      fixes: rules.includes("DeclaredName") || rules.includes("Initializer") ? braceList(file, at) : [],
    };
  if (expected === "a value" && is(at(0), "{") && is(at(-1), "=", "(", ",")) {
    return {
      message: "a list in braces can only be the value in a declaration",
      help: "build a vector or a struct by its type's name, as in `float3(1, 2, 3)`",
    };
  }
  if (is(at(0), "(") && reads(at, -2, ".", Name))
    return {
      where: at(-1),
      message: "Scout has no methods or modules",
      help: is(at(-1), "real", "imag")
        ? "the parts of a complex number are `z.re` and `z.im`"
        : `call a function, as in ${quote(`${at(-1).image}(x)`)}`,
      fixes: callMethod(file, at),
    };
  if (is(at(0), "(") && is(at(-1), NumberLiteral, ")", "]"))
    return {
      message: "an operator is missing before this `(`",
      help: "write `*` to multiply",
      fixes: [add(after(stretch(file, at(-1)), at(-1).end === at(0).startOffset ? " * " : " *"))],
    };
  if (is(at(0), ")", "]") && /^(`;`|a statement)$/.test(expected))
    return {
      message: `this \`${at(0).image}\` closes nothing`,
      help: "delete it, or add its partner",
      fixes: [remove(stretch(file, at(0)))],
    };
  if (is(at(0), ",") && expected === "`;`")
    return {
      message: "Scout has no comma operator",
      help: "end each statement with `;`, and write a decimal point as `.`",
      fixes: mendComma(failure),
    };
  return undefined;
};

export const EXPRESSION_HINTS: readonly Hint[] = [
  power,
  fortranOperator,
  foreignOperator,
  changeInExpression,
  cast,
  brackets,
];
