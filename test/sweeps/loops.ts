// Time loops of every shape that is blocked. Each runs at many sizes and step counts in one process.

export interface Loop {
  readonly rank: 1 | 2 | 3;
  /** Declarations of fields on `G`; `u` is always there. */
  readonly fields?: string;
  /** One step. It has `t`, the sizes, and `seen`, a double that is printed. */
  readonly step: string;
  /** Code that follows the loop. */
  readonly after?: string;
  /** Fields beside `u` whose bits are printed, with their sites. */
  readonly shown?: Readonly<Record<string, string>>;
  readonly element?: "float" | "double" | "byte";
}

const FIVE_POINT = (rule: string) =>
  `(north(u, ${rule}) + 0.9 * south(u, ${rule}) + 0.8 * east(u, ${rule}) + 0.7 * west(u, ${rule}))`;

export const LOOPS: Readonly<Record<string, Loop>> = {
  "a copy and border values": {
    rank: 2,
    fields: "float@cell G v;",
    step: "v = 0.3 * (north(u, 0) + 0.9 * south(u, 1.5) + 0.8 * east(u, 0) + 0.7 * west(u, 0)); u = v;",
    shown: { v: "cells" },
  },
  "doubles on a torus": { rank: 2, element: "double", step: `u = 0.3 * ${FIVE_POINT("circular")};` },
  "corners, reflections and radius 3": {
    rank: 2,
    step: "u = 0.4 * shift(u, 3, -1, mirror) + 0.3 * shift(u, -2, 2, symmetric, clamp) + 0.3 * shift(u, 1, 1, 2.0);",
  },
  "radius 4, whose windows are longer than a trip": {
    rank: 2,
    step: "u = 0.3 * u + 0.2 * (shift(u, 4, 0, 0.0) + shift(u, 0, -4, 0.0)) + 0.15 * (shift(u, -1, 4, 0.0) + north(u, 0));",
  },
  "three time levels, a source and a receiver": {
    rank: 2,
    fields: "float@cell G old, c = 0.1 * u;",
    step: `seen += u[nx - 1, ny / 2];
      float@cell G next = 2 * u - old + c * (${FIVE_POINT("clamp")} - 3.4 * u);
      if (t < 5) next[nx / 2, ny / 3] += float(sin(0.3 * t));
      if (t % 3 == 1) next[nx / 3, ny / 2] = 2;
      old = u;
      u = next;`,
    shown: { old: "cells" },
  },
  "a row and a column that are recorded, and sources in a loop": {
    rank: 2,
    fields:
      "uniform grid Row[nx, steps]; uniform grid Column[steps + 1, ny]; float@cell Row row; float@cell Column column;",
    step: `forall cells (i, j) in G[:, ny / 2] row[i, t] = u;
      float@cell G next = 0.27 * ${FIVE_POINT("circular")};
      for (int n = 1; n <= 2; n++) next[nx / (n + 1), ny / (n + 2)] += n;
      u = next;
      forall cells (i, j) in G[nx - 1, :] if (u > 1.2) column[t + 1, j] = u - south(u, 0);`,
    after: "seen = sum(row * double(weight(position()))) + sum(column * double(weight(position())));",
  },
  "walls and points on some turns, and an option": {
    rank: 2,
    fields: "int pushes; bool damped = nx % 3 == 0;",
    step: `if (t % 4 == 0) forall cells in G[0, :] u = 1;
      u = 0.28 * ${FIVE_POINT("0")};
      if (t < 3) u[nx / 2, ny / 2] = 5;
      else if (t % 3 == 1) {
        pushes++;
        forall cells in G[:, ny - 1] u += pushes;
      } else u[nx - 1, 0] -= 0.5 * pushes;
      if (damped) u *= 0.9;`,
  },
  "a first step of its own, and a phase": {
    rank: 2,
    fields: "float@cell G old, next; bool first = true; float time;",
    step: `time += 0.5;
      if (first) {
        next = 0.28 * ${FIVE_POINT("0")};
        first = false;
      } else next = 0.3 * ${FIVE_POINT("0")} - 0.1 * old;
      old = u;
      u = next;
      if (time > 1 && time < 12) old += 0.5 * u;`,
    shown: { old: "cells" },
  },
  "offsets that each cell chooses": {
    rank: 2,
    fields: "float@cell G wind = u - 1.4;",
    step: `u = 0.5 * u + 0.5 * shift(u, wind > 0 ? -1 : 2, 1 - 2 * (u > 1.3), circular, 0.5);
      forall cells (i, j) in G[1 : nx - 1, :] {
        int from = wind < 0.1 ? i + 1 : i - 1;
        u += 0.3 * (u[from, j] - u);
      }`,
  },
  "staggered sites and parts": {
    rank: 2,
    fields: "float@yface G ex; float@xface G ey;",
    step: `forall yfaces in G[:, 1 : ny] ex += 0.5 * (north(u) - south(u));
      forall xfaces in G ey -= 0.5 * (east(u, circular) - west(u, circular));
      u += 0.5 * (north(ex) - south(ex) - east(ey) + west(ey));`,
    shown: { ex: "yfaces", ey: "xfaces" },
  },
  "a sum, a maximum and an early exit": {
    rank: 2,
    fields: "float@cell G v;",
    step: `v = 0.28 * ${FIVE_POINT("0")};
      seen += sum(double(v) / 3) + max(abs(v - u));
      if (seen > 4.0 * nx * ny) break;
      u = v;`,
    shown: { v: "cells" },
  },
  "bytes and a block of neighbours": {
    rank: 2,
    element: "byte",
    step: `forall cells in G {
        int near;
        for (int dy = -1; dy <= 1; dy++)
          for (int dx = -1; dx <= 1; dx++) near += shift(u, dx, dy, circular, 3);
        u = near % 251;
      }`,
  },
  "a line with a sum": {
    rank: 1,
    step: "u = 0.5 * east(u, circular) + 0.5 * shift(u, -2, 1.0); seen += sum(double(u) / (t + 3));",
  },
  "three axes": {
    rank: 3,
    step: `u = 0.2 * ${FIVE_POINT("0")} + 0.2 * up(u, 0) + 0.1 * down(u, 0);`,
  },
  "three axes with a corner and a sum": {
    rank: 3,
    step: "u = 0.5 * shift(u, 1, -1, 1, circular) + 0.5 * down(u, mirror); seen += sum(double(u) / 3);",
  },
};

