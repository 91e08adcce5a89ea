/** The host program as LLVM IR: its procedures, what describes it to the runtime, and `main`. */
import type { Module } from "../ir/ir.ts";
import type { ProgramLayout } from "../llvm/abi.ts";
import { Arithmetic } from "../llvm/arithmetic.ts";
import { Library } from "../llvm/library.ts";
import { type Machine, preludeOf } from "../llvm/machines/machine.ts";
import { Unit, type Value } from "../llvm/unit.ts";
import type { HostProgram } from "./frame.ts";
import { describeKernel } from "./kernel-descriptors.ts";
import { emitProcedure } from "./procedure.ts";
import { describeLibrary, describeProgram, describeSlabs } from "./program-descriptors.ts";
import { loadWord, WORDS } from "./runtime.ts";
import { entryPreludeLine, preludeLine, signatureOf } from "./signatures.ts";
import { describeSweep } from "./sweep-descriptors.ts";

/** A ScoutEntry, which calls a procedure with one word per parameter. */
function emitEntry({ unit, signatures }: HostProgram, name: string): Value {
  const { symbol, procedure } = signatures.get(name)!;
  const arithmetic = new Arithmetic(unit);
  const entry = unit.function(`${symbol}.entry`);
  entry.getEntryBlock().eraseFromParent();
  unit.define(entry, ([context, words, result]) => {
    const values = procedure.parameters.map(({ kind, type }, n) => {
      const word = loadWord(unit, words, n);
      return kind === "plane"
        ? unit.builder.CreateIntToPtr(word, unit.type(WORDS))
        : arithmetic.fromWord(type, word);
    });
    unit.builder.CreateRet(unit.call(symbol, context, result, ...values));
  });
  return entry;
}

function emitMain(unit: Unit, program: Value, slabs?: Value): void {
  const types = ["i8*", "i32", "i8**"];
  const run = slabs
    ? unit.declare("scout_mpi_main", "i32", [...types, "i8*"])
    : unit.declare("scout_main", "i32", types);
  unit.define(unit.declare("main", "i32", ["i32", "i8**"]), (commandLine) => {
    const address = (value: Value): Value => unit.builder.CreateBitCast(value, unit.type("i8*"));
    unit.builder.CreateRet(
      unit.call(run, address(program), ...commandLine, ...(slabs ? [address(slabs)] : [])),
    );
  });
}

export function emitHost(module: Module, layout: ProgramLayout, machine: Machine): string {
  const signatures = module.procedures.map(signatureOf);
  const entered = new Set([module.main, ...(module.exports ?? [])].map((each) => each?.procedure));
  const entries = signatures.filter(({ procedure }) => entered.has(procedure.name));
  const unit = new Unit(
    [preludeOf(machine), ...signatures.map(preludeLine), ...entries.map(entryPreludeLine)].join("\n"),
  );
  const library = new Library(unit, module);
  const kernels = new Map(
    [...layout.cpuKernels].map(([kernel, own]) => [kernel, describeKernel(library, own)]),
  );
  const program: HostProgram = {
    unit,
    library,
    layout,
    externals: module.externals ?? [],
    signatures: new Map(signatures.map((signature) => [signature.procedure.name, signature])),
    kernels,
    sweeps: new Map(layout.sweeps.map((own) => [own.sweep, describeSweep({ unit, layout, kernels }, own)])),
  };
  for (const { symbol, procedure } of signatures) {
    const target = unit.function(symbol);
    target.getEntryBlock().eraseFromParent();
    unit.define(target, (parameters) => emitProcedure(program, procedure, parameters));
  }
  const entryOf = (name: string): Value => emitEntry(program, name);
  const described = describeProgram(program, module, entryOf);
  if (module.exports) describeLibrary(program, module, described, entryOf);
  else emitMain(unit, described, layout.mpi ? describeSlabs(program, module) : undefined);
  return machine.repair(unit.finish());
}
