/** Calls: of the program's functions, of types and of built-in functions. */
import { add, after, replace } from "../../diagnostics/fixes.ts";
import type * as ast from "../../parser/ast.ts";
import { checkArguments, requireArgumentCount } from "./arguments.ts";
import { builtInNames, findBuiltIn } from "../builtins/index.ts";
import { computeFirst, domainOf, isWholeField, outsideCells } from "../cells.ts";
import { bracketArguments, translateCall } from "./call-fixes.ts";
import { checkConstruction } from "./constructors.ts";
import type { Context, FunctionEntry, Instance, Operand } from "../context.ts";
import { abandon, fail } from "../faults.ts";
import { becomeElementFunction, cellVersion, plainVersion } from "../declarations/functions.ts";
import { fromOutside } from "./names.ts";
import type { Expression, Statement } from "../program.ts";
import { describeBinding, fieldNamed, find } from "../declarations/scopes.ts";
import { findFunction, hidesBuiltIn } from "../declarations/top-level.ts";
import { addCall } from "../declarations/callers.ts";
import { typeNamed } from "../declarations/type-syntax.ts";
import { BUILT_IN_TYPES, hasEntries } from "../types.ts";
import { declaredHere, didYouMean, excerpt, meant } from "../wording.ts";
import { headOf } from "./paths.ts";

export type Call = Extract<ast.Expression, { kind: "call" }>;

/** Functions from other languages. */
const HINTS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    'write `printf("%g\\n", x)`': ["print", "println", "puts", "write"],
    "write `random(i, j, step)`, which depends only on its arguments": ["rand", "srand", "drand48", "randn"],
    "declare a grid and a field, which starts at zero": ["malloc", "calloc", "zeros", "ones", "allocate"],
    "write `width(u)`, `height(u)` or `depth(u)`": ["len", "size", "sizeof"],
    "write `shift(u, dx, dy, circular)`": ["roll", "cshift"],
    "write `fft(f);`, which transforms a `cfloat` or `cdouble` field in place": [
      "fft2",
      "fftn",
      "rfft",
      "rfft2",
      "rfftn",
      "dft",
    ],
    "write `ifft(f);`, which transforms a `cfloat` or `cdouble` field in place": [
      "ifft2",
      "ifftn",
      "irfft",
      "irfft2",
      "irfftn",
    ],
    "the wave number of index `i` among `n` is `2 * i < n ? i : i - n`": ["fftfreq"],
    "write `f = shift(f, -nx / 2, -ny / 2, circular);`": ["fftshift"],
    "write `condition ? a : b`": ["where", "select", "merge"],
    "write `format(…)`, which gives a string": ["sprintf", "snprintf", "str"],
    "write `a = scan(e);` on a grid with 1 axis, or `forall cells in G along x a = west(a, 0) + e;` on any": [
      "cumsum",
    ],
    "write a recurrence, as in `forall cells in G along x a = west(a, 1) * e;`": ["cumprod", "accumulate"],
    "the neighbours along x are `west(u)` and `east(u)`": ["left", "right"],
    "write `log(1 + x)`, in `double` if `x` may be tiny": ["log1p"],
    "write `exp(x) - 1`, in `double` if `x` may be tiny": ["expm1"],
    "write `1 - erf(x)`, in `double` if the result may be tiny": ["erfc"],
    "write `sqrt(mean(pow(u - mean(u), 2)))`": ["std", "stddev"],
    "write `cdouble(re, im)` or `cfloat(re, im)`": [
      "complex",
      "Complex",
      "cmplx",
      "dcmplx",
      "CMPLX",
      "CMPLXF",
      "make_cuComplex",
      "make_cuDoubleComplex",
    ],
    "write `r * exp(cdouble(0, angle))`": ["polar", "rect", "cis"],
    "the real part is `z.re`": ["real", "creal", "crealf", "re", "Re"],
    "the imaginary part is `z.im`": ["imag", "cimag", "cimagf", "aimag", "im", "Im"],
    "write `grad(f(x), x, dx)`, which sets `dx` to the derivative of `f`": [
      "gradient",
      "diff",
      "derivative",
      "value_and_grad",
      "vjp",
    ],
  }).flatMap(([help, names]) => names.map((name) => [name, help] as const)),
);

/** Other languages' names for built-in functions. */
const SYNONYMS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    conj: ["conjg", "conjugate"],
    arg: ["angle", "phase"],
    log: ["ln"],
    clamp: ["clip"],
    max: ["maximum", "maxval"],
    min: ["minimum", "minval"],
    length: ["norm"],
    clock: ["time"],
  }).flatMap(([ours, theirs]) => theirs.map((name) => [name, ours] as const)),
);

/** A call whose value is used. */
export function checkCall(context: Context, call: Call): Operand {
  const { callee, span } = call;
  const entry = findFunction(context.namespace, callee.text);
  if (entry) {
    const value = callFunction(context, entry, call);
    return value.type.kind === "void" ? refuseValue(call) : fromOutside(value);
  }
  const type = typeNamed(context, callee);
  if (type) return checkConstruction(context, type, call.arguments, span);
  const builtIn = findBuiltIn(callee.text) ?? refuseUnknown(context, call);
  if (builtIn.kind === "statement") refuseValue(call);
  requireArgumentCount(call, builtIn.takes, {
    help: builtIn.ifMore?.(context, call) ?? `write \`${builtIn.usage}\``,
  });
  return builtIn.check(context, call);
}

