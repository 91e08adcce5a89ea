/** Declaring and finding the names of variables, constants, grids and fields. */
import { replace } from "../../diagnostics/fixes.ts";
import type * as ast from "../../parser/ast.ts";
import { describeCells } from "../cells.ts";
import type { Binding, Context, FieldBinding, Meaning, Scope } from "../context.ts";
import { abandon, fail, report, warn } from "../faults.ts";
import { dropConst } from "../fixes.ts";
import type { Grid } from "../program.ts";
import { noteBinding, noteDeclaration } from "../survey.ts";
import { findConstant } from "./top-level.ts";
import { declaredHere, didYouMean, meant, quote } from "../wording.ts";

function* scopesOf(context: Context): Generator<Scope> {
  for (let scope: Scope | undefined = context.scope; scope; scope = scope.parent) yield scope;
}

function findLocal(context: Context, name: string): Binding | undefined {
  for (const scope of scopesOf(context)) {
    const binding = scope.names.get(name);
    if (binding) return binding;
  }
  return undefined;
}

/** Gives up if the name's declaration has an error. */
export function find(context: Context, name: ast.Name): Binding | undefined {
  const binding = findLocal(context, name.text) ?? findConstant(context.namespace, name);
  if (binding) noteBinding(context, name, binding);
  return binding?.kind === "faulty" ? abandon() : binding;
}

/** The field that an expression names, if it is no more than a field's name. */
export function fieldNamed(context: Context, syntax: ast.Expression): FieldBinding | undefined {
  if (syntax.kind !== "name") return undefined;
  const binding = findLocal(context, syntax.name.text);
  if (binding) noteBinding(context, syntax.name, binding);
  return binding?.kind === "field" ? binding : undefined;
}

export function visibleNames(context: Context, kind?: Binding["kind"]): string[] {
  const locals = [...scopesOf(context)].flatMap((scope) => [...scope.names]);
  const names = locals.filter(([, binding]) => !kind || binding.kind === kind).map(([name]) => name);
  return kind ? names : [...names, ...context.namespace.constants.keys()];
}

/** `whole` is the declarator, after which the name is in scope. */
export function declare(context: Context, name: ast.Name, meaning: Meaning, whole = name.span): void {
  const earlier = context.scope.names.get(name.text);
  if (earlier) reportRepeat(context, name, earlier);
  else checkHiding(context, name, meaning);
  const binding: Binding = { ...(earlier ? { kind: "faulty" } : meaning), span: name.span };
  context.scope.names.set(name.text, binding);
  noteDeclaration(context, name, binding, whole.end);
}

export function reportRepeat(
  context: Pick<Context, "diagnostics">,
  name: ast.Name,
  earlier: Pick<ast.Name, "span">,
  help = "give one of them another name",
): void {
  report(context, name.span, `\`${name.text}\` is declared twice`, {
    help,
    notes: [{ span: earlier.span, message: "the first declaration is here" }],
  });
}

function checkHiding(context: Context, name: ast.Name, meaning: Meaning): void {
  const { cells } = context;
  const hidden = cells && findLocal(context, name.text);
  if (!hidden || cells.kind === "called function") return;
  const notes = declaredHere(name.text, hidden.span);
  if (hidden.kind === "field") {
    report(context, name.span, `\`${name.text}\` hides a field inside ${describeCells(cells)}`, {
      help:
        meaning.kind === "variable" && cells.kind !== "renderall"
          ? `give it another name; to set the field's own element, write \`${name.text} = …;\` with no type`
          : "give one of them another name",
      notes,
    });
  } else if (meaning.kind === "index" && (hidden.kind === "variable" || hidden.kind === "constant")) {
    warn(context, name.span, `the index \`${name.text}\` hides a variable`, {
      help: `in the body, \`${name.text}\` is the cell's index: give one of them another name`,
      notes,
    });
  }
}

export function describeBinding(binding: Binding): string {
  return binding.kind === "index" ? "an index" : `a ${binding.kind}`;
}

export function requireGrid(context: Context, name: ast.Name, helpIfUnknown?: string): Grid {
  const binding = find(context, name);
  if (binding?.kind === "grid") return binding.grid;
  if (!binding) {
    const grids = visibleNames(context, "grid");
    const usual =
      grids.length === 1 && !helpIfUnknown
        ? meant(name.span, grids[0])
        : { help: helpIfUnknown ?? `declare it: \`uniform grid ${name.text}[nx, ny];\`` };
    fail(name.span, `there is no grid named \`${name.text}\``, didYouMean(name, grids) ?? usual);
  }
  const own = binding.kind === "field" && !binding.gridless ? binding.field.grid.name : undefined;
  return fail(name.span, `\`${name.text}\` is ${describeBinding(binding)}, not a grid`, {
    ...(own && { help: `its grid is \`${own}\``, fixes: [replace(name.span, own)] }),
    notes: declaredHere(name.text, binding.span),
  });
}

/** An argument that must be a whole field. `user` is the function that takes it. */
export function requireField(context: Context, syntax: ast.Expression, user: string): FieldBinding {
  if (syntax.kind !== "name") {
    fail(syntax.span, `\`${user}\` needs a whole field here, and ${quote(syntax)} is not a field's name`, {
      help: "store the values in a field of their own first, and pass that",
    });
  }
  const { text } = syntax.name;
  const binding = find(context, syntax.name);
  if (binding?.kind === "field") return binding;
  if (!binding) {
    const advice = didYouMean(syntax.name, visibleNames(context, "field"));
    fail(syntax.span, `there is no field named \`${text}\``, advice);
  }
  return fail(syntax.span, `\`${user}\` needs a field here, but \`${text}\` is ${describeBinding(binding)}`, {
    notes: declaredHere(text, binding.span),
  });
}

export function requireWritable({ field, readOnly }: FieldBinding, at: Pick<ast.Name, "span">): void {
  if (!readOnly) return;
  fail(at.span, `the field \`${field.name}\` is \`const\`, so it cannot be written`, {
    help: "remove the `const` from its declaration, or write to a copy",
    fixes: dropConst(field.span),
    notes: declaredHere(field.name, field.span),
  });
}
