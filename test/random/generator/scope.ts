import type { Dice } from "./dice.ts";
import type { Field, Leaf, Site, World } from "./world.ts";

/** What the code at some place may use. */
export interface Scope {
  readonly dice: Dice;
  readonly world: World;
  readonly detail: number;
  /** A declaration adds to these. */
  readonly fields: Field[];
  readonly scalars: Leaf[];
  /** The fields assigned so far, which later reads favour so that statements depend on each other. */
  readonly recent: Field[];
  /** Whether `break`, `continue` and `return` may stand here. */
  readonly mayLeave: boolean;
}

/** In a `forall`, or in a whole-field expression. */
export interface CellScope extends Scope {
  readonly site: Site;
  /** Whether `i`, `j` and `k` are bound. */
  readonly indexed: boolean;
  /** Per axis, the offsets that stay inside the grid without a rule. */
  readonly safe: readonly (readonly [low: number, high: number])[];
  /** Fields whose other elements may no longer be read. */
  readonly written: Set<Field>;
}

export function isCell(scope: Scope): scope is CellScope {
  return "site" in scope;
}

/** The scope of a block, whose declarations end with it. */
export function inner<S extends Scope>(scope: S): S {
  return { ...scope, fields: [...scope.fields], scalars: [...scope.scalars] };
}

export function simpler<S extends Scope>(scope: S): S {
  return { ...scope, detail: Math.max(0, scope.detail - 1) };
}

export function cellScope(scope: Scope, site: Site, indexed: boolean): CellScope {
  const safe = site.stagger.map(() => [0, 0] as const);
  return { ...inner(scope), site, indexed, safe, written: new Set() };
}

/** On a 1-D grid, an entry of the own element cannot be named without the cell's index. */
export function needsIndex({ world }: Scope, { element }: Field): boolean {
  return world.rank === 1 && element.dimensions !== "";
}

export function twinsOf({ fields }: Scope, field: Field): Field[] {
  const { type, dimensions } = field.element;
  return fields.filter(
    (other) =>
      other !== field &&
      other.site === field.site &&
      other.element.type === type &&
      other.element.dimensions === dimensions,
  );
}

export function pickField({ dice, recent }: Scope, among: readonly Field[]): Field {
  const favoured = recent.slice(-2).filter((field) => among.includes(field));
  return dice.pick(favoured.length > 0 && dice.chance(0.45) ? favoured : among);
}
