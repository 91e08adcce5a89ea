/** What passes ask about the variables of a procedure and of its kernels together. */
import type { Kernel, Procedure, Statement, Variable } from "../ir/ir.ts";
import { countSets, countSetsIn, expressionsOf, forEachStatement, forEachSubexpression } from "../ir/walk.ts";

/** Those that get a value more than once. Any other is set before all its uses, and is the same at each. */
export function reassignedIn(procedure: Procedure): Set<Variable> {
  const reassigned = new Set<Variable>();
  const add = (count: number, variable: Variable): void => void (count > 1 && reassigned.add(variable));
  countSetsIn(procedure).forEach(add);
  forEachStatement(procedure.body, (statement) => {
    if (statement.kind === "launch") countSets(statement.kernel.body).forEach(add);
  });
  return reassigned;
}

/** What is read at the end of a cell's turn. */
export function endsOf({ outputs, reductions }: Kernel): Variable[] {
  return [...outputs.map(({ value }) => value), ...reductions.map(({ term }) => term)];
}

/** By the statement itself. */
export function forEachReadBy(statement: Statement, visit: (variable: Variable) => void): void {
  for (const expression of expressionsOf(statement)) {
    forEachSubexpression(expression, (part) => part.kind === "variable" && visit(part));
  }
}

/** With the reads of nested statements and kernels. */
export function forEachRead(body: readonly Statement[], visit: (variable: Variable) => void): void {
  forEachStatement(body, (statement) => {
    forEachReadBy(statement, visit);
    if (statement.kind !== "launch") return;
    forEachRead(statement.kernel.body, visit);
    endsOf(statement.kernel).forEach((variable) => visit(variable));
  });
}
