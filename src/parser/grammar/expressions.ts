/** The grammar of expressions. */
import { joinSpans } from "../../diagnostics/span.ts";
import type { BinaryOperator, Expression, ExpressionNode, Initializer, UnaryOperator } from "../ast.ts";
import { readNumber, readString } from "../literals.ts";
import type { Parser, Rule } from "./parser.ts";
import {
  Infix,
  is,
  Name,
  NumberLiteral,
  PRECEDENCE,
  Prefix,
  reads,
  ReservedType,
  StringLiteral,
  type Token,
  Truth,
} from "../tokens.ts";

export interface ExpressionRules {
  readonly expression: Rule<Expression>;
  readonly operand: Rule<Expression>;
  /** `[a, b]` */
  readonly indices: Rule<Expression[]>;
  readonly initializer: Rule<Initializer>;
}

const LEVELS: ReadonlyMap<string, number> = new Map(
  PRECEDENCE.flatMap((operators, level) => operators.map((operator) => [operator, level] as const)),
);

export function defineExpressions(p: Parser): ExpressionRules {
  // Chains of `?:` and of infix operators are read by loops, so that their length takes no stack.
  const expression: Rule<Expression> = p.rule("Expression", () => {
    const arms: { condition: Expression; then: Expression }[] = [];
    let last = p.call(operation);
    p.repeat(0, () => {
      p.expect("?");
      p.enter();
      arms.push({ condition: last, then: p.call(expression) });
      p.leave();
      p.expect(":", "the `:` of this `?`");
      last = p.call(operation);
    });
    return p.act(() =>
      arms.reduceRight<Expression>(
        (otherwise, arm) => ({
          kind: "conditional",
          ...arm,
          otherwise,
          span: joinSpans(arm.condition.span, otherwise.span),
        }),
        last,
      ),
    );
  });

  const operation: Rule<Expression> = p.rule("Operation", () => {
    const operands = [p.call(operand)];
    const operators: Token[] = [];
    p.repeat(0, () => {
      operators.push(p.expect(Infix));
      operands.push(p.call(operand));
    });
    return p.act(() => groupByPrecedence(operands, operators));
  });

  const operand: Rule<Expression> = p.rule("Operand", () => {
    if (p.lacksValue()) {
      const name = p.nameOf(p.assume());
      return { kind: "name", name, span: name.span };
    }
    const first = p.next();
    p.enter();
    const result = p.choose<Expression>(0, "a value", [
      {
        ALT: () => {
          const operator = p.expect(Prefix).image as UnaryOperator;
          return { kind: "unary", operator, operand: p.call(operand), span: p.spanFrom(first) };
        },
      },
      {
        GATE: () => reads(p.at, 1, ReservedType, ")"),
        ALT: () => {
          p.expect("(");
          const type = p.nameOf(p.expect(ReservedType));
          p.expect(")");
          return { kind: "cast", type, operand: p.call(operand), span: p.spanFrom(first) };
        },
      },
      { ALT: () => withSelectors(first, p.call(primary)) },
    ]);
    p.leave();
    return result;
  });

  function withSelectors(first: Token, whole: Expression): Expression {
    let of = whole;
    p.repeat(0, () => {
      const node = p.choose<ExpressionNode>(1, "`[` or `.`", [
        { ALT: () => ({ kind: "subscript", of, indices: p.call(indices) }) },
        {
          ALT: () => {
            p.expect(".");
            return { kind: "member", of, member: p.nameOf(p.expect(Name, "the name of a member")) };
          },
        },
      ]);
      of = { ...node, span: p.spanFrom(first) };
    });
    return of;
  }

  const primary: Rule<Expression> = p.rule("Primary", () => {
    const first = p.next();
    const node = p.choose<ExpressionNode>(0, "a value", [
      { ALT: nameOrCall },
      { ALT: () => numberValue(p, p.expect(NumberLiteral)) },
      { ALT: adjacentStrings },
      { ALT: () => ({ kind: "bool", value: p.expect(Truth).image === "true" }) },
      { ALT: () => ({ kind: "cast", type: p.nameOf(p.expect(ReservedType)), operand: inParentheses() }) },
      { ALT: () => ({ ...inParentheses(), parenthesized: true }) },
    ]);
    return { ...node, span: p.spanFrom(first) };
  });

  function nameOrCall(): ExpressionNode {
    const name = p.nameOf(p.expect(Name));
    const given = p.optional(0, () => p.call(callArguments));
    return given ? { kind: "call", callee: name, arguments: given } : { kind: "name", name };
  }

  function adjacentStrings(): ExpressionNode {
    let value = stringValue(p, p.expect(StringLiteral));
    p.repeat(0, () => (value += stringValue(p, p.expect(StringLiteral))));
    return { kind: "string", value };
  }

  const inParentheses = (): Expression => p.within("(", () => p.call(expression), ")");
  const values = (): Expression[] => p.list(0, () => p.call(expression));
  const callArguments = p.rule("Arguments", () => p.within("(", () => p.optional(0, values) ?? [], ")"));
  const indices = p.rule("Indices", () => p.within("[", values, "]"));

  const initializer: Rule<Initializer> = p.rule("Initializer", () =>
    p.lacksValue("{")
      ? p.call(operand)
      : p.choose<Initializer>(0, "a value", [{ ALT: () => p.call(expression) }, { ALT: initializerList }]),
  );

  function initializerList(): Initializer {
    const first = p.expect("{");
    p.enter();
    const items = [p.call(initializer)];
    const another = (): void => {
      p.expect(",");
      items.push(p.call(initializer));
    };
    p.repeat(0, another, (at) => !is(at(1), "}"));
    p.optional(0, () => p.expect(","));
    p.leave();
    p.expect("}");
    return { kind: "list", items, span: p.spanFrom(first) };
  }

  return { expression, operand, indices, initializer };
}

/** `operators[k]` stands between `operands[k]` and `operands[k + 1]`. */
function groupByPrecedence(operands: readonly Expression[], operators: readonly Token[]): Expression {
  let next = 0;
  const levelOfNext = (): number => LEVELS.get(operators[next]?.image) ?? -1;
  const group = (loosest: number): Expression => {
    let left = operands[next];
    for (let level = levelOfNext(); level >= loosest; level = levelOfNext()) {
      const operator = operators[next++].image as BinaryOperator;
      const right = group(level + 1);
      left = { kind: "binary", operator, left, right, span: joinSpans(left.span, right.span) };
    }
    return left;
  };
  return group(0);
}

function numberValue(p: Parser, token: Token): ExpressionNode {
  return p.act(() => {
    const number = readNumber(p.spanOf(token));
    if ("kind" in number) return number;
    p.complain(p.spanOf(token), number);
    return { kind: "integer", text: "0", value: 0n };
  });
}

export function stringValue(p: Parser, token: Token): string {
  return p.act(() =>
    readString(token.image, p.spanOf(token), (span, complaint) => p.complain(span, complaint)),
  );
}
