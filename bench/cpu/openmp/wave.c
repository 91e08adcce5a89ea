#include "baseline.h"

// The next field overwrites the old one.
static void run(long n, long steps) {
  long pitch = pitch_for(n, 4);
  float *old = allocate_square(n, 4), *now = allocate_square(n, 4), *speed = allocate_square(n, 4);
  IN_PARALLEL EACH (j, n) {
    EACH (i, n) old[j * pitch + i] = now[j * pitch + i] = pattern(i, j, 0);
    EACH (i, n) speed[j * pitch + i] = 0.2f * pattern(i, j, 2);
    FILL_ROW_GHOSTS(now + j * pitch, n, 1, n - 2);
  }
  double heard = 0, start = omp_get_wtime();
  EACH (t, steps) {
    FILL_GHOST_ROWS(now, n, pitch, 1, n - 2);
    IN_PARALLEL EACH (j, n) {
      const float *restrict u = now + j * pitch, *restrict c = speed + j * pitch;
      float *restrict v = old + j * pitch;
      EACH (i, n)
        v[i] = 2 * u[i] - v[i] + c[i] * (u[i + pitch] + u[i - pitch] + u[i + 1] + u[i - 1] - 4 * u[i]);
      FILL_ROW_GHOSTS(v, n, 1, n - 2);
    }
    old[n / 3 * pitch + n / 2] += (float)sin(0.3 * t);
    SWAP(old, now);
    if (t % 100 == 9) heard += now[n / 3 * pitch + n / 2 + 3];
  }
  print_rate(1.0 * n * n * steps, start, "GCell/s");
  printf("heard %.3f\nnow %.14e\n", heard, CHECKSUM(now, n, pitch));
}
