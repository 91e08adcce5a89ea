// A device runs kernels: the host's own processors, or a GPU. Each kind is a folder here that fills in a
// ScoutBackEnd, and is listed in device.c. The rest of the runtime knows devices only through this header.
#pragma once

#include "abi/scout.h"
#include "core/reductions.h"
#include <stdbool.h>
#include <stddef.h>

typedef struct ScoutBackEnd ScoutBackEnd;

typedef enum {
  SCOUT_DEVICE_UNUSABLE, // there is one, but it failed
  SCOUT_DEVICE_ABSENT,   // no driver or no device, which is nothing to remark on under `auto`
  SCOUT_DEVICE_READY,
} ScoutDeviceState;

// What a GPU does at best in a second, and how long a launch holds it up. All are 0 for a CPU.
typedef struct {
  double bytes, instructions, doubles, launchSeconds;
  bool areGuessed; // good enough to choose by, but not to report
} ScoutRates;

// The first member of each back end's own state.
typedef struct {
  const ScoutBackEnd *backEnd;
  ScoutDeviceState state;
  int threads; // of the host, if those run its kernels; otherwise 0
  char description[128];
  const char *code; // the text that a GPU's driver compiles
  ScoutRates rates;
  const ScoutSumShare *share; // if set, kernels cover only the share's leaves, and leave their sums there
  const ScoutBorrowing *borrowing; // if set, a launch has planes with nothing to read beyond their ends
  char error[2048];
} ScoutDevice;

typedef struct {
  const ScoutProgram *program;
  int ordinal; // among the back end's devices
  int threads; // 0 for all the cores that the process may use
} ScoutDeviceRequest;

// One of a sweep's schedules, ready to run on a device. It is the first member of the back end's own data.
typedef struct {
  const ScoutSchedule *schedule;
  const char *name; // of its kernel, on a GPU
  int64_t index;    // among the sweep's schedules for this back end
  double cost;      // of a step on the grid at hand; infinite if it does not suit that
  int64_t bandRows; // as tuning wants them; 0 leaves that to the back end
} ScoutLoadedSchedule;

// A point in a device's queue of work.
typedef struct ScoutMark ScoutMark;

typedef bool ScoutCopy(ScoutDevice *device, ScoutWord to, ScoutWord from, size_t bytes);

// Work runs in the order given. An operation that gives false or 0 has left its reason in the device's
// `error`, or left that empty if it did nothing for lack of working memory on the host.
struct ScoutBackEnd {
  const char *name;      // as SCOUT_DEVICE and the statistics call it
  bool hasOwnMemory;     // so a plane may be on the host, the device or both
  bool isAsynchronous;   // an operation only queues its work; waiting for it is slow, and so is a launch
  bool hasCudaAddresses; // so CUDA code and a CUDA-aware MPI can use its memory

  // For plain kernels to work in a caller's array (core/loans.h).
  int64_t rowAlignment;       // each row must start at a multiple of so many elements
  bool gathersPastEnds;       // a read by index may touch what lies around its element
  int64_t leastBorrowedBytes; // of a call's arrays together

  // Null without memory. Otherwise close it, whatever its state.
  ScoutDevice *(*open)(const ScoutDeviceRequest *request);
  void (*close)(ScoutDevice *device);
  bool (*wait)(ScoutDevice *device);

  // `zeroed` is set if the block is known to hold zeros.
  ScoutWord (*allocateField)(ScoutDevice *device, size_t bytes, bool *zeroed);
  void (*free)(ScoutDevice *device, ScoutWord address);
  bool (*zero)(ScoutDevice *device, ScoutWord address, size_t bytes);
  ScoutCopy *copy;
  // A box of size[0] bytes by size[1] rows by size[2] slices, between blocks with the same strides in bytes.
  bool (*copyBox)(ScoutDevice *device, ScoutWord to, ScoutWord from, const int64_t size[3], int64_t pitch,
                  int64_t slice);
  bool (*copyStrided)(ScoutDevice *device, const ScoutStridedCopy *copy);

  // Starts a kernel, and gives one word for each reduction. Unless those are futures, it waits for them.
  bool (*launch)(ScoutDevice *device, const ScoutKernel *kernel, ScoutLaunchHeader *arguments,
                 int64_t wordCount, ScoutWord *results);

