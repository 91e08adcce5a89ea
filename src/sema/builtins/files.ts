/** `load`, `save`, `save_frame`, `append`, `exists` and `shape`. */
import { spanText } from "../../diagnostics/span.ts";
import type * as ast from "../../parser/ast.ts";
import { requireHost, startWholeFieldWork } from "../cells.ts";
import type { Context, Operand } from "../context.ts";
import { fieldNamed, find, requireWritable, visibleNames } from "../declarations/scopes.ts";
import type { Call } from "../expressions/calls.ts";
import { withDefaultType } from "../expressions/conversions.ts";
import { checkExpression, checkValue } from "../expressions/expressions.ts";
import { requireFieldOrPart } from "../expressions/field-parts.ts";
import { headOf } from "../expressions/paths.ts";
import { checkEach, fail } from "../faults.ts";
import { block, number } from "../nodes.ts";
import type { Expression, Field, Grid, Statement } from "../program.ts";
import { checkTarget } from "../statements/targets.ts";
import { BOOL, contentsOf, DOUBLE, INT, INT3, STRING } from "../types.ts";
import { didYouMean, quote } from "../wording.ts";
import { statementFunction, valueFunction, type BuiltIn } from "./built-in.ts";
import { checkExtension, requireRoom } from "./extensions.ts";

const USAGES: Readonly<Record<string, string>> = {
  load: "load(u, path)",
  save: "save(path, u)",
  save_frame: "save_frame(path, time, u)",
};

export function fileFunctions(): BuiltIn[] {
  return [
    statementFunction(USAGES.load, checkLoad, [2, Infinity]),
    statementFunction(USAGES.save, checkSave, [2, Infinity]),
    statementFunction(USAGES.save_frame, checkSaveFrame, [3, Infinity]),
    statementFunction("append(path)", checkAppend),
    valueFunction("exists(path)", checkExists),
    valueFunction("shape(path)", checkShape),
  ];
}

export function checkPath(context: Context, call: Call, syntax: ast.Expression): Expression {
  return checkValue(context, syntax, STRING, `the path of \`${call.callee.text}\``);
}

function refuseFieldAs(role: string, context: Context, syntax: ast.Expression, usage: string): void {
  const field = fieldNamed(context, syntax)?.field;
  if (!field || context.cells) return;
  fail(syntax.span, `${role} belongs here, but \`${field.name}\` is a field`, {
    help: `the order is \`${usage}\``,
  });
}

/** A variable passes through a field of one cell, so that all that follows knows only fields. */
interface Stored {
  readonly field: Field;
  readonly variable?: Expression;
  /** What works out the variable's indices. */
  readonly before?: readonly Statement[];
}

function refuseNameless(syntax: ast.Expression, user: string): never {
  if (syntax.kind === "string")
    fail(syntax.span, `a field or variable belongs here, but ${quote(syntax)} is text`, {
      help: `the order is \`${USAGES[user]}\`, and each has the name that it has in the source`,
    });
  return fail(syntax.span, `\`${user}\` takes fields and variables, and ${quote(syntax)} is neither`, {
    help: "store it in one of its own first, whose name it then has in the file",
  });
}

/** A variable or constant, or a member or entry of one. */
function checkVariable(context: Context, call: Call, syntax: ast.Expression): Stored {
  const { span } = syntax;
  const name = spanText(span).replace(/\s+/g, " ");
  const { value: variable, before } =
    call.callee.text === "load"
      ? checkTarget(context, syntax)
      : { value: withDefaultType(checkExpression(context, syntax)), before: [] };
  if (contentsOf(variable.type).kinds.has("string"))
    fail(span, `\`${call.callee.text}\` takes fields and numbers, but \`${name}\` holds text`, {
      help: "only one of its arguments is a path",
    });
  const grid: Grid = { kind: "grid", name, rank: 1, span };
  const field: Field = {
    kind: "field",
    name,
    element: variable.type,
    grid,
    site: [false],
    span,
    isValue: true,
  };
  return { field, variable, before };
}

