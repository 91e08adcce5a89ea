// What the OpenMP baselines share. Each takes `N STEPS`, and prints its rate and then what its Scout program
// does.
#ifndef BASELINE_H
#define BASELINE_H

#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define EACH(i, n) for (long i = 0; i < (n); i++)
#define IN_PARALLEL _Pragma("omp parallel for")
#define SWAP(a, b)                                                                                           \
  do {                                                                                                       \
    __typeof__(a) first = a;                                                                                 \
    a = b;                                                                                                   \
    b = first;                                                                                               \
  } while (0)

enum { LINE = 64, HUGE_PAGE = 2 << 20, STAGGER = 4096 + 5 * LINE };

// Leaves room for a ghost cell at each end of a row, and keeps rows aligned and off powers of two.
static inline long pitch_for(long n, long elementBytes) {
  return ((n + 2) * elementBytes + LINE - 1) / LINE * LINE / elementBytes;
}

// Zeros on huge pages, with `marginBytes` more before and after. Each thread first touches its own share.
static inline void *allocate(long bytes, long marginBytes) {
  static long count;
  long start = count++ * STAGGER + marginBytes + LINE;
  long pages = (start + bytes + marginBytes + LINE + HUGE_PAGE - 1) / HUGE_PAGE;
  char *memory = aligned_alloc(HUGE_PAGE, pages * HUGE_PAGE);
  if (!memory) {
    perror("allocate");
    exit(1);
  }
  madvise(memory, pages * HUGE_PAGE, MADV_HUGEPAGE);
  IN_PARALLEL EACH (page, pages) memset(memory + page * HUGE_PAGE, 0, HUGE_PAGE);
  return memory + start;
}

// Points to cell (0, 0) of n rows, with a ring of ghost cells.
static inline void *allocate_square(long n, long elementBytes) {
  long rowBytes = pitch_for(n, elementBytes) * elementBytes;
  return allocate(n * rowBytes, rowBytes);
}

// Fills the ghosts: the one before the first cell from cell `low`, and the one after the last from `high`.
#define FILL_ROW_GHOSTS(row, n, low, high) ((row)[-1] = (row)[low], (row)[n] = (row)[high])
#define FILL_GHOST_ROWS(u, n, pitch, low, high)                                                              \
  (memcpy((u) - (pitch)-1, (u) + (low) * (pitch)-1, ((n) + 2) * sizeof *(u)),                                \
   memcpy((u) + (n) * (pitch)-1, (u) + (high) * (pitch)-1, ((n) + 2) * sizeof *(u)))

static inline float pattern(long i, long j, long shift) { return 1 + (7 * i + 13 * j + shift) % 29 / 32.0f; }

#define CHECKSUM(u, n, pitch)                                                                                \
  ({                                                                                                         \
    double total = 0;                                                                                        \
    EACH (j, n)                                                                                              \
      EACH (i, n) total += (double)(u)[j * (pitch) + i] * (1 + (3 * i + 7 * j) % 11);                        \
    total;                                                                                                   \
  })

static inline void print_rate(double work, double start, const char *unit) {
  printf("%.4f %s\n", 1e-9 * work / (omp_get_wtime() - start), unit);
}

// Scout's `random(a, b)`: Philox4x32-10.
static inline float random_of(uint32_t a, uint32_t b) {
  uint32_t c = 1u << 31, d = c, key0 = c, key1 = c;
  EACH (round, 10) {
    uint64_t first = 0xD2511F53ull * a, second = 0xCD9E8D57ull * c;
    a = (uint32_t)(second >> 32) ^ b ^ key0;
    b = (uint32_t)second;
    c = (uint32_t)(first >> 32) ^ d ^ key1;
    d = (uint32_t)first;
    key0 += 0x9E3779B9;
    key1 += 0xBB67AE85;
  }
  return (float)(a >> 8) * 0x1p-24f;
}

static void run(long n, long steps);

int main(int count, char **words) {
  if (count != 3 || atol(words[1]) < 8) {
    fprintf(stderr, "usage: %s N STEPS, with N at least 8\n", words[0]);
    return 2;
  }
  run(atol(words[1]), atol(words[2]));
  return 0;
}

#endif
