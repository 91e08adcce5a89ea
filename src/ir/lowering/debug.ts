/** What `--debug` adds: the source of each statement, and checks on what is stored in fields. */
import type { Span } from "../../diagnostics/span.ts";
import { isFloating } from "../../numeric/scalar.ts";
import { compare, scalarTypeOf } from "../build.ts";
import type { Expression, Statement } from "../ir.ts";
import { describeTarget } from "../messages.ts";
import { bodiesOf } from "../walk.ts";
import type { Context } from "./context.ts";
import type { Store } from "./places.ts";

/** The built-in library is trusted, and counts as the line that calls it. */
function isDebugged({ unit, frame }: Context): boolean {
  return unit.debug && frame.checked;
}

/** What `emit` adds comes from this span, unless it has a narrower one. */
export function attributeTo(context: Context, span: Span, emit: () => void): void {
  const { code } = context;
  if (!isDebugged(context)) return emit();
  const note = (statement: Statement): void => {
    if (statement.source) return;
    Object.assign(statement, { source: span });
    bodiesOf(statement).flat().forEach(note);
  };
  const start = code.body.length;
  emit();
  code.body.slice(start).forEach(note);
}

/** The value, after a check that it is no NaN if it goes to a field. */
export function refusingNaN(context: Context, store: Store, span: Span, value: Expression): Expression {
  if (store.kind === "picked") return refusingNaN(context, store.stores[0], span, value);
  const toField = store.kind === "element" || store.kind === "own";
  if (!isDebugged(context) || !toField || !isFloating(scalarTypeOf(value))) return value;
  const stored = context.code.bind(value);
  const { format, values } = describeTarget(span, store.kind === "element" ? store.indices : []);
  context.code.check(compare("==", stored, stored), span, `a NaN is stored in ${format}`, values);
  return stored;
}
