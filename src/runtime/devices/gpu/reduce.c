// Where a kernel's reductions go on a GPU, and how they come back. src/ptx/device.ts writes them.
#include "gpu.h"
#include <stdlib.h>

// It starts a run, so that the tree's first level joins whole subtrees.
static int64_t first_kept_leaf(const ScoutGpu *gpu) {
  return gpu->device.share ? gpu->device.share->first / SCOUT_TREE_RUN * SCOUT_TREE_RUN : 0;
}

static bool reserve_results(ScoutGpu *gpu, ScoutGpuReductions *reductions, size_t sums) {
  size_t launchBytes = ((size_t)reductions->count + sums) * sizeof(ScoutWord);
  size_t resultBytes = (size_t)reductions->launches * launchBytes;
  if (!scout_gpu_reserve(gpu, &gpu->results, resultBytes)) return false;
  reductions->results = gpu->results.address + (size_t)reductions->launch * launchBytes;
  bool startsAtZero = reductions->launch == 0 && (int64_t)sums < reductions->count;
  return !startsAtZero || SCOUT_CALL(&gpu->device, zero, reductions->results, resultBytes);
}

bool scout_gpu_begin_reductions(ScoutGpu *gpu, ScoutGpuReductions *reductions, bool sparse) {
  if (reductions->count == 0) return true;
  if (gpu->device.share) reductions->leafCount = gpu->device.share->end - first_kept_leaf(gpu);
  size_t sums = (size_t)scout_count_sums(reductions->count, reductions->kinds);
  size_t leafBytes = sums * (size_t)reductions->leafCount * sizeof(double);
  // The tree's levels follow the leaves, and its roots the results.
  if (!(reductions->producer ? scout_gpu_reserve_futures(gpu, reductions)
                             : reserve_results(gpu, reductions, sums)) ||
      !scout_gpu_reserve(gpu, &gpu->leaves, leafBytes + leafBytes / (SCOUT_TREE_RUN / 4)))
    return false;
  reductions->leaves = gpu->leaves.address;
  reductions->leafOrigin = reductions->leaves - (ScoutWord)first_kept_leaf(gpu) * sizeof(double);
  return !sparse || sums == 0 || SCOUT_CALL(&gpu->device, zero, reductions->leaves, leafBytes);
}

static bool join_leaves(ScoutGpu *gpu, const ScoutGpuReductions *reductions, int64_t sums, ScoutWord roots) {
  ScoutTreeArguments level = {.from = reductions->leaves, .count = reductions->leafCount};
  for (;;) {
    level.toStride = scout_divide_up(level.count, SCOUT_TREE_RUN);
    level.to = level.toStride == 1 ? roots : level.from + (ScoutWord)(sums * level.count) * sizeof(double);
    ScoutGpuShape shape = {{level.toStride, sums, 1}, {gpu->warp, 1}, 0};
    if (!scout_gpu_start(gpu, gpu->sumTree, shape, &level, sizeof level / sizeof(ScoutWord))) return false;
    if (level.toStride == 1) return true;
    level = (ScoutTreeArguments){.from = level.to, .count = level.toStride};
  }
}

static bool share_nodes(ScoutGpu *gpu, int64_t sum, ScoutWord from, ScoutSumNodes nodes, int64_t below) {
  size_t bytes = (size_t)nodes.count * sizeof(double);
  if (!(nodes.values = malloc(bytes))) return scout_gpu_refuse(gpu, "out of memory");
  bool fetched = SCOUT_CALL(&gpu->device, download, (ScoutWord)nodes.values, from, bytes);
  for (int64_t n = 0; fetched && n < nodes.count; n++) nodes.values[n] = -nodes.values[n];
  if (fetched) scout_share_roots(gpu->device.share, sum, nodes, below);
  free(nodes.values);
  return fetched;
}

// Subtrees of less than a run lie in the first run of a range or its last. The others are made of the
// tree's first level.
static bool share_roots(ScoutGpu *gpu, const ScoutGpuReductions *reductions, int64_t sums, ScoutWord roots) {
  const ScoutSumShare *share = gpu->device.share;
  int64_t count = reductions->leafCount, runs = scout_divide_up(count, SCOUT_TREE_RUN),
          first = first_kept_leaf(gpu);
  ScoutWord level = runs == 1 ? roots : reductions->leaves + (ScoutWord)(sums * count) * sizeof(double);
  for (int64_t sum = 0; sum < sums; sum++) {
    for (int64_t end = 0, start = -1; end < 2 * share->ranges; end++) {
      int64_t leaf = share->first + end / 2 * share->stride + end % 2 * (share->length - 1) - first;
      if (leaf / SCOUT_TREE_RUN * SCOUT_TREE_RUN == start) continue;
      start = leaf / SCOUT_TREE_RUN * SCOUT_TREE_RUN;
      ScoutSumNodes leaves = {NULL, first + start, scout_least(count - start, SCOUT_TREE_RUN), 1};
      if (!share_nodes(gpu, sum, reductions->leaves + (ScoutWord)(sum * count + start) * sizeof(double),
                       leaves, SCOUT_TREE_RUN))
        return false;
    }
    ScoutSumNodes nodes = {NULL, first / SCOUT_TREE_RUN, runs, SCOUT_TREE_RUN};
    if (!share_nodes(gpu, sum, level + (ScoutWord)(sum * runs) * sizeof(double), nodes, INT64_MAX))
      return false;
  }
  return true;
}

ScoutResultPlace scout_result_place(const ScoutGpuReductions *reductions, int64_t n) {
  const ScoutWord topBit = (ScoutWord)1 << 63;
  int64_t kind = reductions->kinds[n];
  if (kind == SCOUT_SUM)
    return (ScoutResultPlace){reductions->count + scout_count_sums(n, reductions->kinds), topBit};
  return (ScoutResultPlace){n, kind == SCOUT_MAX ? topBit : 0};
}

static void decode(const ScoutGpuReductions *reductions, const ScoutWord *words, ScoutWord *results) {
  for (int64_t n = 0; n < reductions->count; n++) {
    ScoutResultPlace place = scout_result_place(reductions, n);
    results[n] = words[place.word] ^ place.flip;
  }
}

bool scout_gpu_end_reductions(ScoutGpu *gpu, const ScoutGpuReductions *reductions, ScoutWord *results) {
  int64_t count = reductions->count, sums = scout_count_sums(count, reductions->kinds);
  if (count == 0) return true;
  ScoutWord roots = reductions->results + (ScoutWord)count * sizeof(ScoutWord);
  if (sums > 0 && !join_leaves(gpu, reductions, sums, roots)) return false;
  if (gpu->device.share && !share_roots(gpu, reductions, sums, roots)) return false;
  if (reductions->producer) scout_gpu_give_futures(reductions, results);
  if (reductions->producer || reductions->launch < reductions->launches - 1) return true;
  ScoutWord words[reductions->launches * (count + sums)];
  if (!SCOUT_CALL(&gpu->device, download, (ScoutWord)words, gpu->results.address, sizeof words)) return false;
  for (int64_t launch = 0; launch < reductions->launches; launch++)
    decode(reductions, words + launch * (count + sums), results + (launch - reductions->launch) * count);
  return true;
}
