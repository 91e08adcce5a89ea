/** What `--debug` adds: the source of each statement, and checks on what is stored in fields. */
import type { Span } from "../../diagnostics/span.ts";
import { isFloating } from "../../numeric/scalar.ts";
import { compare, scalarTypeOf } from "../build.ts";
import type { Expression, Message, Statement } from "../ir.ts";
import { bodiesOf } from "../walk.ts";
import type { Context } from "./context.ts";
import { quoted, shown } from "./messages.ts";
import type { Store } from "./places.ts";

/** The built-in library is trusted, and counts as the line that calls it. */
export function isDebugged({ unit, frame }: Context): boolean {
  return unit.lines !== undefined && frame.checked;
}

/** What `emit` adds comes from this span, unless it has a narrower one. */
export function attributeTo(context: Context, span: Span, emit: () => void): void {
  const { unit, code } = context;
  if (!isDebugged(context)) return emit();
  const note = (statement: Statement): void => {
    if (unit.lines!.has(statement)) return;
    unit.lines!.set(statement, span);
    bodiesOf(statement).flat().forEach(note);
  };
  const start = code.body.length;
  emit();
  code.body.slice(start).forEach(note);
}

/** `%d, %d` for two values. */
export function listOf(values: readonly Expression[]): Message {
  return { format: values.map(() => "%d").join(", "), values: values.map(shown) };
}

/** Names a target as it is written and, if it is an element, by its indices. */
export function describeTarget(store: Store, span: Span): Message {
  if (store.kind !== "element") return { format: quoted(span), values: [] };
  const { format, values } = listOf(store.indices);
  return { format: `${quoted(span)}, which is element [${format}]`, values };
}

/** The value, after a check that it is no NaN if it goes to a field. */
export function refusingNaN(context: Context, store: Store, span: Span, value: Expression): Expression {
  const toField = store.kind === "element" || store.kind === "own";
  if (!isDebugged(context) || !toField || !isFloating(scalarTypeOf(value))) return value;
  const stored = context.code.bind(value);
  const { format, values } = describeTarget(store, span);
  context.code.check(compare("==", stored, stored), span, `a NaN is stored in ${format}`, values);
  return stored;
}
