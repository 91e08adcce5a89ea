/** Checks the left side of an assignment, and tells whether it belongs to the running cell or is shared by all. */
import type * as ast from "../../parser/ast.ts";
import type { Binding, Context } from "../context.ts";
import { checkExpression } from "../expressions/expressions.ts";
import { fail } from "../faults.ts";
import { dropConst, markParameter } from "../fixes.ts";
import { selection } from "../rules/nodes.ts";
import { headOf } from "../expressions/paths.ts";
import type { Expression, Statement } from "../program.ts";
import { find, requireWritable } from "../declarations/scopes.ts";
import { declaredHere, quote } from "../wording.ts";

export interface Target {
  readonly value: Expression;
  /** `own` is a variable of the running code or a field's own element; `outer`, a variable from outside the cells. */
  readonly role: "own" | "outer" | "element";
  /** What must run before the write: the vector that stands for an element's indices. */
  readonly before: readonly Statement[];
}

export function checkTarget(context: Context, syntax: ast.Expression): Target {
  const head = headOf(syntax);
  if (head.kind !== "name") refuseValue(syntax, head);
  const binding = find(context, head.name);
  if (binding) requireAssignable(context, binding, head.name);
  const before: Statement[] = [];
  const value = liftBindings(checkExpression(context, syntax).value, before);
  if (!binding) fail(head.span, `\`${head.name.text}\` is a built-in constant, so it cannot be changed`);
  const { root } = selection(value);
  if (root.kind === "element" && root.rules) {
    fail(syntax.span, `a border rule is for reading, so ${quote(syntax)} cannot be assigned to`, {
      help: "bring the index into range yourself, with `mod` or `clamp`",
    });
  }
  if (root.kind === "element") return { value, role: "element", before };
  const isOuter = binding.kind === "variable" && binding.cells !== context.cells;
  return { value, role: isOuter ? "outer" : "own", before };
}

function refuseValue(syntax: ast.Expression, head: ast.Expression): never {
  const help =
    head.kind === "call"
      ? "a call only gives a value; to write to another element, give its indices in square brackets: `u[i + 1, j]`"
      : "the left side is a variable, a field, or a part of one";
  return fail(syntax.span, `${quote(syntax)} cannot be assigned to`, { help });
}

const READ_ONLY = {
  const: ["is `const`", "remove the `const`, or change a copy"],
  size: ["is the size of a grid", "change a copy"],
  index: ["is the cell's index", "change a copy"],
  "array parameter": [
    "is an array parameter that is not marked `out`",
    "mark it `out` to change the caller's array, or change a copy",
  ],
} as const;

function requireAssignable(context: Context, binding: Binding, name: ast.Name): void {
  if (binding.kind === "field") {
    requireWritable(binding, name);
    if (context.cells?.kind === "renderall") {
      fail(name.span, `a \`renderall\` writes no field, so it cannot write \`${name.text}\``, {
        help: "set `color` here, and change fields in a `forall` before it",
      });
    }
    return;
  }
  const reason = whyReadOnly(binding);
  if (!reason) return;
  const [what, help] = READ_ONLY[reason];
  fail(name.span, `\`${name.text}\` ${what}, so it cannot be changed`, {
    help,
    fixes:
      reason === "const"
        ? dropConst(binding.span)
        : reason === "array parameter"
          ? markParameter(binding.span, "out")
          : [],
    notes: declaredHere(name.text, binding.span),
  });
}

function whyReadOnly(binding: Binding): keyof typeof READ_ONLY | undefined {
  if (binding.kind === "variable") return binding.readOnly;
  if (binding.kind === "constant") return "const";
  return binding.kind === "index" ? "index" : undefined;
}

/** Turns the `let` around an element into a declaration, so that what is left can be assigned to. */
function liftBindings(value: Expression, before: Statement[]): Expression {
  if (value.kind === "member" || value.kind === "entry")
    return { ...value, of: liftBindings(value.of, before) };
  if (value.kind !== "let") return value;
  before.push({ kind: "declare", variable: value.variable, value: value.value, span: value.span });
  return liftBindings(value.body, before);
}
