/** All that `--explain` prints. */
import type { Module } from "../../ir/ir.ts";
import type { CompileOptions } from "../options.ts";
import { layoutFor } from "../toolchain/layout.ts";
import { explainGradients } from "./gradients.ts";
import { explain } from "./loops.ts";
import { explainRanks } from "./ranks.ts";

export function explainBuild(written: Module, module: Module, options: CompileOptions): string {
  const layout = layoutFor(module, options);
  const ranks = options.mpi ? explainRanks(module, layout) : "";
  return explain(written, module, layout, options.level) + explainGradients(written) + ranks;
}
