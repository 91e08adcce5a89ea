/** Foralls with loops to tile. Each goes into a program that runs it at awkward sizes and prints a hash. */
export interface Case {
  readonly rank: 1 | 2 | 3;
  readonly element?: string;
  readonly fields?: string;
  /** It sets `c` on G, or adds to `seen`. The loops have `l` turns, or about that many. */
  readonly code: string;
}

/** In two dimensions `a` is l × m, and `b` is n × l. `w` has l elements. */
export const CASES: Readonly<Record<string, Case>> = {
  "a matrix product": {
    rank: 2,
    code: "forall cells (i, j) in G { float s; for (int k = 0; k < l; k++) s += a[k, j] * b[i, k]; c += s; }",
  },
  "transposed doubles, counted down, on a part with steps": {
    rank: 2,
    element: "double",
    fields: `uniform grid P[m, l]; uniform grid Q[l, n];
      double@cell P p = noise(position(), 5); double@cell Q q = noise(position(), 6);`,
    code: `forall cells (i, j) in G[1 : n : 2, 2 : m]
      for (int k = l - 1; k >= 0; k--) c = c * 0.5 + p[j, k] * q[k, i] * w[l - 1 - k];`,
  },
  "bytes and bools under conditions, with the counter read afterwards": {
    rank: 2,
    element: "int",
    fields: "byte@cell A small = byte(a); bool@cell B open = b % 3 != 0;",
    code: `forall cells (i, j) in G {
      if (i + j == 7) continue;
      int best = 1000, k = 1;
      while (k <= l) {
        if (k != i && k < l && open[i, k]) best = min(best, small[k - 1, j] + k % 7) + 1;
        k += 2;
      }
      c = best * k;
    }`,
  },
  "checks that the sizes settle, and a long counter": {
    rank: 2,
    fields:
      "uniform grid F[n * l + 1]; float@cell F flat = noise(position(), 7); int turns = int(sum(w * 0 + 1));",
    code: `forall cells (i, j) in G
      if (i >= j / 2) for (long k = 0; k != turns; k++) c += flat[i * l + k] / a[k, j];`,
  },
  "all pairs, with zeros, tiny and huge values among the roots and quotients": {
    rank: 1,
    fields: `float@cell K x = w;
      forall cells (k) in K { if (k == 40) x = 1e-20; if (k == 200) x = 3e18; if (k == 201) x = 0; }`,
    code: `forall cells (p) in G {
      float own = p % 50 == 0 ? 0 : c, pull, spread;
      for (int q = 0; q < l; q++) {
        float d = x[q] - own, far = sqrt(d * d);
        if (q != p && far > 0) pull += d * (1 / far);
        spread += w[q] / (far + 1);
      }
      c = pull + spread;
    }`,
  },
  "two loops, the second using the first, and reductions": {
    rank: 1,
    code: `long count;
    forall cells (p) in G[3 : n] {
      float most = -inf, total;
      for (int q = 0; q < l; q++) most = max(most, w[q] * c);
      for (int q = l / 2; q < l; q++) { total += exp(w[q] * c - most); seen += w[q]; }
      if (total > 3) count += p;
      c = total;
    }
    seen += count;`,
  },
  "gathers, layers, an inner loop and a scatter": {
    rank: 1,
    fields:
      "int@cell K next = int(w * 1000) % l; int@cell K hits; float@cell K pair[2]; forall cells (k) in K pair[k][1] = w;",
    code: `forall cells (p) in G {
      float s = east(c, clamp);
      for (int q = 0; q < l; q++) {
        s += w[(next[q] + p) % l] * pair[q][q % 2];
        while (s > 4) s /= w[q] + 1;
      }
      hits[int(s * 9) % l] += 1;
    }
    forall cells (k) in K seen += hits * k;`,
  },
  "a table that all cells of a plane share": {
    rank: 2,
    code: "forall cells (i, j) in G for (int k = 0; k < l; k++) c += abs(w[k] * i - j);",
  },
  "an index from a function with two returns": {
    rank: 1,
    code: "forall cells in G for (unsigned k = 0; l > k; ++k) c += w[folded(int(k), l)] * w[k];",
  },
  "a transform along z": {
    rank: 3,
    fields: `uniform grid U[n, m, l]; uniform grid M[l, depth];
      float@cell U u = noise(position(), 5); float@cell M by = noise(position(), 6);`,
    code: "forall cells (i, j, z) in G for (int k = 0; k < l; k++) c += by[k, z] * u[i, j, k];",
  },
};

/** n, m, depth and l: large and small tiles, whole and ragged; whole stages and a rest; and the plain kernel. */
const SIZES = {
  1: [
    [1024, 1, 1, 256],
    [1100, 1, 1, 301],
    [131, 1, 1, 129],
    [700, 1, 1, 33],
    [9, 1, 1, 40],
    [600, 1, 1, 5],
  ],
  2: [
    [256, 128, 1, 32],
    [241, 123, 1, 67],
    [70, 61, 1, 139],
    [30, 9, 1, 130],
    [3, 5, 1, 40],
    [130, 130, 1, 3],
  ],
  3: [
    [125, 3, 120, 35],
    [40, 2, 50, 48],
    [5, 4, 3, 33],
  ],
};

export function programOf({ rank, element = "float", fields = "", code }: Case): string {
  return `
    long weight(int3 at) { return 2 * long(at.x + 1021 * at.y + 1048573 * at.z) + 1; }
    ${element} noise(int3 at, int seed) { return ${element}(1 + (weight(at) + seed) % 251 / ${element === "int" ? 1 : "131.0"}); }
    int folded(int k, int l) {
      if (k % 7 == 0) return 0;
      int half = k / 2;
      if (half > 9) return half;
      return l - 1 - half;
    }
    void main(int n, int m, int depth, int l) {
      uniform grid G[${["n", "m", "depth"].slice(0, rank).join(", ")}];
      uniform grid A[l, m]; uniform grid B[n, l]; uniform grid K[l];
      ${element}@cell G c = noise(position(), 1);
      ${element}@cell A a = noise(position(), 2);
      ${element}@cell B b = noise(position(), 3);
      ${element}@cell K w = noise(position(), 4);
      ${fields}
      double seen;
      ${code}
      long hash;
      forall cells in G hash += double_bits(c) / 1021 * weight(position());
      printf("%x %x\\n", hash, double_bits(seen));
    }`;
}

export function argumentsFor({ rank }: Case): string[][] {
  return SIZES[rank].map((sizes) => sizes.map(String));
}
