// The CUDA back end's table of operations, and those that open, bind, wait for and close a GPU.
#include "cuda.h"
#include <dlfcn.h>
#include <stdlib.h>

#define DRIVER "libcuda.so.1"

CudaDriver scoutCuda;

enum { OLDEST_CAPABILITY = 75 }; // what the PTX is written for
enum { MOST_THREADS = 1024 };

bool scout_cuda_ok(ScoutDevice *device, int answer, const char *doing) {
  if (answer == CUDA_OK) return true;
  const char *text = NULL;
  scoutCuda.errorString(answer, &text);
  return scout_gpu_refuse((ScoutGpu *)device, "the NVIDIA driver could not %s: %s (error %d)", doing,
                          text ? text : "unknown error", answer);
}

// Gives null, or the first symbol that the driver must have and lacks.
static const char *find_functions(void *library) {
#define FIND(member, symbol, ...) *(void **)&scoutCuda.member = dlsym(library, symbol);
#define DEMAND(member, symbol, ...)                                                                          \
  if (!scoutCuda.member) return symbol;
  SCOUT_CUDA_FUNCTIONS(FIND)
  SCOUT_CUDA_MAPPING_FUNCTIONS(FIND)
  SCOUT_CUDA_FUNCTIONS(DEMAND)
  return NULL;
}

static int count(void) {
  void *library = dlopen(DRIVER, RTLD_NOW);
  int gpus = 0;
  bool started = library && !find_functions(library) && scoutCuda.init(0) == CUDA_OK;
  return started && scoutCuda.deviceCount(&gpus) == CUDA_OK ? gpus : 0;
}

// It loads no driver that the process does not use already.
int scout_gpu_holding(ScoutWord address) {
  void *library = dlopen(DRIVER, RTLD_NOW | RTLD_NOLOAD);
  if (!library) return -1;
  int (*attribute)(void *, int, uint64_t);
  *(void **)&attribute = dlsym(library, "cuPointerGetAttribute");
  int type = 0, ordinal = -1;
  bool held = attribute && attribute(&type, CUDA_POINTER_MEMORY_TYPE, address) == CUDA_OK &&
              type == CUDA_MEMORY_DEVICE && attribute(&ordinal, CUDA_POINTER_ORDINAL, address) == CUDA_OK;
  dlclose(library);
  return held ? ordinal : -1;
}

static bool enter(ScoutDevice *device) {
  ScoutCudaGpu *cuda = (ScoutCudaGpu *)device;
  return scout_cuda_ok(device, scoutCuda.currentContext(&cuda->callerContext), "open the GPU") &&
         scout_cuda_ok(device, scoutCuda.setContext(cuda->context), "open the GPU");
}

static void leave(ScoutDevice *device) { scoutCuda.setContext(((ScoutCudaGpu *)device)->callerContext); }

static bool attribute(ScoutCudaGpu *cuda, int which, int *value) {
  return scout_cuda_ok(&cuda->gpu.device, scoutCuda.deviceAttribute(value, which, cuda->handle),
                       "describe the GPU");
}

// A multiprocessor issues 128 lanes' instructions a cycle, and memory moves data on both edges of its clock.
static bool find_rates(ScoutCudaGpu *cuda, int capability) {
  int kilohertz, memoryKilohertz, busBits, floatsPerDouble;
  if (!attribute(cuda, CUDA_DEVICE_KILOHERTZ, &kilohertz) ||
      !attribute(cuda, CUDA_DEVICE_MEMORY_KILOHERTZ, &memoryKilohertz) ||
      !attribute(cuda, CUDA_DEVICE_BUS_BITS, &busBits) ||
      !attribute(cuda, CUDA_DEVICE_FLOATS_PER_DOUBLE, &floatsPerDouble))
    return false;
  double cycles = 1e3 * kilohertz * cuda->gpu.multiprocessors, floatLanes = capability <= 80 ? 64 : 128;
  cuda->gpu.device.rates = (ScoutRates){.bytes = 2e3 * memoryKilohertz * busBits / 8,
                                        .instructions = 128 * cycles,
                                        .doubles = floatLanes * cycles / floatsPerDouble,
                                        .launchSeconds = 2.5e-6};
  return true;
}

static bool take_device(ScoutCudaGpu *cuda, int ordinal) {
  ScoutDevice *device = &cuda->gpu.device;
  int major, minor, warp;
  if (!scout_cuda_ok(device, scoutCuda.device(&cuda->handle, ordinal), "find the GPU") ||
      !scout_cuda_ok(device,
                     scoutCuda.deviceName(device->description, sizeof device->description, cuda->handle),
                     "describe the GPU") ||
      !attribute(cuda, CUDA_DEVICE_MULTIPROCESSORS, &cuda->gpu.multiprocessors) ||
      !attribute(cuda, CUDA_DEVICE_MOST_SHARED_BYTES, &cuda->gpu.mostSharedBytes) ||
      !attribute(cuda, CUDA_DEVICE_WARP, &warp) || !attribute(cuda, CUDA_DEVICE_MAJOR, &major) ||
      !attribute(cuda, CUDA_DEVICE_MINOR, &minor))
    return false;
  if (10 * major + minor < OLDEST_CAPABILITY)
    return scout_gpu_refuse((ScoutGpu *)device,
                            "%s has compute capability %d.%d, and Scout needs 7.5 or later",
                            device->description, major, minor);
  if (warp != cuda->gpu.warp)
    return scout_gpu_refuse(&cuda->gpu,
                            "%s has warps of %d lanes, but the program was compiled with --warp=%d",
                            device->description, warp, cuda->gpu.warp);
  if (!find_rates(cuda, 10 * major + minor)) return false;
  void *context; // the primary one, which other libraries in the process share
  if (!scout_cuda_ok(device, scoutCuda.retainContext(&context, cuda->handle), "open the GPU")) return false;
  cuda->context = context;
  return enter(device);
}

