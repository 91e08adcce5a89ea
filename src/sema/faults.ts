/**
 * How checking goes on after an error. `fail` gives up the construct at hand, and the nearest `attempt` reports why.
 * Whatever depends on a faulty construct is given up in silence, so that one mistake makes one message.
 */
import { type Diagnostic, MOST_DIAGNOSTICS } from "../diagnostics/diagnostic.ts";
import type { Span } from "../diagnostics/span.ts";

export type Advice = Pick<Diagnostic, "help" | "fixes" | "notes">;

export interface Reporter {
  readonly diagnostics: Diagnostic[];
}

class Fault extends Error {
  constructor(readonly diagnostics: readonly Diagnostic[]) {
    super("the program has an error");
  }
}

export function fail(span: Span, message: string, advice: Advice = {}): never {
  throw new Fault([{ severity: "error", span, message, ...advice }]);
}

/** Gives up because of an error that is already reported. */
export function abandon(): never {
  throw new Fault([]);
}

/** Reports an error that does not stand in the way of further checks. */
export function report(reporter: Reporter, span: Span, message: string, advice: Advice = {}): void {
  reporter.diagnostics.push({ severity: "error", span, message, ...advice });
}

export function warn(reporter: Reporter, span: Span, message: string, advice: Advice = {}): void {
  reporter.diagnostics.push({ severity: "warning", span, message, ...advice });
}

/** Undefined if the check was given up. */
export function attempt<Result>(reporter: Reporter, check: () => Result): Result | undefined {
  const { diagnostics } = reporter;
  if (diagnostics.length > MOST_DIAGNOSTICS && diagnostics.at(-1)?.severity === "error") return undefined;
  try {
    return check();
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    for (const diagnostic of error.diagnostics) diagnostics.push(diagnostic);
    return undefined;
  }
}

/** Checks every item before giving up, so that the faults of all of them are reported. */
export function checkEach<Item, Result extends object | number>(
  items: readonly Item[],
  check: (item: Item, index: number) => Result,
): Result[] {
  const faults: Reporter = { diagnostics: [] };
  const results = items.map((item, index) => attempt(faults, () => check(item, index)));
  const sound = results.filter((result) => result !== undefined);
  if (sound.length < items.length) throw new Fault(faults.diagnostics);
  return sound;
}
