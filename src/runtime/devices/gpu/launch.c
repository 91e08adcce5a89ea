// Launches one kernel: a tiled version (src/ptx/tiled) where that pays, and otherwise the plain one
// (src/ptx/plain).
#include "gpu.h"

// A block keeps its registers until its last warp ends, so small blocks keep more warps at work.
enum { BLOCK_THREADS = SCOUT_BLOCK_THREADS / 2 };

bool scout_gpu_start(ScoutGpu *gpu, void *function, ScoutGpuShape shape, void *words, int64_t wordCount) {
  if (wordCount > gpu->mostWords) {
    size_t bytes = (size_t)wordCount * sizeof(ScoutWord);
    if (!scout_gpu_reserve(gpu, &gpu->arguments, bytes) ||
        !SCOUT_CALL(&gpu->device, upload, gpu->arguments.address, (ScoutWord)words, bytes))
      return false;
    return gpu->driver->start(gpu, function, shape, &gpu->arguments.address, 1);
  }
  return gpu->driver->start(gpu, function, shape, words, wordCount);
}

// The tiled function that suits a part with this many cells, and its launch; or null if the plain one does.
static void *choose_tiled(const ScoutGpu *gpu, const ScoutKernel *kernel, const ScoutLaunchHeader *header,
                          const int64_t cells[3], ScoutGpuShape *launch) {
  const ScoutGpuTiling *tiling = kernel->tiling;
  if (!tiling || !tiling->applies((const ScoutWord *)header)) return NULL;
  for (int64_t n = 0; n < tiling->shapeCount; n++) {
    const ScoutTileShape *shape = &tiling->shapes[n];
    *launch = (ScoutGpuShape){{0}, {shape->threads, 1}, shape->sharedBytes};
    double tiles = 1, filled = 1;
    for (int side = 0; side < 3; side++) {
      int64_t wanted = cells[tiling->axes[side]], length = side < 2 ? shape->cells[side] : 1;
      launch->grid[side] = scout_divide_up(wanted, length);
      tiles *= (double)launch->grid[side];
      filled *= (double)wanted / (double)(launch->grid[side] * length);
    }
    // Large tiles must keep the whole GPU busy to beat small ones, which need less to beat the plain kernel.
    bool smallest = n + 1 == tiling->shapeCount;
    bool pays = tiles >= gpu->multiprocessors * (smallest ? 0.25 : 1.5) && filled >= (smallest ? 0.25 : 0.6);
    if (pays && launch->grid[1] <= SCOUT_MAX_GRID_YZ && launch->grid[2] <= SCOUT_MAX_GRID_YZ)
      return gpu->kernels[kernel->index].tiled[n];
  }
  return NULL;
}

static void limit_blocks(ScoutGpuShape *shape, int64_t most) {
  for (int axis = 0; axis < 3; axis++) {
    shape->grid[axis] = scout_least(shape->grid[axis], most);
    most /= shape->grid[axis];
  }
}

// A block is whole warps, and at least the four columns of a leaf wide.
static ScoutGpuShape shape_for(const ScoutGpu *gpu, const ScoutKernel *kernel, const int64_t threads[3]) {
  // A narrow block has more rows, which find each other's neighbours in the cache. Bands are too far apart
  // for that.
  bool hasRows = kernel->rank - kernel->walks > 1;
  int64_t width = hasRows ? gpu->warp : BLOCK_THREADS;
  // Lanes past the end of a row are idle, so they may be only a sixteenth.
  while (width > gpu->warp / 2 && threads[1] > 1 &&
         scout_round_up(threads[0], width) - threads[0] > threads[0] / 16)
    width /= 2;
  while (width > 4 && width / 2 >= threads[0]) width /= 2;
  int64_t height = BLOCK_THREADS / width;
  while (height > 1 && height / 2 >= threads[1]) height /= 2;
  // Few threads may each have a long loop, as a sort's do, so they are spread over the multiprocessors.
  while (width * height > gpu->warp &&
         threads[0] * threads[1] * threads[2] < width * height * gpu->multiprocessors)
    *(height > 1 ? &height : &width) /= 2;
  width = scout_most(width, gpu->warp / height);
  return (ScoutGpuShape){
      {scout_divide_up(threads[0], width), scout_divide_up(threads[1], height), threads[2]},
      {width, height},
      0};
}

