// What the CUDA and OpenCL back ends share: the shapes of launches, reductions and working memory. Functions
// that take a ScoutDevice are the operations of that name in devices/device.h.
#pragma once

#include "devices/device.h"

enum { SCOUT_SORT_KERNELS = 3, SCOUT_MAX_GRID_YZ = 65535 };

// Device memory that only grows.
typedef struct {
  ScoutWord address;
  size_t bytes;
} ScoutGpuScratch;

typedef struct {
  void *plain, *tiled[SCOUT_MAX_TILE_SHAPES];
  bool takesAllShared; // a chain may, from its first launch
} ScoutGpuFunctions;

// The kernels of fft.c in one precision. They are null until its first transform.
typedef struct {
  void *pass, *product;
} ScoutGpuFft;

typedef struct {
  int64_t grid[3], block[2], sharedBytes;
} ScoutGpuShape;

// How a kernel fits on a multiprocessor. One that does not has no blocks.
typedef struct {
  int blocks, frameBytes;
} ScoutGpuFit;

typedef struct ScoutGpu ScoutGpu;

// Failures leave their reason as those of a ScoutBackEnd do.
typedef struct {
  ScoutWord (*allocate)(ScoutGpu *gpu, size_t bytes);
  bool (*find)(ScoutGpu *gpu, const char *name, void **function);
  bool (*allowAllShared)(ScoutGpu *gpu, void *function);
  ScoutGpuFit (*fit)(ScoutGpu *gpu, void *function, int threads, int sharedBytes);
  bool (*start)(ScoutGpu *gpu, void *function, ScoutGpuShape shape, void *words, int64_t wordCount);
} ScoutGpuDriver;

// The first member of either back end's state.
struct ScoutGpu {
  ScoutDevice device;
  const ScoutGpuDriver *driver;
  int multiprocessors, warp;
  int mostThreads;            // in a block whose size is free
  int mostSharedBytes;        // of a block
  int mostWords;              // a kernel with more arguments gets their address
  ScoutGpuFunctions *kernels; // by ScoutKernel's index
  void *sumTree, *stridedCopy, *sort[SCOUT_SORT_KERNELS];
  ScoutGpuFft fft[2];
  ScoutGpuScratch arguments, results, leaves, workspace;
  struct ScoutGpuRing *rings;
};

// The members of a ScoutBackEnd that are the same for both.
#define SCOUT_GPU_OPERATIONS                                                                                 \
  .hasOwnMemory = true, .isAsynchronous = true, .rowAlignment = SCOUT_ROW_ALIGNMENT,                         \
  .allocateField = scout_gpu_allocate_field, .allocate = scout_gpu_allocate,                                 \
  .copyStrided = scout_gpu_copy_strided, .launch = scout_gpu_launch,                                         \
  .scheduleBytes = sizeof(ScoutGpuLoaded), .countSchedules = scout_gpu_count_schedules,                      \
  .loadSchedule = scout_gpu_load_schedule, .rateSchedule = scout_gpu_rate_schedule,                          \
  .runMemoryPass = scout_gpu_run_memory_pass, .identityFutures = scout_gpu_identity_futures,                 \
  .awaitFuture = scout_gpu_await_future, .sortRound = scout_gpu_sort_round,                                  \
  .sortLaunches = SCOUT_SORT_KERNELS, .bandRows = scout_gpu_band_rows

// ---- resources.c

// Keeps the reason, and gives false.
__attribute__((format(printf, 2, 3))) bool scout_gpu_refuse(ScoutGpu *gpu, const char *format, ...);
__attribute__((format(printf, 2, 3))) void scout_gpu_add_to_reason(ScoutGpu *gpu, const char *format, ...);
bool scout_gpu_load_kernels(ScoutGpu *gpu, const ScoutProgram *program);
ScoutWord scout_gpu_allocate(ScoutDevice *device, size_t bytes);
ScoutWord scout_gpu_allocate_field(ScoutDevice *device, size_t bytes, bool *zeroed);
bool scout_gpu_reserve(ScoutGpu *gpu, ScoutGpuScratch *scratch, size_t bytes);
void scout_gpu_free_resources(ScoutGpu *gpu);

