// Finds the machine's OpenCL devices, and what each can do.
#include "opencl.h"
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LOADER "libOpenCL.so.1"

OpenClApi scoutCl;

enum { MOST_THREADS = 1024, OTHER_ARGUMENT_BYTES = 32 };
enum { NVIDIAS_LOCAL_BYTES = 64 }; // which that driver keeps for itself

bool scout_cl_ok(ScoutClGpu *cl, int answer, const char *doing) {
  if (answer == CL_SUCCESS) return true;
  bool lacksMemory = answer <= CL_MEM_OBJECT_ALLOCATION_FAILURE && answer >= CL_OUT_OF_HOST_MEMORY;
  return scout_gpu_refuse(&cl->gpu, "the OpenCL driver could not %s: %serror %d", doing,
                          lacksMemory ? "it is out of memory or other resources, " : "", answer);
}

static bool find_functions(void *library) {
#define FIND(result, member, symbol, ...)                                                                    \
  if (!(*(void **)&scoutCl.member = dlsym(library, symbol))) return false;
  SCOUT_OPENCL_FUNCTIONS(FIND)
  return true;
}

static void add_devices(ScoutClDevices *devices, uint64_t types) {
  void *platforms[SCOUT_MOST_CL_DEVICES];
  unsigned count, found;
  if (scoutCl.platforms(SCOUT_MOST_CL_DEVICES, platforms, &count) != CL_SUCCESS) return;
  for (unsigned n = 0; n < count && n < SCOUT_MOST_CL_DEVICES; n++) {
    unsigned room = (unsigned)(SCOUT_MOST_CL_DEVICES - devices->count);
    if (scoutCl.devices(platforms[n], types, room, devices->ids + devices->count, &found) == CL_SUCCESS)
      devices->count += (int)scout_least(found, room);
  }
}

const char *scout_cl_list_devices(ScoutClDevices *devices) {
  *devices = (ScoutClDevices){0};
  void *library = dlopen(LOADER, RTLD_NOW); // never closed: drivers have threads of their own
  if (!library) return "no OpenCL loader was found (" LOADER ")";
  if (!find_functions(library)) return "the OpenCL loader (" LOADER ") is older than OpenCL 2.0";
  add_devices(devices, CL_DEVICE_TYPE_GPU);
  devices->gpuCount = devices->count;
  add_devices(devices, CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_ACCELERATOR);
  return devices->count > 0 ? NULL : "the OpenCL loader finds no driver that has a device";
}

// Of any width. 0 if the device does not know the question.
static uint64_t number(void *id, unsigned question) {
  uint64_t answer = 0;
  return scoutCl.deviceInfo(id, question, sizeof answer, &answer, NULL) == CL_SUCCESS ? answer : 0;
}

// Empty if it does not fit.
static const char *text(void *id, unsigned question, char *answer, size_t bytes) {
  if (scoutCl.deviceInfo(id, question, bytes, answer, NULL) != CL_SUCCESS) *answer = '\0';
  return answer;
}

void scout_cl_name_device(void *id, char name[SCOUT_CL_TEXT_BYTES]) {
  char whole[1024];
  snprintf(name, SCOUT_CL_TEXT_BYTES, "%.*s", SCOUT_CL_TEXT_BYTES - 1,
           text(id, CL_DEVICE_NAME, whole, sizeof whole));
  for (size_t end = strlen(name); end > 0 && name[end - 1] == ' ';) name[--end] = '\0';
}

void scout_cl_describe_driver(void *id, char version[SCOUT_CL_TEXT_BYTES]) {
  char platform[256] = "", release[256];
  scoutCl.platformInfo((void *)number(id, CL_DEVICE_PLATFORM), CL_PLATFORM_NAME, sizeof platform, platform,
                       NULL);
  snprintf(version, SCOUT_CL_TEXT_BYTES, "%.60s %.60s", platform,
           text(id, CL_DRIVER_VERSION, release, sizeof release));
}