/** More than twice the most steps that any pass takes. */
const MOST_STEPS = 33;

/** Every width up to two tiles and one; then every step count, on a grid with interior tiles. */
const TRIALS = {
  1: `for (int n = 1; n <= 257; n++) trial(n, 1, 1, n % ${MOST_STEPS + 1});
      for (int n = 4090; n <= 4100; n++) trial(n, 1, 1, 19);
      for (int steps = 0; steps <= ${MOST_STEPS}; steps++) trial(steps % 8 == 1 ? 150001 : 9000, 1, 1, steps);`,
  2: `for (int n = 1; n <= 257; n++) trial(n, n % 5 == 0 ? 1 + n % 11 : 30, 1, 9 + n % 3);
      for (int steps = 0; steps <= ${MOST_STEPS}; steps++) trial(steps % 8 == 1 ? 530 : 40, steps % 8 == 1 ? 150 : 40, 1, steps);`,
  3: `for (int n = 1; n <= 257; n += n < 17 || n % 120 < 10 || n % 120 > 117 ? 1 : 9) trial(n, 5 + n % 33, 12, 4 + n % 2);
      for (int steps = 0; steps <= 9; steps++) trial(20, 40, 16, steps);
      trial(380, 100, 50, 4);`,
};

export function programOf(
  { rank, fields = "", step, after = "", shown = {}, element = "float" }: Loop,
  trials = TRIALS[rank],
): string {
  const hashes = Object.entries({ u: "cells", ...shown }).map(
    ([field, site]) => `forall ${site} in G hash += double_bits(${field}) / 1021 * weight(position());`,
  );
  return `
    long weight(int3 at) { return 2 * long(at.x + 1021 * at.y + 1048573 * at.z) + 1; }
    void run(int nx, int ny, int nz, int steps) {
      uniform grid G[${["nx", "ny", "nz"].slice(0, rank).join(", ")}];
      ${element}@cell G u = ${element}(1 + weight(position()) % 29 / ${element === "byte" ? 1 : "32.0"});
      ${fields}
      double seen;
      for (int t = 0; t < steps; t++) {
        ${step}
      }
      ${after}
      long hash;
      ${hashes.join("\n")}
      printf("%d x %d x %d, %d steps: %x %x\\n", nx, ny, nz, steps, hash, double_bits(seen));
    }
    // Recursive, so that it is compiled once and not into each of the loops below.
    void trial(int nx, int ny, int nz, int steps) {
      if (steps < 0) trial(nx, ny, nz, 0);
      else run(nx, ny, nz, steps);
    }
    void main() {
      ${trials}
    }`;
}
