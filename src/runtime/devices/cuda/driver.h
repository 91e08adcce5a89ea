// The part of NVIDIA's driver API that the runtime uses, found at run time so that nothing links against it.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { CUDA_OK = 0, CUDA_STUB_LIBRARY = 34, CUDA_NO_DEVICE = 100 };
enum { CUDA_NOT_READY = 600 };
enum { CUDA_DEVICE_MULTIPROCESSORS = 16, CUDA_DEVICE_MAJOR = 75, CUDA_DEVICE_MINOR = 76 };
enum { CUDA_DEVICE_WARP = 10 };
enum { CUDA_DEVICE_KILOHERTZ = 13, CUDA_DEVICE_MEMORY_KILOHERTZ = 36, CUDA_DEVICE_BUS_BITS = 37 };
enum { CUDA_DEVICE_FLOATS_PER_DOUBLE = 87, CUDA_DEVICE_MOST_SHARED_BYTES = 97 };
enum { CUDA_FUNCTION_LOCAL_BYTES = 3, CUDA_FUNCTION_MAX_DYNAMIC_SHARED_BYTES = 8 };
enum { CUDA_JIT_ERROR_LOG = 5, CUDA_JIT_ERROR_LOG_BYTES = 6 };
enum { CUDA_MEMORY_DEVICE = 2 };
enum { CUDA_POINTER_MEMORY_TYPE = 2, CUDA_POINTER_ORDINAL = 9 };
enum { CUDA_EVENT_BLOCKING = 1, CUDA_EVENT_UNTIMED = 2 };
enum { CUDA_STREAM_NON_BLOCKING = 1 };

// One end of a CUDA_MEMCPY2D.
typedef struct {
  size_t x, y;
  int memoryType;
  void *host;
  uint64_t device;
  void *array;
  size_t pitch;
} CudaCopyEnd;

typedef struct {
  CudaCopyEnd from, to;
  size_t widthBytes, height;
} CudaCopy2D;

// CUmemAllocationProp and CUmemAccessDesc.
enum { CUDA_PINNED = 1, CUDA_ON_DEVICE = 1, CUDA_READ_WRITE = 3 };
typedef struct {
  int type, handleTypes, locationType, device;
  uint64_t unused[2];
} CudaProperties;
typedef struct {
  int locationType, device, flags;
} CudaAccess;

// The plain names of the _v2 symbols are the 32-bit ABI. cuMemcpy2D may refuse pitches that it did not
// choose.
#define SCOUT_CUDA_FUNCTIONS(F)                                                                              \
  F(init, "cuInit", unsigned)                                                                                \
  F(errorString, "cuGetErrorString", int, const char **)                                                     \
  F(deviceCount, "cuDeviceGetCount", int *)                                                                  \
  F(device, "cuDeviceGet", int *, int)                                                                       \
  F(deviceName, "cuDeviceGetName", char *, int, int)                                                         \
  F(deviceAttribute, "cuDeviceGetAttribute", int *, int, int)                                                \
  F(retainContext, "cuDevicePrimaryCtxRetain", void **, int)                                                 \
  F(releaseContext, "cuDevicePrimaryCtxRelease_v2", int)                                                     \
  F(currentContext, "cuCtxGetCurrent", void **)                                                              \
  F(setContext, "cuCtxSetCurrent", void *)                                                                   \
  F(synchronize, "cuCtxSynchronize", void)                                                                   \
  F(loadModule, "cuModuleLoadDataEx", void **, const void *, unsigned, int *, void **)                       \
  F(unloadModule, "cuModuleUnload", void *)                                                                  \
  F(function, "cuModuleGetFunction", void **, void *, const char *)                                          \
  F(functionAttribute, "cuFuncGetAttribute", int *, int, void *)                                             \
  F(setFunctionAttribute, "cuFuncSetAttribute", void *, int, int)                                            \
  F(residentBlocks, "cuOccupancyMaxActiveBlocksPerMultiprocessor", int *, void *, int, size_t)               \
  F(allocate, "cuMemAlloc_v2", uint64_t *, size_t)                                                           \
  F(free, "cuMemFree_v2", uint64_t)                                                                          \
  F(fill, "cuMemsetD8_v2", uint64_t, unsigned char, size_t)                                                  \
  F(upload, "cuMemcpyHtoD_v2", uint64_t, const void *, size_t)                                               \
  F(download, "cuMemcpyDtoH_v2", void *, uint64_t, size_t)                                                   \
  F(copy, "cuMemcpyDtoD_v2", uint64_t, uint64_t, size_t)                                                     \
  F(copy2D, "cuMemcpy2DUnaligned_v2", const CudaCopy2D *)                                                    \
  F(memoryInfo, "cuMemGetInfo_v2", size_t *, size_t *)                                                       \
  F(allocatePinned, "cuMemAllocHost_v2", void **, size_t)                                                    \
  F(freePinned, "cuMemFreeHost", void *)                                                                     \
  F(createStream, "cuStreamCreate", void **, unsigned)                                                       \
  F(destroyStream, "cuStreamDestroy_v2", void *)                                                             \
  F(awaitStream, "cuStreamSynchronize", void *)                                                              \
  F(startDownload, "cuMemcpyDtoHAsync_v2", void *, uint64_t, size_t, void *)                                 \
  F(createEvent, "cuEventCreate", void **, unsigned)                                                         \
  F(destroyEvent, "cuEventDestroy_v2", void *)                                                               \
  F(recordEvent, "cuEventRecord", void *, void *)                                                            \
  F(awaitEvent, "cuEventSynchronize", void *)                                                                \
  F(eventMilliseconds, "cuEventElapsedTime", float *, void *, void *)                                        \
  F(launch, "cuLaunchKernel", void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,  \
    void *, void **, void **)

// Only MPI needs these, and it can do without.
#define SCOUT_CUDA_MAPPING_FUNCTIONS(F)                                                                      \
  F(granularity, "cuMemGetAllocationGranularity", size_t *, const CudaProperties *, int)                     \
  F(reserve, "cuMemAddressReserve", uint64_t *, size_t, size_t, uint64_t, uint64_t)                          \
  F(unreserve, "cuMemAddressFree", uint64_t, size_t)                                                         \
  F(create, "cuMemCreate", uint64_t *, size_t, const CudaProperties *, uint64_t)                             \
  F(release, "cuMemRelease", uint64_t)                                                                       \
  F(map, "cuMemMap", uint64_t, size_t, size_t, uint64_t, uint64_t)                                           \
  F(unmap, "cuMemUnmap", uint64_t, size_t)                                                                   \
  F(setAccess, "cuMemSetAccess", uint64_t, size_t, const CudaAccess *, size_t)

typedef struct {
#define SCOUT_CUDA_MEMBER(member, symbol, ...) int (*member)(__VA_ARGS__);
  SCOUT_CUDA_FUNCTIONS(SCOUT_CUDA_MEMBER)
  SCOUT_CUDA_MAPPING_FUNCTIONS(SCOUT_CUDA_MEMBER)
#undef SCOUT_CUDA_MEMBER
} CudaDriver;

// Filled in when the first GPU is opened.
extern CudaDriver scoutCuda;