function checkStored(context: Context, call: Call, given: readonly ast.Expression[]): Stored[] {
  const user = call.callee.text;
  startWholeFieldWork(context, call.span, user);
  const stored = checkEach(given, (syntax): Stored => {
    const head = headOf(syntax);
    if (head.kind !== "name") refuseNameless(syntax, user);
    const meaning = find(context, head.name)?.kind;
    if (meaning === "variable" || meaning === "constant") return checkVariable(context, call, syntax);
    if (!meaning)
      fail(
        head.span,
        `there is no field or variable named \`${head.name.text}\``,
        didYouMean(head.name, visibleNames(context)),
      );
    const binding = requireFieldOrPart(context, syntax, user);
    if (user === "load") requireWritable(binding, syntax);
    return { field: binding.field };
  });
  const names = stored.map(({ field }) => field.name);
  names.forEach((name, n) => {
    if (names.indexOf(name) < n)
      fail(given[n].span, `\`${user}\` is given \`${name}\` twice`, {
        help: "a file holds one of each name: leave this out, or copy it to another name",
      });
  });
  return stored;
}

/** Adds the fields of the statement's variables, and the copies into or out of them. */
function withVariables(statement: Statement, stored: readonly Stored[]): Statement {
  const before = stored.flatMap((each) => each.before ?? []);
  const after: Statement[] = [];
  for (const { field, variable } of stored) {
    if (!variable) continue;
    const { grid, element: type, span } = field;
    const cell: Expression = { kind: "element", field, indices: [number(0, INT, span)], type, span };
    before.push({ kind: "declareGrid", grid, sizes: [number(1, INT, span)], span });
    before.push({ kind: "declareField", field, span });
    if (statement.kind === "load") after.push({ kind: "assign", target: variable, value: cell, span });
    else before.push({ kind: "assign", target: cell, value: variable, span });
  }
  return before.length === 0 ? statement : block([...before, statement, ...after], statement.span);
}

function checkLoad(context: Context, call: Call): Statement {
  const written = call.arguments.at(-1)!;
  refuseFieldAs("a path", context, written, USAGES.load);
  const stored = checkStored(context, call, call.arguments.slice(0, -1));
  const [fields, path] = [stored.map(({ field }) => field), checkPath(context, call, written)];
  requireRoom(path, fields, "load");
  return withVariables({ kind: "load", fields, path, span: call.span }, stored);
}

function checkSave(context: Context, call: Call): Statement {
  const [written, ...sources] = call.arguments;
  refuseFieldAs("a path", context, written, USAGES.save);
  return checkWrite(context, call, written, sources);
}

function checkSaveFrame(context: Context, call: Call): Statement {
  const [written, moment, ...sources] = call.arguments;
  refuseFieldAs("a path", context, written, USAGES.save_frame);
  refuseFieldAs("the time", context, moment, USAGES.save_frame);
  return checkWrite(context, call, written, sources, moment);
}

function checkWrite(
  context: Context,
  call: Call,
  written: ast.Expression,
  sources: readonly ast.Expression[],
  moment?: ast.Expression,
): Statement {
  const writer = moment ? "save_frame" : "save";
  const stored = checkStored(context, call, sources);
  const [fields, path] = [stored.map(({ field }) => field), checkPath(context, call, written)];
  const time = moment && checkValue(context, moment, DOUBLE, "the time of `save_frame`");
  if (checkExtension(context, path, writer)) requireRoom(path, fields, writer);
  return withVariables({ kind: "save", fields, path, time, span: call.span }, stored);
}

function checkAppend(context: Context, call: Call): Statement {
  const { span } = call;
  requireHost(context, span, "`append`", "call it once, before the first write to the file");
  return { kind: "append", path: checkPath(context, call, call.arguments[0]), span };
}

function checkExists(context: Context, call: Call): Operand {
  const { span } = call;
  requireHost(context, span, "`exists`", "ask before, and keep the answer in a variable");
  return { value: { kind: "exists", path: checkPath(context, call, call.arguments[0]), type: BOOL, span } };
}

function checkShape(context: Context, call: Call): Operand {
  const { span } = call;
  requireHost(context, span, "`shape`", "read the file's shape before, and keep it in a variable");
  return { value: { kind: "shape", path: checkPath(context, call, call.arguments[0]), type: INT3, span } };
}
