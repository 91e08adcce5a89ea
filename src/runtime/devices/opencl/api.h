// The part of OpenCL that the runtime uses, found at run time so that nothing links against it. Handles are
// plain pointers here.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { CL_SUCCESS = 0, CL_COMPLETE = 0 };
enum { CL_MEM_OBJECT_ALLOCATION_FAILURE = -4, CL_OUT_OF_HOST_MEMORY = -6 };
enum { CL_PLATFORM_NAME = 0x902 };
enum {
  CL_DEVICE_TYPE = 0x1000,
  CL_DEVICE_MAX_COMPUTE_UNITS = 0x1002,
  CL_DEVICE_MAX_WORK_GROUP_SIZE = 0x1004,
  CL_DEVICE_MAX_CLOCK_FREQUENCY = 0x100C,
  CL_DEVICE_ADDRESS_BITS = 0x100D,
  CL_DEVICE_MAX_MEM_ALLOC_SIZE = 0x1010,
  CL_DEVICE_MAX_PARAMETER_SIZE = 0x1017,
  CL_DEVICE_SINGLE_FP_CONFIG = 0x101B,
  CL_DEVICE_GLOBAL_MEM_SIZE = 0x101F,
  CL_DEVICE_LOCAL_MEM_SIZE = 0x1023,
  CL_DEVICE_NAME = 0x102B,
  CL_DRIVER_VERSION = 0x102D,
  CL_DEVICE_VERSION = 0x102F,
  CL_DEVICE_EXTENSIONS = 0x1030,
  CL_DEVICE_PLATFORM = 0x1031,
  CL_DEVICE_DOUBLE_FP_CONFIG = 0x1032,
  CL_DEVICE_SVM_CAPABILITIES = 0x1053,
  CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV = 0x4000,
  CL_DEVICE_WAVEFRONT_WIDTH_AMD = 0x4043,
  CL_DEVICE_SUB_GROUP_SIZES_INTEL = 0x4108,
};
enum { CL_DEVICE_TYPE_CPU = 1 << 1, CL_DEVICE_TYPE_GPU = 1 << 2, CL_DEVICE_TYPE_ACCELERATOR = 1 << 3 };
enum { CL_FP_DENORM = 1 << 0, CL_FP_INF_NAN = 1 << 1, CL_FP_ROUND_TO_NEAREST = 1 << 2, CL_FP_FMA = 1 << 5 };
enum { CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT = 1 << 7 };
enum {
  CL_DEVICE_SVM_COARSE_GRAIN_BUFFER = 1 << 0,
  CL_MEM_READ_WRITE = 1 << 0,
  CL_QUEUE_PROFILING_ENABLE = 1 << 1
};
enum { CL_PROGRAM_BUILD_LOG = 0x1183 };
enum { CL_KERNEL_WORK_GROUP_SIZE = 0x11B0, CL_KERNEL_PRIVATE_MEM_SIZE = 0x11B4 };
enum { CL_KERNEL_EXEC_INFO_SVM_PTRS = 0x11B6 };
enum { CL_EVENT_COMMAND_EXECUTION_STATUS = 0x11D3, CL_PROFILING_COMMAND_END = 0x1283 };

// What follows the subject of a question, and what ends a command: the events to wait for, and its own.
#define CL_ANSWER unsigned, size_t, void *, size_t *
#define CL_EVENTS unsigned, void *const *, void **

#define SCOUT_OPENCL_FUNCTIONS(F)                                                                            \
  F(int, platforms, "clGetPlatformIDs", unsigned, void **, unsigned *)                                       \
  F(int, platformInfo, "clGetPlatformInfo", void *, CL_ANSWER)                                               \
  F(int, devices, "clGetDeviceIDs", void *, uint64_t, unsigned, void **, unsigned *)                         \
  F(int, deviceInfo, "clGetDeviceInfo", void *, CL_ANSWER)                                                   \
  F(void *, createContext, "clCreateContext", const intptr_t *, unsigned, void *const *, void *, void *,     \
    int *)                                                                                                   \
  F(int, releaseContext, "clReleaseContext", void *)                                                         \
  F(void *, createQueue, "clCreateCommandQueue", void *, void *, uint64_t, int *)                            \
  F(int, releaseQueue, "clReleaseCommandQueue", void *)                                                      \
  F(int, flush, "clFlush", void *)                                                                           \
  F(int, finish, "clFinish", void *)                                                                         \
  F(void *, createProgram, "clCreateProgramWithSource", void *, unsigned, const char **, const size_t *,     \
    int *)                                                                                                   \
  F(int, build, "clBuildProgram", void *, unsigned, void *const *, const char *, void *, void *)             \
  F(int, buildInfo, "clGetProgramBuildInfo", void *, void *, CL_ANSWER)                                      \
  F(int, releaseProgram, "clReleaseProgram", void *)                                                         \
  F(void *, createKernel, "clCreateKernel", void *, const char *, int *)                                     \
  F(int, releaseKernel, "clReleaseKernel", void *)                                                           \
  F(int, kernelInfo, "clGetKernelWorkGroupInfo", void *, void *, CL_ANSWER)                                  \
  F(int, setArgument, "clSetKernelArg", void *, unsigned, size_t, const void *)                              \
  F(int, setKernelInfo, "clSetKernelExecInfo", void *, unsigned, size_t, const void *)                       \
  F(int, launch, "clEnqueueNDRangeKernel", void *, void *, unsigned, const size_t *, const size_t *,         \
    const size_t *, CL_EVENTS)                                                                               \
  F(void *, allocate, "clSVMAlloc", void *, uint64_t, size_t, unsigned)                                      \
  F(void, free, "clSVMFree", void *, void *)                                                                 \
  F(int, copy, "clEnqueueSVMMemcpy", void *, unsigned, void *, const void *, size_t, CL_EVENTS)              \
  F(int, fill, "clEnqueueSVMMemFill", void *, void *, const void *, size_t, size_t, CL_EVENTS)               \
  F(void *, createBuffer, "clCreateBuffer", void *, uint64_t, size_t, void *, int *)                         \
  F(int, releaseBuffer, "clReleaseMemObject", void *)                                                        \
  F(int, readBuffer, "clEnqueueReadBuffer", void *, void *, unsigned, size_t, size_t, void *, CL_EVENTS)     \
  F(int, writeBuffer, "clEnqueueWriteBuffer", void *, void *, unsigned, size_t, size_t, const void *,        \
    CL_EVENTS)                                                                                               \
  F(int, copyBuffer, "clEnqueueCopyBuffer", void *, void *, void *, size_t, size_t, size_t, CL_EVENTS)       \
  F(int, fillBuffer, "clEnqueueFillBuffer", void *, void *, const void *, size_t, size_t, size_t, CL_EVENTS) \
  F(int, mark, "clEnqueueMarkerWithWaitList", void *, CL_EVENTS)                                             \
  F(int, awaitEvents, "clWaitForEvents", unsigned, void *const *)                                            \
  F(int, eventInfo, "clGetEventInfo", void *, CL_ANSWER)                                                     \
  F(int, eventTime, "clGetEventProfilingInfo", void *, CL_ANSWER)                                            \
  F(int, releaseEvent, "clReleaseEvent", void *)

typedef struct {
#define SCOUT_OPENCL_MEMBER(result, member, symbol, ...) result (*member)(__VA_ARGS__);
  SCOUT_OPENCL_FUNCTIONS(SCOUT_OPENCL_MEMBER)
#undef SCOUT_OPENCL_MEMBER
} OpenClApi;

// Filled in when the devices are first listed.
extern OpenClApi scoutCl;
