/** Takes the checker back to a place in the program, to ask it what it did not look at there. */
import type { SourceFile } from "../diagnostics/span.ts";
import type * as ast from "../parser/ast.ts";
import { newCells } from "../sema/cells.ts";
import type { Surveyed } from "../sema/check.ts";
import { type Binding, type Context, type Scope, topLevelContext } from "../sema/context.ts";
import { checkAccess } from "../sema/expressions/access.ts";
import { ownNode } from "../sema/expressions/fields.ts";
import { inferDomain } from "../sema/expressions/whole-field.ts";
import { attempt } from "../sema/faults.ts";
import { fieldNamed } from "../sema/declarations/scopes.ts";
import type { Type } from "../sema/program.ts";
import type { Survey } from "../sema/survey.ts";
import { hasEntries, scalarType } from "../sema/types.ts";

/** None at the top level. Of several checks of one function, the last counts. */
export function scopeAt(
  { scopes }: Survey,
  file: SourceFile,
  offset: number,
): Survey["scopes"][number] | undefined {
  let innermost: Survey["scopes"][number] | undefined;
  for (const scope of scopes) {
    const { span } = scope;
    const contains = span.file === file && span.start < offset && offset <= span.end;
    if (contains && span.start >= (innermost?.span.start ?? 0)) innermost = scope;
  }
  return innermost;
}

/** Its one scope has the local names that are visible there, the nearest first. Nothing checked in it is noted or reported. */
export function contextAt({ survey, namespace }: Surveyed, file: SourceFile, offset: number): Context {
  const context = scopeAt(survey, file, offset)?.context;
  const names = new Map<string, Binding>();
  for (let scope: Scope | undefined = context?.scope; scope; scope = scope.parent) {
    for (const { name, binding, from } of survey.declarations.get(scope)?.toReversed() ?? [])
      if (from < offset && name !== "" && !names.has(name)) names.set(name, binding);
  }
  const unobserved = topLevelContext({ ...namespace, survey: undefined });
  return { ...unobserved, scope: { names }, cells: context?.cells, diagnostics: [] };
}

/** The type of what stands before a `.`. A field counts as its element, wherever it is. */
export function typeOfReceiver(surveyed: Surveyed, syntax: ast.Expression): Type | undefined {
  return typeOf(contextAt(surveyed, syntax.span.file, syntax.span.start + 1), syntax);
}

function typeOf(context: Context, syntax: ast.Expression): Type | undefined {
  const checked = attempt(context, () => {
    // In a whole-field statement there are cells, though no scope shows it.
    const cells = context.cells ?? newCells("whole-field expression", inferDomain(context, syntax));
    return checkAccess({ ...context, cells }, syntax, (_, { field }, span) => ownNode(field, span));
  });
  const onHost = checked ?? attempt(context, () => checkAccess(context, syntax));
  return onHost?.value.type ?? typeDespiteIndices(context, syntax);
}

/** `p[i, ].` has members, whatever is wrong in the brackets. */
function typeDespiteIndices(context: Context, syntax: ast.Expression): Type | undefined {
  if (syntax.kind !== "member" && syntax.kind !== "subscript") return undefined;
  const whole = typeOf(context, syntax.of);
  if (syntax.kind === "member")
    return whole?.kind === "struct"
      ? whole.members.find(({ name }) => name === syntax.member.text)?.type
      : undefined;
  const field = fieldNamed(context, syntax.of);
  if (field && !field.gridless && whole?.kind !== "array") return whole;
  if (!whole || !hasEntries(whole)) return undefined;
  if (field && syntax.indices.length > 1) return whole;
  return whole.kind === "array" ? whole.element : scalarType(whole.scalar);
}
