// The driver's calls about modules and their kernels. PTX only names the host build that is loaded for it.
#include "device.h"
#include "kernels.h"
#include "launches.h"
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_DRIVER_WITH_PTX_7 = 11000 };

typedef struct {
  void *library;
  size_t count;
  Function functions[];
} Module;

// Named by the text's length and FNV-1a hash, as in ../build.ts.
static void *open_host_build(const char *ptx) {
  uint32_t hash = 2166136261u;
  for (const char *c = ptx; *c; c++) hash = (hash ^ (uint8_t)*c) * 16777619u;
  const char *folder = getenv("SCOUT_SIM_MODULES");
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/%zu-%u.so", folder ? folder : ".", strlen(ptx), hash);
  return dlopen(path, RTLD_NOW);
}

static Status refuse(Status status, const char *why, unsigned count, const int *options, void **values) {
  enum { ERROR_LOG = 5, ERROR_LOG_BYTES = 6 };
  char *log = NULL;
  size_t size = 0;
  for (unsigned n = 0; n < count; n++) {
    if (options[n] == ERROR_LOG) log = values[n];
    if (options[n] == ERROR_LOG_BYTES) size = (unsigned)(uintptr_t)values[n];
  }
  if (log) snprintf(log, size, "%s", why);
  return status;
}

Status cuModuleLoadDataEx(Module **loaded, const char *ptx, unsigned count, int *options, void **values) {
  TRY(check_context());
  if (driver_version() < FIRST_DRIVER_WITH_PTX_7)
    return refuse(UNSUPPORTED_PTX_VERSION, "this driver knows no .version 7.0", count, options, values);
  if (setting("SCOUT_SIM_REFUSE_PTX", 0))
    return refuse(INVALID_PTX, "line 1: refused on request\nassembly stopped", count, options, values);
  void *library = open_host_build(ptx);
  if (!library) return refuse(FILE_NOT_FOUND, "compile with test/simulator/scoutc", count, options, values);

  const Kernel *kernels = dlsym(library, "simulated_kernels");
  Place *place = dlsym(library, "simulated_place");
  size_t kernelCount = 0;
  while (kernels[kernelCount].name) kernelCount++;
  Module *module = malloc(sizeof(Module) + kernelCount * sizeof(Function));
  if (!module) return OUT_OF_MEMORY;
  *module = (Module){library, kernelCount};
  for (size_t n = 0; n < kernelCount; n++)
    module->functions[n] = (Function){&kernels[n], place, DEFAULT_SHARED_BYTES};
  *loaded = module;
  return SUCCESS;
}

Status cuModuleUnload(Module *module) {
  TRY(finish_launches());
  dlclose(module->library);
  free(module);
  return SUCCESS;
}

Status cuModuleGetFunction(Function **function, Module *module, const char *name) {
  TRY(check_context());
  for (size_t n = 0; n < module->count; n++) {
    if (strcmp(module->functions[n].kernel->name, name) != 0) continue;
    *function = &module->functions[n];
    return SUCCESS;
  }
  return NOT_FOUND;
}

enum { MOST_THREADS = 0, STATIC_SHARED_BYTES = 1, LOCAL_BYTES = 3, REGISTERS = 4, SHARED_LIMIT = 8 };

Status cuFuncGetAttribute(int *value, int attribute, Function *function) {
  TRY(check_context());
  const char *spilling = getenv("SCOUT_SIM_SPILLS");
  int frame = (int)setting("SCOUT_SIM_FRAME", 4096);
  switch (attribute) {
  case MOST_THREADS: *value = (int)function->kernel->threads; break;
  case STATIC_SHARED_BYTES: *value = 0; break;
  case LOCAL_BYTES: *value = spilling && strstr(function->kernel->name, spilling) ? frame : 0; break;
  case REGISTERS: *value = 32; break;
  case SHARED_LIMIT: *value = (int)function->sharedLimit; break;
  default: return INVALID_VALUE;
  }
  return SUCCESS;
}

Status cuFuncSetAttribute(Function *function, int attribute, int value) {
  TRY(check_context());
  if (attribute != SHARED_LIMIT || value < 0 || (uint32_t)value > max_shared_bytes()) return INVALID_VALUE;
  function->sharedLimit = (uint32_t)value;
  return SUCCESS;
}

// Takes a kernel to use all the registers that its declaration allows.
Status cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, Function *function, int threads, size_t shared) {
  TRY(check_context());
  if (threads <= 0) return INVALID_VALUE;
  const Kernel *kernel = function->kernel;
  size_t room = kernel->threads * (kernel->residentBlocks ? kernel->residentBlocks : 1);
  size_t most = (room < MULTIPROCESSOR_THREADS ? room : MULTIPROCESSOR_THREADS) / (size_t)threads;
  if (shared > 0 && max_shared_bytes() / shared < most) most = max_shared_bytes() / shared;
  *blocks = (uint32_t)threads > kernel->threads || shared > function->sharedLimit ? 0 : (int)most;
  return SUCCESS;
}
