/**
 * What is known to hold, and a prover. Each fact bounds its latest unknown by earlier ones, so a proof replaces
 * unknowns by their bounds, the latest first, until the types' own ranges settle it.
 */
import { exactly, minus, negate, plus, times, type Claim, type Linear, type Unknown } from "./linear.ts";

/** These keep each question's time constant. */
const STEPS_PER_QUESTION = 300;
const BOUNDS_TRIED = 12;

function leastOf({ terms, constant }: Linear): bigint {
  return terms.reduce(
    (sum, [{ lowest, highest }, factor]) => sum + factor * (factor > 0n ? lowest : highest),
    constant,
  );
}

function magnitude(value: bigint): bigint {
  return value < 0n ? -value : value;
}

export class Facts {
  /** Values that are not negative, by their latest unknown. */
  private readonly bounds = new Map<Unknown, Linear[]>();
  private readonly trail: Linear[][] = [];
  private steps = 0;

  /** What `run` assumes ends with it. */
  scope<Result>(run: () => Result): Result {
    const kept = this.trail.length;
    const result = run();
    for (const list of this.trail.splice(kept)) list.pop();
    return result;
  }

  assume(claim: Claim): void {
    this.steps = STEPS_PER_QUESTION;
    this.add(claim);
  }

  proves(claim: Claim): boolean {
    this.steps = STEPS_PER_QUESTION;
    return this.holds(claim);
  }

  private add(claim: Claim): void {
    switch (claim.kind) {
      case "notNegative":
        return this.addBound(claim.value);
      case "zero":
        this.addBound(claim.value);
        return this.addBound(times(claim.value, -1n));
      case "notZero": {
        const known = [claim.value, times(claim.value, -1n)].find((value) => this.isNotNegative(value));
        return known && this.addBound(minus(known, exactly(1)));
      }
      case "and":
        this.add(claim.left);
        return this.add(claim.right);
      case "or":
        if (this.holds(negate(claim.left))) this.add(claim.right);
        else if (this.holds(negate(claim.right))) this.add(claim.left);
        return;
      case "opaque":
        return;
    }
  }

  private addBound(value: Linear): void {
    if (value.terms.length === 0 || this.isNotNegative(value)) return;
    const [[latest]] = value.terms;
    const list = this.bounds.get(latest) ?? [];
    this.bounds.set(latest, list);
    list.push(value);
    this.trail.push(list);
  }

  private holdsIf(condition: Claim, claim: Claim): boolean {
    return this.scope(() => {
      this.add(condition);
      return this.holds(claim);
    });
  }

  private holds(claim: Claim): boolean {
    switch (claim.kind) {
      case "notNegative":
        return this.isNotNegative(claim.value);
      case "zero":
        return this.isNotNegative(claim.value) && this.isNotNegative(times(claim.value, -1n));
      case "notZero":
        return [1n, -1n].some((sign) => this.isNotNegative(minus(times(claim.value, sign), exactly(1))));
      case "and":
        return this.holds(claim.left) && this.holds(claim.right);
      case "or":
        return this.steps-- > 0 && (this.holdsIf(negate(claim.left), claim.right) || this.holds(claim.left));
      case "opaque":
        return false;
    }
  }

  private isNotNegative(value: Linear): boolean {
    if (leastOf(value) >= 0n) return true;
    if (value.terms.length === 0 || this.steps-- <= 0) return false;
    const [[latest, factor], ...terms] = value.terms;
    const replacedBy = (by: Linear): Linear => plus({ terms, constant: value.constant }, times(by, factor));
    const list = this.bounds.get(latest) ?? [];
    // The first bounds say what it is, and the last where we are.
    const tried =
      list.length > BOUNDS_TRIED ? [...list.slice(0, 4), ...list.slice(4 - BOUNDS_TRIED)] : [...list];
    for (const bound of tried.reverse()) {
      const [[, own]] = bound.terms;
      if (own > 0n !== factor > 0n) continue;
      if (this.isNotNegative(minus(times(value, magnitude(own)), times(bound, magnitude(factor)))))
        return true;
    }
    return (
      latest.cases?.every(({ when, value }) =>
        this.holdsIf(when, { kind: "notNegative", value: replacedBy(value) }),
      ) || this.isNotNegative(replacedBy(exactly(factor > 0n ? latest.lowest : latest.highest)))
    );
  }
}
