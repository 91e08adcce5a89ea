/** What each word of a program refers to. Hover, references and rename all rest on this. */
import { type SourceFile, spanText } from "../diagnostics/span.ts";
import type * as ast from "../parser/ast.ts";
import { cursorAt, is, isReserved, Name, type Token } from "../parser/tokens.ts";
import type { Surveyed } from "../sema/check.ts";
import type { Binding, Namespace } from "../sema/context.ts";
import type { Type } from "../sema/program.ts";
import { AXES, isComplex } from "../sema/types.ts";
import type { BuiltIn } from "./built-ins/entry.ts";
import { FUNCTIONS } from "./built-ins/functions.ts";
import {
  AXIS_NAMES,
  COLOR,
  CONSTANTS,
  CONTEXTUAL_WORDS,
  ELEMENTS,
  MEMBERS,
  RESERVED_WORDS,
  RULES,
  SITES,
  TYPES,
} from "./built-ins/words.ts";
import { contextAt, typeOfReceiver } from "./scopes.ts";
import { spanOf, tokensOf } from "./text.ts";
import { type Declaration, declarationAt, type Use, writtenIn } from "./written.ts";

/** Compared by identity. */
export type Subject = Declaration | BuiltIn;

export function isBuiltIn(subject: Subject): subject is BuiltIn {
  return "forms" in subject;
}

export function subjectOf(surveyed: Surveyed, file: SourceFile, token: Token): Subject | undefined {
  const { image } = token;
  if (isReserved(token)) return TYPES.get(image) ?? RESERVED_WORDS.get(image);
  const use = writtenIn(file).uses.get(token.startOffset);
  if (use) return subjectOfUse(surveyed, use);

  // The tree has no node for the words of the syntax, for the second `G` of `G:G`, or for what could not be read.
  const at = cursorAt(tokensOf(file), token.index);
  if (is(at(-1), ":") && at(-2).image === image) return subjectOf(surveyed, file, at(-2));
  if (is(at(-1), ".")) return undefined;
  if (is(at(-1), "@")) return SITES.get(image);
  const name = { text: image, span: spanOf(file, token) };
  const role = is(at(1), "(") ? "callee" : is(at(1), "@", Name) ? "type" : "value";
  return CONTEXTUAL_WORDS.get(image) ?? subjectOfUse(surveyed, { name, role });
}

function subjectOfUse(surveyed: Surveyed, use: Use): Subject | undefined {
  const { namespace } = surveyed;
  const { text, span } = use.name;
  switch (use.role) {
    case "declaration":
      return declarationAt(span);
    case "type":
      return typeNamed(namespace, text);
    case "callee":
      return calleeNamed(namespace, text) ?? valueNamed(surveyed, use.name);
    case "site":
      return SITES.get(text);
    case "elements":
      return ELEMENTS.get(text);
    case "axis":
      return AXIS_NAMES.get(text);
    case "clause":
      return CONTEXTUAL_WORDS.get(text);
    case "member": {
      const owner = ownerOf(surveyed, use);
      return owner && membersOf(namespace, owner).get(text);
    }
    case "value": {
      const { argument } = use;
      if (argument && takes(calleeNamed(namespace, argument.callee.text), argument.index, "axis"))
        return AXIS_NAMES.get(text);
      return valueNamed(surveyed, use.name) ?? calleeNamed(namespace, text);
    }
  }
}

export function ownerOf(surveyed: Surveyed, { name, of }: Use & { role: "member" }): Type | undefined {
  return surveyed.survey.owners.get(name) ?? typeOfReceiver(surveyed, of);
}

export function typeNamed({ types }: Namespace, text: string): Subject | undefined {
  const own = types.get(text);
  return own ? declarationAt(own.name.span) : TYPES.get(text);
}

export function calleeNamed(namespace: Namespace, text: string): Subject | undefined {
  const own = namespace.functions.get(text);
  return own ? declarationAt(own.syntax.name.span) : (typeNamed(namespace, text) ?? FUNCTIONS.get(text));
}

export function constantNamed({ constants }: Namespace, text: string): Subject | undefined {
  const own = constants.get(text);
  return own ? declarationAt(own.name.span) : CONSTANTS.get(text);
}

/** The checker skips names: the rest of a statement with an error, and the second `s` of `s = s + e`. */
export function bindingOf(surveyed: Surveyed, name: ast.Name): Binding | undefined {
  const { file, start } = name.span;
  return (
    surveyed.survey.bindings.get(name) ?? contextAt(surveyed, file, start + 1).scope.names.get(name.text)
  );
}

function valueNamed(surveyed: Surveyed, name: ast.Name): Subject | undefined {
  const binding = bindingOf(surveyed, name);
  const { namespace } = surveyed;
  return binding
    ? subjectOfBinding(namespace, name.text, binding)
    : (constantNamed(namespace, name.text) ?? RULES.get(name.text));
}

export function subjectOfBinding(
  namespace: Namespace,
  text: string,
  { kind, span }: Binding,
): Subject | undefined {
  if (spanText(span) === "renderall") return COLOR;
  // A faulty parameter declares all its sizes, even those that name a constant.
  const isSize = kind === "faulty" && writtenIn(span.file).uses.get(span.start)?.role === "value";
  return isSize && namespace.constants.has(text) ? constantNamed(namespace, text) : declarationAt(span);
}

export function membersOf(namespace: Namespace, type: Type): Map<string, Subject | undefined> {
  const builtIn = (names: readonly string[]): Map<string, Subject | undefined> =>
    new Map(names.map((name) => [name, MEMBERS.get(name)]));
  if (type.kind !== "struct") return builtIn(type.kind === "vector" ? AXES.slice(0, type.size) : []);
  if (isComplex(type)) return builtIn(type.members.map(({ name }) => name));
  const struct = typeNamed(namespace, type.name);
  const parts = struct && !isBuiltIn(struct) ? struct.parts : undefined;
  return new Map(parts?.map((member) => [member.name.text, member]));
}

/** The parameters in one of a built-in's forms. */
export function parametersOf(form: string): string[] {
  return /\((.+)\)/.exec(form)?.[1].split(", ") ?? [];
}

/** Which parameter an argument belongs to, if any. */
export function parameterFor(parameters: readonly string[], argument: number): number | undefined {
  const rest = parameters.findIndex((parameter) => parameter.endsWith("…"));
  if (rest >= 0) return Math.min(argument, rest);
  return argument < parameters.length ? argument : undefined;
}

/** Whether some form of a built-in function has a parameter of this name for the argument. */
export function takes(callee: Subject | undefined, argument: number, parameter: string): boolean {
  if (!callee || !isBuiltIn(callee)) return false;
  return callee.forms
    .map(parametersOf)
    .some(
      (parameters) => parameters[parameterFor(parameters, argument) ?? -1]?.replace("…", "") === parameter,
    );
}
