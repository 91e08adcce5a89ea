/**
 * Removes the checks that cannot fail, and the border tests of reads that cannot leave the grid.
 *
 *   launch G[%n] part [1 : %n] {                   launch G[%n] part [1 : %n] {
 *     check not(outside(x-1)) else "..."     →       float %v = @u{-1}
 *     float %v = @u{-1 clamp}                        output @v = %v
 *     output @v = %v                               }
 *   }
 */
import { binary, extent, FALSE, isConstant, TRUE } from "../ir/build.ts";
import type {
  Expression,
  Grid,
  Kernel,
  Launch,
  Module,
  Neighbour,
  Procedure,
  Statement,
  Variable,
} from "../ir/ir.ts";
import { countSets, mapExpressions, rewriteSubexpressions, variablesSetBy } from "../ir/walk.ts";
import { Facts } from "./prove/facts.ts";
import { atMost, below, exactly, minus, negate, within, type Claim } from "./prove/linear.ts";
import { Meaning } from "./prove/meaning.ts";
import { fold } from "./simplify/fold.ts";
import { reassignedIn } from "./variables.ts";

type Node<Kind> = Extract<Statement, { kind: Kind }>;

export function proveChecks(module: Module): Module {
  return { ...module, procedures: module.procedures.map((procedure) => new Prover(procedure).run()) };
}

function leaves(body: readonly Statement[]): boolean {
  return body.at(-1)?.kind === "break" || body.at(-1)?.kind === "exit";
}

class Prover {
  private readonly facts = new Facts();
  private readonly meaning = new Meaning(this.facts);
  private readonly reassigned: ReadonlySet<Variable>;

  constructor(private readonly procedure: Procedure) {
    this.reassigned = reassignedIn(procedure);
  }

  run(): Procedure {
    for (const parameter of this.procedure.parameters) {
      if (parameter.kind === "variable") this.meaning.renew(parameter);
      else if (parameter.kind === "plane") this.assumeSizes(parameter.grid);
    }
    return { ...this.procedure, body: this.body(this.procedure.body) };
  }

  private assumeSizes(grid: Grid): void {
    for (const size of grid.size)
      this.facts.assume(within(this.meaning.value(size), exactly(0), exactly(2 ** 31 - 1)));
  }

  private body(statements: readonly Statement[]): Statement[] {
    return statements.flatMap((statement) =>
      this.statement(
        mapExpressions(statement, (whole) => rewriteSubexpressions(whole, (part) => this.settle(part))),
      ),
    );
  }

  private renewSetIn(body: readonly Statement[]): void {
    for (const target of countSets(body).keys()) if (this.reassigned.has(target)) this.meaning.renew(target);
  }

  /** Of a body that some paths skip or leave early. */
  private nested(body: readonly Statement[], given: readonly Claim[]): Statement[] {
    const made = this.facts.scope(() => {
      for (const claim of given) this.facts.assume(claim);
      return this.body(body);
    });
    this.renewSetIn(body);
    return made;
  }

  private settle(expression: Expression): Expression {
    if (expression.kind === "neighbour") return this.withoutIdleRules(expression);
    if (expression.kind !== "outside") return fold(expression);
    return this.facts.proves(negate(this.meaning.claim(expression))) ? FALSE : expression;
  }

  private withoutIdleRules(read: Neighbour): Neighbour {
    const rules = read.rules.map((rule, axis) => {
      if (rule === "inside") return rule;
      const staggered = read.plane.stagger[axis] && rule !== "circular";
      return this.facts.proves(this.meaning.isInside(axis, read.offsets[axis], staggered)) ? "inside" : rule;
    });
    return { ...read, rules };
  }

  /** The part of a condition that is left to test. */
  private unproven(condition: Expression): Expression {
    if (condition.kind === "binary" && condition.operator === "&") {
      return binary("&", this.unproven(condition.left), this.unproven(condition.right));
    }
    return this.facts.proves(this.meaning.claim(condition)) ? TRUE : condition;
  }

  private statement(statement: Statement): Statement | readonly Statement[] {
    switch (statement.kind) {
      case "set":
        this.meaning.define(statement.target, statement.value);
        return statement;
      case "check": {
        const condition = this.unproven(statement.condition);
        this.facts.assume(this.meaning.claim(condition));
        return isConstant(condition, 1) ? [] : { ...statement, condition };
      }
      case "if":
        return this.branch(statement);
      case "block":
        return { ...statement, body: this.nested(statement.body, []) };
      case "loop":
        return { ...statement, body: this.nested(statement.body, this.enterLoop(statement)) };
      default: {
        const made =
          statement.kind === "launch" ? { ...statement, kernel: this.kernel(statement) } : statement;
        for (const target of variablesSetBy(statement)) this.meaning.renew(target);
        return made;
      }
    }
  }

  private branch(statement: Node<"if">): Statement {
    const taken = this.meaning.claim(statement.condition);
    const then = this.nested(statement.then, [taken]);
    const otherwise = this.nested(statement.otherwise, [negate(taken)]);
    if (leaves(then)) this.facts.assume(negate(taken));
    else if (leaves(otherwise)) this.facts.assume(taken);
    return { ...statement, then, otherwise };
  }

  /** Gives what holds in every turn: a counter that the loop's test keeps from wrapping never passes its start. */
  private enterLoop({ body }: Node<"loop">): Claim[] {
    const { facts, meaning } = this;
    const counts = countSets(body);
    const steps = body.flatMap((statement) => {
      if (statement.kind !== "set" || counts.get(statement.target) !== 1 || !isStep(statement)) return [];
      return [{ ...statement, start: meaning.value(statement.target) }];
    });
    this.renewSetIn(body);
    const [test] = body;
    if (test?.kind !== "if" || !leaves(test.then)) return [];
    return facts.scope(() => {
      facts.assume(negate(meaning.claim(test.condition)));
      return steps.flatMap(({ target, value, start }) => {
        const counter = meaning.value(target);
        const change = minus(meaning.value(value), counter);
        if (change.terms.length > 0) return [];
        return [change.constant > 0n ? atMost(start, counter) : atMost(counter, start)];
      });
    });
  }

  private kernel({ kernel, part }: Launch): Kernel {
    const { facts, meaning } = this;
    return facts.scope(() => {
      this.assumeSizes(kernel.grid);
      const ranges = part.map((range, axis) => {
        const count = meaning.value(extent(kernel, axis));
        const low = range ? meaning.value(range.low) : exactly(0);
        facts.assume(within(low, exactly(0), count));
        const high = range ? meaning.value(range.high) : count;
        facts.assume(below(low, high));
        return { low, high, count };
      });
      meaning.enterKernel(kernel.grid).forEach((position, axis) => {
        const { low, high, count } = ranges[axis];
        facts.assume(within(position, exactly(0), count));
        facts.assume(within(position, low, high));
      });
      return { ...kernel, body: this.body(kernel.body) };
    });
  }
}

/** Whether it adds a constant to an integer or takes one from it. */
function isStep({ target, value }: Node<"set">): boolean {
  if (value.kind !== "binary" || !["int", "unsigned", "long"].includes(value.type)) return false;
  return (
    (value.operator === "+" || value.operator === "-") &&
    value.left === target &&
    value.right.kind === "constant"
  );
}
