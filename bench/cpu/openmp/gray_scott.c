#include "baseline.h"

static inline float laplace(const float *f, long pitch) {
  return f[pitch] + f[-pitch] + f[1] + f[-1] - 4 * f[0];
}

static void react(const float *restrict u, const float *restrict v, float *restrict uNext,
                  float *restrict vNext, long n, long pitch) {
#pragma omp simd
  EACH (i, n) {
    float reaction = u[i] * v[i] * v[i];
    uNext[i] = u[i] + (0.2f * laplace(u + i, pitch) - reaction + 0.035f * (1 - u[i]));
    vNext[i] = v[i] + (0.1f * laplace(v + i, pitch) + reaction - 0.09f * v[i]);
  }
  FILL_ROW_GHOSTS(uNext, n, n - 1, 0);
  FILL_ROW_GHOSTS(vNext, n, n - 1, 0);
}

static void run(long n, long steps) {
  long pitch = pitch_for(n, 4);
  float *u = allocate_square(n, 4), *v = allocate_square(n, 4);
  float *uNext = allocate_square(n, 4), *vNext = allocate_square(n, 4);
  IN_PARALLEL EACH (j, n) {
    EACH (i, n) u[j * pitch + i] = 0.3f * pattern(i, j, 0);
    EACH (i, n) v[j * pitch + i] = 0.15f * pattern(i, j, 9);
    FILL_ROW_GHOSTS(u + j * pitch, n, n - 1, 0);
    FILL_ROW_GHOSTS(v + j * pitch, n, n - 1, 0);
  }
  double start = omp_get_wtime();
  EACH (t, steps) {
    FILL_GHOST_ROWS(u, n, pitch, n - 1, 0);
    FILL_GHOST_ROWS(v, n, pitch, n - 1, 0);
    IN_PARALLEL EACH (j, n)
        react(u + j * pitch, v + j * pitch, uNext + j * pitch, vNext + j * pitch, n, pitch);
    SWAP(u, uNext);
    SWAP(v, vNext);
  }
  print_rate(1.0 * n * n * steps, start, "GCell/s");
  printf("u %.14e v %.14e\n", CHECKSUM(u, n, pitch), CHECKSUM(v, n, pitch));
}
