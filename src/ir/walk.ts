/** Traversals of Scout IR. None enters a launch's kernel unless it says so. */
import { isFileStatement } from "./files.ts";
import type {
  Address,
  Expression,
  Kernel,
  Label,
  Launch,
  Message,
  Module,
  Procedure,
  Statement,
  Variable,
} from "./ir.ts";

type Rewrite = (expression: Expression) => Expression;
type RewriteBody = (body: readonly Statement[]) => readonly Statement[];

export function operandsOf(expression: Expression): readonly Expression[] {
  switch (expression.kind) {
    case "unary":
    case "convert":
    case "bitcast":
      return [expression.operand];
    case "binary":
    case "compare":
      return [expression.left, expression.right];
    case "fma":
    case "apply":
      return expression.operands;
    case "select":
      return [expression.condition, expression.then, expression.otherwise];
    case "shifted":
      return [expression.layer, ...expression.offsets];
    default:
      return [];
  }
}

export function mapOperands(expression: Expression, rewrite: Rewrite): Expression {
  switch (expression.kind) {
    case "unary":
    case "convert":
    case "bitcast":
      return { ...expression, operand: rewrite(expression.operand) };
    case "binary":
    case "compare":
      return { ...expression, left: rewrite(expression.left), right: rewrite(expression.right) };
    case "fma":
    case "apply":
      return { ...expression, operands: expression.operands.map((operand) => rewrite(operand)) };
    case "select":
      return {
        ...expression,
        condition: rewrite(expression.condition),
        then: rewrite(expression.then),
        otherwise: rewrite(expression.otherwise),
      };
    case "shifted":
      return {
        ...expression,
        layer: rewrite(expression.layer),
        offsets: expression.offsets.map((offset) => rewrite(offset)),
      };
    default:
      return expression;
  }
}

export function forEachSubexpression(expression: Expression, visit: (expression: Expression) => void): void {
  visit(expression);
  for (const operand of operandsOf(expression)) forEachSubexpression(operand, visit);
}

export function mentions(expression: Expression, test: (part: Expression) => boolean): boolean {
  return test(expression) || operandsOf(expression).some((operand) => mentions(operand, test));
}

export function someVariable(expression: Expression, test: (variable: Variable) => boolean): boolean {
  return mentions(expression, (part) => part.kind === "variable" && test(part));
}

/** Operands first. */
export function rewriteSubexpressions(expression: Expression, rewrite: Rewrite): Expression {
  return rewrite(mapOperands(expression, (operand) => rewriteSubexpressions(operand, rewrite)));
}

function mapAddress(address: Address, rewrite: Rewrite): Address {
  switch (address.kind) {
    case "entry":
      return { ...address, index: rewrite(address.index) };
    case "element":
      return { ...address, layer: rewrite(address.layer), indices: address.indices.map((i) => rewrite(i)) };
    case "own":
      return { ...address, layer: rewrite(address.layer) };
  }
}

function mapMessage(message: Message, rewrite: Rewrite): Message {
  return { ...message, values: message.values.map((value) => rewrite(value)) };
}

/** Rewrites the statement's own expressions: not those of nested statements, and not a grid's sizes. */
export function mapExpressions(statement: Statement, rewrite: Rewrite): Statement {
  switch (statement.kind) {
    case "set":
      return { ...statement, value: rewrite(statement.value) };
    case "load":
      return { ...statement, from: mapAddress(statement.from, rewrite) };
    case "store":
      return { ...statement, to: mapAddress(statement.to, rewrite), value: rewrite(statement.value) };
    case "if":
      return { ...statement, condition: rewrite(statement.condition) };
    case "check":
      return {
        ...statement,
        condition: rewrite(statement.condition),
        message: mapMessage(statement.message, rewrite),
      };
    case "print":
    case "format":
      return { ...statement, message: mapMessage(statement.message, rewrite) };
    case "launch":
      return {
        ...statement,
        part: statement.part.map(
          (range) =>
            range && { low: rewrite(range.low), high: rewrite(range.high), step: rewrite(range.step) },
        ),
      };
    case "callExternal":
      return {
        ...statement,
        arguments: statement.arguments.map((each) => (each.kind === "plane" ? each : rewrite(each))),
      };
    case "call":
      return {
        ...statement,
        arguments: statement.arguments.map((argument) =>
          argument.kind === "plane" || argument.kind === "array" ? argument : rewrite(argument),
        ),
      };
    case "step":
    case "checkpoint":
    case "prediction":
      return { ...statement, arguments: statement.arguments.map((argument) => rewrite(argument)) };
    case "exit":
      return { ...statement, code: rewrite(statement.code) };
    case "progress":
      return { ...statement, at: rewrite(statement.at), end: rewrite(statement.end) };
    case "writeFile":
      return {
        ...statement,
        path: rewrite(statement.path),
        coordinates: statement.coordinates?.map((each) => rewrite(each)),
        time: statement.time && rewrite(statement.time),
      };
    case "printToFile":
      return { ...statement, path: rewrite(statement.path), message: mapMessage(statement.message, rewrite) };
    default:
      return isFileStatement(statement) ? { ...statement, path: rewrite(statement.path) } : statement;
  }
}

