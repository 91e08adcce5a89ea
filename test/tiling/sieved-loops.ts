/** Loops over `from` to `to`, which add to `total`. */
export const SIEVED: Record<string, string> = {
  "a cutoff with `continue`": `
    for (int k = from; k < to; k++) {
      float d = x - x[k];
      if (abs(d) >= cutoff || k == i) continue;
      total = total * 0.75 + 1 / (0.1 + d * d) + sqrt(abs(d));
    }`,
  "a loop in another, whose counter is read afterwards": `
    for (int round = 0; round < 40; round++) {
      int k = from;
      for (; k < to; k++) {
        float d = x[k] * 0.01 * round - x;
        if (d < cutoff && d > -cutoff) total = total / (1.5 + d * d) + sqrt(1 + x[k]) + k;
      }
      total += k;
    }`,
  "work that scatters, checks and skips": `
    for (int k = from; k < to; k++) {
      if (x[k] < cutoff) {
        if (k % 3 == 0) continue;
        counts[i == 77 ? stray : k % 8] += 1;
        total = total / (1.5 + x[k]) + k;
      }
    }`,
};

/** Cell i takes i % 75 turns. Only cell 77 can fail. */
export function sievedProgram(loops: readonly string[]): string {
  const foralls = loops.map(
    (loop) => `
      forall cells (i) in G {
        int from = i == 77 ? first : i / 2, to = i == 77 ? last : from + i % 75;
        total = 0;
        ${loop}
      }
      printf("%.17g %d\\n", sum(double(total) * (position().x + 1)), sum(counts));`,
  );
  return `
    void main(float cutoff, int first, int last, int stray) {
      uniform grid G[300]; uniform grid Few[8];
      float@cell G x = position().x * 37 % 101 / 101.0, total;
      int@cell Few counts;
      ${foralls.join("")}
    }`;
}

export const SIEVED_RUNS: readonly string[][] = [
  "0.2 9 -5 0",
  "2 0 300 0",
  "0.2 250 310 0",
  "0.2 -2 40 0",
  "0.2 0 90 9",
].map((words) => ["--", ...words.split(" ")]);