/** A call that stands as a statement. Undefined if it would only compute a value. */
export function checkCallStatement(context: Context, call: Call): Statement | undefined {
  const entry = findFunction(context.namespace, call.callee.text);
  if (entry) return { kind: "evaluate", value: callFunction(context, entry, call), span: call.span };
  const builtIn = hidesBuiltIn(context.namespace, call.callee.text)
    ? undefined
    : findBuiltIn(call.callee.text);
  if (builtIn?.kind !== "statement") return undefined;
  requireArgumentCount(call, builtIn.takes, { help: `write \`${builtIn.usage}\`` });
  return builtIn.check(context, call);
}

function refuseValue({ callee, span }: Call): never {
  return fail(span, `\`${callee.text}\` gives no value`, { help: "call it in a statement of its own" });
}

function refuseUnknown(context: Context, call: Call): never {
  const { text, span } = call.callee;
  const binding = find(context, call.callee);
  if (binding) {
    const takesIndices =
      binding.kind === "field" || (binding.kind === "variable" && hasEntries(binding.variable.type));
    const given = call.arguments.map(excerpt).join(", ");
    fail(span, `\`${text}\` is ${describeBinding(binding)}, not a function`, {
      help: takesIndices
        ? `indices go in square brackets: \`${text}[${given}]\``
        : `to multiply, write \`${text} * (${given})\``,
      fixes: takesIndices
        ? bracketArguments(call)
        : call.arguments.length === 1
          ? [add(after(span, " * "))]
          : [],
      notes: declaredHere(text, binding.span),
    });
  }
  const { functions, types } = context.namespace;
  const known = [...functions.keys(), ...types.keys(), ...builtInNames(), ...BUILT_IN_TYPES.keys()];
  const untagged = text.replace(/f$/, "").replace(/^c(?=(abs|arg|exp|log|sqrt)$)/, "");
  const [message, help, synonym] = [
    `there is no function named \`${text}\``,
    HINTS.get(text),
    SYNONYMS.get(text),
  ];
  if (synonym) fail(span, message, meant(span, synonym));
  if (help) fail(span, message, { help, fixes: translateCall(call) });
  if (!findBuiltIn(untagged)) fail(span, message, didYouMean(call.callee, known));
  return fail(span, message, {
    help: `write \`${untagged}\`, which works in its arguments' type`,
    fixes: [replace(span, untagged)],
  });
}

/** Whether a whole-field statement computes a call of this function first. */
export function holdsWholeFieldWork(context: Context, entry: FunctionEntry): boolean {
  return plainVersion(entry, context.instance)?.holdsWholeFieldWork ?? false;
}

function callFunction(context: Context, entry: FunctionEntry, call: Call): Expression {
  const { cells } = context;
  const { parameters, name } = entry.syntax;
  const least = parameters.findLastIndex(({ declarator, placement }) => placement ?? !declarator.value) + 1;
  requireArgumentCount(call, [least, parameters.length], { notes: declaredHere(name.text, name.span) });
  if (cells && isWholeField(cells) && holdsWholeFieldWork(context, entry))
    return computeFirst(cells, callFunction(outsideCells(context), entry, call));
  const instance = versionFor(context, entry, call);
  addCall(context.instance, instance);
  if (!instance.callable) abandon();
  const callee = instance.definition;
  return {
    kind: "call",
    callee,
    arguments: checkArguments(context, callee, call),
    type: callee.result,
    span: call.span,
  };
}

function versionFor(context: Context, entry: FunctionEntry, call: Call): Instance {
  const { cells } = context;
  const plain = plainVersion(entry, context.instance);
  const mayScatter = entry.syntax.parameters.some(
    ({ placement, modifier }) => placement && modifier !== "const",
  );
  if (plain && (!cells || !mayScatter || plain.holdsWholeFieldWork)) return plain;
  if (!cells) refuseOutsideCells(context, entry, call);
  const onOwnGrid = call.arguments.flatMap((argument, index) => {
    const binding = fieldNamed(context, headOf(argument));
    return binding && cells.grids.has(binding.field.grid) && entry.syntax.parameters[index].placement?.grid
      ? [index]
      : [];
  });
  const origin = [{ span: call.span, message: `\`${call.callee.text}\` is called here` }];
  return cellVersion(entry, { domain: domainOf(cells), onOwnGrid: new Set(onOwnGrid), origin });
}

function refuseOutsideCells(context: Context, entry: FunctionEntry, { callee, span }: Call): never {
  const needsFields = entry.syntax.parameters.some(({ placement }) => placement && !placement.grid);
  if (!needsFields) becomeElementFunction(context, span, `it calls \`${callee.text}\`, which is one`);
  return fail(span, `\`${callee.text}\` is an element function, so it needs a cell to work on`, {
    help: "call it in a `forall`, or in an assignment to a whole field",
    notes: entry.elementReason && [entry.elementReason],
  });
}