/** What the statement itself computes, with the sizes of a grid that it creates a plane on or launches over. */
export function expressionsOf(statement: Statement): readonly Expression[] {
  if (statement.kind === "set") return [statement.value];
  if (statement.kind === "create") return statement.plane.grid.size;
  if (statement.kind === "await") return [statement.future];
  const found = statement.kind === "launch" ? [...statement.kernel.grid.size] : [];
  mapExpressions(statement, (expression) => {
    found.push(expression);
    return expression;
  });
  return found;
}

/** Of a load or a store. */
export function addressOf(statement: Statement): Address | undefined {
  return statement.kind === "load" ? statement.from : statement.kind === "store" ? statement.to : undefined;
}

export function bodiesOf(statement: Statement): readonly (readonly Statement[])[] {
  if (statement.kind === "if") return [statement.then, statement.otherwise];
  return statement.kind === "block" || statement.kind === "loop" ? [statement.body] : [];
}

export function mapBodies(statement: Statement, rewrite: RewriteBody): Statement {
  if (statement.kind === "if")
    return { ...statement, then: rewrite(statement.then), otherwise: rewrite(statement.otherwise) };
  if (statement.kind === "block" || statement.kind === "loop")
    return { ...statement, body: rewrite(statement.body) };
  return statement;
}

/** In the order written, a statement before those inside it. */
export function forEachStatement(body: readonly Statement[], visit: (statement: Statement) => void): void {
  for (const statement of body) {
    visit(statement);
    for (const nested of bodiesOf(statement)) forEachStatement(nested, visit);
  }
}

export function someStatement(body: readonly Statement[], test: (statement: Statement) => boolean): boolean {
  return body.some(
    (statement) => test(statement) || bodiesOf(statement).some((nested) => someStatement(nested, test)),
  );
}

/** Of its blocks and loops. A `break` to any other leaves it. */
export function labelsIn(body: readonly Statement[]): Set<Label> {
  const labels = new Set<Label>();
  forEachStatement(body, (statement) => "body" in statement && labels.add(statement.label));
  return labels;
}

export function launchesIn(body: readonly Statement[]): readonly Launch[] {
  const launches: Launch[] = [];
  forEachStatement(body, (statement) => statement.kind === "launch" && launches.push(statement));
  return launches;
}

/** Inner statements first. */
export function rewriteStatements(
  body: readonly Statement[],
  rewrite: (statement: Statement) => Statement | readonly Statement[],
): readonly Statement[] {
  return body.flatMap((statement) =>
    rewrite(mapBodies(statement, (nested) => rewriteStatements(nested, rewrite))),
  );
}

export function forEachExpression(body: readonly Statement[], visit: (expression: Expression) => void): void {
  forEachStatement(body, (statement) => {
    for (const expression of expressionsOf(statement)) forEachSubexpression(expression, visit);
  });
}

export function someExpression(
  body: readonly Statement[],
  test: (expression: Expression) => boolean,
): boolean {
  return someStatement(body, (statement) => expressionsOf(statement).some((whole) => mentions(whole, test)));
}

