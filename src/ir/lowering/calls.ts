/**
 * Calls, and the procedures that they need. A procedure takes, for each parameter in turn, a value's scalars and
 * arrays, or a field's planes after the sizes of its grid if that is new; and then the arrays of its result. It gives
 * the scalars of its `out` parameters and of its result.
 */
import { spanText, type Span } from "../../diagnostics/span.ts";
import type * as typed from "../../sema/program.ts";
import { descendants } from "../../sema/rules/nodes.ts";
import { set, variable } from "../build.ts";
import type { Expression, Grid, LocalArray, Plane, Procedure, Variable } from "../ir.ts";
import { Code, markChanging } from "./code.ts";
import {
  exitTo,
  lookUp,
  Refusal,
  scoped,
  type Context,
  type Frame,
  type LoweredField,
  type Unit,
} from "./context.ts";
import { componentType, lowerExpression, lowerPlace, lowerScalar, perComponent } from "./expressions.ts";
import { splitField } from "./fields.ts";
import { compareIntegers, quoted, shown } from "./messages.ts";
import {
  allocate,
  componentsOf,
  freeze,
  freezeScalars,
  placeOf,
  read,
  valueOf,
  write,
  writeZero,
  type Place,
  type Value,
} from "./places.ts";
import { declare, lowerStatements } from "./statements.ts";
import { assignedIn, summarise } from "./summary.ts";

type Call = Extract<typed.Expression, { kind: "call" }>;
type Passed = Expression | Plane | LocalArray;

/** In nodes. Past the first the host calls instead; past the second a kernel is refused. */
const MAX_HOST_INLINED_WEIGHT = 20_000;
const MAX_KERNEL_INLINED_WEIGHT = 300_000;

/** The arrays of an `out` argument are the callee's to write, and go `back` afterwards. */
export type Given =
  | { readonly kind: "value"; readonly value: Value; readonly back?: Place }
  | { readonly kind: "field"; readonly field: LoweredField };

/** What a function leaves: one value per `out` argument, and its result. */
interface Outcome {
  readonly outs: readonly Value[];
  readonly result: Value;
}

export function lowerCall(context: Context, call: Call): Value {
  const { callee } = call;
  if (isMathFunction(callee)) {
    const name = procedureOf(context.unit, callee);
    const type = componentType(callee.result);
    const operands = call.arguments.filter((argument) => argument.kind !== "field");
    return perComponent(context, operands, (...scalars) => ({
      kind: "apply",
      type,
      callee: name,
      operands: scalars,
    }));
  }
  const given = lowerArguments(context, call);
  const { outs, result } = admitsInlining(context, call)
    ? inline(context, callee, given)
    : callProcedure(context, call, given);
  const places = given.flatMap((argument) =>
    argument.kind === "value" && argument.back ? [argument.back] : [],
  );
  const kept = places.length > 0 ? freeze(context, result, call.span) : result;
  places.forEach((place, n) => write(context, place, outs[n]));
  return kept;
}

function isMathFunction({ library, parameters, result }: typed.FunctionDefinition): boolean {
  const isScalar = (parameter: typed.Parameter): boolean =>
    parameter.kind === "value" && !parameter.out && parameter.variable.type.kind === "scalar";
  return library && result.kind === "scalar" && parameters.every(isScalar);
}

function lowerArguments(context: Context, call: Call): Given[] {
  const lastWriter = call.arguments.findLastIndex(
    (argument) => argument.kind !== "field" && summarise(argument).writes,
  );
  const given = call.arguments.map((argument, n): Given => {
    if (argument.kind === "field") return { kind: "field", field: lookUp(context.frame.fields, argument) };
    const parameter = call.callee.parameters[n];
    const back =
      parameter.kind === "value" && parameter.out ? lowerPlace(context, argument, "write") : undefined;
    const value = back ? read(context, back) : lowerExpression(context, argument);
    if (n < lastWriter) return { kind: "value", value: freeze(context, value, argument.span), back };
    const { name } = parameter.kind === "value" ? parameter.variable : parameter.field;
    const held = value.map((leaf) =>
      leaf.kind === "array" ? leaf : freezeScalars(context.code, leaf, name),
    );
    return { kind: "value", value: held, back };
  });
  return separateArrays(context, given, call.span);
}

/** An `out` array is changed in place, unless another argument would see that. */
function separateArrays(context: Context, given: readonly Given[], span: Span): Given[] {
  const leaves = given.flatMap((argument) => (argument.kind === "value" ? argument.value : []));
  return given.map((argument) => {
    if (argument.kind === "field" || !argument.back) return argument;
    const value = argument.value.map((leaf) => {
      if (leaf.kind === "scalars") return leaf;
      const [own] =
        leaves.indexOf(leaf) === leaves.lastIndexOf(leaf) ? [leaf] : freeze(context, [leaf], span);
      return own.kind === "array" ? markChanging(own) : own;
    });
    return { ...argument, value };
  });
}

