/**
 * From the typed program to Scout IR. The result is the naive translation: one kernel per `forall`, with copies
 * around each. Only what `main` reaches is lowered.
 */
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import type * as typed from "../sema/program.ts";
import type { Module } from "./ir.ts";
import { Refusal, type Unit } from "./lowering/context.ts";
import { lowerMain } from "./lowering/main.ts";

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
