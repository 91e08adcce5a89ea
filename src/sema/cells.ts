/**
 * The body of a `forall` runs once for each cell, and so does a whole-field statement such as `u = 2 * v`. This
 * tracks whether the checker is in such code, and refuses there what only the host can do.
 */
import type { Note } from "../diagnostics/diagnostic.ts";
import type { Span } from "../diagnostics/span.ts";
import { innerScope, type CellContext, type Cells, type Context } from "./context.ts";
import { abandon, fail, warn } from "./faults.ts";
import { passTo } from "./fixes.ts";
import { block, newVariable, read } from "./nodes.ts";
import type { Domain, Expression, Statement } from "./program.ts";
import { noteWholeFieldWork } from "./declarations/callers.ts";
import { contentsOf } from "./types.ts";
import { excerpt, quote } from "./wording.ts";

export function newCells(
  kind: Cells["kind"],
  domain: Domain | undefined,
  origin: readonly Note[] = [],
): Cells {
  return { kind, domain, grids: new Set(domain ? [domain.grid] : []), origin, setup: [], fields: new Set() };
}

export function enterCells(context: Context, kind: Cells["kind"], domain: Domain | undefined): CellContext {
  noteWholeFieldWork(context.instance);
  return { ...innerScope(context), cells: newCells(kind, domain), inLoop: false };
}

/** Puts what the cells compute first before their statement. */
export function leaveCells(context: CellContext, statement: Statement): Statement {
  warnOfDoubles(context, context.cells);
  const { setup } = context.cells;
  return setup.length === 0 ? statement : block([...setup, statement], statement.span);
}

export function warnOfDoubles(context: Context, { widening, fields }: Cells): void {
  const kinds = new Set([...fields].flatMap((field) => [...contentsOf(field.element).kinds]));
  if (!widening || !kinds.has("float") || kinds.has("double")) return;
  const source = { span: widening.source };
  warn(context, widening.span, `this is computed in \`double\`, though the fields here are \`float\``, {
    help: `\`double\` is slower: write \`float(${excerpt(source)})\`, or cast the other side to \`double\` if you mean it`,
    fixes: [passTo("float", source.span)],
    notes: [{ ...source, message: `${quote(source)} is a \`double\`` }],
  });
}

export function domainOf(cells: Cells): Domain {
  return cells.domain ?? abandon();
}

/** "a `forall`", or what stands for one. */
export function describeCells({ kind }: Cells): string {
  if (kind === "forall" || kind === "renderall") return `a \`${kind}\``;
  if (kind === "called function") return "a function that a `forall` calls";
  return kind === "element function" ? "an element function" : `a ${kind}`;
}

export function isWholeField({ kind }: Cells): boolean {
  return kind === "whole-field statement" || kind === "whole-field expression";
}

/** Whether host-only work is an error here. In a called function the rules report it, at the call. */
export function refusesHostWork(context: Context): context is CellContext {
  return context.cells !== undefined && context.cells.kind !== "called function";
}

export function requireHost(context: Context, span: Span, what: string, help: string): void {
  if (!refusesHostWork(context)) return;
  const reason =
    context.cells.kind === "element function" ? context.instance?.entry.elementReason : undefined;
  fail(span, `${what} cannot be used inside ${describeCells(context.cells)}`, {
    help,
    notes: reason && [reason],
  });
}

/** For statements that work on whole fields, such as `swap`. */
export function startWholeFieldWork(context: Context, span: Span, name: string): void {
  requireHost(context, span, `\`${name}\``, "it works on whole fields: put it before or after the `forall`");
  noteWholeFieldWork(context.instance);
}

/** Has a whole-field statement compute a value once, before its cells. */
export function computeFirst(cells: Cells, value: Expression): Expression {
  const variable = newVariable("first", value.type, value.span);
  cells.setup.push({ kind: "declare", variable, value, span: value.span });
  return read(variable, value.span);
}

export function outsideCells(context: Context): Context {
  return { ...context, cells: undefined };
}
