/** A member or entry of a field's elements, such as `wind.x` or `species[k]`, where a field is wanted. */
import { spanText } from "../../diagnostics/span.ts";
import type * as ast from "../../parser/ast.ts";
import type { Context, FieldBinding, Operand } from "../context.ts";
import { fieldNamed, requireField } from "../declarations/scopes.ts";
import { fail } from "../faults.ts";
import type { Field } from "../program.ts";
import { quote } from "../wording.ts";
import { selectEntry, selectMember } from "./access.ts";
import { checkExpressions } from "./expressions.ts";
import { ownNode } from "./fields.ts";
import { headOf } from "./paths.ts";

/** `user` is the function that takes it. */
export function requireFieldOrPart(context: Context, syntax: ast.Expression, user: string): FieldBinding {
  const head = headOf(syntax);
  const whole = fieldNamed(context, head);
  if (whole) context.cells?.fields.add(whole.field);
  if (!whole || head === syntax) return requireField(context, syntax, user);
  const { span } = syntax;
  const select = (part: ast.Expression): Operand => {
    if (part.kind === "member") return selectMember(context, select(part.of), part.member, part.span);
    if (part.kind !== "subscript") return { value: ownNode(whole.field, part.span) };
    const indices = checkExpressions(context, part.indices);
    const { kind } = whole.field.element;
    const isEntry = indices.length === 1 && indices[0].value.type.kind !== "vector";
    if (part.of === head && !(isEntry && (kind === "array" || kind === "vector"))) {
      fail(span, `\`${user}\` needs a field here, but ${quote(part)} is one element`, {
        help: "leave the cell's indices out",
      });
    }
    return selectEntry(context, select(part.of), indices, part.span);
  };
  const path = select(syntax).value;
  const name = spanText(span).replace(/\s+/g, " ");
  const field: Field = { ...whole.field, name, element: path.type, part: { whole: whole.field, path } };
  return { ...whole, field };
}
