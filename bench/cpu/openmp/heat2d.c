#include "baseline.h"

#ifndef REAL
#define REAL float
#endif

static void run(long n, long steps) {
  long pitch = pitch_for(n, sizeof(REAL));
  REAL *now = allocate_square(n, sizeof(REAL)), *next = allocate_square(n, sizeof(REAL));
  IN_PARALLEL EACH (j, n) EACH (i, n) now[j * pitch + i] = pattern(i, j, 0);
  double start = omp_get_wtime();
  EACH (t, steps) {
    IN_PARALLEL EACH (j, n) {
      const REAL *restrict u = now + j * pitch;
      REAL *restrict v = next + j * pitch;
      EACH (i, n) v[i] = u[i] + (REAL)0.25 * (u[i + pitch] + u[i - pitch] + u[i + 1] + u[i - 1] - 4 * u[i]);
    }
    SWAP(now, next);
  }
  print_rate(1.0 * n * n * steps, start, "GCell/s");
  printf("now %.14e\n", CHECKSUM(now, n, pitch));
}