// The first thing that Scout's bits or its kernels need and the device lacks, or null.
static const char *first_lack(void *id, const char *extensions) {
  uint64_t floats = number(id, CL_DEVICE_SINGLE_FP_CONFIG), doubles = number(id, CL_DEVICE_DOUBLE_FP_CONFIG);
  // Intel's driver for CPUs has these two without claiming them. The self-test decides.
  if (number(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU)
    floats |= CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT | CL_FP_FMA;
  uint64_t both = floats & doubles;
  if (!doubles) return "`double`";
  if (!(both & CL_FP_DENORM)) return "subnormal numbers";
  if (!(both & CL_FP_INF_NAN)) return "infinities and NaNs";
  if (!(both & CL_FP_ROUND_TO_NEAREST)) return "rounding to the nearest number";
  if (!(floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT)) return "correctly rounded division and square roots";
  if (!(both & CL_FP_FMA)) return "fused multiply-adds (fma)";
  if (number(id, CL_DEVICE_ADDRESS_BITS) != 64) return "64-bit addresses";
  if (!strstr(extensions, "cl_khr_int64_base_atomics") ||
      !strstr(extensions, "cl_khr_int64_extended_atomics"))
    return "64-bit atomic operations";
  if (!(number(id, CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER))
    return "shared virtual memory";
  return number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE) < SCOUT_BLOCK_THREADS ? "work-groups of 256 threads"
                                                                         : NULL;
}

static bool has_sub_groups_of(void *id, int lanes) {
  size_t sizes[32] = {0};
  scoutCl.deviceInfo(id, CL_DEVICE_SUB_GROUP_SIZES_INTEL, sizeof sizes, sizes, NULL);
  for (size_t n = 0; n < sizeof sizes / sizeof *sizes; n++)
    if (sizes[n] == (size_t)lanes) return true;
  return false;
}

static ScoutShuffles best_shuffles(void *id, const char *extensions, int warp) {
  if (strstr(extensions, "cl_nv_device_attribute_query") && warp == 32 &&
      number(id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >= 7)
    return SHUFFLES_IN_PTX;
  if (strstr(extensions, "cl_amd_device_attribute_query") &&
      (int)number(id, CL_DEVICE_WAVEFRONT_WIDTH_AMD) >= warp)
    return SHUFFLES_IN_WAVEFRONTS;
  return strstr(extensions, "cl_intel_subgroups") && has_sub_groups_of(id, warp) ? SHUFFLES_IN_SUB_GROUPS
                                                                                 : SHUFFLES_IN_MEMORY;
}

static bool choose_shuffles(ScoutClGpu *cl, const char *extensions) {
  const char *setting = getenv("SCOUT_SHUFFLES");
  bool isForced = setting && strcmp(setting, "memory") == 0;
  if (setting && *setting && !isForced && strcmp(setting, "auto") != 0)
    return scout_gpu_refuse(&cl->gpu, "SCOUT_SHUFFLES is `%s`, but must be `auto` or `memory`", setting);
  cl->shuffles = isForced ? SHUFFLES_IN_MEMORY : best_shuffles(cl->id, extensions, cl->gpu.warp);
  return true;
}

// OpenCL does not tell a device's bandwidth or its rate of doubles. These are the proportions of a GPU for
// data centres, and tuning corrects the choices that they mislead.
static ScoutRates guess_rates(const ScoutClGpu *cl) {
  double cycles = 1e6 * (double)scout_most((int64_t)number(cl->id, CL_DEVICE_MAX_CLOCK_FREQUENCY), 100) *
                  cl->gpu.multiprocessors;
  return (ScoutRates){.bytes = 16 * cycles,
                      .instructions = 128 * cycles,
                      .doubles = 64 * cycles,
                      .launchSeconds = 5e-6,
                      .areGuessed = true};
}

bool scout_cl_take_device(ScoutClGpu *cl, void *id) {
  ScoutGpu *gpu = &cl->gpu;
  char extensions[16384], version[256];
  cl->id = id;
  scout_cl_name_device(id, gpu->device.description);
  const char *lack = first_lack(id, text(id, CL_DEVICE_EXTENSIONS, extensions, sizeof extensions));
  if (lack) return scout_gpu_refuse(gpu, "%s lacks %s, which Scout needs", gpu->device.description, lack);
  cl->isNvidias = strstr(extensions, "cl_nv_device_attribute_query");
  if (!choose_shuffles(cl, extensions)) return false;
  cl->isCpu = number(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU;
  cl->localBytes = (int)scout_least((int64_t)number(id, CL_DEVICE_LOCAL_MEM_SIZE), 256 << 10);
  cl->allocations.mostBytes = number(id, CL_DEVICE_GLOBAL_MEM_SIZE);
  cl->allocations.largestBytes = number(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  gpu->multiprocessors = (int)scout_most((int64_t)number(id, CL_DEVICE_MAX_COMPUTE_UNITS), 1);
  gpu->mostThreads = (int)scout_least((int64_t)number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE), MOST_THREADS);
  gpu->mostSharedBytes = cl->localBytes - (cl->isNvidias ? NVIDIAS_LOCAL_BYTES : 0);
  gpu->mostWords = (int)scout_least(
      ((int64_t)number(id, CL_DEVICE_MAX_PARAMETER_SIZE) - OTHER_ARGUMENT_BYTES) / 8, SCOUT_MAX_WORDS);
  gpu->device.rates = guess_rates(cl);
  bool isThird =
      strncmp(text(id, CL_DEVICE_VERSION, version, sizeof version), "OpenCL 3", strlen("OpenCL 3")) >= 0;
  bool isAmds = cl->shuffles == SHUFFLES_IN_WAVEFRONTS;
  snprintf(
      cl->options, sizeof cl->options,
      "-cl-std=CL%s -cl-fp32-correctly-rounded-divide-sqrt -w -DSHUFFLES=%d -DMOST_WORDS=%d -DWAVEFRONT=%d",
      isThird ? "3.0" : "2.0", cl->shuffles, gpu->mostWords,
      isAmds ? (int)number(id, CL_DEVICE_WAVEFRONT_WIDTH_AMD) : gpu->warp);
  return true;
}
