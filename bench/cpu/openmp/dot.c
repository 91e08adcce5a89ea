#include "baseline.h"

static void run(long n, long steps) {
  float *x = allocate(4 * n, 0), *y = allocate(4 * n, 0);
  IN_PARALLEL EACH (i, n) {
    x[i] = 1 + i % 29 / 32.0f;
    y[i] = 2 * x[i];
  }
  double total = 0, start = omp_get_wtime();
  EACH (t, steps) {
    double sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
    EACH (i, n) sum += (x[i] + (float)t) * y[i];
    total += (float)sum;
  }
  print_rate(8.0 * n * steps, start, "GB/s");
  printf("%.6e\n", total);
}
