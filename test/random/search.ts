/** Tries the program of one seed, and shrinks it if it shows a fault. */
import fc from "fast-check";
import { compare, Disagreement, type Verdict } from "./compare.ts";
import { type Trial, trialOf } from "./generator/program.ts";
import { type Recipe, recipes } from "./generator/recipe.ts";
import type { Treatment } from "./treatment.ts";

export type Finding =
  | { readonly kind: "agreement"; readonly trial: Trial; readonly verdict: Verdict }
  | { readonly kind: "fault"; readonly trial: Trial; readonly error: Error };

function onlyRecipeOf(seed: number): { seed: number; numRuns: number; unbiased: boolean } {
  return { seed, numRuns: 1, unbiased: true };
}

export function trialOfSeed(seed: number): Trial {
  return trialOf(fc.sample(recipes, onlyRecipeOf(seed))[0]);
}

/** A fault comes with the smallest program that was found to show one within `shrinkSeconds`. */
export async function trySeed(
  seed: number,
  treatment: Treatment,
  path: string,
  shrinkSeconds: number,
): Promise<Finding> {
  let finding: Finding | undefined;
  let deadline = Infinity;
  const holds = async (recipe: Recipe): Promise<boolean> => {
    const whole = trialOf(recipe);
    const known = finding?.kind === "fault" ? finding : undefined;
    if (known && (Date.now() >= deadline || whole.text.length >= known.trial.text.length)) return true;
    const trial = known ? { ...whole, runs: known.trial.runs } : whole;
    try {
      const verdict = await compare(trial, treatment, path);
      finding ??= { kind: "agreement", trial, verdict };
      return true;
    } catch (error) {
      const runs = error instanceof Disagreement ? [error.run] : trial.runs;
      finding = { kind: "fault", trial: { ...trial, runs }, error: error as Error };
      deadline = Math.min(deadline, Date.now() + 1000 * shrinkSeconds);
      return false;
    }
  };
  await fc.check(fc.asyncProperty(recipes, holds), onlyRecipeOf(seed));
  return finding!;
}
