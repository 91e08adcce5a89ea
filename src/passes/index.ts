/** The passes, in the order in which they run. */
import type { Module } from "../ir/ir.ts";
import { verifyModule } from "../ir/verify.ts";

export type Level = 0 | 1 | 2;

export interface Pass {
  readonly name: string;
  /** The lowest optimisation level that runs it. */
  readonly level: Level;
  run(module: Module): Module;
}

export const PASSES: readonly Pass[] = [];

export interface OptimiseOptions {
  readonly level: Level;
  /** Checks the IR before the first pass and after each, and throws with the name of the one that broke it. */
  readonly verify: boolean;
  after?(passName: string, module: Module): void;
}

export function optimise(lowered: Module, { level, verify, after }: OptimiseOptions): Module {
  const checked = (module: Module, maker: string): Module => {
    const problems = verify ? verifyModule(module) : [];
    if (problems.length > 0) throw new Error(`${maker} made faulty IR:\n${problems.join("\n")}`);
    return module;
  };
  let module = checked(lowered, "lowering");
  for (const pass of PASSES.filter((pass) => pass.level <= level)) {
    module = pass.run(module);
    after?.(pass.name, module);
    checked(module, `the pass ${pass.name}`);
  }
  return module;
}
