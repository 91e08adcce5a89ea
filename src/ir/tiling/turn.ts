/**
 * One turn of a tiled loop: its shared loads become operands, and its checks move before the loop where they
 * can.
 */
import { variesAlong, variesWithTurn, type ClosedForms } from "../analysis/closed-forms.ts";
import { throughout, type Count } from "../analysis/counting.ts";
import { allOf, conjunctsOf, isConstant, set, variable } from "../build.ts";
import type { Element, Expression, Loop, Plane, Statement, Variable } from "../ir.ts";
import { countSets, mapBodies } from "../walk.ts";

/** What a block of threads loads once for all its cells. */
export interface Operand {
  /** Stands for it in the turn. */
  readonly variable: Variable;
  /** In closed form. */
  readonly from: Element;
  /** The one side of the tile along which it varies, if any: an index into the tile's axes. */
  readonly side: number | undefined;
  /** Whether every cell is sure to load it in every turn, so that its address is sure to be good. */
  readonly certain: boolean;
}

export interface Turn {
  /** It reads TURN, operands and the kernel's variables, but not the counter. */
  readonly body: readonly Statement[];
  readonly operands: readonly Operand[];
  /** Holds before the loop only if none of the checks that the body has lost can fail. */
  readonly premise: Expression;
}

/** Each costs shared memory and registers; further loads stay as they are. */
const MOST_OPERANDS = 16;

export function coordinatesOf({ layer, indices }: Element): readonly Expression[] {
  return [...indices, layer];
}

export class TurnBuilder {
  private readonly operands = new Map<string, Operand>();
  private readonly premises = new Map<string, Expression>();
  private readonly identities = new Map<Variable | Plane, number>();
  private readonly changing: ReadonlyMap<Variable, number>;

  constructor(
    private readonly loop: Loop,
    private readonly count: Count,
    private readonly forms: ClosedForms,
    private readonly axes: readonly number[],
  ) {
    this.changing = countSets(loop.body);
  }

  /** `certain`: every cell runs all the turns. */
  build(certain: boolean): Turn {
    this.forms.define(this.count.counter, this.count.form);
    const body = this.body(this.loop.body.slice(1), certain);
    return { body, operands: [...this.operands.values()], premise: allOf([...this.premises.values()]) };
  }

  private body(statements: readonly Statement[], certain: boolean): readonly Statement[] {
    const made = statements.flatMap((statement) => this.statement(statement, certain) ?? []);
    this.forms.forgetSetIn(statements);
    return made;
  }

  private statement(original: Statement, certain: boolean): Statement | undefined {
    const { forms, count } = this;
    if (original === count.step && original.kind === "set")
      return void forms.define(count.counter, forms.resolve(original.value));
    if (original.kind === "loop") forms.forgetSetIn(original.body);
    const statement = forms.stepOver(original);
    if (statement?.kind === "load" && statement.from.kind === "element") {
      const operand = this.operand(statement.from, certain);
      return operand ? set(statement.target, operand.variable) : statement;
    }
    if (statement?.kind === "check") {
      const condition = allOf(conjunctsOf(statement.condition).filter((part) => !this.hoist(part)));
      return isConstant(condition, 1) ? undefined : { ...statement, condition };
    }
    return statement && mapBodies(statement, (nested) => this.body(nested, false));
  }

  private hoist(condition: Expression): boolean {
    const premise = throughout(condition, this.count.turns, this.changing);
    if (premise) this.premises.set(this.keyOf(condition), premise);
    return premise !== undefined;
  }

  private operand(from: Element, certain: boolean): Operand | undefined {
    const coordinates = coordinatesOf(from);
    if (!coordinates.every((index) => this.forms.isClosed(index)) || !coordinates.some(variesWithTurn))
      return undefined;
    const sides = [...this.axes.keys()].filter((side) =>
      coordinates.some((index) => variesAlong(index, this.axes[side])),
    );
    if (sides.length === this.axes.length) return undefined;
    const key = this.keyOf(from);
    if (!this.operands.has(key) && this.operands.size < MOST_OPERANDS)
      this.operands.set(key, {
        variable: variable(from.plane.name, from.plane.type),
        from,
        side: sides.at(0),
        certain,
      });
    return this.operands.get(key);
  }

  /** The same for two that are written alike. */
  private keyOf(subject: Element | Expression): string {
    return JSON.stringify(subject, (_, part: Expression | Plane | bigint | number) => {
      if (typeof part !== "object") return Object.is(part, -0) ? "-0" : String(part);
      if (part.kind !== "variable" && part.kind !== "plane") return part;
      if (!this.identities.has(part)) this.identities.set(part, this.identities.size);
      return this.identities.get(part);
    });
  }
}