// ---- launch.c, lines.c, memory_pass.c, sort.c and strided_copy.c

// A schedule's kernel on this GPU. One that spills or does not fit has no resident blocks.
typedef struct {
  ScoutLoadedSchedule loaded;
  const ScoutGpuSchedule *schedule;
  void *function;
  int64_t residentBlocks;
  int64_t places;    // blocks that run without sharing a warp scheduler
  double spillShare; // that its spills add to its time
} ScoutGpuLoaded;

// For a kernel that strides over a box, so that any shape is right.
ScoutGpuShape scout_gpu_shape_for_box(const int64_t size[3]);
bool scout_gpu_start(ScoutGpu *gpu, void *function, ScoutGpuShape shape, void *words, int64_t wordCount);
bool scout_gpu_launch(ScoutDevice *device, const ScoutKernel *kernel, ScoutLaunchHeader *header,
                      int64_t wordCount, ScoutWord *results);
bool scout_gpu_start_lines(ScoutGpu *gpu, const ScoutKernel *kernel, ScoutLaunchHeader *header,
                           int64_t wordCount);
bool scout_gpu_copy_strided(ScoutDevice *device, const ScoutStridedCopy *copy);
int64_t scout_gpu_count_schedules(const ScoutSweep *sweep);
bool scout_gpu_load_schedule(ScoutDevice *device, const ScoutSweep *sweep, ScoutLoadedSchedule *loaded);
void scout_gpu_rate_schedule(ScoutDevice *device, const ScoutSweep *sweep, ScoutLoadedSchedule *loaded,
                             const int64_t cells[3], const int64_t span[3]);
int64_t scout_gpu_band_rows(const ScoutSweep *sweep, const ScoutLoadedSchedule *loaded,
                            const int64_t cells[3]);
bool scout_gpu_run_memory_pass(ScoutDevice *device, const ScoutMemoryPass *pass,
                               const ScoutLoadedSchedule *loaded);
bool scout_gpu_sort_round(ScoutDevice *device, const ScoutSortRound *round);

// ---- reduce.c and futures.c

// The reductions of one launch. The n-th has the n-th result word; the sums have `leafCount` leaves each.
typedef struct {
  int64_t count;
  const int64_t *kinds; // ScoutReduction
  int64_t leafCount;
  int64_t launch, launches;  // its place in a run of like launches, whose results are fetched together
  const void *producer;      // the kernel or sweep, if its results are futures
  ScoutWord results, leaves; // set by scout_gpu_begin_reductions
  ScoutWord leafOrigin;      // where leaf 0 would be: with a share of the sums, only its leaves have memory
} ScoutGpuReductions;

// `sparse`: the kernel may leave some leaves unwritten.
bool scout_gpu_begin_reductions(ScoutGpu *gpu, ScoutGpuReductions *reductions, bool sparse);
bool scout_gpu_end_reductions(ScoutGpu *gpu, const ScoutGpuReductions *reductions, ScoutWord *results);

// A launch leaves its sums negated and its maxima biased, so that zeroed memory is their identity. This is
// the word, among its results and then its sums' roots, that holds the n-th, and the bit to flip in it.
typedef struct {
  int64_t word;
  ScoutWord flip;
} ScoutResultPlace;

ScoutResultPlace scout_result_place(const ScoutGpuReductions *reductions, int64_t n);

// Sets `results` to zeroed memory that outlasts the producer's next launches.
bool scout_gpu_reserve_futures(ScoutGpu *gpu, ScoutGpuReductions *reductions);
void scout_gpu_give_futures(const ScoutGpuReductions *reductions, ScoutWord *futures);
bool scout_gpu_identity_futures(ScoutDevice *device, const ScoutKernel *kernel, ScoutWord *futures);
bool scout_gpu_await_future(ScoutDevice *device, ScoutWord future, ScoutWord *value);
void scout_gpu_free_rings(ScoutGpu *gpu);
