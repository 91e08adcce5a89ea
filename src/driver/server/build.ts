/** What only lowering and optimising can tell about a program: some errors, and the line above each time loop. */
import { type Diagnostic, hasErrors } from "../../diagnostics/diagnostic.ts";
import type { SourceFile } from "../../diagnostics/span.ts";
import { optimise } from "../../passes/index.ts";
import { type Headline, headlines } from "../explain/loops.ts";
import { analyse } from "../front-end.ts";
import { DEFAULT_OPTIONS } from "../options.ts";
import type { Unreadable } from "../sources.ts";
import { layoutFor } from "../toolchain/layout.ts";
import { SWEEP_LIMITS } from "../toolchain/targets.ts";

/** A program with all that it imports, so that building it reads no file that may have changed. */
export interface Order {
  readonly root: string;
  readonly entry: SourceFile;
  readonly imports: readonly { from: string; written: string; file: SourceFile | Unreadable }[];
  /** Shared between the threads. Its one word becomes 1 when nobody waits for the result any longer. */
  readonly stale: Int32Array;
}

export interface Build {
  readonly diagnostics: readonly Diagnostic[];
  readonly headlines: readonly Headline[];
}

/** As an executable and as a library, as far as it is either. */
export function build({ root, entry, imports, stale }: Order): Build {
  const readImport = ({ path }: Pick<SourceFile, "path">, name: string): SourceFile | Unreadable =>
    imports.find(({ from, written }) => from === path && written === name)!.file;
  const stopIfStale = (): void => {
    if (Atomics.load(stale, 0)) throw new Error("the text has changed");
  };
  const builds = [false, true].map((library): Build => {
    const options = { ...DEFAULT_OPTIONS, library };
    const { module, diagnostics } = analyse(entry, options, { root }, { readImport });
    if (!module || hasErrors(diagnostics)) return { diagnostics, headlines: [] };
    const optimised = optimise(module, { ...options, limits: SWEEP_LIMITS, after: stopIfStale });
    return {
      diagnostics,
      headlines: headlines(module, optimised, layoutFor(optimised, options), options.level),
    };
  });
  return {
    diagnostics: builds.flatMap((each) => each.diagnostics),
    headlines: builds.flatMap((each) => each.headlines),
  };
}
