// A libOpenCL.so.1 that lies in front of the real one, and lets its device fall short.
//
// MOCK_CLEARS="QUESTION BITS"  clears these bits of the device's answer to a question
// MOCK_GPU                     has the device claim to be a GPU
// MOCK_VERSION                 is the driver's version
// MOCK_OPTIONS                 are added to those of its compiler
// MOCK_MISREADS                flips a bit in the middle of each copy
// MOCK_SIGNALS                 raises SIGUSR1 as the device is closed
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "devices/opencl/api.h"

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

int clGetDeviceInfo(void *device, unsigned question, size_t room, void *answer, size_t *bytes) {
  int status = REAL(clGetDeviceInfo)(device, question, room, answer, bytes);
  const char *clears = getenv("MOCK_CLEARS"), *version = getenv("MOCK_VERSION");
  unsigned cleared;
  long bits;
  if (clears && sscanf(clears, "%u %ld", &cleared, &bits) == 2 && question == cleared)
    *(long *)answer &= ~bits;
  if (question == CL_DEVICE_TYPE && getenv("MOCK_GPU")) *(uint64_t *)answer = CL_DEVICE_TYPE_GPU;
  if (question == CL_DRIVER_VERSION && version) snprintf(answer, room, "%s", version);
  return status;
}

int clBuildProgram(void *program, unsigned count, void *const *devices, const char *options, void *call,
                   void *data) {
  char all[512];
  snprintf(all, sizeof all, "%s %s", options, getenv("MOCK_OPTIONS") ?: "");
  return REAL(clBuildProgram)(program, count, devices, all, call, data);
}

int clReleaseContext(void *context) {
  if (getenv("MOCK_SIGNALS")) raise(SIGUSR1);
  return REAL(clReleaseContext)(context);
}

int clEnqueueSVMMemcpy(void *queue, unsigned waits, void *to, const void *from, size_t bytes, unsigned count,
                       void *const *events, void **event) {
  int status = REAL(clEnqueueSVMMemcpy)(queue, waits, to, from, bytes, count, events, event);
  if (waits && getenv("MOCK_MISREADS")) ((char *)to)[bytes / 2] ^= 1;
  return status;
}
