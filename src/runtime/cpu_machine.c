#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "cpu_machine.h"

#include "kernel.h"
#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CORES = 8192, LARGEST_FORCED_SIZE = 4096 };

static int fewer(int a, int b) { return a < b ? a : b; }

static int affinity_cores(void) {
  cpu_set_t mask[MOST_CORES / CPU_SETSIZE];
  return sched_getaffinity(0, sizeof mask, mask) == 0 ? CPU_COUNT_S(sizeof mask, mask) : 1;
}

// Leaves alone the numbers that the file does not start with.
static void read_numbers(const char *folder, const char *name, long long *first, long long *second) {
  char path[PATH_MAX];
  if (snprintf(path, sizeof path, "%s/%s", folder, name) >= (int)sizeof path) return;
  FILE *file = fopen(path, "re");
  if (!file) return;
  long long a, b;
  int found = fscanf(file, "%lld %lld", &a, &b);
  if (found >= 1) *first = a;
  if (found == 2 && second) *second = b;
  fclose(file);
}

static int group_cores(const char *folder) {
  long long quota = 0, period = 0;
  read_numbers(folder, "cpu.max", &quota, &period);
  read_numbers(folder, "cpu.cfs_quota_us", &quota, NULL);
  read_numbers(folder, "cpu.cfs_period_us", &period, NULL);
  if (quota <= 0 || period <= 0 || quota / period >= MOST_CORES) return INT_MAX;
  return (int)((quota - 1) / period + 1);
}

// Every ancestor's limit applies. In a container only the top one may be visible.
static int lineage_cores(const char *mount, const char *controllers, const char *group) {
  char folder[PATH_MAX];
  if (snprintf(folder, sizeof folder, "%s/%s%s", mount, controllers, group) >= (int)sizeof folder)
    return INT_MAX;
  int cores = INT_MAX;
  for (char *end = strchr(folder, 0); end && end >= folder + strlen(mount); end = strrchr(folder, '/')) {
    *end = 0;
    cores = fewer(cores, group_cores(folder));
  }
  return cores;
}

// Version 2 lists no controllers. Version 1 mounts each list, such as `cpu,cpuacct`, under its own name.
static bool limits_time(const char *controllers) {
  char list[128];
  snprintf(list, sizeof list, ",%s,", controllers);
  return !*controllers || strstr(list, ",cpu,");
}

int scout_quota_cores(const char *membership, const char *mount) {
  FILE *file = fopen(membership, "re");
  if (!file) return INT_MAX;
  int cores = INT_MAX;
  char line[PATH_MAX];
  while (fgets(line, sizeof line, file)) {
    char *rest = line;
    strsep(&rest, ":");
    const char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
    if (group && limits_time(controllers)) cores = fewer(cores, lineage_cores(mount, controllers, group));
  }
  fclose(file);
  return cores;
}

int scout_usable_cores(void) {
  return fewer(affinity_cores(), scout_quota_cores("/proc/self/cgroup", "/sys/fs/cgroup"));
}

static int processor_level(void) {
  __builtin_cpu_init();
  bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
              __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
                __builtin_cpu_supports("avx512vl");
  return !avx2 ? 0 : avx512 ? 2 : 1;
}

int scout_cpu_level(void) {
  const char *cap = getenv("SCOUT_CPU_LEVEL");
  if (!cap || !*cap) return processor_level();
  if (cap[0] >= '0' && cap[0] < '0' + SCOUT_CPU_LEVELS && !cap[1])
    return fewer(processor_level(), cap[0] - '0');
  fprintf(stderr, "warning: SCOUT_CPU_LEVEL is '%s', but must be 0 (x86-64), 1 (AVX2) or 2 (AVX-512)\n", cap);
  return processor_level();
}

static int64_t cache_bytes(int name, int64_t usual) {
  long bytes = sysconf(name);
  return bytes >= usual / 2 ? bytes : usual;
}

ScoutCaches scout_cpu_caches(void) {
  return (ScoutCaches){cache_bytes(_SC_LEVEL1_DCACHE_SIZE, 32 << 10),
                       cache_bytes(_SC_LEVEL2_CACHE_SIZE, 512 << 10)};
}

ScoutForcedTiles scout_forced_tiles(void) {
  const char *given = getenv("SCOUT_CPU_TILES"), *text = given;
  ScoutForcedTiles forced = {.given = true};
  if (!given || !*given) return (ScoutForcedTiles){0};
  int64_t *fields[] = {&forced.steps, &forced.width, &forced.height, &forced.band, &forced.turnRows};
  for (size_t n = 0; n < sizeof fields / sizeof *fields && *text >= '0' && *text <= '9'; n++) {
    char *end;
    *fields[n] = strtoll(text, &end, 10);
    if (*fields[n] > LARGEST_FORCED_SIZE || (*end && *end != ',')) break;
    if (!*end) return forced;
    text = end + 1;
  }
  fprintf(stderr,
          "warning: SCOUT_CPU_TILES is '%s', but must be STEPS[,WIDTH[,HEIGHT[,BAND[,ROWS]]]], each from 0 "
          "to %d\n",
          given, LARGEST_FORCED_SIZE);
  return (ScoutForcedTiles){0};
}
