// Lists the back ends, and chooses among them.
#include "device.h"
#include "core/context.h"
#include "core/error.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const ScoutBackEnd scoutCpuBackEnd, scoutCudaBackEnd, scoutOpenClBackEnd;

// SCOUT_DEVICE names one of these. `auto` tries only the first.
static const ScoutBackEnd *const GPUS[] = {&scoutCudaBackEnd, &scoutOpenClBackEnd, NULL};

enum { MOST_THREADS = 4096 };

// -1 unless it is a few digits and nothing else.
static int parse_count(const char *text) {
  size_t digits = strspn(text, "0123456789");
  if (digits == 0 || digits > 9 || text[digits]) return -1;
  return (int)strtol(text, NULL, 10);
}

static ScoutDevice *open_with(const ScoutBackEnd *backEnd, ScoutDeviceRequest request) {
  ScoutDevice *device = backEnd->open(&request);
  if (device) device->backEnd = backEnd;
  return device;
}

static ScoutStatus open_cpu(ScoutContext *context, const char *setting) {
  int threads = 0;
  if (setting && *setting) {
    threads = parse_count(setting);
    if (threads < 1 || threads > MOST_THREADS)
      return scout_bad_usage(context, "SCOUT_THREADS is `%s`, but must be a whole number from 1 to %d",
                             setting, MOST_THREADS);
  }
  context->device = context->host = open_with(&scoutCpuBackEnd, (ScoutDeviceRequest){.threads = threads});
  return context->host ? SCOUT_OK : scout_out_of_memory(context);
}

// `demand` is the setting that forbids falling back to the CPU, or null.
static ScoutStatus open_gpu(ScoutContext *context, const ScoutBackEnd *backEnd, int ordinal,
                            const char *demand) {
  ScoutDevice *gpu = open_with(backEnd, (ScoutDeviceRequest){context->program, ordinal, 0});
  if (!gpu) return scout_out_of_memory(context);
  if (gpu->state == SCOUT_DEVICE_READY) {
    context->device = gpu;
    context->kernelSide = gpu->backEnd->hasOwnMemory ? SCOUT_DEVICE : SCOUT_HOST;
    return SCOUT_OK;
  }
  ScoutStatus status = SCOUT_OK;
  const char *reason = gpu->error, *wanted = backEnd == *GPUS ? "GPU" : "OpenCL device";
  if (demand && context->inLibrary)
    status = scout_fail(context, NULL, "there is no usable %s: %s", wanted, reason);
  else if (demand)
    status = scout_fail(context, NULL, "SCOUT_DEVICE is `%s`, but there is no usable %s: %s", demand, wanted,
                        reason);
  else if (gpu->state == SCOUT_DEVICE_UNUSABLE && !context->inLibrary)
    fprintf(stderr, "note: running on the CPU, since the GPU cannot be used: %.*s\n",
            (int)strcspn(reason, "\n"), reason);
  SCOUT_CALL(gpu, close);
  return status;
}

static bool is_auto(const char *setting) { return !setting || !*setting || strcmp(setting, "auto") == 0; }

// What stands before any colon, or null if that is no GPU's back end.
static const ScoutBackEnd *gpu_named(const char *setting) {
  if (is_auto(setting)) return *GPUS;
  const ScoutBackEnd *const *each = GPUS;
  size_t length = strcspn(setting, ":");
  while (*each && !(strlen((*each)->name) == length && strncmp(setting, (*each)->name, length) == 0)) each++;
  return *each;
}

static ScoutStatus choose(ScoutContext *context, const char *setting) {
  int usual = context->ranks ? context->ranks->gpuOrdinal : 0;
  const ScoutBackEnd *backEnd = gpu_named(setting);
  if (is_auto(setting))
    return scout_count_device_work(context->program) > 0 ? open_gpu(context, backEnd, usual, NULL) : SCOUT_OK;
  if (strcmp(setting, "cpu") == 0) return SCOUT_OK;
  const char *colon = strchr(setting, ':');
  int ordinal = colon ? parse_count(colon + 1) : usual;
  if (backEnd && ordinal >= 0) return open_gpu(context, backEnd, ordinal, setting);
  return scout_bad_usage(
      context, "SCOUT_DEVICE is `%s`, but must be `auto`, `cpu`, `gpu`, `gpu:N`, `opencl` or `opencl:N`",
      setting);
}

ScoutStatus scout_devices_open(ScoutContext *context, const char *device, const char *threads) {
  SCOUT_TRY(open_cpu(context, threads));
  SCOUT_TRY(choose(context, device));
  SCOUT_TRY(scout_report_open(context));
  return scout_sweeps_open(context);
}

void scout_devices_close(ScoutContext *context) {
  if (context->device != context->host) SCOUT_CALL(context->device, close);
  if (context->host) SCOUT_CALL(context->host, close);
}

int scout_count_gpus(const char *setting) {
  const ScoutBackEnd *backEnd = gpu_named(setting);
  return backEnd ? backEnd->count() : 0;
}

// Computing and moving overlap, but never perfectly. src/ptx/stream/cost.ts prunes by the same rule.
double scout_expected_seconds(const ScoutDevice *device, ScoutDemand demand, const int64_t cells[3],
                              int64_t steps) {
  static const double USABLE_BANDWIDTH = 0.85;
  ScoutRates rates = device->rates;
  double compute = demand.instructions / rates.instructions + demand.doubles / rates.doubles;
  double memory = demand.bytes / (USABLE_BANDWIDTH * rates.bytes);
  double perCell = sqrt(sqrt(compute * compute * compute * compute + memory * memory * memory * memory));
  return perCell * (double)cells[0] * (double)cells[1] * (double)cells[2] +
         rates.launchSeconds / (double)steps;
}
