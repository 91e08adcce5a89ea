// Allocating, filling and copying a GPU's memory.
#include "cuda.h"

ScoutWord scout_cuda_allocate(ScoutGpu *gpu, size_t bytes) {
  uint64_t address = 0;
  return scout_cuda_ok(&gpu->device, scoutCuda.allocate(&address, bytes), "allocate memory") ? address : 0;
}

size_t scout_cuda_free_bytes(ScoutDevice *device) {
  (void)device;
  size_t unused, total;
  return scoutCuda.memoryInfo(&unused, &total) == CUDA_OK ? unused : 0;
}

bool scout_cuda_zero(ScoutDevice *device, ScoutWord address, size_t bytes) {
  return scout_cuda_ok(device, scoutCuda.fill(address, 0, bytes), "clear memory");
}

bool scout_cuda_upload(ScoutDevice *device, ScoutWord to, ScoutWord from, size_t bytes) {
  return scout_cuda_ok(device, scoutCuda.upload(to, (const void *)from, bytes), "copy to the GPU");
}

bool scout_cuda_download(ScoutDevice *device, ScoutWord to, ScoutWord from, size_t bytes) {
  return scout_cuda_ok(device, scoutCuda.download((void *)to, from, bytes), "copy from the GPU");
}

bool scout_cuda_copy(ScoutDevice *device, ScoutWord to, ScoutWord from, size_t bytes) {
  return scout_cuda_ok(device, scoutCuda.copy(to, from, bytes), "copy on the GPU");
}

static bool copy_rows(ScoutDevice *device, ScoutWord to, ScoutWord from, int64_t bytes, int64_t rows,
                      int64_t stride) {
  if (rows > 1 && stride <= INT32_MAX) { // the driver's limit on a pitch
    CudaCopyEnd end = {.memoryType = CUDA_MEMORY_DEVICE, .pitch = (size_t)stride};
    CudaCopy2D copy = {end, end, (size_t)bytes, (size_t)rows};
    copy.from.device = from;
    copy.to.device = to;
    return scout_cuda_ok(device, scoutCuda.copy2D(&copy), "copy on the GPU");
  }
  for (int64_t row = 0; row < rows; row++)
    if (!scout_cuda_copy(device, to + row * stride, from + row * stride, (size_t)bytes)) return false;
  return true;
}

bool scout_cuda_copy_box(ScoutDevice *device, ScoutWord to, ScoutWord from, const int64_t size[3],
                         int64_t pitch, int64_t slice) {
  // One call covers two axes, so the loop is over the shorter of the others.
  bool bySlices = size[2] <= size[1];
  int64_t calls = bySlices ? size[2] : size[1], between = bySlices ? slice : pitch;
  for (int64_t n = 0; n < calls; n++)
    if (!copy_rows(device, to + n * between, from + n * between, size[0], bySlices ? size[1] : size[2],
                   bySlices ? pitch : slice))
      return false;
  return true;
}