export function rewriteExpressions(body: readonly Statement[], rewrite: Rewrite): readonly Statement[] {
  return rewriteStatements(body, (statement) =>
    mapExpressions(statement, (expression) => rewriteSubexpressions(expression, rewrite)),
  );
}

/** Where they are read, and where a `set`, `load`, `store` or `call` sets them. */
export function renameVariables(
  body: readonly Statement[],
  rename: (name: Variable) => Variable,
): readonly Statement[] {
  return rewriteStatements(
    rewriteExpressions(body, (part) => (part.kind === "variable" ? rename(part) : part)),
    (statement) => {
      if (statement.kind === "call" || statement.kind === "callExternal" || statement.kind === "checkpoint")
        return { ...statement, results: statement.results.map(rename) };
      if (statement.kind === "store" && statement.old) return { ...statement, old: rename(statement.old) };
      return statement.kind === "set" || statement.kind === "load"
        ? { ...statement, target: rename(statement.target) }
        : statement;
    },
  );
}

/** By the statement itself. */
export function variablesSetBy(statement: Statement): readonly Variable[] {
  switch (statement.kind) {
    case "set":
    case "load":
    case "format":
    case "onCpu":
    case "clock":
    case "interrupted":
    case "room":
    case "await":
      return [statement.target];
    case "store":
      return statement.old ? [statement.old] : [];
    case "launch":
    case "call":
    case "callExternal":
    case "checkpoint":
    case "step":
    case "measureFile":
    case "findFile":
      return statement.results;
    default:
      return [];
  }
}

/** How many statements set each variable. */
export function countSets(body: readonly Statement[]): Map<Variable, number> {
  const counts = new Map<Variable, number>();
  forEachStatement(body, (statement) => {
    for (const variable of variablesSetBy(statement)) counts.set(variable, (counts.get(variable) ?? 0) + 1);
  });
  return counts;
}

/** Being a parameter counts as one. */
export function countSetsIn({
  parameters,
  body,
}: Pick<Procedure, "parameters" | "body">): Map<Variable, number> {
  const counts = countSets(body);
  for (const item of parameters) if (item.kind === "variable") counts.set(item, (counts.get(item) ?? 0) + 1);
  return counts;
}

/** The host variables that a kernel reads, in the order of their first use. */
export function capturesOf(kernel: Kernel): readonly Variable[] {
  const own = countSets(kernel.body);
  const captures = new Set<Variable>();
  const visit = (expression: Expression): void => {
    if (expression.kind === "variable" && !own.has(expression)) captures.add(expression);
  };
  forEachExpression(kernel.body, visit);
  for (const output of kernel.outputs) visit(output.value);
  for (const reduction of kernel.reductions) visit(reduction.term);
  return [...captures];
}

export function renameCaptures(kernel: Kernel, replace: (capture: Variable) => Variable): Kernel {
  const replaced = new Map(capturesOf(kernel).map((capture) => [capture, replace(capture)]));
  const rename = (name: Variable): Variable => replaced.get(name) ?? name;
  return {
    ...kernel,
    body: rewriteExpressions(kernel.body, (part) => (part.kind === "variable" ? rename(part) : part)),
    outputs: kernel.outputs.map((output) => ({ ...output, value: rename(output.value) })),
    reductions: kernel.reductions.map((reduction) => ({ ...reduction, term: rename(reduction.term) })),
  };
}

export function mapProcedures(module: Module, rewrite: (procedure: Procedure) => Procedure): Module {
  return { ...module, procedures: module.procedures.map(rewrite) };
}

export function mapProcedureBodies(
  module: Module,
  rewrite: (body: readonly Statement[], procedure: Procedure) => readonly Statement[],
): Module {
  return mapProcedures(module, (procedure) => ({ ...procedure, body: rewrite(procedure.body, procedure) }));
}

export function mapKernelBody(launch: Launch, rewrite: RewriteBody): Launch {
  return { ...launch, kernel: { ...launch.kernel, body: rewrite(launch.kernel.body) } };
}

export function rewriteLaunches(
  module: Module,
  rewrite: (launch: Launch) => Statement | readonly Statement[],
): Module {
  return mapProcedureBodies(module, (body) =>
    rewriteStatements(body, (statement) => (statement.kind === "launch" ? rewrite(statement) : statement)),
  );
}
