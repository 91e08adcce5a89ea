#include "baseline.h"

static void run(long n, long steps) {
  long pitch = pitch_for(n, 4), slice = pitch * (n + 1);
  float *now = allocate(4 * n * slice, 4 * slice), *next = allocate(4 * n * slice, 4 * slice);
  IN_PARALLEL EACH (k, n) EACH (j, n) EACH (i, n) now[k * slice + j * pitch + i] = pattern(i, j, 19 * k);
  double start = omp_get_wtime();
  EACH (t, steps) {
    IN_PARALLEL EACH (k, n) EACH (j, n) {
      const float *restrict u = now + k * slice + j * pitch;
      float *restrict v = next + k * slice + j * pitch;
      EACH (i, n)
        v[i] = u[i] + 0.125f * (u[i + pitch] + u[i - pitch] + u[i + 1] + u[i - 1] + u[i + slice] +
                                u[i - slice] - 6 * u[i]);
    }
    SWAP(now, next);
  }
  print_rate(1.0 * n * n * n * steps, start, "GCell/s");
  double total = 0;
  EACH (k, n)
    EACH (j, n)
      EACH (i, n) total += (double)now[k * slice + j * pitch + i] * (1 + (3 * i + 7 * j + 5 * k) % 11);
  printf("u %.14e\n", total);
}
