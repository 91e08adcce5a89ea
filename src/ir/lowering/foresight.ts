/** The scalars of a loop that follow from one another alone, so that coming turns' values can be computed early. */
import type * as typed from "../../sema/program.ts";
import { descendants, type Node } from "../../sema/rules/nodes.ts";
import type { Expression } from "../ir.ts";
import type { Context } from "./context.ts";
import { lowerScalar } from "./expressions.ts";
import { placeOf, valueOf } from "./places.ts";
import { assignedIn } from "./summary.ts";

export type Loop = Extract<typed.Statement, { kind: "loop" }>;

/** What expressions of a loop come to in one turn. */
export type Answers = ReadonlyMap<typed.Expression, Expression>;

/** What has no effect, and needs no field. Only a division can fail. */
const FORESEEABLE: ReadonlySet<Node["kind"]> = new Set([
  "constant",
  "variable",
  "current",
  "member",
  "convert",
  "unary",
  "binary",
  "compare",
  "conditional",
] as const);

export function membersOf(node: typed.Statement): readonly typed.Statement[] {
  return node.kind === "block" ? node.body.flatMap(membersOf) : [node];
}

function variablesBoundBy(node: Node): typed.Variable[] {
  if (node.kind === "declare" || node.kind === "let") return [node.variable];
  return node.kind === "render" ? [node.color] : [];
}

function changedBy(node: Node): typed.Variable[] {
  return [...assignedIn(node), ...descendants(node).flatMap(variablesBoundBy)];
}

function definitionIn(member: typed.Statement): [typed.Variable, typed.Expression] | undefined {
  if (member.kind === "declare") return member.value && [member.variable, member.value];
  return member.kind === "assign" && member.target.kind === "variable"
    ? [member.target.variable, member.value]
    : undefined;
}

export class Foresight {
  /** The variables that the loop changes or declares, and those of them that can be followed. */
  private readonly changed: ReadonlySet<typed.Variable>;
  readonly followed: ReadonlySet<typed.Variable>;
  private readonly members: readonly typed.Statement[];

  constructor(private readonly loop: Loop) {
    this.members = [loop.body, ...loop.step].flatMap(membersOf);
    this.changed = new Set(changedBy(loop));
    const definitions = this.members.map(definitionIn).filter((definition) => definition !== undefined);
    const followed = new Set(definitions.map(([name]) => name).filter(({ type }) => type.kind === "scalar"));
    this.followed = followed;
    for (const member of this.members) {
      if (member.kind === "declare" && !member.value) followed.delete(member.variable);
      const definition = definitionIn(member);
      for (const name of assignedIn(definition ? definition[1] : member)) followed.delete(name);
    }
    for (const name of assignedIn(loop.condition)) followed.delete(name);
    for (let before = Infinity; followed.size < before;) {
      before = followed.size;
      for (const [name, value] of definitions) if (!this.knows(value)) followed.delete(name);
    }
  }

  knows(expression: typed.Expression, unknown = this.changed): boolean {
    return descendants(expression).every(
      (node) =>
        FORESEEABLE.has(node.kind) &&
        (node.kind !== "variable" || !unknown.has(node.variable) || this.followed.has(node.variable)),
    );
  }

  /** At the start of a turn, any variable is known as far as the member that first changes it. */
  knowsThisTurn(expression: typed.Expression, member: typed.Statement): boolean {
    const earlier = [this.loop.condition, ...this.members.slice(0, this.members.indexOf(member))];
    return this.knows(expression, new Set(earlier.flatMap(changedBy)));
  }

  varies(expression: typed.Expression): boolean {
    return descendants(expression).some(
      (node) => node.kind === "variable" && this.changed.has(node.variable),
    );
  }

  /**
   * Computes the `questions`, which it must know, for whole turns from now or from the `start` values. It changes no
   * variable and checks nothing.
   */
  answers(
    context: Context,
    questions: ReadonlySet<typed.Expression>,
    turns: number,
    start: ReadonlyMap<typed.Variable, Expression> = new Map(),
  ): Answers[] {
    const variables = new Map(context.frame.variables);
    const ahead = { ...context, frame: { ...context.frame, variables, checked: false } };
    const give = (name: typed.Variable, value: Expression): void =>
      void variables.set(name, placeOf(name.type, name.span, valueOf([context.code.bind(value, name.name)])));
    start.forEach((value, name) => give(name, value));
    return Array.from({ length: turns }, () => {
      const answers = new Map<typed.Expression, Expression>();
      const answer = (within: Node): void => {
        const nodes = new Set(descendants(within));
        for (const question of questions)
          if (nodes.has(question)) answers.set(question, context.code.bind(lowerScalar(ahead, question)));
      };
      answer(this.loop.condition);
      for (const member of this.members) {
        answer(member);
        const [name, value] = definitionIn(member) ?? [];
        if (name && value && this.followed.has(name))
          give(name, lowerScalar({ ...ahead, current: variables.get(name) }, value));
      }
      return answers;
    });
  }
}
