/**
 * An `if` around walls or points, as statements that a step can take on every turn.
 *
 *     if %t < 100 {                     %happens = %t < 100
 *       launch part [3 : 5] { … }   ⇒   launch part [3 : %happens ? 5 : 3] { … }
 *     }
 */
import type { StableValues } from "../../ir/analysis/stable-values.ts";
import { binary, not, select, set, TRUE, variable, zero } from "../../ir/build.ts";
import type { AxisRange, Expression, Launch, Statement, Variable } from "../../ir/ir.ts";
import { countSets, launchesIn, someStatement, someVariable } from "../../ir/walk.ts";
import { obstacleIn } from "./obstacles.ts";

export interface Predicated {
  readonly statements: readonly Statement[];
  /** The new variables that stand for conditions which may differ from one turn to the next. */
  readonly varying: readonly Variable[];
}

interface Facts {
  readonly values: StableValues;
  readonly varying: ReadonlySet<Variable>;
  readonly liveBefore: ReadonlyMap<Statement, ReadonlySet<Variable>>;
}

/** A part this narrow on some axis is a wall. One up to so thick is a slab, unless it is much of the grid. */
const THIN = { wall: 8, slab: 64, share: 1 / 4 };

export function isThin({ kernel, part }: Launch, values: StableValues): boolean {
  const isNarrow = ({ low, high }: AxisRange, axis: number): boolean => {
    const [, most] = values.rangeOf(kernel.grid.size[axis]);
    const thickness = values.difference(high.kind === "select" ? high.then : high, low) ?? Infinity;
    return thickness <= Math.max(THIN.wall, Math.min(THIN.slab, THIN.share * most));
  };
  return kernel.thin ?? part.some((range, axis) => range && isNarrow(range, axis));
}

const SCALAR: ReadonlySet<Statement["kind"]> = new Set(["if", "set", "load", "check", "call", "upload"]);

/** Of a statement whose launches are all thin, and which does nothing else but scalar work. */
export function wallsIn(whole: Statement, values: StableValues): readonly Launch[] {
  const isWall = (statement: Statement): statement is Launch =>
    statement.kind === "launch" &&
    statement.results.length === 0 &&
    isThin(statement, values) &&
    statement.part.every((range) => !range || range.step.kind === "constant") &&
    !obstacleIn(statement.kernel, new Set());
  if (whole.kind !== "if" || someStatement([whole], (each) => !SCALAR.has(each.kind) && !isWall(each)))
    return [];
  return launchesIn([whole]);
}

/** The statement must have walls. */
export function predicated(whole: Statement, { values, varying, liveBefore }: Facts): Predicated {
  const made: Variable[] = [];
  const isUnconditional = (statement: Statement): boolean =>
    statement.kind === "upload" || (statement.kind === "set" && values.isStable(statement.target));

  const under = (happens: Expression, statement: Statement): readonly Statement[] => {
    if (isUnconditional(statement)) return [statement];
    switch (statement.kind) {
      case "check":
        return [{ ...statement, condition: binary("|", not(happens), statement.condition) }];
      case "launch": {
        const axis = statement.part.findIndex((range) => range !== undefined);
        const range = statement.part[axis]!;
        const part = statement.part.with(axis, { ...range, high: select(happens, range.high, range.low) });
        return [{ ...statement, part }];
      }
      case "if": {
        const [yes, no] = [variable("happens", "bool"), variable("otherwise", "bool")];
        const varies = (name: Variable): boolean => varying.has(name) || made.includes(name);
        if ([happens, statement.condition].some((value) => someVariable(value, varies))) made.push(yes, no);
        return [
          set(yes, binary("&", happens, statement.condition)),
          ...(statement.otherwise.length > 0 ? [set(no, binary("&", happens, not(yes)))] : []),
          ...statement.then.flatMap((inner) => under(yes, inner)),
          ...statement.otherwise.flatMap((inner) => under(no, inner)),
        ];
      }
      default:
        return [{ kind: "if", condition: happens, then: [statement], otherwise: [] }];
    }
  };

  const statements = under(TRUE, whole);
  // What is set only on some turns is now read on all.
  const conditional = countSets(statements.filter(({ kind }) => kind === "if"));
  const unset = [...conditional.keys()].filter((name) => !liveBefore.get(whole)!.has(name));
  return { statements: [...unset.map((name) => set(name, zero(name.type))), ...statements], varying: made };
}
