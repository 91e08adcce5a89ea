/** The candidate that `name` is most likely a slip for, if any is close enough. The first of equals wins. */
export function closestName(name: string, candidates: Iterable<string>): string | undefined {
  const letters = [...name.toLowerCase()];
  // Any two short names are close, so those may differ only in letter case.
  let bound = letters.length < 3 ? 0 : Math.min(3, Math.floor(letters.length / 3));
  let closest: string | undefined;
  for (const candidate of candidates) {
    if (candidate === name) continue;
    const other = [...candidate.toLowerCase()];
    if (Math.abs(other.length - letters.length) > bound) continue;
    const distance = editDistance(letters, other, bound);
    if (distance > bound) continue;
    closest = candidate;
    bound = distance - 1;
  }
  return closest;
}

/**
 * The fewest insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`, or Infinity if
 * that is more than `bound`. Time is linear in the length, since equal letters are passed over.
 */
function editDistance(a: readonly string[], b: readonly string[], bound: number, i = 0, j = 0): number {
  while (i < a.length && a[i] === b[j]) [i, j] = [i + 1, j + 1];
  if (i >= a.length || j >= b.length) return Math.abs(a.length - i - (b.length - j));
  if (bound <= 0) return Infinity;
  const after = (fromA: number, fromB: number): number => editDistance(a, b, bound - 1, i + fromA, j + fromB);
  const swapped = a[i] === b[j + 1] && a[i + 1] === b[j];
  return 1 + Math.min(after(1, 1), after(1, 0), after(0, 1), swapped ? after(2, 2) : Infinity);
}
