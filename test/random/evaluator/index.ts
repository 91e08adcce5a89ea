/**
 * Runs a typed program as the language's definition reads, on small grids. It shares the checker and the scalar
 * arithmetic with the compiler, and nothing of the lowering, the passes, the targets or the runtime.
 */
import { locate } from "../../../src/diagnostics/span.ts";
import type { Expression, Program } from "../../../src/sema/program.ts";
import { call } from "./expressions.ts";
import { type Frame, Stop } from "./machine.ts";

/** All that the language fixes about a run. */
export interface Behaviour {
  readonly status: number | string;
  readonly stdout: string;
  readonly errorLine?: number;
}

/** `values` are for `main`'s first parameters, which are `int`s. */
export function evaluateProgram(program: Program, values: readonly number[]): Behaviour {
  const main = program.main!;
  const passed = main.parameters.map((parameter, n): Expression => {
    if (parameter.kind === "field") throw new Error("the evaluator reads no files");
    return {
      kind: "constant",
      value: values[n] ?? parameter.default,
      type: parameter.variable.type,
      span: main.span,
    };
  });
  const outside: Frame = { variables: new Map(), grids: new Map(), fields: new Map(), output: [] };
  try {
    call(main, passed, outside);
    return { status: 0, stdout: outside.output.join("") };
  } catch (stop) {
    if (!(stop instanceof Stop)) throw stop;
    return {
      status: stop.status,
      stdout: outside.output.join(""),
      errorLine: stop.span && locate(stop.span.file, stop.span.start).line,
    };
  }
}
