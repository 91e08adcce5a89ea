// The machine's processors: the cores that this process may use, their features and their modes.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { SCOUT_MOST_CORES = 8192 };

// The affinity mask: a bit for each core on which the process may run.
typedef struct {
  uint64_t words[SCOUT_MOST_CORES / 64];
} ScoutCores;

ScoutCores scout_own_cores(void);

// The cores in the affinity mask, or fewer under a container's quota.
int scout_usable_cores(void);

// The best of the SCOUT_CPU_LEVELS that the processor runs, capped by the variable SCOUT_CPU_LEVEL.
int scout_cpu_level(void);

// The bytes of data cache that one core has at each level. Of the third, that is a guess at its share.
typedef struct {
  int64_t first, second, third;
  bool isThirdNear; // a few cores have it to themselves, and it is almost as fast as the second
} ScoutCaches;

ScoutCaches scout_cpu_caches(void);

// Arm machines have pages of 4, 16 or 64 KiB.
int64_t scout_page_bytes(void);

// For each turn of a loop that waits for another core.
void scout_spin_pause(void);

// The first has this thread round to nearest, keep subnormals and trap nothing, and gives its old modes.
uint64_t scout_reset_floating_point(void);
void scout_restore_floating_point(uint64_t modes);
