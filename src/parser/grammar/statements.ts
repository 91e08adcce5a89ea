/** The grammar of statements. */
import type * as ast from "../ast.ts";
import type { DeclarationRules } from "./declarations.ts";
import type { ExpressionRules } from "./expressions.ts";
import { endsBlock, startsAlong, startsDeclaration } from "./lookahead.ts";
import type { Parser, Rule } from "./parser.ts";
import { followsFunction } from "../errors/mending.ts";
import { skipHeader, skipStatement } from "../errors/recovery.ts";
import { Assignment, Elements, Increment, is, Name, type Token } from "../tokens.ts";

type ForHeader = Pick<Extract<ast.Statement, { kind: "for" }>, "start" | "condition" | "step">;

/** Gives the rule for a block. */
export function defineStatements(
  p: Parser,
  { expression, operand }: ExpressionRules,
  { declaration, gridName, grids }: DeclarationRules,
): Rule<ast.Block> {
  const block: Rule<ast.Block> = p.rule("Block", () => {
    const first = p.expect("{");
    const body = p.repeatUntil((at) => endsBlock(at) || (p.mends && followsFunction(at)), innerStatement);
    p.expect("}");
    return { kind: "block", body, span: p.spanFrom(first) };
  });

  function innerStatement(): ast.Statement {
    p.enter();
    // A block that follows a faulty statement may hold errors of its own.
    const rest = (): ast.Statement => (is(p.next(), "{") ? innerStatement() : emptyBlock(p.assume()));
    const result = p.recover(statement, skipStatement, rest);
    p.leave();
    return result;
  }

  function emptyBlock(token: Token): ast.Block {
    return { kind: "block", body: [], span: p.spanOf(token) };
  }

  const statement: Rule<ast.Statement> = p.rule("Statement", () =>
    p.choose<ast.Statement>(0, "a statement", [
      { ALT: () => p.call(block) },
      { GATE: () => startsDeclaration(p.at), ALT: () => p.terminated(declaration) },
      { ALT: () => p.terminated(grids) },
      { ALT: () => p.terminated(simpleStatement) },
      { ALT: () => p.call(ifStatement) },
      { ALT: () => p.call(forStatement) },
      { ALT: () => p.call(whileStatement) },
      { ALT: () => p.terminated(doStatement) },
      { ALT: () => p.call(forall) },
      { ALT: () => p.call(renderall) },
      { ALT: () => p.terminated(jump) },
      { ALT: () => emptyBlock(p.expect(";")) },
    ]),
  );

  const simpleStatement = p.rule("SimpleStatement", (): ast.Statement => {
    const first = p.next();
    const node = p.choose<ast.StatementNode>(0, "an assignment", [
      { ALT: () => increment(p.expect(Increment), p.call(operand)) },
      { ALT: assignmentOrExpression },
    ]);
    return { ...node, span: p.spanFrom(first) };
  });

  function assignmentOrExpression(): ast.StatementNode {
    const target = p.call(expression);
    const assignment = (): ast.StatementNode => {
      const operator = p.expect(Assignment).image.slice(0, -1) as ast.ArithmeticOperator | "";
      return { kind: "assign", target, operator: operator || undefined, value: p.call(expression) };
    };
    const change = p.optional(0, () =>
      p.choose(1, "`=`", [{ ALT: assignment }, { ALT: () => increment(p.expect(Increment), target) }]),
    );
    return change ?? { kind: "expression", value: target };
  }

  function increment(token: Token, target: ast.Expression): ast.StatementNode {
    return { kind: "increment", target, operator: token.image === "++" ? "+" : "-" };
  }

  const condition = p.rule("Condition", () => p.within("(", () => p.call(expression), ")"));

  function recoveredCondition(): ast.Expression {
    return p.recover(condition, skipHeader, missingValue);
  }

  function missingValue(): ast.Expression {
    return { kind: "bool", value: false, span: p.spanOf(p.next()) };
  }

  // A chain of `else if` is read by a loop, so that its length takes no stack.
  const ifStatement = p.rule("If", (): ast.Statement => {
    const arms: { first: Token; condition: ast.Expression; then: ast.Statement }[] = [];
    const arm = (): void => {
      arms.push({ first: p.expect("if"), condition: recoveredCondition(), then: innerStatement() });
    };
    const elseIf = (): void => {
      p.expect("else");
      arm();
    };
    arm();
    p.repeat(0, elseIf, (at) => is(at(1), "if"));
    const last = p.optional(0, () => {
      p.expect("else");
      return innerStatement();
    });
    const link = (
      otherwise: ast.Statement | undefined,
      { first, ...parts }: (typeof arms)[0],
    ): ast.Statement => ({
      kind: "if",
      ...parts,
      otherwise,
      span: p.spanFrom(first),
    });
    return link(arms.slice(1).reduceRight(link, last), arms[0]);
  });

  const forHeader = p.rule("ForHeader", (): ForHeader => {
    p.expect("(");
    const start = p.optional(0, () =>
      p.choose<ast.Statement[]>(0, "a declaration or an assignment", [
        { GATE: () => startsDeclaration(p.at), ALT: () => [p.call(declaration)] },
        { ALT: () => p.list(0, () => p.call(simpleStatement)) },
      ]),
    );
    p.expect(";");
    const test = p.optional(1, () => p.call(expression));
    p.expect(";");
    const step = p.optional(2, () => p.list(1, () => p.call(simpleStatement)));
    p.expect(")");
    return { start: start ?? [], condition: test, step: step ?? [] };
  });

  const forStatement = p.rule("For", (): ast.Statement => {
    const first = p.expect("for");
    const header = p.recover(forHeader, skipHeader, () => ({ start: [], step: [] }));
    return { kind: "for", ...header, body: innerStatement(), span: p.spanFrom(first) };
  });

  const whileStatement = p.rule("While", (): ast.Statement => {
    const first = p.expect("while");
    return {
      kind: "while",
      condition: recoveredCondition(),
      body: innerStatement(),
      span: p.spanFrom(first),
    };
  });

  const doStatement = p.rule("Do", (): ast.Statement => {
    const first = p.expect("do");
    const body = innerStatement();
    p.expect("while");
    return { kind: "do", body, condition: recoveredCondition(), span: p.spanFrom(first) };
  });

  const jump = p.rule("Jump", () =>
    p.choose<ast.Statement>(0, "a statement", [
      { ALT: () => ({ kind: "break", span: p.spanOf(p.expect("break")) }) },
      { ALT: () => ({ kind: "continue", span: p.spanOf(p.expect("continue")) }) },
      {
        ALT: () => {
          const first = p.expect("return");
          return { kind: "return", value: p.optional(0, () => p.call(expression)), span: p.spanFrom(first) };
        },
      },
    ]),
  );

  const forall = p.rule("Forall", (): ast.Statement => {
    const first = p.expect("forall");
    const header = { domain: p.call(domain), along: p.optional(0, () => p.call(along), startsAlong) };
    return { kind: "forall", ...header, body: innerStatement(), span: p.spanFrom(first) };
  });

  const along = p.rule("Along", (): ast.Along => {
    p.expect("along");
    const falling = p.optional(0, () => p.expect("-")) !== undefined;
    return { falling, axis: p.nameOf(p.expect(Name)) };
  });

  const renderall = p.rule("Renderall", (): ast.Statement => {
    const first = p.expect("renderall");
    const cells = p.call(domain);
    p.expect("to");
    const path = p.call(expression);
    return { kind: "renderall", domain: cells, path, body: innerStatement(), span: p.spanFrom(first) };
  });

  const domain = p.rule("Domain", (): ast.Domain => {
    const first = p.expect(Elements);
    const index = (): ast.Name => p.nameOf(p.expect(Name, "a name for the index"));
    const indices = p.optional(0, () => p.within("(", () => p.list(0, index), ")"));
    p.expect("in");
    const grid = p.call(gridName);
    const part = p.optional(1, () => p.within("[", () => p.list(1, () => p.call(axisPart)), "]"));
    return { elements: p.nameOf(first), indices, grid, part, span: p.spanFrom(first) };
  });

  const axisPart = p.rule("AxisPart", (): ast.AxisPart => {
    const first = p.next();
    const startsWithValue = (): ast.AxisPart => {
      const index = p.call(expression);
      const rest = p.optional(0, () => p.call(rangeEnd));
      const span = p.spanFrom(first);
      return rest ? { kind: "range", low: index, ...rest, span } : { kind: "index", index, span };
    };
    if (p.lacksValue(":")) return startsWithValue();
    return p.choose<ast.AxisPart>(0, "an index or a range", [
      { ALT: startsWithValue },
      { ALT: () => ({ kind: "range", ...p.call(rangeEnd), span: p.spanFrom(first) }) },
    ]);
  });

  const rangeEnd = p.rule("RangeEnd", (): { high?: ast.Expression; step?: ast.Expression } => {
    p.expect(":");
    const high = p.optional(0, () => p.call(expression));
    const step = p.optional(1, () => {
      p.expect(":");
      return p.call(expression);
    });
    return { high, step };
  });

  return block;
}
