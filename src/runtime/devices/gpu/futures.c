// A future is a result that stays on the GPU, so that the host need not wait for it. It is the address of the
// result's word, plus 1 if that word's top bit is to be flipped. A kernel that is given one reads the word
// when it starts.
#include "gpu.h"
#include <stdlib.h>

// A producer's launches take turns in a ring, of which one half is zeroed at a time. So a future lasts for
// this many more launches, and few of them need a fill.
enum { TURNS_PER_HALF = 32 };

typedef struct ScoutGpuRing {
  struct ScoutGpuRing *next;
  const void *producer;
  ScoutWord address;
  size_t turn;
} ScoutGpuRing;

static ScoutGpuRing *ring_of(ScoutGpu *gpu, const void *producer) {
  for (ScoutGpuRing *ring = gpu->rings; ring; ring = ring->next)
    if (ring->producer == producer) return ring;
  ScoutGpuRing *ring = malloc(sizeof *ring);
  if (ring) *ring = (ScoutGpuRing){.next = gpu->rings, .producer = producer};
  return ring ? gpu->rings = ring : NULL;
}

bool scout_gpu_reserve_futures(ScoutGpu *gpu, ScoutGpuReductions *reductions) {
  int64_t words = reductions->count + scout_count_sums(reductions->count, reductions->kinds);
  size_t bytes = (size_t)words * sizeof(ScoutWord);
  ScoutGpuRing *ring = ring_of(gpu, reductions->producer);
  if (!ring) return scout_gpu_refuse(gpu, "out of memory");
  if (!ring->address && !(ring->address = scout_gpu_allocate(&gpu->device, 2 * TURNS_PER_HALF * bytes)))
    return false;
  reductions->results = ring->address + ring->turn * bytes;
  if (ring->turn % TURNS_PER_HALF == 0 &&
      !SCOUT_CALL(&gpu->device, zero, reductions->results, TURNS_PER_HALF * bytes))
    return false;
  ring->turn = (ring->turn + 1) % (2 * TURNS_PER_HALF);
  return true;
}

void scout_gpu_give_futures(const ScoutGpuReductions *reductions, ScoutWord *futures) {
  for (int64_t n = 0; n < reductions->count; n++) {
    ScoutResultPlace place = scout_result_place(reductions, n);
    futures[n] = reductions->results + (ScoutWord)place.word * sizeof(ScoutWord) + (place.flip != 0);
  }
}

bool scout_gpu_identity_futures(ScoutDevice *device, const ScoutKernel *kernel, ScoutWord *futures) {
  ScoutGpuReductions none = {
      .count = kernel->reductionCount, .kinds = kernel->reductions, .producer = kernel};
  if (!scout_gpu_reserve_futures((ScoutGpu *)device, &none)) return false;
  scout_gpu_give_futures(&none, futures);
  return true;
}

bool scout_gpu_await_future(ScoutDevice *device, ScoutWord future, ScoutWord *value) {
  if (!SCOUT_CALL(device, download, (ScoutWord)value, future & ~(ScoutWord)1, sizeof *value)) return false;
  *value ^= future << 63;
  return true;
}

void scout_gpu_free_rings(ScoutGpu *gpu) {
  for (ScoutGpuRing *ring; (ring = gpu->rings); free(ring)) {
    gpu->rings = ring->next;
    if (ring->address) SCOUT_CALL(&gpu->device, free, ring->address);
  }
}