/** Decides whether a call is inlined, and counts what that adds. */
function admitsInlining({ side, inLoop, growth }: Context, { callee, span }: Call): boolean {
  const { weight, worksOnFields, recurses } = summarise(callee.body);
  if (side === "host") {
    const pays = inLoop && worksOnFields && !recurses && !callee.library;
    if (!pays || growth.inlined + weight > MAX_HOST_INLINED_WEIGHT) return false;
  } else if (growth.inlined + weight > MAX_KERNEL_INLINED_WEIGHT) {
    throw new Refusal(
      span,
      `the call of \`${callee.name}\` makes its forall too large: every function that a forall calls is copied into it`,
      "keep a result in a variable instead of calling again, or make the repeated calls in a loop",
    );
  }
  // The calls inside it are counted when they are reached.
  growth.inlined += descendants(callee.body).length;
  return true;
}

export function newFrame(definition: typed.FunctionDefinition): Frame {
  const outs = definition.parameters.flatMap((parameter) =>
    parameter.kind === "value" && parameter.out ? [parameter.variable] : [],
  );
  const assigned = new Set([...assignedIn(definition.body), ...outs]);
  return {
    variables: new Map(),
    fields: new Map(),
    grids: new Map(),
    assigned,
    checked: !definition.library,
  };
}

export function inline(
  caller: Context,
  definition: typed.FunctionDefinition,
  given: readonly Given[],
): Outcome {
  const context = { ...caller, frame: newFrame(definition) };
  const outs: Value[] = [];
  definition.parameters.forEach((parameter, n) => {
    const argument = given[n];
    if (parameter.kind === "field" && argument.kind === "field")
      bindField(context, parameter, argument.field);
    else if (parameter.kind === "value" && argument.kind === "value") {
      const stores = bindValue(context, parameter, argument.value);
      if (stores) outs.push(stores);
    } else throw new Error(`an argument of \`${definition.name}\` is of the wrong kind`);
  });
  return { outs, result: lowerBody(context, definition) };
}

/** Gives the storage of an `out` parameter. */
export function bindValue(
  context: Context,
  parameter: Extract<typed.Parameter, { kind: "value" }>,
  value: Value,
): Value | undefined {
  const { name, type, span } = parameter.variable;
  const { assigned, variables } = context.frame;
  if (!assigned.has(parameter.variable))
    return void variables.set(parameter.variable, placeOf(type, span, value));
  if (!parameter.out) return void declare(context, parameter.variable, span, value);
  const fresh = allocate({ ...context, kernel: undefined }, name, type, true);
  const stores = fresh.map((leaf, which) => (leaf.kind === "array" ? value[which] : leaf));
  variables.set(parameter.variable, placeOf(type, span, stores));
  write(context, placeOf(type, span, stores), value);
  return stores;
}

function bindField(
  context: Context,
  { field, sizes = [] }: Extract<typed.Parameter, { kind: "field" }>,
  argument: LoweredField,
): void {
  const { code, frame } = context;
  frame.grids.set(field.grid, argument.grid);
  frame.fields.set(field, { ...argument, name: field.name });
  sizes.forEach((pattern, axis) => {
    const size = argument.grid.size[axis];
    if (pattern.kind === "bind") return declare(context, pattern.variable, field.span, valueOf([size]));
    const wanted = code.bind(lowerScalar(context, pattern.size));
    const { span } = pattern.size;
    const demand = /^\d+$/.test(spanText(span)) ? "it must have %d" : `its size ${quoted(span)} is %d`;
    const format = `the grid of \`${field.name}\` has %d cells along ${"xyz"[axis]}, but ${demand}`;
    if (frame.checked)
      code.check(compareIntegers("==", size, wanted), span, format, [size, wanted].map(shown));
  });
}

export function lowerBody(
  context: Context,
  { name, span, body, result: type }: typed.FunctionDefinition,
): Value {
  const statements = body.kind === "block" ? body.body : [body];
  const last = statements.at(-1);
  const final = last?.kind === "return" ? last : undefined;
  const returnsEarly = descendants(body).some((node) => node.kind === "return" && node !== final);
  const lowerAll = (inner: Context): Value | undefined =>
    scoped(inner, () => {
      lowerStatements(inner, final ? statements.slice(0, -1) : statements);
      return final?.value && lowerExpression(inner, final.value);
    });
  if (!returnsEarly && final?.value) return lowerAll(context)!;
  const result = allocate(context, name, type, false);
  const place = placeOf(type, span, result);
  // Its end may be out of reach in a way that the verifier cannot see.
  if (!final) writeZero(context, place);
  context.code.block(name, (label) => {
    const value = lowerAll({ ...context, returnTo: { ...exitTo(context, label), result: place } });
    if (value) write(context, place, value);
  });
  return result;
}

