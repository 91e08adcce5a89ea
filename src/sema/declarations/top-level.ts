/** The names at the top level. Each is checked when it is first needed, so their order does not matter. */
import type * as ast from "../../parser/ast.ts";
import {
  topLevelContext,
  type Binding,
  type Deferred,
  type FunctionEntry,
  type Namespace,
  type Operand,
} from "../context.ts";
import { checkTopLevelConstant } from "./declarations.ts";
import { abandon, attempt, fail } from "../faults.ts";
import type { Type } from "../program.ts";
import { reportRepeat } from "./scopes.ts";
import { checkStruct, declaredType } from "./type-syntax.ts";
import { declaredHere } from "../wording.ts";

export function newNamespace(settings: Pick<Namespace, "fuse" | "library" | "load" | "survey">): Namespace {
  return { ...settings, constants: new Map(), types: new Map(), functions: new Map(), diagnostics: [] };
}

export function addItem(namespace: Namespace, item: Exclude<ast.Item, ast.Import>): void {
  switch (item.kind) {
    case "function":
      addFunction(namespace, item);
      return;
    case "struct":
      addType(namespace, item.name, (context) => checkStruct(context, item));
      return;
    case "typedef":
      addType(namespace, item.declarator.name, (context) =>
        declaredType(context, item.type, item.declarator),
      );
      return;
    case "declaration":
      for (const declarator of item.declarators)
        addConstant(namespace, declarator.name, (context) =>
          checkTopLevelConstant(context, item, declarator),
        );
  }
}

function addFunction(namespace: Namespace, syntax: ast.FunctionDefinition): void {
  const { name } = syntax;
  const earlier = namespace.functions.get(name.text)?.syntax.name ?? namespace.types.get(name.text)?.name;
  if (earlier)
    reportRepeat(namespace, name, earlier, "there is no overloading: give one of them another name");
  else namespace.functions.set(name.text, { syntax, namespace, versions: new Map() });
}

function addType(namespace: Namespace, name: ast.Name, check: Deferred<Type>["check"]): void {
  const earlier = namespace.types.get(name.text)?.name ?? namespace.functions.get(name.text)?.syntax.name;
  if (earlier) reportRepeat(namespace, name, earlier);
  else namespace.types.set(name.text, { name, check, state: "waiting" });
}

function addConstant(namespace: Namespace, name: ast.Name, check: Deferred<Operand>["check"]): void {
  const earlier = namespace.constants.get(name.text)?.name;
  if (earlier) reportRepeat(namespace, name, earlier);
  else namespace.constants.set(name.text, { name, check, state: "waiting" });
}

/** Undefined if it has an error. */
export function resolve<Result>(
  namespace: Namespace,
  deferred: Deferred<Result>,
  use: ast.Name,
): Result | undefined {
  if (deferred.state === "checking") {
    fail(use.span, `\`${use.text}\` is defined in terms of itself`, {
      notes: declaredHere(use.text, deferred.name.span),
    });
  }
  if (deferred.state === "waiting") {
    deferred.state = "checking";
    deferred.result = attempt(namespace, () => deferred.check(topLevelContext(namespace)));
    deferred.state = "checked";
  }
  return deferred.result;
}

export function findConstant(namespace: Namespace, name: ast.Name): Binding | undefined {
  namespace.load?.(name.text);
  const deferred = namespace.constants.get(name.text);
  if (!deferred) return undefined;
  return {
    kind: "constant",
    operand: resolve(namespace, deferred, name) ?? abandon(),
    span: deferred.name.span,
  };
}

export function findType(namespace: Namespace, name: ast.Name): Type | undefined {
  namespace.load?.(name.text);
  const deferred = namespace.types.get(name.text);
  return deferred && (resolve(namespace, deferred, name) ?? abandon());
}

export function findFunction(namespace: Namespace, name: string): FunctionEntry | undefined {
  namespace.load?.(name);
  return namespace.functions.get(name);
}

/** Whether the program gives this name to a function or a type, and so hides a built-in function. */
export function hidesBuiltIn(namespace: Namespace, name: string): boolean {
  return findFunction(namespace, name) !== undefined || namespace.types.has(name);
}
