// Calls test/library/heat.scout from two threads at once, on grids large enough for each to start workers.
#include "heat.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NX = 500, NY = 300 };

static void *call(void *total) {
  float *u = calloc(NX * NY, sizeof *u);
  double *wide = calloc(NX * NY, sizeof *wide);
  u[0] = 64;
  for (int round = 0; round < 3; round++) {
    int32_t outside = 5;
    int64_t table = 1, found;
    if (heat_diffuse(NX, NY, u, 3, 0.125f) != HEAT_OK) abort();
    if (heat_gather(1, &outside, 1, &table, &found) != HEAT_RUN_TIME_ERROR) abort();
    if (!strstr(heat_last_error(), "out of range")) abort();
    if (round == 1) heat_free_resources();
  }
  for (int n = 0; n < NX * NY; n++) wide[n] = u[n];
  if (heat_total(NX * NY, wide, wide, total) != HEAT_OK) abort();
  free(u);
  free(wide);
  return NULL;
}

int main(void) {
  pthread_t threads[2];
  double totals[2];
  for (int n = 0; n < 2; n++) pthread_create(&threads[n], NULL, call, &totals[n]);
  for (int n = 0; n < 2; n++) pthread_join(threads[n], NULL);
  heat_free_resources();
  printf("%.17g\n%.17g\n", totals[0], totals[1]);
}