function scalarsOf(value: Value): Expression[] {
  return componentsOf(value.filter((leaf) => leaf.kind === "scalars"));
}

function variablesOf(value: Value): Variable[] {
  return scalarsOf(value).filter((scalar) => scalar.kind === "variable");
}

function arraysOf(value: Value): LocalArray[] {
  return value.filter((leaf) => leaf.kind === "array");
}

/** What is passed for the arguments, or received for the parameters. */
function flattenArguments({ parameters }: typed.FunctionDefinition, given: readonly Given[]): Passed[] {
  const grids = new Set<typed.Grid>();
  return given.flatMap((argument, n): Passed[] => {
    if (argument.kind === "value") return [...scalarsOf(argument.value), ...arraysOf(argument.value)];
    const parameter = parameters[n];
    const isNew = parameter.kind === "field" && !grids.has(parameter.field.grid);
    if (isNew) grids.add(parameter.field.grid);
    return [...(isNew ? argument.field.grid.size : []), ...argument.field.planes];
  });
}

function callProcedure(context: Context, { callee, span }: Call, given: readonly Given[]): Outcome {
  const outs = given.flatMap((argument) => {
    if (argument.kind === "field" || !argument.back) return [];
    const fresh = allocate(context, "out", argument.back.type, false);
    return [fresh.map((leaf, which) => (leaf.kind === "array" ? argument.value[which] : leaf))];
  });
  const result = allocate(context, callee.name, callee.result, false);
  context.code.add({
    kind: "call",
    callee: procedureOf(context.unit, callee),
    arguments: [...flattenArguments(callee, given), ...arraysOf(result)],
    results: [...outs, result].flatMap(variablesOf),
    span,
  });
  return { outs, result };
}

export function uniqueName({ takenNames }: Unit, wanted: string): string {
  let name = wanted;
  for (let n = 2; takenNames.has(name); n++) name = `${wanted}.${n}`;
  takenNames.add(name);
  return name;
}

/** The name of a function's procedure, which is made later. */
export function procedureOf(unit: Unit, definition: typed.FunctionDefinition): string {
  const known = unit.names.get(definition);
  if (known) return known;
  const name = uniqueName(unit, definition.name);
  unit.names.set(definition, name);
  const list = isMathFunction(definition) ? unit.library : unit.procedures;
  unit.pending.push(() => list.push(lowerProcedure(unit, definition, name)));
  return name;
}

export function procedureContext(unit: Unit, definition: typed.FunctionDefinition): Context {
  return {
    unit,
    code: new Code(),
    frame: newFrame(definition),
    side: isMathFunction(definition) ? "library" : "host",
    live: [],
    growth: { inlined: 0, unrolled: 0 },
    inLoop: false,
    copies: 1,
  };
}

function receive(context: Context, { parameters }: typed.FunctionDefinition): Given[] {
  const grids = new Map<typed.Grid, Grid>();
  return parameters.map((parameter) => {
    if (parameter.kind === "value") {
      const value = allocate(context, parameter.variable.name, parameter.variable.type, false);
      if (parameter.out) arraysOf(value).forEach(markChanging);
      return { kind: "value", value };
    }
    const { name, rank } = parameter.field.grid;
    const size = [..."xyz".slice(0, rank)].map((axis) => variable(`${name}.n${axis}`, "int"));
    const grid = grids.get(parameter.field.grid) ?? { name, size };
    grids.set(parameter.field.grid, grid);
    return { kind: "field", field: splitField(parameter.field, grid) };
  });
}

function lowerProcedure(unit: Unit, definition: typed.FunctionDefinition, name: string): Procedure {
  const context = procedureContext(unit, definition);
  const { span } = definition;
  const given = receive(context, definition);
  const outcome = inline(context, definition, given);
  const result = allocate(context, "result", definition.result, false);
  write(context, placeOf(definition.result, span, result), outcome.result);
  const outs = outcome.outs.flatMap(scalarsOf).map((value) => {
    const out = variable("out", value.type);
    context.code.add(set(out, value));
    return out;
  });
  const received = flattenArguments(definition, given).filter(
    (item) => item.kind === "variable" || item.kind === "plane" || item.kind === "array",
  );
  const parameters = [...received, ...arraysOf(result)];
  return { name, span, parameters, results: [...outs, ...variablesOf(result)], body: context.code.body };
}
