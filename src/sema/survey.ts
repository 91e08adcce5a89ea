/** What the checker notes down for an editor: each name's meaning, and the scopes. A compilation notes nothing. */
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import type { SourceFile, Span } from "../diagnostics/span.ts";
import type * as ast from "../parser/ast.ts";
import type { Binding, Context, Scope } from "./context.ts";
import type { Type } from "./program.ts";

export interface Declared {
  readonly name: string;
  readonly binding: Binding;
  /** The offset after which it is in scope. */
  readonly from: number;
}

/** A function can be checked several times, and a later check overwrites an earlier. */
export interface Survey {
  readonly trees: Map<SourceFile, ast.SyntaxTree>;
  readonly imports: Map<ast.Import, SourceFile>;
  /** The stretch of text that each scope covers. */
  readonly scopes: { readonly span: Span; readonly context: Context }[];
  readonly declarations: Map<Scope, Declared[]>;
  /** What a local name means where it is declared, and any name where it is looked up as a value. */
  readonly bindings: Map<ast.Name, Binding>;
  /** For a member's name, the type that it is selected from. */
  readonly owners: Map<ast.Name, Type>;
  /** Where a field stands for the running cell's element. */
  readonly ownElements: Set<Span>;
  /** Also those that follow from a syntax error. */
  readonly diagnostics: Diagnostic[];
}

export function newSurvey(): Survey {
  return {
    trees: new Map(),
    imports: new Map(),
    scopes: [],
    declarations: new Map(),
    bindings: new Map(),
    owners: new Map(),
    ownElements: new Set(),
    diagnostics: [],
  };
}

export function noteScope(context: Context, span: Span, start = span.start): void {
  if (start < span.end) context.namespace.survey?.scopes.push({ span: { ...span, start }, context });
}

export function noteBinding({ namespace: { survey } }: Context, name: ast.Name, binding: Binding): void {
  if (!survey) return;
  if (binding.kind !== "faulty" || !survey.bindings.has(name)) survey.bindings.set(name, binding);
}

export function noteDeclaration(context: Context, name: ast.Name, binding: Binding, from: number): void {
  const { survey } = context.namespace;
  if (!survey) return;
  noteBinding(context, name, binding);
  const declared = survey.declarations.get(context.scope) ?? [];
  declared.push({ name: name.text, binding, from });
  survey.declarations.set(context.scope, declared);
}
