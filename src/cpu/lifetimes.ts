/**
 * Where in a body's nest of scopes each variable is used. Places number the statements in the order written.
 */
import type { Label, Statement, Variable } from "../ir/ir.ts";
import { bodiesOf, expressionsOf, forEachSubexpression, variablesSetBy } from "../ir/walk.ts";

/** The whole body, an arm of an `if`, or the body of a labelled block or loop. */
export interface Scope {
  readonly parent?: Scope;
  readonly label?: Label;
  readonly isLoop: boolean;
  readonly steps: { statement: Statement; place: number; inner: readonly Scope[] }[];
  /** The last place inside it. */
  end: number;
}

export interface Lifetime {
  /** The innermost scope that holds every use. No value is carried into it, since setting comes first. */
  home: Scope;
  readonly firstSet: number;
  lastRead: number;
  /** It is set just once, directly in its home. */
  isFixed: boolean;
}

export function findLifetimes(
  body: readonly Statement[],
  inputs: readonly Variable[],
  results: readonly Variable[],
): { root: Scope; lifetimes: ReadonlyMap<Variable, Lifetime> } {
  const lifetimes = new Map<Variable, Lifetime>();
  let place = 0;

  // A scope that is still open has no end yet, and holds the current place.
  const widen = (life: Lifetime): void => {
    for (; life.home.end < place; life.home = life.home.parent!) life.isFixed = false;
  };
  const noteRead = (variable: Variable): void => {
    const life = lifetimes.get(variable);
    if (!life) return;
    widen(life);
    life.lastRead = place;
  };
  const noteSet = (variable: Variable, scope: Scope): void => {
    const life = lifetimes.get(variable);
    if (!life)
      return void lifetimes.set(variable, { home: scope, firstSet: place, lastRead: place, isFixed: true });
    widen(life);
    life.isFixed = false;
  };
  const fill = (scope: Scope, statements: readonly Statement[]): void => {
    for (const statement of statements) {
      const here = ++place;
      for (const expression of expressionsOf(statement))
        forEachSubexpression(expression, (part) => part.kind === "variable" && noteRead(part));
      for (const variable of variablesSetBy(statement)) noteSet(variable, scope);
      const inner = bodiesOf(statement).map((nested) => enter(scope, statement, nested));
      scope.steps.push({ statement, place: here, inner });
    }
  };
  const enter = (parent: Scope, owner: Statement, statements: readonly Statement[]): Scope => {
    const label = "label" in owner ? owner.label : undefined;
    const scope: Scope = { parent, label, isLoop: owner.kind === "loop", steps: [], end: Infinity };
    fill(scope, statements);
    scope.end = place;
    return scope;
  };

  const root: Scope = { isLoop: false, steps: [], end: Infinity };
  for (const input of inputs) noteSet(input, root);
  fill(root, body);
  place++;
  results.forEach(noteRead);
  return { root, lifetimes };
}
