#include "baseline.h"

// Floats that are not negative compare as their bits do, and gcc vectorises a maximum of integers.
static int32_t relax(const float *restrict u, float *restrict v, long n, long pitch) {
  int32_t most = 0;
  EACH (i, n) {
    v[i] = 0.25f * (u[i + pitch] + u[i - pitch] + u[i + 1] + u[i - 1]);
    float change = fabsf(v[i] - u[i]);
    int32_t bits;
    memcpy(&bits, &change, sizeof bits);
    most = bits > most ? bits : most;
  }
  return most;
}

static void run(long n, long steps) {
  long pitch = pitch_for(n, 4);
  float *u = allocate_square(n, 4), *v = allocate_square(n, 4), change = 0;
  IN_PARALLEL EACH (j, n) EACH (i, n) u[j * pitch + i] = pattern(i, j, 0);
  double start = omp_get_wtime();
  EACH (t, steps) {
    int32_t most = 0;
#pragma omp parallel for reduction(max : most)
    EACH (j, n) {
      int32_t bits = relax(u + j * pitch, v + j * pitch, n, pitch);
      most = bits > most ? bits : most;
    }
    SWAP(u, v);
    memcpy(&change, &most, sizeof change);
    if (change < 1e-7f) break;
  }
  print_rate(1.0 * n * n * steps, start, "GCell/s");
  printf("%.4f\nu %.14e\n", change, CHECKSUM(u, n, pitch));
}
