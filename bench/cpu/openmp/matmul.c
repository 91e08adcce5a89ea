#include "baseline.h"

// The inner loop runs along a row, in a block whose sums stay in the first cache.
enum { ROWS = 8, COLUMNS = 256 };

static void add_block(const float *restrict a, const float *restrict b, float *restrict c, long n, long pitch,
                      long rows, long columns) {
  float sums[ROWS][COLUMNS] = {{0}};
  EACH (k, n)
    EACH (j, rows)
      EACH (i, columns) sums[j][i] += a[j * pitch + k] * b[k * pitch + i];
  EACH (j, rows)
    EACH (i, columns) c[j * pitch + i] += sums[j][i];
}

static void run(long n, long steps) {
  long pitch = pitch_for(n, 4);
  float *a = allocate_square(n, 4), *b = allocate_square(n, 4), *c = allocate_square(n, 4);
  IN_PARALLEL EACH (j, n) EACH (i, n) {
    a[j * pitch + i] = pattern(i, j, 0);
    b[j * pitch + i] = pattern(i, j, 6);
  }
  double start = omp_get_wtime();
  EACH (t, steps) {
#pragma omp parallel for collapse(2)
    for (long i = 0; i < n; i += COLUMNS)
      for (long j = 0; j < n; j += ROWS)
        add_block(a + j * pitch, b + i, c + j * pitch + i, n, pitch, n - j < ROWS ? n - j : ROWS,
                  n - i < COLUMNS ? n - i : COLUMNS);
  }
  print_rate(2.0 * n * n * n * steps, start, "GFLOP/s");
  printf("c %.14e\n", CHECKSUM(c, n, pitch));
}
