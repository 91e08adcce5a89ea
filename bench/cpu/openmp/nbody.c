#include "baseline.h"

static void run(long n, long steps) {
  float *r[3], *v[3];
  EACH (axis, 3) {
    r[axis] = allocate(4 * n, 0);
    v[axis] = allocate(4 * n, 0);
    EACH (p, n) r[axis][p] = random_of(p, axis);
  }
  const float *x = r[0], *y = r[1], *z = r[2];
  double total = 0, start = omp_get_wtime();
  EACH (t, steps) {
    IN_PARALLEL EACH (p, n) {
      float pullX = 0, pullY = 0, pullZ = 0;
#pragma omp simd reduction(+ : pullX, pullY, pullZ)
      EACH (q, n) {
        float dx = x[q] - x[p], dy = y[q] - y[p], dz = z[q] - z[p];
        float soft = dx * dx + dy * dy + dz * dz + 0.01f, scale = 1 / (soft * sqrtf(soft));
        pullX += dx * scale;
        pullY += dy * scale;
        pullZ += dz * scale;
      }
      v[0][p] += 1e-5f * pullX;
      v[1][p] += 1e-5f * pullY;
      v[2][p] += 1e-5f * pullZ;
    }
    EACH (axis, 3)
      EACH (p, n) r[axis][p] += 0.01f * v[axis][p];
  }
  print_rate(1.0 * n * n * steps, start, "GPair/s");
  EACH (axis, 3)
    EACH (p, n) total += v[axis][p] * v[axis][p];
  printf("%.6e\n", total);
}
