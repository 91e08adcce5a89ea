#include "machine.h"
#include "abi/kernel.h"
#include "control_group.h"
#include "core/arithmetic.h"
#include "processor.h"
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

ScoutCores scout_own_cores(void) {
  ScoutCores cores = {{1}}; // if the system does not say
  sched_getaffinity(0, sizeof cores, (cpu_set_t *)&cores);
  return cores;
}

int scout_usable_cores(void) {
  ScoutCores own = scout_own_cores();
  return (int)scout_least(CPU_COUNT_S(sizeof own, (cpu_set_t *)&own), scout_quota_cores("/proc/self"));
}

int scout_cpu_level(void) {
  const char *cap = getenv("SCOUT_CPU_LEVEL");
  if (!cap || !*cap) return scout_processor_level();
  if (cap[0] >= '0' && cap[0] < '0' + SCOUT_CPU_LEVELS && !cap[1])
    return (int)scout_least(scout_processor_level(), cap[0] - '0');
  fprintf(stderr, "warning: SCOUT_CPU_LEVEL is '%s', but must be %s\n", cap, scoutLevelNames);
  return scout_processor_level();
}

static int64_t plausible(int64_t bytes, int64_t usual) { return bytes >= usual / 2 ? bytes : usual; }

// A virtual machine is told the size of the whole third cache, and not how many others share it.
ScoutCaches scout_cpu_caches(void) {
  ScoutCaches told = scout_processor_caches();
  int64_t processors = scout_most(sysconf(_SC_NPROCESSORS_ONLN), 1);
  int64_t usual = told.isThirdNear ? (32 << 20) / scout_least(scout_most(processors, 4), 8) : 2 << 20;
  return (ScoutCaches){plausible(told.first, 32 << 10), plausible(told.second, 512 << 10),
                       scout_least(plausible(told.third, 2 << 20) / processors, usual), told.isThirdNear};
}

int64_t scout_page_bytes(void) { return sysconf(_SC_PAGESIZE); }
