/**
 * From the typed program to Scout IR. The result is the naive translation: one kernel per `forall`, with copies
 * around each. Only what `main` reaches is lowered.
 */
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import type * as typed from "../sema/program.ts";
import { int, set, variable } from "./build.ts";
import type { Module, Option } from "./ir.ts";
import { inline, procedureContext, uniqueName } from "./lowering/calls.ts";
import { Refusal, unsupported, type Unit } from "./lowering/context.ts";
import { componentsOf, valueOf } from "./lowering/places.ts";

/** A program without `main` gives no module. */
export function lower(program: typed.Program): { module?: Module; diagnostics: Diagnostic[] } {
  if (!program.main) return { diagnostics: [] };
  const unit: Unit = {
    program,
    procedures: [],
    library: [],
    names: new Map(),
    takenNames: new Set(),
    pending: [],
    tables: new Map(),
    constants: new Map(),
  };
  try {
    const main = lowerMain(unit, program.main);
    // The list grows as procedures call others.
    for (const lowerProcedure of unit.pending) lowerProcedure();
    return { module: { procedures: unit.procedures, library: unit.library, main }, diagnostics: [] };
  } catch (error) {
    if (error instanceof Refusal) return { diagnostics: [error.diagnostic] };
    throw error;
  }
}

function optionOf(parameter: typed.Parameter): Option {
  if (parameter.kind === "field") throw unsupported(parameter.field.span, "a field as a parameter of `main`");
  const { name, type, span } = parameter.variable;
  if ((type.kind !== "scalar" && type.kind !== "string") || typeof parameter.default === "object") {
    throw new Refusal(span, `\`${name}\` cannot come from the command line`, "make it a scalar or a string");
  }
  return { name, type: type.kind === "scalar" ? type.scalar : "string", default: parameter.default };
}

function lowerMain(unit: Unit, main: typed.FunctionDefinition): Module["main"] {
  const name = uniqueName(unit, main.name);
  const options = main.parameters.map(optionOf);
  const parameters = options.map((option) => variable(option.name, option.type));
  const context = procedureContext(unit, main);
  const given = parameters.map((parameter) => ({ kind: "value", value: valueOf([parameter]) }) as const);
  const [returned = int(0)] = componentsOf(inline(context, main, given).result);
  const status = variable("status", "int");
  context.code.add(set(status, returned));
  unit.procedures.push({ name, span: main.span, parameters, results: [status], body: context.code.body });
  return { procedure: name, options, comment: main.comment };
}