// A long band loads its first rows and reduces less often. But there must be enough threads to fill the GPU,
// and for a long band many times that, so that the last blocks leave little of it idle.
static int64_t choose_band_rows(const ScoutGpu *gpu, int64_t runs) {
  enum { LONGEST = 16, SHORT = 4, THREADS_TO_FILL = 1024, THREADS_TO_BALANCE = 8192 };
  int64_t rows = LONGEST;
  while (rows > 1 &&
         runs / rows < gpu->multiprocessors * (rows > SHORT ? THREADS_TO_BALANCE : THREADS_TO_FILL))
    rows /= 2;
  return rows;
}

// With a sum, a band is the rows of a leaf. Says whether the part leaves some leaves out.
static bool cut_into_leaves(const ScoutKernel *kernel, ScoutLaunchHeader *header) {
  int64_t extent[3];
  bool sparse = false;
  for (int axis = 0; axis < 3; axis++) {
    extent[axis] = header->cells[axis] + (kernel->stagger >> axis & 1);
    sparse |= header->low[axis] > 0 || header->high[axis] < extent[axis] || header->step[axis] > 1;
  }
  ScoutSumOrder order = scout_sum_order(kernel->rank, extent);
  header->bandRows = order.leafRows;
  header->leafCount = order.leafCount;
  return sparse;
}

// Along each side of the launch, as src/ptx/plain/threads.ts numbers them.
static void count_threads(const ScoutGpu *gpu, const ScoutKernel *kernel, ScoutLaunchHeader *header,
                          bool sums) {
  int64_t *threads = header->threads, last = kernel->rank - 1;
  for (int axis = 0; axis < 3; axis++) {
    int64_t run = axis == 0 ? kernel->threadCells : 1, alignment = run, pace = run * header->step[axis];
    if (sums && (axis == 0 || axis == last)) {
      alignment = axis < last ? 4 : header->bandRows * (last == 0 ? SCOUT_FOLD : 1);
      pace = run;
    }
    threads[axis] = scout_divide_up(header->high[axis] - header->low[axis] / alignment * alignment, pace);
  }
  if (!kernel->walks) return;
  if (last == 0) {
    int64_t perRow = SCOUT_FOLD / kernel->threadCells;
    last = 1;
    threads[1] = scout_divide_up(threads[0], perRow);
    threads[0] = scout_least(threads[0], perRow);
  }
  if (!sums) header->bandRows = choose_band_rows(gpu, threads[0] * threads[1] * threads[2]);
  threads[last] = scout_divide_up(threads[last], header->bandRows);
}

// Launches fewer threads until their arrays fit, and each then takes more cells in turn.
static bool fit_workspace(ScoutGpu *gpu, int64_t threadBytes, ScoutGpuShape *shape) {
  enum { THREADS_PER_MULTIPROCESSOR = 512 }; // enough to hide the latency of memory
  size_t blockBytes = (size_t)(shape->block[0] * shape->block[1] * threadBytes);
  size_t wanted = (size_t)(gpu->multiprocessors * THREADS_PER_MULTIPROCESSOR * threadBytes);
  size_t room = gpu->workspace.bytes;
  if (room < wanted && room < (size_t)(shape->grid[0] * shape->grid[1] * shape->grid[2]) * blockBytes) {
    size_t spare = (room + SCOUT_CALL(&gpu->device, freeBytes)) / 4;
    if (spare > room) room = spare < wanted ? spare : wanted;
  }
  limit_blocks(shape, room < blockBytes ? 1 : (int64_t)(room / blockBytes));
  return scout_gpu_reserve(gpu, &gpu->workspace,
                           (size_t)(shape->grid[0] * shape->grid[1] * shape->grid[2]) * blockBytes);
}

