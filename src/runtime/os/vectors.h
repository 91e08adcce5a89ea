// What vector code in C needs of each of the SCOUT_CPU_LEVELS: an attribute for its functions, and fused
// multiply-adds on its registers. Those of the baseline have 16 bytes, and only x86 has wider ones.
#pragma once

#ifdef __aarch64__
#include <arm_neon.h>

#define scout_fma_baseline_float(a, b, c) vfmaq_f32(c, a, b)
#define scout_fma_baseline_double(a, b, c) vfmaq_f64(c, a, b)
#else
#include <immintrin.h>
#include <math.h>

// The first level has no fused instruction, but must give the same bits.
static inline __m128 scout_fma_baseline_float(__m128 a, __m128 b, __m128 c) {
  for (int lane = 0; lane < 4; lane++) c[lane] = fmaf(a[lane], b[lane], c[lane]);
  return c;
}

static inline __m128d scout_fma_baseline_double(__m128d a, __m128d b, __m128d c) {
  return (__m128d){fma(a[0], b[0], c[0]), fma(a[1], b[1], c[1])};
}

#define SCOUT_AVX2 __attribute__((target("avx2,fma")))
#define scout_fma_avx2_float _mm256_fmadd_ps
#define scout_fma_avx2_double _mm256_fmadd_pd

#define SCOUT_AVX512 __attribute__((target("avx512f,avx512dq")))
#define scout_fma_avx512_float _mm512_fmadd_ps
#define scout_fma_avx512_double _mm512_fmadd_pd
#endif

// The listed entries of two vectors in a row. GCC has the first form only from version 12 on.
#ifdef __clang__
#define SCOUT_SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SCOUT_INDICES_FOR(a)                                                                                 \
  __typeof__(_Generic(a[0], float : 0, double : 0l)) __attribute__((vector_size(sizeof a)))
#define SCOUT_SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (SCOUT_INDICES_FOR(a)){__VA_ARGS__})
#endif
