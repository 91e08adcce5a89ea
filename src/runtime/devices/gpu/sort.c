// Launches the three kernels of one round of the radix sort (src/ptx/sort.ts).
#include "gpu.h"

enum { RADIX = SCOUT_SORT_RADIX };

bool scout_gpu_sort_round(ScoutDevice *device, const ScoutSortRound *round) {
  ScoutGpu *gpu = (ScoutGpu *)device;
  static const char *const NAMES[SCOUT_SORT_KERNELS] = {"sort_count", "sort_accumulate", "sort_move"};
  int64_t tiles = scout_divide_up(round->count, SCOUT_SORT_TILE);
  // No sum is under way, so the leaves' memory is free.
  if (!scout_gpu_reserve(gpu, &gpu->leaves, (size_t)(tiles + 1) * RADIX * sizeof(int32_t))) return false;
  ScoutSortArguments arguments = {.round = *round, .tallies = gpu->leaves.address, .tiles = tiles};
  const ScoutGpuShape shapes[SCOUT_SORT_KERNELS] = {
      {{tiles, 1, 1}, {RADIX, 1}, RADIX * sizeof(int32_t)},
      {{RADIX, 1, 1}, {gpu->warp, 1}, 0},
      {{tiles, 1, 1}, {RADIX, 1}, (RADIX + 1) * (size_t)(RADIX / gpu->warp) * sizeof(int32_t)},
  };
  for (int n = 0; n < SCOUT_SORT_KERNELS; n++) {
    if (!gpu->sort[n] && !gpu->driver->find(gpu, NAMES[n], &gpu->sort[n])) return false;
    if (!scout_gpu_start(gpu, gpu->sort[n], shapes[n], &arguments, sizeof arguments / sizeof(ScoutWord)))
      return false;
  }
  return true;
}