static bool start_with_workspace(ScoutGpu *gpu, const ScoutKernel *kernel, ScoutGpuShape shape,
                                 ScoutLaunchHeader *header, int64_t wordCount) {
  for (int side = 1; side < 3; side++) shape.grid[side] = scout_least(shape.grid[side], SCOUT_MAX_GRID_YZ);
  // Reserving room for the arguments afterwards might free the workspace.
  if (!scout_gpu_reserve(gpu, &gpu->arguments, (size_t)(wordCount + 1) * sizeof(ScoutWord))) return false;
  if (!fit_workspace(gpu, kernel->workspaceBytes, &shape)) return false;
  ((ScoutWord *)header)[wordCount] = gpu->workspace.address;
  return scout_gpu_start(gpu, gpu->kernels[kernel->index].plain, shape, header, wordCount + 1);
}

// A part with more rows than a launch can have takes several.
static bool start_in_pieces(ScoutGpu *gpu, const ScoutKernel *kernel, ScoutGpuShape whole,
                            ScoutLaunchHeader *header, int64_t wordCount) {
  int64_t *first = header->firstBlock;
  for (first[2] = 0; first[2] < whole.grid[2]; first[2] += SCOUT_MAX_GRID_YZ)
    for (first[1] = 0; first[1] < whole.grid[1]; first[1] += SCOUT_MAX_GRID_YZ) {
      ScoutGpuShape piece = whole;
      for (int side = 1; side < 3; side++)
        piece.grid[side] = scout_least(whole.grid[side] - first[side], SCOUT_MAX_GRID_YZ);
      if (!scout_gpu_start(gpu, gpu->kernels[kernel->index].plain, piece, header, wordCount)) return false;
    }
  return true;
}

bool scout_gpu_launch(ScoutDevice *device, const ScoutKernel *kernel, ScoutLaunchHeader *header,
                      int64_t wordCount, ScoutWord *results) {
  ScoutGpu *gpu = (ScoutGpu *)device;
  if (kernel->chain) return scout_gpu_start_lines(gpu, kernel, header, wordCount);
  int64_t cells[3], sums = scout_count_sums(kernel->reductionCount, kernel->reductions);
  for (int axis = 0; axis < 3; axis++)
    cells[axis] = scout_divide_up(header->high[axis] - header->low[axis], header->step[axis]);
  ScoutGpuShape tiles;
  void *tiled = choose_tiled(gpu, kernel, header, cells, &tiles);
  if (tiled) return scout_gpu_start(gpu, tiled, tiles, header, wordCount);
  bool sparse = sums > 0 && cut_into_leaves(kernel, header);
  count_threads(gpu, kernel, header, sums > 0);
  ScoutGpuReductions reductions = {.count = kernel->reductionCount,
                                   .kinds = kernel->reductions,
                                   .leafCount = sums ? header->leafCount : 0,
                                   .launches = 1,
                                   .producer = kernel->flags & SCOUT_GIVES_FUTURES ? kernel : NULL};
  if (!scout_gpu_begin_reductions(gpu, &reductions, sparse)) return false;
  header->results = reductions.results;
  header->leaves = reductions.leafOrigin;
  header->leafCount = reductions.leafCount;
  ScoutGpuShape shape = shape_for(gpu, kernel, header->threads);
  if (sums < kernel->reductionCount)
    shape.sharedBytes = (size_t)(BLOCK_THREADS / gpu->warp) * sizeof(ScoutWord);
  bool started = kernel->workspaceBytes > 0 ? start_with_workspace(gpu, kernel, shape, header, wordCount)
                                            : start_in_pieces(gpu, kernel, shape, header, wordCount);
  return started && scout_gpu_end_reductions(gpu, &reductions, results);
}
