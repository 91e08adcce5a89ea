#include "baseline.h"

#define UNROLLED _Pragma("GCC unroll 9")

static const int CX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, CY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const float W[9] = {4.0 / 9,  1.0 / 9,  1.0 / 9,  1.0 / 9, 1.0 / 9,
                           1.0 / 36, 1.0 / 36, 1.0 / 36, 1.0 / 36};

static void collide(const float *restrict f, float *restrict next, long n, long pitch, long layer) {
#pragma GCC ivdep
  EACH (i, n) {
    float g[9], rho = 0, vx = 0, vy = 0;
    UNROLLED EACH (k, 9) {
      g[k] = f[k * layer + i - CX[k] - CY[k] * pitch];
      rho += g[k];
      vx += g[k] * CX[k];
      vy += g[k] * CY[k];
    }
    vx /= rho;
    vy /= rho;
    UNROLLED EACH (k, 9) {
      float cv = 3 * (CX[k] * vx + CY[k] * vy);
      next[k * layer + i] =
          g[k] + 1.6f * (W[k] * rho * (1 + cv + 0.5f * cv * cv - 1.5f * (vx * vx + vy * vy)) - g[k]);
    }
  }
  EACH (k, 9) FILL_ROW_GHOSTS(next + k * layer, n, n - 1, 0);
}

static void run(long n, long steps) {
  long pitch = pitch_for(n, 4), layer = pitch * (n + 3);
  float *f = allocate(4 * 9 * layer, 4 * pitch), *next = allocate(4 * 9 * layer, 4 * pitch);
  IN_PARALLEL EACH (j, n) EACH (k, 9) {
    float *row = f + k * layer + j * pitch;
    EACH (i, n) row[i] = W[k] * (1 + 0.05f * pattern(i, j, k));
    FILL_ROW_GHOSTS(row, n, n - 1, 0);
  }
  double start = omp_get_wtime();
  EACH (t, steps) {
    EACH (k, 9) FILL_GHOST_ROWS(f + k * layer, n, pitch, n - 1, 0);
    IN_PARALLEL EACH (j, n) collide(f + j * pitch, next + j * pitch, n, pitch, layer);
    SWAP(f, next);
  }
  print_rate(1.0 * n * n * steps, start, "GCell/s");
  printf("eastward %.14e\n", CHECKSUM(f + layer, n, pitch));
}
