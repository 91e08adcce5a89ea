// The OpenCL back end's state, and what its files share. Functions that take a ScoutDevice are the operations
// of that name in devices/device.h.
#pragma once

#include "api.h"
#include "devices/gpu/gpu.h"
#include <pthread.h>
#include <signal.h>

// As src/opencl/prelude.cl numbers them.
typedef enum {
  SHUFFLES_IN_MEMORY,
  SHUFFLES_IN_PTX,
  SHUFFLES_IN_WAVEFRONTS,
  SHUFFLES_IN_SUB_GROUPS
} ScoutShuffles;

// A kernel's piece of the program's text, and what has been made of it.
typedef struct {
  const char *name, *text; // the name is not terminated
  size_t nameLength, length;
  int threads, blocks; // as in a KernelDeclaration of src/ptx/platform.ts; 0 blocks for any
  void *program, *kernel;
  bool ownsProgram;
  int64_t knownChanges; // of the allocations, when it was last told of them
} ScoutClKernel;

typedef struct {
  ScoutWord address;
  size_t bytes;
  void *buffer; // null for shared virtual memory
} ScoutClBlock;

typedef struct {
  ScoutGpu gpu;
  void *id, *context, *queue, *fetchQueue;
  bool isCpu, isNvidias;
  ScoutShuffles shuffles;
  int localBytes;
  char options[192];   // for its compiler
  size_t commonLength; // of the text before the first kernel
  ScoutClKernel *kernels;
  int kernelCount;
  void *copyBox;
  struct {
    pthread_mutex_t lock; // against the thread that fetches
    ScoutClBlock *blocks;
    size_t count, room;
    int64_t changes;
    size_t usedBytes, mostBytes, largestBytes;
  } allocations;
  char fetchError[64];
} ScoutClGpu;

// ---- devices.c

enum { SCOUT_MOST_CL_DEVICES = 64, SCOUT_CL_TEXT_BYTES = 128 };

typedef struct {
  int count, gpuCount; // the GPUs come first
  void *ids[SCOUT_MOST_CL_DEVICES];
} ScoutClDevices;

// Gives null, or the reason why there are none.
const char *scout_cl_list_devices(ScoutClDevices *devices);
void scout_cl_name_device(void *id, char name[SCOUT_CL_TEXT_BYTES]);
void scout_cl_describe_driver(void *id, char version[SCOUT_CL_TEXT_BYTES]);
// Fills in what the device can do, or refuses it.
bool scout_cl_take_device(ScoutClGpu *cl, void *id);

// False, with the reason kept, unless the driver's answer is CL_SUCCESS. `doing` follows "could not".
bool scout_cl_ok(ScoutClGpu *cl, int answer, const char *doing);

// ---- kernels.c and self_test.c

extern const ScoutGpuDriver scoutClDriver;
bool scout_cl_cut_text(ScoutClGpu *cl, const char *text);
ScoutClKernel *scout_cl_kernel_named(const ScoutClGpu *cl, const char *name);
void scout_cl_free_kernels(ScoutClGpu *cl);

#define SCOUT_SELF_TEST "self_test"
bool scout_cl_test_driver(ScoutClGpu *cl);

// ---- signals.c

enum { SCOUT_CL_SIGNALS = 9 };

typedef struct {
  struct sigaction of[SCOUT_CL_SIGNALS];
} ScoutClHandlers;

void scout_cl_note_handlers(ScoutClHandlers *handlers);
void scout_cl_restore_handlers(const ScoutClHandlers *handlers);

// ---- buffers.c, whose answers are the driver's

int scout_cl_create_buffer(ScoutClGpu *cl, void *addressOf, ScoutClBlock *block);
int scout_cl_fill_buffer(ScoutClGpu *cl, ScoutWord address, const void *pattern, size_t unit, size_t bytes);
int scout_cl_copy_buffers(ScoutClGpu *cl, void *queue, bool waits, ScoutWord to, ScoutWord from,
                          size_t bytes);

// ---- memory.c

ScoutWord scout_cl_allocate(ScoutGpu *gpu, size_t bytes);
void scout_cl_free(ScoutDevice *device, ScoutWord address);
size_t scout_cl_free_bytes(ScoutDevice *device);
bool scout_cl_zero(ScoutDevice *device, ScoutWord address, size_t bytes);
ScoutCopy scout_cl_copy, scout_cl_transfer;
bool scout_cl_copy_box(ScoutDevice *device, ScoutWord to, ScoutWord from, const int64_t size[3],
                       int64_t pitch, int64_t slice);
bool scout_cl_prepare_fetches(ScoutDevice *device);
const char *scout_cl_fetch(ScoutDevice *device, ScoutMark *after, void *to, ScoutWord from, size_t bytes);
