// What a GPU holds for a program besides its fields: kernels and working memory.
#include "gpu.h"
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool scout_gpu_refuse(ScoutGpu *gpu, const char *format, ...) {
  va_list values;
  va_start(values, format);
  vsnprintf(gpu->device.error, sizeof gpu->device.error, format, values);
  va_end(values);
  return false;
}

void scout_gpu_add_to_reason(ScoutGpu *gpu, const char *format, ...) {
  size_t used = strlen(gpu->device.error);
  va_list values;
  va_start(values, format);
  vsnprintf(gpu->device.error + used, sizeof gpu->device.error - used, format, values);
  va_end(values);
}

// The driver loads a kernel when it is first asked for it, which should not fall in a timed loop.
bool scout_gpu_load_kernels(ScoutGpu *gpu, const ScoutProgram *program) {
  const ScoutKernel *const *kernels = program->kernels;
  int64_t count = program->kernelCount;
  if (!(gpu->kernels = calloc((size_t)count + 1, sizeof *gpu->kernels)))
    return scout_gpu_refuse(gpu, "out of memory");
  for (int64_t n = 0; n < count; n++) {
    ScoutGpuFunctions *functions = &gpu->kernels[kernels[n]->index];
    const ScoutGpuTiling *tiling = kernels[n]->tiling;
    if (!gpu->driver->find(gpu, kernels[n]->name, &functions->plain)) return false;
    for (int64_t shape = 0; tiling && shape < tiling->shapeCount; shape++)
      if (!gpu->driver->find(gpu, tiling->shapes[shape].name, &functions->tiled[shape])) return false;
    if (!gpu->sumTree && scout_count_sums(kernels[n]->reductionCount, kernels[n]->reductions) > 0 &&
        !gpu->driver->find(gpu, "sum_tree", &gpu->sumTree))
      return false;
  }
  return true;
}

static void free_scratch(ScoutGpu *gpu, ScoutGpuScratch *scratch) {
  if (scratch->address) SCOUT_CALL(&gpu->device, free, scratch->address);
  *scratch = (ScoutGpuScratch){0, 0};
}

ScoutWord scout_gpu_allocate(ScoutDevice *device, size_t bytes) {
  ScoutGpu *gpu = (ScoutGpu *)device;
  ScoutWord address = gpu->driver->allocate(gpu, bytes);
  if (address || !gpu->workspace.address) return address;
  // The next kernel that needs a workspace can make do with a smaller one.
  free_scratch(gpu, &gpu->workspace);
  return gpu->driver->allocate(gpu, bytes);
}

ScoutWord scout_gpu_allocate_field(ScoutDevice *device, size_t bytes, bool *zeroed) {
  *zeroed = false;
  return scout_gpu_allocate(device, bytes);
}

bool scout_gpu_reserve(ScoutGpu *gpu, ScoutGpuScratch *scratch, size_t bytes) {
  enum { LEAST = 1 << 16 };
  if (bytes <= scratch->bytes) return true;
  if (bytes < LEAST) bytes = LEAST;
  free_scratch(gpu, scratch);
  scratch->address = scout_gpu_allocate(&gpu->device, bytes);
  scratch->bytes = scratch->address ? bytes : 0;
  return scratch->address != 0;
}

void scout_gpu_free_resources(ScoutGpu *gpu) {
  free_scratch(gpu, &gpu->arguments);
  free_scratch(gpu, &gpu->results);
  free_scratch(gpu, &gpu->leaves);
  free_scratch(gpu, &gpu->workspace);
  scout_gpu_free_rings(gpu);
  free(gpu->kernels);
}
