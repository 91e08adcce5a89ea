/** Values that follow from the cell's position, the kernel's arguments and the number of the turn alone. */
import { variable } from "../build.ts";
import type { Expression, Kernel, Statement, Variable } from "../ir.ts";
import {
  countSets,
  forEachSubexpression,
  mapExpressions,
  operandsOf,
  rewriteSubexpressions,
} from "../walk.ts";

/** The number of a tiled loop's turn, from 0. */
export const TURN = variable("turn", "int");

/** Forms are written into one another, so without a limit they could double with every statement. */
const MOST_NODES = 40;

export function mentions(expression: Expression, test: (part: Expression) => boolean): boolean {
  return test(expression) || operandsOf(expression).some((operand) => mentions(operand, test));
}

export function variesWithTurn(expression: Expression): boolean {
  return mentions(expression, (part) => part === TURN);
}

export function variesAlong(expression: Expression, axis: number): boolean {
  return mentions(expression, (part) => part.kind === "position" && part.axis === axis);
}

export function atTurn(expression: Expression, turn: Expression): Expression {
  return rewriteSubexpressions(expression, (part) => (part === TURN ? turn : part));
}

function sizeOf(expression: Expression): number {
  let nodes = 0;
  forEachSubexpression(expression, () => nodes++);
  return nodes;
}

/** What is known at one place of a kernel, on a walk from its top. */
export class ClosedForms {
  private readonly setCounts: ReadonlyMap<Variable, number>;
  private readonly known = new Map<Variable, Expression>();

  constructor(kernel: Kernel) {
    this.setCounts = countSets(kernel.body);
  }

  /** Of an expression that is resolved. */
  isClosed(expression: Expression): boolean {
    return !mentions(expression, (part) =>
      part.kind === "variable"
        ? this.setCounts.has(part)
        : ["neighbour", "outside", "apply"].includes(part.kind),
    );
  }

  /** Whether all cells have the same value, in all turns. */
  isUniform(expression: Expression): boolean {
    return (
      this.isClosed(expression) && !mentions(expression, (part) => part === TURN || part.kind === "position")
    );
  }

  resolve(expression: Expression): Expression {
    return rewriteSubexpressions(
      expression,
      (part) => (part.kind === "variable" && this.known.get(part)) || part,
    );
  }

  define(target: Variable, form: Expression): void {
    this.known.set(target, form);
  }

  /**
   * For code that may run any number of times, or not at all. What is set only once is the same at every use.
   */
  forgetSetIn(body: readonly Statement[]): void {
    for (const target of countSets(body).keys())
      if (this.setCounts.get(target) !== 1) this.known.delete(target);
  }

  /**
   * Steps over a statement but for those inside it, and resolves it. Gives nothing if no one will read what
   * it sets.
   */
  pass(statement: Statement): Statement | undefined {
    const resolved = mapExpressions(statement, (expression) => this.resolve(expression));
    if (resolved.kind === "load") this.known.delete(resolved.target);
    if (resolved.kind !== "set") return resolved;
    const { target, value } = resolved;
    if (!this.isClosed(value) || sizeOf(value) > MOST_NODES) {
      this.known.delete(target);
      return resolved;
    }
    this.define(target, value);
    return this.setCounts.get(target) === 1 ? undefined : resolved;
  }
}
