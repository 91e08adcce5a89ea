// The CUDA back end's state, and what its files share. Functions that take a ScoutDevice are the operations
// of that name in devices/device.h.
#pragma once

#include "devices/gpu/gpu.h"
#include "driver.h"
#include <sys/queue.h>

typedef struct {
  ScoutGpu gpu;
  int handle;
  void *context, *module;
  void *callerContext;         // the thread's current one before ours
  void *fetchStream, *staging; // null until the first fetch
  LIST_HEAD(, ScoutSparseField) sparseFields;
} ScoutCudaGpu;

// False, with the reason kept, unless the driver's answer is CUDA_OK. `doing` follows "could not".
bool scout_cuda_ok(ScoutDevice *device, int answer, const char *doing);

// ---- kernels.c

extern const ScoutGpuDriver scoutCudaDriver;
bool scout_cuda_load_module(ScoutCudaGpu *cuda, const char *ptx);

// ---- memory.c, sparse.c and fetch.c

ScoutWord scout_cuda_allocate(ScoutGpu *gpu, size_t bytes);
void scout_cuda_free(ScoutDevice *device, ScoutWord address);
size_t scout_cuda_free_bytes(ScoutDevice *device);
bool scout_cuda_zero(ScoutDevice *device, ScoutWord address, size_t bytes);
ScoutCopy scout_cuda_upload, scout_cuda_download, scout_cuda_copy;
bool scout_cuda_copy_box(ScoutDevice *device, ScoutWord to, ScoutWord from, const int64_t size[3],
                         int64_t pitch, int64_t slice);
ScoutWord scout_cuda_allocate_sparse(ScoutDevice *device, size_t bytes, size_t chunkBytes);
bool scout_cuda_is_backed(ScoutDevice *device, ScoutWord field, size_t offset, size_t bytes);
bool scout_cuda_back(ScoutDevice *device, ScoutWord field, size_t offset, size_t bytes);
bool scout_cuda_prepare_fetches(ScoutDevice *device);
const char *scout_cuda_fetch(ScoutDevice *device, ScoutMark *after, void *to, ScoutWord from, size_t bytes);
