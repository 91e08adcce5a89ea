/** Replaces the values of top-level constants with those that `-D NAME=VALUE` gives. */
import { closestName } from "../../diagnostics/suggest.ts";
import type * as ast from "../../parser/ast.ts";
import { parse } from "../../parser/parse.ts";
import { checkInitializer } from "../expressions/constructors.ts";
import type { Context, Namespace, Operand } from "../context.ts";
import { checkExpression } from "../expressions/expressions.ts";
import { attempt, type Reporter } from "../faults.ts";
import { constant, convert } from "../nodes.ts";
import { aType, holdsFloating, isScalar, STRING } from "../types.ts";

/** Arranges for the constants to take their new values when they are checked, which adds to `usageErrors`. */
export function applyDefines(
  namespace: Namespace,
  defines: ReadonlyMap<string, string>,
  usageErrors: string[],
): void {
  for (const [name, text] of defines) {
    const refuse = (why: string): number => usageErrors.push(`-D ${name}=${text}: ${why}`);
    const original = namespace.constants.get(name);
    if (!original) {
      const closest = closestName(name, namespace.constants.keys());
      const suggestion = closest && `did you mean \`${closest}\`?`;
      refuse(
        `the program has no top-level \`const\` named \`${name}\`${suggestion ? `; ${suggestion}` : ""}`,
      );
      continue;
    }
    const check = (context: Context): Operand => {
      const old = original.check(context);
      const faults: Reporter = { diagnostics: [] };
      const replacement = attempt(faults, () => replace({ ...context, diagnostics: [] }, old, text));
      if (replacement?.value.kind === "constant") return replacement;
      const need = `\`${name}\` needs ${old.untyped ? "a number" : `a value that is ${aType(old.value.type)}`}`;
      refuse([need, ...faults.diagnostics.map(({ message }) => message)].join("; "));
      return old;
    };
    namespace.constants.set(name, { ...original, check });
  }
}

function replace(context: Context, old: Operand, text: string): Operand | undefined {
  const { type, span } = old.value;
  if (type.kind === "string") {
    const quoted = parseValue(text);
    return { value: constant(quoted?.kind === "string" ? quoted.value : text, STRING, span) };
  }
  const syntax = parseValue(holdsFloating(type) ? text : respell(text, isScalar(type, "bool")));
  if (!syntax) return undefined;
  if (!old.untyped) return { value: checkInitializer(context, syntax, type, "the constant") };
  const given = syntax.kind === "list" ? undefined : checkExpression(context, syntax);
  if (given?.value.type.kind !== "scalar" || given.value.type.scalar === "bool") return undefined;
  const keepFloating = holdsFloating(type) && !holdsFloating(given.value.type);
  return keepFloating ? { value: convert(given.value, "double"), untyped: true } : given;
}

/** As on a compiled program's command line, `1e6` is a fine integer and `1` a fine `bool`. */
function respell(text: string, isBool: boolean): string {
  if (isBool) return /^[01]$/.test(text) ? String(text === "1") : text;
  const whole = /^[-+]?[\d.]+e\+?\d+$/i.test(text) && Number.isSafeInteger(Number(text));
  return whole ? String(Number(text)) : text;
}

function parseValue(text: string): ast.Initializer | undefined {
  const { tree, diagnostics } = parse({ path: "-D", text: `const value = ${text}\n;` });
  const [item] = tree.items;
  const sound = diagnostics.length === 0 && tree.items.length === 1;
  return sound && item.kind === "declaration" && item.declarators.length === 1
    ? item.declarators[0].value
    : undefined;
}
