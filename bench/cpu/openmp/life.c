#include "baseline.h"

static void live(const uint8_t *restrict u, uint8_t *restrict v, long n, long pitch) {
  EACH (i, n) {
    uint8_t near = u[i - pitch - 1] + u[i - pitch] + u[i - pitch + 1] + u[i - 1] + u[i + 1] +
                   u[i + pitch - 1] + u[i + pitch] + u[i + pitch + 1];
    v[i] = (near == 3) | ((near == 2) & (u[i] != 0));
  }
  FILL_ROW_GHOSTS(v, n, n - 1, 0);
}

static void run(long n, long steps) {
  long pitch = pitch_for(n, 1), count = 0;
  uint8_t *alive = allocate_square(n, 1), *next = allocate_square(n, 1);
  IN_PARALLEL EACH (j, n) {
    EACH (i, n) alive[j * pitch + i] = random_of(i, j) < 0.35f;
    FILL_ROW_GHOSTS(alive + j * pitch, n, n - 1, 0);
  }
  double start = omp_get_wtime();
  EACH (t, steps) {
    FILL_GHOST_ROWS(alive, n, pitch, n - 1, 0);
    IN_PARALLEL EACH (j, n) live(alive + j * pitch, next + j * pitch, n, pitch);
    SWAP(alive, next);
  }
  print_rate(1.0 * n * n * steps, start, "GCell/s");
  EACH (j, n)
    EACH (i, n) count += alive[j * pitch + i];
  printf("%ld\n", count);
}
