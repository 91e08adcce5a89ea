// Compiles a program's PTX, and starts its kernels.
#include "cuda.h"
#include <string.h>

enum { DEFAULT_SHARED_BYTES = 48 << 10 };

bool scout_cuda_load_module(ScoutCudaGpu *cuda, const char *ptx) {
  ScoutDevice *device = &cuda->gpu.device;
  char log[1024] = "";
  int options[] = {CUDA_JIT_ERROR_LOG, CUDA_JIT_ERROR_LOG_BYTES};
  void *values[] = {log, (void *)(sizeof log - 1)};
  void *module;
  device->code = ptx;
  if (scout_cuda_ok(device, scoutCuda.loadModule(&module, ptx, 2, options, values), "compile the kernels")) {
    cuda->module = module;
    return true;
  }
  for (char *end; (end = strchr(log, '\n'));) *end = ' ';
  if (*log) scout_gpu_add_to_reason(&cuda->gpu, ": %s", log);
  return false;
}

static bool find(ScoutGpu *gpu, const char *name, void **function) {
  void *module = ((ScoutCudaGpu *)gpu)->module;
  return scout_cuda_ok(&gpu->device, scoutCuda.function(function, module, name), "load a kernel");
}

static int allow_shared(void *function, int bytes) {
  return scoutCuda.setFunctionAttribute(function, CUDA_FUNCTION_MAX_DYNAMIC_SHARED_BYTES, bytes);
}

static bool allow_all_shared(ScoutGpu *gpu, void *function) {
  return scout_cuda_ok(&gpu->device, allow_shared(function, gpu->mostSharedBytes),
                       "give a kernel its shared memory");
}

static ScoutGpuFit fit(ScoutGpu *gpu, void *function, int threads, int sharedBytes) {
  (void)gpu;
  ScoutGpuFit found;
  bool fits =
      scoutCuda.functionAttribute(&found.frameBytes, CUDA_FUNCTION_LOCAL_BYTES, function) == CUDA_OK &&
      (sharedBytes <= DEFAULT_SHARED_BYTES || allow_shared(function, sharedBytes) == CUDA_OK) &&
      scoutCuda.residentBlocks(&found.blocks, function, threads, (size_t)sharedBytes) == CUDA_OK;
  return fits ? found : (ScoutGpuFit){0, 0};
}

static bool start(ScoutGpu *gpu, void *function, ScoutGpuShape shape, void *words, int64_t wordCount) {
  (void)wordCount;
  int answer = scoutCuda.launch(function, (unsigned)shape.grid[0], (unsigned)shape.grid[1],
                                (unsigned)shape.grid[2], (unsigned)shape.block[0], (unsigned)shape.block[1],
                                1, (unsigned)shape.sharedBytes, NULL, &words, NULL);
  return scout_cuda_ok(&gpu->device, answer, "launch a kernel");
}

const ScoutGpuDriver scoutCudaDriver = {scout_cuda_allocate, find, allow_all_shared, fit, start};
