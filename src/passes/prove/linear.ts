/** Sums of unknown integers with constant factors, in exact arithmetic, and claims about them. */

/** An integer that is only known by facts. */
export interface Unknown {
  /** Later ones may be defined by earlier ones. */
  readonly id: number;
  readonly lowest: bigint;
  readonly highest: bigint;
  /** How deeply its cases nest. */
  readonly depth: number;
  /** Where given, one of these conditions holds, and it has that value. */
  readonly cases?: readonly { readonly when: Claim; readonly value: Linear }[];
}

export interface Linear {
  /** The latest unknown first. No factor is zero. */
  readonly terms: readonly (readonly [Unknown, bigint])[];
  readonly constant: bigint;
}

export type Claim =
  | { readonly kind: "notNegative" | "zero" | "notZero"; readonly value: Linear }
  | { readonly kind: "and" | "or"; readonly left: Claim; readonly right: Claim }
  | { readonly kind: "opaque" };

export const OPAQUE: Claim = { kind: "opaque" };

export function exactly(constant: bigint | number): Linear {
  return { terms: [], constant: BigInt(constant) };
}

export function only(unknown: Unknown): Linear {
  return { terms: [[unknown, 1n]], constant: 0n };
}

export function times({ terms, constant }: Linear, by: bigint): Linear {
  return {
    terms: by === 0n ? [] : terms.map(([unknown, factor]) => [unknown, factor * by]),
    constant: constant * by,
  };
}

export function plus(a: Linear, b: Linear): Linear {
  const factors = new Map(a.terms);
  for (const [unknown, factor] of b.terms) factors.set(unknown, (factors.get(unknown) ?? 0n) + factor);
  const terms = [...factors].filter(([, factor]) => factor !== 0n).sort(([x], [y]) => y.id - x.id);
  return { terms, constant: a.constant + b.constant };
}

export function minus(a: Linear, b: Linear): Linear {
  return plus(a, times(b, -1n));
}

export function keyOf({ terms, constant }: Linear): string {
  return `${terms.map(([unknown, factor]) => `${factor}*${unknown.id}`).join("+")}+${constant}`;
}

export function atMost(a: Linear, b: Linear): Claim {
  return { kind: "notNegative", value: minus(b, a) };
}

export function below(a: Linear, b: Linear): Claim {
  return atMost(plus(a, exactly(1)), b);
}

export function both(left: Claim, right: Claim): Claim {
  return { kind: "and", left, right };
}

/** `low <= value < high` */
export function within(value: Linear, low: Linear, high: Linear): Claim {
  return both(atMost(low, value), below(value, high));
}

export function negate(claim: Claim): Claim {
  switch (claim.kind) {
    case "notNegative":
      return below(claim.value, exactly(0));
    case "zero":
    case "notZero":
      return { kind: claim.kind === "zero" ? "notZero" : "zero", value: claim.value };
    case "and":
    case "or":
      return {
        kind: claim.kind === "and" ? "or" : "and",
        left: negate(claim.left),
        right: negate(claim.right),
      };
    case "opaque":
      return claim;
  }
}

export function sizeOf(claim: Claim): number {
  return claim.kind === "and" || claim.kind === "or" ? sizeOf(claim.left) + sizeOf(claim.right) : 1;
}
