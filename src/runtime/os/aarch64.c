#include "processor.h"

#ifdef __aarch64__
#include <stdio.h>

const char scoutLevelNames[] = "0 (scalar), or 1 or 2 (NEON)";

// Every such processor has NEON.
int scout_processor_level(void) { return 1; }

// The number that starts one of Linux's files about a cache, or 0.
static int64_t read_cache_file(int index, const char *name) {
  char path[96];
  snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu0/cache/index%d/%s", index, name);
  FILE *file = fopen(path, "re");
  if (!file) return 0;
  long number;
  if (fscanf(file, "%ld", &number) != 1) number = 0;
  fclose(file);
  return number;
}

// A program may not ask the processor, so sysconf does not know. Linux lists a level's cache for data before
// that for instructions, in KiB.
static int64_t cache_bytes(int64_t level) {
  for (int index = 0;; index++) {
    int64_t found = read_cache_file(index, "level");
    if (found == 0) return 0;
    if (found == level) return read_cache_file(index, "size") << 10;
  }
}

ScoutCaches scout_processor_caches(void) {
  return (ScoutCaches){cache_bytes(1), cache_bytes(2), cache_bytes(3), false};
}

uintptr_t scout_interrupted_address(const ucontext_t *state) { return state->uc_mcontext.pc; }

// `yield` takes no time on a core with one thread, and waiting loops count their turns.
void scout_spin_pause(void) { __asm__ volatile("isb" ::: "memory"); }

// The modes are in FPCR and the flags in FPSR, and each fills only the low half of its register.
uint64_t scout_reset_floating_point(void) {
  uint64_t control, status;
  __asm__ volatile("mrs %0, fpcr\n\tmrs %1, fpsr" : "=r"(control), "=r"(status));
  scout_restore_floating_point(0);
  return control << 32 | status;
}

void scout_restore_floating_point(uint64_t modes) {
  __asm__ volatile("msr fpcr, %0\n\tmsr fpsr, %1" ::"r"(modes >> 32), "r"(modes & UINT32_MAX) : "memory");
}
#endif
