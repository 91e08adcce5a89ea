/** What fast-check generates and shrinks. Every recipe gives a valid program, and a smaller one a simpler program. */
import fc from "fast-check";

/** One statement, or a few that belong together. */
export interface Piece {
  readonly seed: number;
  /** Bounds its nesting and the size of its expressions. */
  readonly detail: number;
}

export interface Recipe {
  /** Gives the grid, the fields, the form of the time loop and the runs. */
  readonly seed: number;
  readonly before: readonly Piece[];
  readonly step: readonly Piece[];
  readonly after: readonly Piece[];
  /** A stencil that most programs start their step with, so that there is something to block. */
  readonly core: Piece | null;
  /** None or one of each: shapes that passes look for, which other statements would seldom form. */
  readonly companion: readonly Piece[];
  readonly convergence: readonly Piece[];
}

const seeds = fc.noShrink(fc.integer());
const pieces = fc.record({ seed: seeds, detail: fc.nat(2) });

export const recipes: fc.Arbitrary<Recipe> = fc.record({
  seed: seeds,
  before: fc.array(pieces, { maxLength: 1 }),
  after: fc.array(pieces, { maxLength: 1 }),
  step: fc.array(pieces, { maxLength: 4 }),
  core: fc.option(pieces, { freq: 8 }),
  companion: fc.array(pieces, { maxLength: 1 }),
  convergence: fc.oneof(
    { withCrossShrink: true },
    { arbitrary: fc.constant([]), weight: 2 },
    fc.array(pieces, { maxLength: 1 }),
  ),
});
