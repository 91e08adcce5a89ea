// Launching the plain kernels of src/ptx/plain.ts. They stride over their cells, so any shape is right.
#include "gpu_internal.h"
#include "sum_order.h"

enum { MAX_WORDS = 512, MOST_WARPS = 8 };

bool scout_gpu_launch(ScoutGpu *gpu, void *function, ScoutGpuShape shape, void *words, int64_t wordCount) {
  if (wordCount > MAX_WORDS) {
    size_t bytes = (size_t)wordCount * sizeof(ScoutWord);
    if (!scout_gpu_reserve(gpu, &gpu->arguments, bytes) ||
        !scout_gpu_upload(gpu, gpu->arguments.address, words, bytes))
      return false;
    words = &gpu->arguments.address;
  }
  int answer = gpu->cuda.launch(function, (unsigned)shape.grid[0], (unsigned)shape.grid[1],
                                (unsigned)shape.grid[2], (unsigned)shape.block[0], (unsigned)shape.block[1],
                                1, (unsigned)shape.sharedBytes, NULL, &words, NULL);
  return scout_gpu_ok(gpu, answer, "launch a kernel");
}

bool scout_gpu_wait(ScoutGpu *gpu) { return scout_gpu_ok(gpu, gpu->cuda.synchronize(), "run a kernel"); }

// A block is whole warps, and at least the four columns of a leaf wide.
static ScoutGpuShape shape_for(const int64_t threads[3], bool oneAxis, int64_t multiprocessors,
                               int64_t mostBlocks) {
  ScoutGpuShape shape = {{1, 1, 1}, {128, 1}, 0};
  if (oneAxis) {
    // Few threads may each have a long loop, as a sort's do, so they are spread over the multiprocessors.
    while (shape.block[0] > 32 && threads[0] < shape.block[0] * multiprocessors) shape.block[0] /= 2;
  } else {
    while (shape.block[0] > 4 && shape.block[0] / 2 >= threads[0]) shape.block[0] /= 2;
    shape.block[1] = 256 / shape.block[0];
    while (shape.block[0] * shape.block[1] > 32 && shape.block[1] / 2 >= threads[1]) shape.block[1] /= 2;
  }
  for (int axis = 0; axis < 3; axis++) {
    int64_t needed = scout_ceiling(threads[axis], axis < 2 ? shape.block[axis] : 1);
    shape.grid[axis] =
        scout_lesser(needed, axis == 0 ? mostBlocks : scout_lesser(mostBlocks, SCOUT_MAX_GRID_YZ));
    mostBlocks = scout_ceiling(mostBlocks, shape.grid[axis]);
  }
  return shape;
}

// With a sum, a thread takes a column of a leaf. Says whether the part leaves some leaves out.
static bool count_leaf_threads(const ScoutKernel *kernel, ScoutLaunchHeader *header, int64_t threads[3]) {
  int64_t extent[3], rank = kernel->rank;
  bool sparse = false;
  for (int axis = 0; axis < 3; axis++) {
    extent[axis] = header->cells[axis] + (kernel->stagger >> axis & 1);
    sparse |= header->low[axis] > 0 || header->high[axis] < extent[axis];
    threads[axis] = header->high[axis] - header->low[axis];
  }
  ScoutSumOrder order = scout_sum_order(rank, extent);
  header->leafRows = order.leafRows;
  header->leafCount = order.leafCount;
  threads[rank == 3 ? 2 : 1] =
      scout_ceiling(threads[rank - 1], order.leafRows * (rank == 1 ? SCOUT_FOLD : 1));
  threads[0] = rank == 1 ? order.columns : threads[0] + header->low[0] % 4;
  return sparse;
}

bool scout_gpu_run(ScoutGpu *gpu, const ScoutKernel *kernel, ScoutLaunchHeader *header, int64_t wordCount,
                   ScoutWord *results) {
  int64_t threads[3], sums = scout_count_sums(kernel->reductionCount, kernel->reductions);
  for (int axis = 0; axis < 3; axis++)
    threads[axis] = scout_ceiling(header->high[axis] - header->low[axis], header->step[axis]);
  ScoutGpuShape tiles;
  void *tiled = scout_gpu_choose_tiled(gpu, kernel, header, threads, &tiles);
  if (tiled) return scout_gpu_launch(gpu, tiled, tiles, header, wordCount);
  bool sparse = sums > 0 && count_leaf_threads(kernel, header, threads);
  ScoutGpuReductions reductions = {.count = kernel->reductionCount,
                                   .kinds = kernel->reductions,
                                   .leafCount = sums ? header->leafCount : 0,
                                   .launches = 1,
                                   .promiser = kernel->flags & SCOUT_PROMISES ? kernel : NULL};
  if (!scout_gpu_begin_reductions(gpu, &reductions, sparse)) return false;
  header->results = reductions.results;
  header->leaves = scout_gpu_leaf_origin(gpu, &reductions);
  header->leafCount = reductions.leafCount;
  // Every block ends with an atomic for each reduction that is no sum, so those want few blocks.
  bool contributes = sums < kernel->reductionCount;
  int64_t mostBlocks = (int64_t)gpu->multiprocessors * (contributes ? 16 : 512);
  ScoutGpuShape shape = shape_for(threads, kernel->rank == 1 && sums == 0, gpu->multiprocessors, mostBlocks);
  if (contributes) shape.sharedBytes = MOST_WARPS * sizeof(ScoutWord);
  return scout_gpu_launch(gpu, gpu->kernels[kernel->index].plain, shape, header, wordCount) &&
         scout_gpu_end_reductions(gpu, &reductions, results);
}
