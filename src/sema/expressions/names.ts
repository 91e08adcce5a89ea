/** What a name means as a value. */
import { replace } from "../../diagnostics/fixes.ts";
import type * as ast from "../../parser/ast.ts";
import { BORDER_RULES } from "../builtins/border-rules.ts";
import { findBuiltIn } from "../builtins/index.ts";
import type { Binding, Context, Operand } from "../context.ts";
import { abandon, fail } from "../faults.ts";
import { ownElement } from "./fields.ts";
import { constant, read } from "../nodes.ts";
import type { Expression } from "../program.ts";
import { find, visibleNames } from "../declarations/scopes.ts";
import { contentsOf, DOUBLE, INT } from "../types.ts";
import { didYouMean } from "../wording.ts";

export const BUILT_IN_CONSTANTS: ReadonlyMap<string, number> = new Map([
  ["pi", Math.PI],
  ["inf", Infinity],
  ["nan", NaN],
]);

/** Other languages' names for constants. */
const SYNONYMS: ReadonlyMap<string, string> = new Map(
  Object.entries({ M_PI: "pi", PI: "pi", INFINITY: "inf", HUGE_VAL: "inf", True: "true", False: "false" }),
);

/** Other names from other languages. */
const HINTS: ReadonlyMap<string, string> = new Map([
  ["stderr", '`fprintf` takes a path: write `"/dev/stderr"`'],
  ["color", "only a `renderall` has a `color`"],
  ...["np", "numpy", "math", "std"].map(
    (name) => [name, "call built-in functions by their bare names"] as const,
  ),
  ...["threadIdx", "blockIdx", "blockDim"].map(
    (name) => [name, "name a cell's indices with `forall cells (i, j) in G`"] as const,
  ),
]);

export function checkName(context: Context, name: ast.Name): Operand {
  const binding = find(context, name);
  if (binding) return valueOf(context, binding, name);
  const value = BUILT_IN_CONSTANTS.get(name.text);
  return value === undefined
    ? refuseUnknown(context, name)
    : { value: constant(value, DOUBLE, name.span), untyped: true };
}

function valueOf(context: Context, binding: Binding, { text, span }: ast.Name): Operand {
  switch (binding.kind) {
    case "variable": {
      const value = read(binding.variable, span);
      if (binding.untyped) return { value, untyped: true };
      return binding.cells && binding.cells === context.cells ? { value } : fromOutside(value);
    }
    case "constant": {
      const value = { ...binding.operand.value, span };
      return binding.operand.untyped ? { value, untyped: true } : fromOutside(value);
    }
    case "index":
      return { value: { kind: "position", axis: binding.axis, type: INT, span } };
    case "field":
      return { value: ownElement(context, binding, span) };
    case "grid":
      return fail(span, `\`${text}\` is a grid, not a value`, {
        help: `its sizes are \`width(${text})\`, \`height(${text})\` and \`depth(${text})\`; values live in fields: \`float@cell ${text} u;\``,
      });
    case "faulty":
      return abandon();
  }
}

/** A typed value whose type was not chosen inside the cells. */
export function fromOutside(value: Expression): Operand {
  return { value, doubleSource: contentsOf(value.type).kinds.has("double") ? value.span : undefined };
}

function refuseUnknown(context: Context, { text, span }: ast.Name): never {
  const { functions, types } = context.namespace;
  if (BORDER_RULES.some((rule) => rule === text) && text !== "clamp") {
    fail(span, `\`${text}\` is a border rule, not a value`, {
      help: `it follows a field: \`east(u, ${text})\``,
    });
  }
  const suggestion = didYouMean({ text, span }, [
    ...visibleNames(context),
    ...BUILT_IN_CONSTANTS.keys(),
    ...BORDER_RULES,
  ]);
  if (functions.has(text) || (findBuiltIn(text) && !suggestion))
    fail(span, `\`${text}\` is a function, not a value`, { help: `call it: \`${text}(…)\`` });
  if (types.has(text))
    fail(span, `\`${text}\` is a type, not a value`, { help: `make one with \`${text}(…)\`` });
  if (["I", "_Complex_I"].includes(text)) {
    const unit = "the imaginary unit is `cdouble(0, 1)`";
    fail(span, `\`${text}\` is not declared`, {
      help: suggestion ? `${suggestion.help} If not, ${unit}` : unit,
      fixes: [...(suggestion?.fixes ?? []), replace(span, "cdouble(0, 1)")],
    });
  }
  const unbound = context.cells?.kind === "forall" && ["i", "j", "k"].includes(text);
  const usual = unbound
    ? "name the cell's indices in the header: `forall cells (i, j) in G`"
    : `declare it before this, with its type: \`float ${text};\``;
  const synonym = SYNONYMS.get(text);
  const advice = synonym
    ? { help: `write \`${synonym}\``, fixes: [replace(span, synonym)] }
    : { help: HINTS.get(text) ?? usual };
  return fail(span, `\`${text}\` is not declared`, suggestion ?? advice);
}
