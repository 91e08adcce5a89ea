import type { Behaviour } from "./evaluator/index.ts";
import type { Trial } from "./generator/program.ts";
import { argumentsOf } from "./generator/runs.ts";

function endingOf({ status, errorLine }: Behaviour): string[] {
  if (errorLine !== undefined) return [`// FAILS: [line${errorLine}] error`];
  return status === 0 ? [] : [`// STATUS: ${status}`];
}

/** A program in the form of test/cases. The comments come last, so that its lines keep their numbers. */
export function caseText({ text, runs }: Trial, behaviours: readonly Behaviour[] = []): string {
  const failing = new Set(behaviours.map(({ errorLine }) => errorLine));
  const code = text.split("\n").map((line, n) => (failing.has(n + 1) ? `${line} // [line${n + 1}]` : line));
  const expected = (behaviour: Behaviour | undefined): string[] =>
    behaviour
      ? [
          ...behaviour.stdout
            .split("\n")
            .slice(0, -1)
            .map((line) => `// OUT: ${line}`),
          ...endingOf(behaviour),
        ]
      : [];
  const comments = runs.flatMap((run, n) => [
    `// RUN: ${argumentsOf(run).join(" ")}`,
    ...expected(behaviours[n]),
  ]);
  return `${[...code, ...comments].join("\n")}\n`;
}
