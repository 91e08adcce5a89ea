/** The entry to checking any statement, and C's control flow. */
import type { Fix } from "../../diagnostics/diagnostic.ts";
import { gap, remove, replace, rewrite } from "../../diagnostics/fixes.ts";
import { type Span, spanText } from "../../diagnostics/span.ts";
import type * as ast from "../../parser/ast.ts";
import { checkAssignment } from "./assignments.ts";
import { checkCallStatement } from "../expressions/calls.ts";
import { describeCells } from "../cells.ts";
import { innerScope, type Cells, type Context } from "../context.ts";
import { checkDeclaration, checkGrids } from "../declarations/declarations.ts";
import { checkCondition, checkExpression, checkValue } from "../expressions/expressions.ts";
import { abandon, attempt, fail, warn } from "../faults.ts";
import { checkForall, checkRenderall } from "./forall.ts";
import { block, truth } from "../nodes.ts";
import type { Expression, Statement } from "../program.ts";
import { noteScope } from "../survey.ts";
import { aType } from "../types.ts";
import { excerpt, quote } from "../wording.ts";

/** Declarations go into the context's scope. A statement with an error is left out. */
export function checkStatements(context: Context, list: readonly ast.Statement[]): Statement[] {
  return list.flatMap((syntax) => attempt(context, () => checkStatement(context, syntax)) ?? []);
}

/** A statement in a scope of its own. */
export function checkBranch(context: Context, syntax: ast.Statement): Statement {
  const inner = innerScope(context);
  noteScope(inner, syntax.span);
  const body = checkStatements(inner, syntax.kind === "block" ? syntax.body : [syntax]);
  const needsScope = syntax.kind === "block" || syntax.kind === "declaration" || syntax.kind === "grid";
  return body.length === 1 && !needsScope ? body[0] : block(body, syntax.span);
}

function checkStatement(context: Context, syntax: ast.Statement): Statement | Statement[] {
  const { span } = syntax;
  switch (syntax.kind) {
    case "block":
      return checkBranch(context, syntax);
    case "declaration":
      return checkDeclaration(context, syntax);
    case "grid":
      return checkGrids(context, syntax.declarators);
    case "assign":
      return checkAssignment(context, syntax);
    case "increment":
      return checkAssignment(context, { ...syntax, value: { kind: "integer", text: "1", value: 1n, span } });
    case "expression":
      return checkExpressionStatement(context, syntax.value);
    case "if": {
      const condition = checkTest(context, syntax.condition);
      const then = checkBranch(context, syntax.then);
      return {
        kind: "if",
        condition,
        then,
        otherwise: syntax.otherwise && checkBranch(context, syntax.otherwise),
        span,
      };
    }
    case "for": {
      const inner = innerScope(context);
      noteScope(inner, span);
      const start = checkStatements(inner, syntax.start);
      return block([...start, checkLoop(inner, syntax, syntax.step)], span);
    }
    case "while":
    case "do":
      return checkLoop(context, syntax, []);
    case "break":
    case "continue":
      return checkJump(context, syntax.kind, span);
    case "return":
      return checkReturn(context, syntax.value, span);
    case "forall":
      return checkForall(context, syntax);
    case "renderall":
      return checkRenderall(context, syntax);
  }
}

/** A faulty condition does not keep the statements under it from being checked. */
function checkTest(context: Context, syntax: ast.Expression): Expression {
  return attempt(context, () => checkCondition(context, syntax)) ?? truth(true, syntax.span);
}

function checkLoop(
  context: Context,
  syntax: Extract<ast.Statement, { kind: "for" | "while" | "do" }>,
  steps: readonly ast.Statement[],
): Statement {
  const { span } = syntax;
  const condition = syntax.condition ? checkTest(context, syntax.condition) : truth(true, span);
  const body = checkBranch({ ...context, inLoop: true }, syntax.body);
  return {
    kind: "loop",
    condition,
    testFirst: syntax.kind !== "do",
    body,
    step: checkStatements(context, steps),
    span,
  };
}

function enclosingForall({ cells }: Context): Cells | undefined {
  return cells?.kind === "forall" || cells?.kind === "renderall" ? cells : undefined;
}

const ENDING_A_TURN = "all cells run at once; `continue` ends this cell's turn";

function checkJump(context: Context, kind: "break" | "continue", span: Span): Statement {
  const forall = enclosingForall(context);
  if (context.inLoop || (forall && kind === "continue")) return { kind, span };
  if (forall)
    fail(span, `\`break\` cannot leave ${describeCells(forall)}`, {
      help: ENDING_A_TURN,
      fixes: [replace(span, "continue")],
    });
  return fail(span, `\`${kind}\` is not inside a loop`, {
    help: "to leave a function, write `return`",
    fixes: context.instance?.entry.syntax.result.text === "void" ? [replace(span, "return")] : [],
  });
}

function checkReturn(context: Context, syntax: ast.Expression | undefined, span: Span): Statement {
  const forall = enclosingForall(context);
  if (forall)
    fail(span, `\`return\` cannot leave ${describeCells(forall)}`, {
      help: ENDING_A_TURN,
      fixes: syntax || context.inLoop ? [] : [replace(span, "continue")],
    });
  // With a faulty value it still ends its path.
  return { kind: "return", value: attempt(context, () => checkResult(context, syntax, span)), span };
}

function checkResult(
  context: Context,
  syntax: ast.Expression | undefined,
  span: Span,
): Expression | undefined {
  const { definition, entry } = context.instance ?? abandon();
  const { name, result } = definition;
  if (result.kind !== "void") {
    if (!syntax) fail(span, `\`${name}\` returns ${aType(result)}, so \`return\` needs a value`);
    return checkValue(context, syntax, result, `the result of \`${name}\``);
  }
  if (!syntax || entry.syntax.result.text !== "void") return undefined;
  return fail(syntax.span, `\`${name}\` is \`void\`, so it returns no value`, {
    help: "write `return;`, or give the function a result type",
    fixes: syntax.kind === "call" ? [] : [remove(syntax.span)],
  });
}

function checkExpressionStatement(context: Context, syntax: ast.Expression): Statement {
  const statement = syntax.kind === "call" ? checkCallStatement(context, syntax) : undefined;
  if (statement) return statement;
  const { value } = checkExpression(context, syntax);
  if (value.kind === "call" && value.derivatives) return { kind: "evaluate", value, span: syntax.span };
  const help =
    syntax.kind === "binary" && syntax.operator === "=="
      ? `to assign, write \`${excerpt(syntax.left)} = ${excerpt(syntax.right)}\``
      : "assign it to something, or remove it";
  warn(context, syntax.span, `the value of ${quote(syntax)} is not used`, {
    help,
    fixes: assignInstead(syntax),
  });
  return { kind: "evaluate", value, span: syntax.span };
}

function assignInstead(syntax: ast.Expression): Fix[] {
  if (syntax.kind !== "binary" || syntax.operator !== "==" || syntax.parenthesized) return [];
  const between = gap(syntax.left.span, syntax.right.span);
  return [rewrite(syntax.span, { span: between, text: spanText(between).replace("==", "=") })];
}
