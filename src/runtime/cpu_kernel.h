// A kernel as the CPU target compiles it. src/cpu/abi.ts mirrors these layouts.
#ifndef SCOUT_CPU_KERNEL_H
#define SCOUT_CPU_KERNEL_H

#include "kernel.h"

// Vector code adds -0 to up to this many leaves either side of its box's own.
enum { SCOUT_LEAF_MARGIN = 16 };

// The cells of one call: from `low` by the launch's step while below `high`. It is never empty.
typedef struct {
  int64_t low[3], high[3];
  // One running value per reduction, into which the kernel combines all but the sums.
  ScoutWord *totals;
  // The kernel's n-th sum adds cell (x, y, z) to the double at `leaves` with the index
  //   n * sumStride + x / 4                                               in 1-D,
  //   n * sumStride + x / 4 + (y >> leafShift) * leafPitch                in 2-D,
  //   n * sumStride + x / 4 + y * leafPitch + (z >> leafShift) * leafSlice in 3-D.
  // It is an address and no pointer because index 0 may lie far outside the buffer.
  ScoutWord leaves;
  int64_t sumStride, leafShift, leafPitch, leafSlice;
} ScoutCpuBox;

typedef void ScoutCpuCode(const ScoutLaunchHeader *arguments, const ScoutCpuBox *box);

typedef struct {
  ScoutCpuCode *code;
  int64_t lanes; // cells along x that it computes at once
} ScoutCpuVersion;

struct ScoutCpuKernel {
  ScoutCpuVersion versions[SCOUT_CPU_LEVELS];
  int64_t cost;     // a rough count of operations per cell
  int64_t inStrips; // whether cells of one column read the same memory, so that boxes should be narrow
};

#endif