static ScoutDeviceState start(ScoutCudaGpu *cuda, int ordinal, const ScoutProgram *program) {
  void *library = dlopen(DRIVER, RTLD_NOW); // never closed: the driver has threads of its own
  if (!library) {
    scout_gpu_refuse(&cuda->gpu, "no NVIDIA driver was found (" DRIVER ")");
    return SCOUT_DEVICE_ABSENT;
  }
  const char *missing = find_functions(library);
  if (missing) {
    scout_gpu_refuse(&cuda->gpu, "the NVIDIA driver is too old: it has no %s", missing);
    return SCOUT_DEVICE_UNUSABLE;
  }
  int answer = scoutCuda.init(0), count = 0;
  if (!scout_cuda_ok(&cuda->gpu.device, answer, "start"))
    return answer == CUDA_NO_DEVICE || answer == CUDA_STUB_LIBRARY ? SCOUT_DEVICE_ABSENT
                                                                   : SCOUT_DEVICE_UNUSABLE;
  if (!scout_cuda_ok(&cuda->gpu.device, scoutCuda.deviceCount(&count), "count the GPUs"))
    return SCOUT_DEVICE_UNUSABLE;
  if (ordinal >= count) {
    scout_gpu_refuse(&cuda->gpu, "there is no GPU number %d: the NVIDIA driver sees %d, numbered from 0",
                     ordinal, count);
    return SCOUT_DEVICE_ABSENT;
  }
  bool ready = take_device(cuda, ordinal) && scout_cuda_load_module(cuda, program->ptx) &&
               scout_gpu_load_kernels(&cuda->gpu, program);
  return ready ? SCOUT_DEVICE_READY : SCOUT_DEVICE_UNUSABLE;
}

static ScoutDevice *open_gpu(const ScoutDeviceRequest *request) {
  ScoutCudaGpu *cuda = calloc(1, sizeof *cuda);
  if (!cuda) return NULL;
  cuda->gpu = (ScoutGpu){.driver = &scoutCudaDriver,
                         .warp = (int)request->program->warp,
                         .mostThreads = MOST_THREADS,
                         .mostWords = SCOUT_MAX_WORDS};
  cuda->gpu.device.state = start(cuda, request->ordinal, request->program);
  return (ScoutDevice *)cuda;
}

// Answers are ignored: at exit the driver may be gone already.
static void close_gpu(ScoutDevice *device) {
  ScoutCudaGpu *cuda = (ScoutCudaGpu *)device;
  scout_gpu_free_resources(&cuda->gpu);
  if (cuda->fetchStream) scoutCuda.destroyStream(cuda->fetchStream);
  if (cuda->staging) scoutCuda.freePinned(cuda->staging);
  if (cuda->module) scoutCuda.unloadModule(cuda->module);
  if (cuda->context) leave(device);
  if (cuda->context) scoutCuda.releaseContext(cuda->handle);
  free(cuda);
}

static bool wait_for_gpu(ScoutDevice *device) {
  return scout_cuda_ok(device, scoutCuda.synchronize(), "run a kernel");
}

static bool record_event(ScoutDevice *device, ScoutMark **event, unsigned flags) {
  return scout_cuda_ok(device, scoutCuda.createEvent((void **)event, flags), "make an event") &&
         scout_cuda_ok(device, scoutCuda.recordEvent(*event, NULL), "run a kernel");
}

static bool mark(ScoutDevice *device, ScoutMark **mark) {
  return record_event(device, mark, CUDA_EVENT_BLOCKING | CUDA_EVENT_UNTIMED);
}

static bool stamp(ScoutDevice *device, ScoutMark **stamp) { return record_event(device, stamp, 0); }

static bool seconds_between(ScoutDevice *device, ScoutMark *first, ScoutMark *second, double *seconds) {
  float milliseconds = 0;
  int answer = scoutCuda.eventMilliseconds(&milliseconds, first, second);
  *seconds = answer == CUDA_OK ? 1e-3 * milliseconds : -1;
  return answer == CUDA_NOT_READY || scout_cuda_ok(device, answer, "run a kernel");
}

static bool await_mark(ScoutDevice *device, ScoutMark *mark) {
  return scout_cuda_ok(device, scoutCuda.awaitEvent(mark), "run a kernel");
}

static void forget_mark(ScoutDevice *device, ScoutMark *mark) {
  (void)device;
  scoutCuda.destroyEvent(mark);
}

const ScoutBackEnd scoutCudaBackEnd = {
    .name = "gpu",
    SCOUT_GPU_OPERATIONS,
    .hasCudaAddresses = true,
    .open = open_gpu,
    .close = close_gpu,
    .wait = wait_for_gpu,
    .free = scout_cuda_free,
    .zero = scout_cuda_zero,
    .copy = scout_cuda_copy,
    .copyBox = scout_cuda_copy_box,
    .freeBytes = scout_cuda_free_bytes,
    .upload = scout_cuda_upload,
    .download = scout_cuda_download,
    .count = count,
    .enter = enter,
    .leave = leave,
    .allocateSparse = scout_cuda_allocate_sparse,
    .isBacked = scout_cuda_is_backed,
    .back = scout_cuda_back,
    .prepareFetches = scout_cuda_prepare_fetches,
    .fetch = scout_cuda_fetch,
    .mark = mark,
    .awaitMark = await_mark,
    .forgetMark = forget_mark,
    .stamp = stamp,
    .secondsBetween = seconds_between,
};
