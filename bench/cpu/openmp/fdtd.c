#include "baseline.h"

// The two electric fields share a loop. The faces on the walls stay 0.
static void run(long n, long steps) {
  long pitch = pitch_for(n, 4);
  float *hz = allocate_square(n, 4), *ex = allocate_square(n, 4), *ey = allocate_square(n, 4);
  IN_PARALLEL EACH (j, n) EACH (i, n) hz[j * pitch + i] = pattern(i, j, 0);
  double start = omp_get_wtime();
  EACH (t, steps) {
    IN_PARALLEL EACH (j, n) {
      const float *restrict h = hz + j * pitch;
      float *restrict x = ex + j * pitch, *restrict y = ey + j * pitch;
      if (j > 0)
        EACH (i, n) x[i] += 0.5f * (h[i] - h[i - pitch]);
      EACH (i, n) y[i] -= 0.5f * (h[i] - h[i - 1]);
      y[0] = 0;
    }
    IN_PARALLEL EACH (j, n) {
      float *restrict h = hz + j * pitch;
      const float *restrict x = ex + j * pitch, *restrict y = ey + j * pitch;
      EACH (i, n) h[i] += 0.5f * (x[i + pitch] - x[i] - y[i + 1] + y[i]);
    }
  }
  print_rate(1.0 * n * n * steps, start, "GCell/s");
  printf("hz %.14e\n", CHECKSUM(hz, n, pitch));
}
