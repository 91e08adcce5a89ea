// The driver's calls about itself, its devices and their context.
#include "device.h"
#include "launches.h"
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static bool initialized;
static int contextUsers;
static Status fault;
static _Thread_local void *currentContext;

int64_t setting(const char *name, int64_t otherwise) {
  const char *text = getenv(name);
  return text && *text ? strtoll(text, NULL, 10) : otherwise;
}

int driver_version(void) { return (int)setting("SCOUT_SIM_DRIVER_VERSION", 12040); }

uint32_t warp_width(void) { return setting("SCOUT_SIM_WARP", 32) == WIDEST_WARP ? WIDEST_WARP : 32; }

// As on an H100, or on AMD's GPUs.
uint32_t max_shared_bytes(void) { return (warp_width() == WIDEST_WARP ? 64 : 227) * 1024; }

static int device_count(void) { return (int)setting("SCOUT_SIM_DEVICES", 1); }

Status check_context(void) {
  if (!initialized) return NOT_INITIALIZED;
  return currentContext && contextUsers > 0 ? fault : INVALID_CONTEXT;
}

void spoil_context(Status status) { fault = status; }

static Status check_device(int device) {
  if (!initialized) return NOT_INITIALIZED;
  return device >= 0 && device < device_count() ? SUCCESS : INVALID_DEVICE;
}

Status cuInit(unsigned flags) {
  if (flags != 0) return INVALID_VALUE;
  TRY((Status)setting("SCOUT_SIM_INIT_STATUS", device_count() > 0 ? SUCCESS : NO_DEVICE));
  initialized = true;
  return SUCCESS;
}

Status cuDriverGetVersion(int *version) {
  *version = driver_version();
  return SUCCESS;
}

static const char *describe(Status status) {
  switch (status) {
  case SUCCESS: return "no error";
  case INVALID_VALUE: return "invalid argument";
  case OUT_OF_MEMORY: return "out of memory";
  case NOT_INITIALIZED: return "the driver is not initialized";
  case STUB_LIBRARY: return "the driver is a stub";
  case NO_DEVICE: return "no device";
  case INVALID_DEVICE: return "invalid device ordinal";
  case INVALID_CONTEXT: return "invalid context";
  case NOT_READY: return "the work is not done yet";
  case INVALID_PTX: return "the PTX does not compile";
  case UNSUPPORTED_PTX_VERSION: return "unsupported PTX version";
  case FILE_NOT_FOUND: return "file not found";
  case NOT_FOUND: return "symbol not found";
  case ILLEGAL_ADDRESS: return "illegal memory access";
  case MISALIGNED_ADDRESS: return "misaligned address";
  case LAUNCH_FAILED: return "launch failure";
  case SYSTEM_DRIVER_MISMATCH: return "the driver does not match the kernel module";
  }
  return NULL;
}

Status cuGetErrorString(Status status, const char **text) {
  *text = describe(status);
  return *text ? SUCCESS : INVALID_VALUE;
}

Status cuDeviceGetCount(int *count) {
  *count = device_count();
  return initialized ? SUCCESS : NOT_INITIALIZED;
}

Status cuDeviceGet(int *device, int ordinal) {
  *device = ordinal;
  return check_device(ordinal);
}

Status cuDeviceGetName(char *name, int size, int device) {
  snprintf(name, (size_t)size, "Simulated GPU");
  return check_device(device);
}

Status cuDeviceGetAttribute(int *value, int attribute, int device) {
  enum { MULTIPROCESSORS = 16, L2_BYTES = 38, MAJOR = 75, MINOR = 76, SHARED_BYTES_ON_REQUEST = 97 };
  enum { WARP_WIDTH = 10, KILOHERTZ = 13, MEMORY_KILOHERTZ = 36, BUS_BITS = 37, FLOATS_PER_DOUBLE = 87 };
  TRY(check_device(device));
  int multiprocessors = (int)setting("SCOUT_SIM_MULTIPROCESSORS", 4);
  int slowness = (int)setting("SCOUT_SIM_SLOWNESS", 1);
  int capability = (int)setting("SCOUT_SIM_CAPABILITY", 90);
  switch (attribute) {
  case WARP_WIDTH: *value = (int)warp_width(); break;
  case MULTIPROCESSORS: *value = multiprocessors; break;
  // Each multiprocessor has about the speed and the bandwidth of one in an H100.
  case KILOHERTZ: *value = 2000000 / slowness; break;
  case MEMORY_KILOHERTZ: *value = 3000000 / slowness; break;
  case BUS_BITS: *value = 40 * multiprocessors; break;
  case FLOATS_PER_DOUBLE: *value = (int)setting("SCOUT_SIM_FLOATS_PER_DOUBLE", 2); break;
  case L2_BYTES: *value = 50 << 20; break;
  case MAJOR: *value = capability / 10; break;
  case MINOR: *value = capability % 10; break;
  case SHARED_BYTES_ON_REQUEST: *value = (int)max_shared_bytes(); break;
  default: return INVALID_VALUE;
  }
  return SUCCESS;
}

Status cuDevicePrimaryCtxRetain(void **context, int device) {
  TRY(check_device(device));
  contextUsers++;
  *context = &contextUsers;
  return SUCCESS;
}

Status cuDevicePrimaryCtxRelease_v2(int device) {
  TRY(check_device(device));
  if (contextUsers == 0) return INVALID_CONTEXT;
  finish_launches();
  if (--contextUsers == 0) fault = SUCCESS;
  return SUCCESS;
}

Status cuCtxSetCurrent(void *context) {
  if (context && context != &contextUsers) return INVALID_CONTEXT;
  currentContext = context;
  return SUCCESS;
}

Status cuCtxGetCurrent(void **context) {
  *context = currentContext;
  return initialized ? SUCCESS : NOT_INITIALIZED;
}

Status cuCtxSynchronize(void) { return finish_launches(); }
