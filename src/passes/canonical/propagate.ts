/** The forward half of `simplify`. It leaves copies behind for the other half to remove. */
import { reassignedIn } from "../../ir/analysis/variables.ts";
import { isAtom, isConstant, literal, set, variable } from "../../ir/build.ts";
import { fold } from "../../ir/fold.ts";
import type { Expression, Kernel, Label, Procedure, Statement, Variable } from "../../ir/ir.ts";
import {
  countSets,
  mapBodies,
  mapExpressions,
  rewriteSubexpressions,
  variablesSetBy,
} from "../../ir/walk.ts";

export function propagate(procedure: Procedure): Procedure {
  return { ...procedure, body: new Propagator(reassignedIn(procedure)).body(procedure.body) };
}

class Propagator {
  /** The atom that each variable equals now. */
  private readonly values = new Map<Variable, Expression>();
  /** For a reassigned variable: those that were copied from it. */
  private readonly copies = new Map<Variable, Variable[]>();
  private readonly breaks = new Map<Label, number>();

  constructor(private readonly reassigned: ReadonlySet<Variable>) {}

  body(statements: readonly Statement[], made: Statement[] = []): Statement[] {
    for (const statement of statements) {
      if (made.at(-1)?.kind === "break") break;
      this.statement(
        mapExpressions(statement, (expression) => this.expression(expression)),
        made,
      );
    }
    return made;
  }

  private expression(expression: Expression): Expression {
    return rewriteSubexpressions(expression, (part) =>
      part.kind === "variable" ? (this.values.get(part) ?? part) : fold(part),
    );
  }

  private forget(changed: Variable): void {
    if (!this.reassigned.has(changed)) return;
    this.values.delete(changed);
    for (const copy of this.copies.get(changed) ?? [])
      if (this.values.get(copy) === changed) this.values.delete(copy);
    this.copies.delete(changed);
  }

  private forgetSetIn(body: readonly Statement[]): void {
    for (const changed of countSets(body).keys()) this.forget(changed);
  }

  /** Of a body that some paths skip or leave early. */
  private nested(body: readonly Statement[]): Statement[] {
    const made = this.body(body);
    this.forgetSetIn(body);
    return made;
  }

  private statement(statement: Statement, made: Statement[]): void {
    switch (statement.kind) {
      case "set":
        return this.set(statement.target, statement.value, made);
      case "load": {
        const { target, from } = statement;
        const entry =
          from.kind === "entry" &&
          from.index.kind === "constant" &&
          from.array.table?.[Number(from.index.value)];
        if (entry !== undefined && entry !== false)
          return this.set(target, literal(target.type, entry), made);
        if (!this.reassigned.has(target)) break;
        const loaded = variable(target.name, target.type);
        made.push({ ...statement, target: loaded });
        return this.set(target, loaded, made);
      }
      case "if": {
        const { condition, then, otherwise } = statement;
        if (condition.kind === "constant") this.body(condition.value ? then : otherwise, made);
        else made.push(mapBodies(statement, (body) => this.nested(body)));
        return;
      }
      case "block":
        return this.block(statement, made);
      case "loop":
        this.forgetSetIn(statement.body);
        made.push({ ...statement, body: this.nested(statement.body) });
        return;
      case "break":
        this.breaks.set(statement.label, (this.breaks.get(statement.label) ?? 0) + 1);
        break;
      case "check":
        if (isConstant(statement.condition, 1)) return;
        break;
      default:
        break;
    }
    made.push(
      statement.kind === "launch" ? { ...statement, kernel: this.kernel(statement.kernel) } : statement,
    );
    for (const changed of variablesSetBy(statement)) this.forget(changed);
  }

  private set(target: Variable, given: Expression, made: Statement[]): void {
    if (given === target) return;
    let value = given;
    if (this.reassigned.has(target) && !isAtom(given)) {
      value = variable(target.name, target.type);
      made.push(set(value, given));
    }
    made.push(set(target, value));
    this.forget(target);
    if (!isAtom(value)) return;
    this.values.set(target, value);
    if (value.kind !== "variable" || !this.reassigned.has(value)) return;
    if (!this.copies.has(value)) this.copies.set(value, []);
    this.copies.get(value)!.push(target);
  }

  private block(block: Extract<Statement, { kind: "block" }>, made: Statement[]): void {
    const body = this.body(block.body);
    const last = body.at(-1);
    const endsInBreak = last?.kind === "break" && last.label === block.label;
    if (endsInBreak) body.pop();
    if ((this.breaks.get(block.label) ?? 0) === Number(endsInBreak)) {
      for (const statement of body) made.push(statement);
      return;
    }
    this.forgetSetIn(block.body);
    made.push({ ...block, body });
  }

  private kernel(kernel: Kernel): Kernel {
    const body = this.body(kernel.body);
    const own = countSets(body);
    const latest = (end: Variable): Variable => {
      const value = this.values.get(end);
      return value?.kind === "variable" && own.has(value) ? value : end;
    };
    return {
      ...kernel,
      body,
      outputs: kernel.outputs.map((output) => ({ ...output, value: latest(output.value) })),
      reductions: kernel.reductions.map((reduction) => ({ ...reduction, term: latest(reduction.term) })),
    };
  }
}
