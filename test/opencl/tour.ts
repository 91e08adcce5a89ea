// Few kernels, since a driver takes long over each: a loop that is blocked in time, a line solve, and one kernel for the rest.

/** More than a kernel can take as arguments. */
const WEIGHTS = Array.from({ length: 130 }, (_, n) => `w${n}`);

/** If `beyond` is 1 it fails in one cell, since of several any may be reported. */
export const TOUR = `
void main(int nx = 300, int ny = 70, int beyond = 0) {
  uniform grid G[nx, ny], Bins[8];
  float@cell G u = (7 * position().x + 3 * position().y) % 11;
  for (int t = 0; t < 9; t++) u = 0.3 * (east(u, 0) + south(u, 1));
  forall cells in G along x u += 0.5 * west(u, 0);

  long ${WEIGHTS.map((name, n) => `${name} = nx * ${n} % ny`).join(", ")};
  int@cell Bins found;
  double total;
  float highest;
  long hash;
  forall cells (i, j) in G {
    total += sqrt(double(u)) / (3 + i);
    highest = max(highest, u[j == 0 ? i + beyond : i, j]);
    hash += float_bits(u) * (${WEIGHTS.join(" ^ ").replaceAll(/w\d+/g, "(i + $&)")});
    found[i % 8] += j;
  }
  printf("%.17g %.9g %x %d\\n", total, highest, hash, found[5]);
  save("u.npy", u);
}`;
