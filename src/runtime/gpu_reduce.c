// Where a kernel's reductions go on a GPU, and how they come back. src/ptx/device.ts writes them.
#include "gpu_internal.h"

enum { TREE_RUN = 512 }; // values that one block of src/ptx/sum-tree.ts joins

typedef struct {
  ScoutWord from, to;
  int64_t count, toStride;
} ScoutTreeArguments;

int64_t scout_count_sums(int64_t count, const int64_t *kinds) {
  int64_t sums = 0;
  for (int64_t n = 0; n < count; n++) sums += kinds[n] == SCOUT_SUM;
  return sums;
}

bool scout_gpu_begin_reductions(ScoutGpu *gpu, ScoutGpuReductions *reductions, bool sparse) {
  if (reductions->count == 0) return true;
  size_t sums = (size_t)scout_count_sums(reductions->count, reductions->kinds);
  size_t launchBytes = ((size_t)reductions->count + sums) * sizeof(ScoutWord);
  size_t resultBytes = (size_t)reductions->launches * launchBytes;
  size_t leafBytes = sums * (size_t)reductions->leafCount * sizeof(double);
  // The tree's levels follow the leaves, and its roots the results.
  if (!scout_gpu_reserve(gpu, &gpu->results, resultBytes) ||
      !scout_gpu_reserve(gpu, &gpu->leaves, leafBytes + leafBytes / (TREE_RUN / 4)))
    return false;
  reductions->results = gpu->results.address + (size_t)reductions->launch * launchBytes;
  reductions->leaves = gpu->leaves.address;
  bool startsAtZero = reductions->launch == 0 && (int64_t)sums < reductions->count;
  if (startsAtZero && !scout_gpu_zero(gpu, reductions->results, resultBytes)) return false;
  return !sparse || sums == 0 || scout_gpu_zero(gpu, reductions->leaves, leafBytes);
}

static bool join_leaves(ScoutGpu *gpu, const ScoutGpuReductions *reductions, int64_t sums, ScoutWord roots) {
  ScoutTreeArguments level = {.from = reductions->leaves, .count = reductions->leafCount};
  for (;;) {
    level.toStride = scout_ceiling(level.count, TREE_RUN);
    level.to = level.toStride == 1 ? roots : level.from + (ScoutWord)(sums * level.count) * sizeof(double);
    ScoutGpuShape shape = {{level.toStride, sums, 1}, {32, 1}, 0};
    if (!scout_gpu_launch(gpu, gpu->sumTree, shape, &level, sizeof level / sizeof(ScoutWord))) return false;
    if (level.toStride == 1) return true;
    level = (ScoutTreeArguments){.from = level.to, .count = level.toStride};
  }
}

// Sums are kept negated, and maxima biased, so that zeroed memory is their identity.
static void decode(const ScoutGpuReductions *reductions, const ScoutWord *words, ScoutWord *results) {
  const ScoutWord topBit = (ScoutWord)1 << 63, *root = words + reductions->count;
  for (int64_t n = 0; n < reductions->count; n++) {
    int64_t kind = reductions->kinds[n];
    results[n] = kind == SCOUT_SUM ? *root++ ^ topBit : kind == SCOUT_MAX ? words[n] ^ topBit : words[n];
  }
}

bool scout_gpu_end_reductions(ScoutGpu *gpu, const ScoutGpuReductions *reductions, ScoutWord *results) {
  int64_t count = reductions->count, sums = scout_count_sums(count, reductions->kinds);
  if (count == 0) return true;
  if (sums > 0 &&
      !join_leaves(gpu, reductions, sums, reductions->results + (ScoutWord)count * sizeof(ScoutWord)))
    return false;
  if (reductions->launch < reductions->launches - 1) return true;
  ScoutWord words[reductions->launches * (count + sums)];
  if (!scout_gpu_download(gpu, words, gpu->results.address, sizeof words)) return false;
  for (int64_t launch = 0; launch < reductions->launches; launch++)
    decode(reductions, words + launch * (count + sums), results + (launch - reductions->launch) * count);
  return true;
}
