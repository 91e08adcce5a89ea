#include "baseline.h"

static void run(long n, long steps) {
  long pitch = pitch_for(n, 4);
  float *temp = allocate_square(n, 4), *next = allocate_square(n, 4), *power = allocate_square(n, 4);
  IN_PARALLEL EACH (j, n) {
    EACH (i, n) temp[j * pitch + i] = 80 + pattern(i, j, 0);
    EACH (i, n) power[j * pitch + i] = pattern(i, j, 4);
    FILL_ROW_GHOSTS(temp + j * pitch, n, 0, n - 1);
  }
  double start = omp_get_wtime();
  EACH (t, steps) {
    FILL_GHOST_ROWS(temp, n, pitch, 0, n - 1);
    IN_PARALLEL EACH (j, n) {
      const float *restrict u = temp + j * pitch, *restrict p = power + j * pitch;
      float *restrict v = next + j * pitch;
      EACH (i, n)
        v[i] = u[i] + 0.3f * (p[i] + 0.1f * (u[i + pitch] + u[i - pitch] - 2 * u[i]) +
                              0.12f * (u[i + 1] + u[i - 1] - 2 * u[i]) + 0.01f * (80 - u[i]));
      FILL_ROW_GHOSTS(v, n, 0, n - 1);
    }
    SWAP(temp, next);
  }
  print_rate(1.0 * n * n * steps, start, "GCell/s");
  printf("temp %.14e\n", CHECKSUM(temp, n, pitch));
}
