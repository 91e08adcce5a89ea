#include "processor.h"

#ifdef __x86_64__
#include <unistd.h>
#include <xmmintrin.h>

enum { DEFAULT_MXCSR = 0x1f80 };

const char scoutLevelNames[] = "0 (x86-64), 1 (AVX2) or 2 (AVX-512)";

int scout_processor_level(void) {
  __builtin_cpu_init();
  bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
              __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512dq") &&
                __builtin_cpu_supports("avx512vl");
  return !avx2 ? 0 : avx512 ? 2 : 1;
}

ScoutCaches scout_processor_caches(void) {
  __builtin_cpu_init();
  return (ScoutCaches){sysconf(_SC_LEVEL1_DCACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE),
                       sysconf(_SC_LEVEL3_CACHE_SIZE), __builtin_cpu_is("amd")};
}

uintptr_t scout_interrupted_address(const ucontext_t *state) {
  return (uintptr_t)state->uc_mcontext.gregs[REG_RIP];
}

void scout_spin_pause(void) { _mm_pause(); }

uint64_t scout_reset_floating_point(void) {
  unsigned modes = _mm_getcsr();
  _mm_setcsr(DEFAULT_MXCSR);
  return modes;
}

void scout_restore_floating_point(uint64_t modes) { _mm_setcsr((unsigned)modes); }
#endif
