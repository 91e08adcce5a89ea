// The simulated device's limits and state, and the driver's status codes.
#ifndef SIMULATOR_DEVICE_H
#define SIMULATOR_DEVICE_H

#include <stdint.h>

typedef enum {
  SUCCESS = 0,
  INVALID_VALUE = 1,
  OUT_OF_MEMORY = 2,
  NOT_INITIALIZED = 3,
  STUB_LIBRARY = 34,
  NO_DEVICE = 100,
  INVALID_DEVICE = 101,
  INVALID_CONTEXT = 201,
  NOT_READY = 600,
  INVALID_PTX = 218,
  UNSUPPORTED_PTX_VERSION = 222,
  FILE_NOT_FOUND = 301,
  NOT_FOUND = 500,
  ILLEGAL_ADDRESS = 700,
  MISALIGNED_ADDRESS = 716,
  LAUNCH_FAILED = 719,
  SYSTEM_DRIVER_MISMATCH = 803,
} Status;

enum {
  WIDEST_WARP = 64,
  MAX_BLOCK_THREADS = 1024,
  MAX_GRID_YZ = 65535,
  MAX_ARGUMENT_BYTES = 4096,
  DEFAULT_SHARED_BYTES = 48 * 1024,
  MULTIPROCESSOR_THREADS = 2048,
};

// Returns from the calling function unless the call succeeds.
#define TRY(call)                       \
  do {                                  \
    Status status_ = (call);            \
    if (status_ != SUCCESS) return status_; \
  } while (0)

// The number in an environment variable.
int64_t setting(const char *name, int64_t otherwise);

int driver_version(void);

uint32_t warp_width(void);

// What a block can have on request.
uint32_t max_shared_bytes(void);

// Whether this thread has a context that no kernel's fault has spoilt.
Status check_context(void);

// Makes every later call fail, as a kernel's fault does.
void spoil_context(Status status);

#endif
