/** What a read finds beyond the edge of a grid: a named rule, or a value. */
import { replace } from "../../diagnostics/fixes.ts";
import type * as ast from "../../parser/ast.ts";
import type { Context } from "../context.ts";
import { find } from "../declarations/scopes.ts";
import { checkValue } from "../expressions/expressions.ts";
import { checkEach, fail } from "../faults.ts";
import type { BorderRule, Expression } from "../program.ts";
import { declaredHere, meant, quote, quoteAll } from "../wording.ts";

export const BORDER_RULES = ["circular", "clamp", "mirror", "symmetric"] as const;

/** The names that NumPy and textbooks give to border rules. */
const HINTS: ReadonlyMap<string, string> = new Map([
  ["periodic", "circular"],
  ["wrap", "circular"],
  ["edge", "clamp"],
  ["nearest", "clamp"],
  ["reflect", "mirror"],
  ["zero", "0"],
]);

function ruleNamed(syntax: ast.Expression): (typeof BORDER_RULES)[number] | undefined {
  return BORDER_RULES.find((rule) => syntax.kind === "name" && syntax.name.text === rule);
}

/** Whether it is a rule's name that nothing hides. */
export function isNamedRule(context: Context, syntax: ast.Expression): boolean {
  return syntax.kind === "name" && ruleNamed(syntax) !== undefined && !find(context, syntax.name);
}

/** Whether it is another library's name for a rule, and means nothing here. */
export function isForeignRule(context: Context, syntax: ast.Expression): boolean {
  return syntax.kind === "name" && HINTS.has(syntax.name.text) && !find(context, syntax.name);
}

/** One for each axis, from none, one for all, or one for each. `of` is what is read. */
export function checkBorderRules(
  context: Context,
  written: readonly ast.Expression[],
  of: Expression,
  rank: number,
): BorderRule[] {
  const given = checkEach(written, (rule) => checkRule(context, rule, of));
  return Array.from({ length: rank }, (_, axis) => given.at(axis) ?? given.at(0) ?? { kind: "none" });
}

export function checkRule(context: Context, syntax: ast.Expression | undefined, of: Expression): BorderRule {
  if (!syntax) return { kind: "none" };
  const kind = ruleNamed(syntax);
  const hider = syntax.kind === "name" ? find(context, syntax.name) : undefined;
  if (kind && hider) {
    fail(syntax.span, `\`${kind}\` could be the border rule or the ${hider.kind} that hides it`, {
      help: `give the ${hider.kind} another name`,
      notes: declaredHere(kind, hider.span),
    });
  }
  if (kind) return { kind };
  if (syntax.kind === "string") {
    const unquoted = BORDER_RULES.find((rule) => rule === syntax.value) ?? HINTS.get(syntax.value);
    fail(syntax.span, "a border rule is written without quotes", {
      help: `give a value or one of ${quoteAll(BORDER_RULES)}`,
      fixes: (unquoted ? [unquoted] : BORDER_RULES).map((rule) => replace(syntax.span, rule)),
    });
  }
  const ours = syntax.kind === "name" && !hider ? HINTS.get(syntax.name.text) : undefined;
  if (ours) fail(syntax.span, `there is no border rule named ${quote(syntax)}`, meant(syntax.span, ours));
  return { kind: "value", value: checkValue(context, syntax, of.type, `the border value of ${quote(of)}`) };
}
