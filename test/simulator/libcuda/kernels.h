// What a module's host build exports, as ../platform.ts lays it out, and the driver's handle to a kernel.
#ifndef SIMULATOR_KERNELS_H
#define SIMULATOR_KERNELS_H

#include <stdint.h>

typedef struct {
  uint32_t x, y, z;
} Dim3;

// The running thread's view of the GPU.
typedef struct {
  Dim3 thread, blockSize, block, gridSize;
  void *shared;
  uint32_t (*shuffle)(uint32_t value, uint32_t lane);
  void (*barrier)(void);
  void (*meet)(void);
} Place;

typedef struct {
  const char *name; // NULL after the last
  void (*entry)(const uint64_t *words);
  uint32_t words, cooperative, threads, residentBlocks;
} Kernel;

typedef struct {
  const Kernel *kernel;
  Place *place;
  uint32_t sharedLimit;
} Function;

#endif