  // `loaded` is `scheduleBytes` of zeros. Rating sets its cost, for memory passes over up to `span` of the
  // cells. If results are wanted, the last memory pass of a run waits for them, or gives futures.
  size_t scheduleBytes;
  int64_t (*countSchedules)(const ScoutSweep *sweep);
  bool (*loadSchedule)(ScoutDevice *device, const ScoutSweep *sweep, ScoutLoadedSchedule *loaded);
  void (*rateSchedule)(ScoutDevice *device, const ScoutSweep *sweep, ScoutLoadedSchedule *loaded,
                       const int64_t cells[3], const int64_t span[3]);
  bool (*runMemoryPass)(ScoutDevice *device, const ScoutMemoryPass *pass, const ScoutLoadedSchedule *loaded);

  // ---- Only with memory of its own.

  ScoutWord (*allocate)(ScoutDevice *device, size_t bytes);
  size_t (*freeBytes)(ScoutDevice *device);
  ScoutCopy *upload, *download;
  int (*count)(void); // of such GPUs on the machine
  // These stand around a library's later calls: the first binds the device to this thread, as opening does,
  // and the second puts back what was bound before, as closing does.
  bool (*enter)(ScoutDevice *device);
  void (*leave)(ScoutDevice *device);

  // Under MPI a rank fills only its share of a field. A large one gets addresses for all of it, but memory
  // only where it is backed, in chunks of at least this size. Its other parts may be read, in vain.
  ScoutWord (*allocateSparse)(ScoutDevice *device, size_t bytes, size_t chunkBytes);
  bool (*isBacked)(ScoutDevice *device, ScoutWord field, size_t offset, size_t bytes);
  bool (*back)(ScoutDevice *device, ScoutWord field, size_t offset, size_t bytes);

  // A fetch is a download that waits only for a mark, and holds up no kernel. Once they are prepared, one
  // other thread may make them. It gives null, or the reason why it failed.
  bool (*prepareFetches)(ScoutDevice *device);
  const char *(*fetch)(ScoutDevice *device, ScoutMark *after, void *to, ScoutWord from, size_t bytes);

  // ---- Only if it is asynchronous.

  // A mark stands after all the work given so far. Forget any that is not null, even after a failure.
  bool (*mark)(ScoutDevice *device, ScoutMark **mark);
  bool (*awaitMark)(ScoutDevice *device, ScoutMark *mark);
  void (*forgetMark)(ScoutDevice *device, ScoutMark *mark);
  // A stamp is a mark that notes when the device reaches it. Until it has reached both, the time is negative.
  bool (*stamp)(ScoutDevice *device, ScoutMark **stamp);
  bool (*secondsBetween)(ScoutDevice *device, ScoutMark *first, ScoutMark *second, double *seconds);

  // A future names a result that is still on the device. On other devices it is the value itself. The first
  // gives the futures of a kernel that runs over no cell.
  bool (*identityFutures)(ScoutDevice *device, const ScoutKernel *kernel, ScoutWord *futures);
  bool (*awaitFuture)(ScoutDevice *device, ScoutWord future, ScoutWord *value);

  // ---- Optional.

  // Faster than the kernels of library/sort.scout, in so many launches.
  bool (*sortRound)(ScoutDevice *device, const ScoutSortRound *round);
  int sortLaunches;
  // The rows that a tile takes along the last axis by default. Tuning tries other numbers near it.
  int64_t (*bandRows)(const ScoutSweep *sweep, const ScoutLoadedSchedule *loaded, const int64_t cells[3]);
};

// Calls an operation of a device.
#define SCOUT_CALL(device, operation, ...) (device)->backEnd->operation(device, ##__VA_ARGS__)

// Opens the host and the device that SCOUT_DEVICE and SCOUT_THREADS ask for. Null or empty is the default.
ScoutStatus scout_devices_open(ScoutContext *context, const char *device, const char *threads);
void scout_devices_close(ScoutContext *context);

// Its kernels and its Fourier transforms: all that a device may run.
static inline int64_t scout_count_device_work(const ScoutProgram *program) {
  return program->kernelCount + program->transformCount;
}

// What a step is expected to take on a GPU, where so many share a launch.
double scout_expected_seconds(const ScoutDevice *device, ScoutDemand demand, const int64_t cells[3],
                              int64_t steps);

// How many GPUs the machine has, of the kind that this value of SCOUT_DEVICE asks for.
int scout_count_gpus(const char *setting);

// The CUDA device in whose memory a caller's array lies, or -1.
int scout_gpu_holding(ScoutWord address);
