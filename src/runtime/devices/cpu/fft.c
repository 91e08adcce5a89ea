// Shares the lines of a Fourier operation among the threads, a vector's lanes at a time.
#include "cpu.h"
#include "fft/fft.h"
#include "os/vectors.h"

enum { LARGEST_RADIX = 8, ROWS_AHEAD = 24, PIECE_POINTS = 1 << 15 };

typedef struct {
  int64_t lanes;
  void (*transform)(const ScoutFftPass *pass, ScoutFftLoop at, void *slots);
  void (*multiply)(const ScoutFftProduct *product, ScoutFftLoop at);
} Version;

// The bits of an index below `count`, which is a power of two up to LARGEST_RADIX.
static inline int reversed(int index, int count) {
  return ((index & 1) << 2 | (index & 2) | index >> 2) * count / LARGEST_RADIX;
}

#define PAIRS_OF_2(pair) pair(0)
#define PAIRS_OF_4(pair) pair(0), pair(1)
#define PAIRS_OF_8(pair) PAIRS_OF_4(pair), pair(2), pair(3)
#define PAIRS_OF_16(pair) PAIRS_OF_8(pair), pair(4), pair(5), pair(6), pair(7)
#define PAIRS_OF(lanes, pair) PAIRS_OF_##lanes(pair)
#define EACH_PAIR(lanes, pair) PAIRS_OF(lanes, pair)

#ifdef __OPTIMIZE__
#define INLINE static inline __attribute__((always_inline)) TARGET
#define UNROLLED _Pragma("GCC unroll 16")
#else
#define INLINE static TARGET
#define UNROLLED
#endif

#define TARGET
#define REAL float
#define LANES 4
#define OWN(name) name##_baseline_float
#include "fft_vectors.inc"
#define REAL double
#define LANES 2
#define OWN(name) name##_baseline_double
#include "fft_vectors.inc"
#undef TARGET

#ifdef SCOUT_AVX2
#define TARGET SCOUT_AVX2
#define REAL float
#define LANES 8
#define OWN(name) name##_avx2_float
#include "fft_vectors.inc"
#define REAL double
#define LANES 4
#define OWN(name) name##_avx2_double
#include "fft_vectors.inc"
#undef TARGET

#define TARGET SCOUT_AVX512
#define REAL float
#define LANES 16
#define OWN(name) name##_avx512_float
#include "fft_vectors.inc"
#define REAL double
#define LANES 8
#define OWN(name) name##_avx512_double
#include "fft_vectors.inc"
#endif

// A level without a version of its own takes the baseline's.
static const Version *version_for(const ScoutDevice *device, int64_t scalarBytes) {
  static const Version *const VERSIONS[SCOUT_CPU_LEVELS][2] = {
      {&version_baseline_float, &version_baseline_double},
#ifdef SCOUT_AVX2
      {&version_avx2_float, &version_avx2_double},
      {&version_avx512_float, &version_avx512_double},
#endif
  };
  bool isDouble = scalarBytes == sizeof(double);
  return VERSIONS[((const ScoutCpu *)device)->level][isDouble] ?: VERSIONS[0][isDouble];
}

// A tile is a vector's worth of turns of the first loop.
typedef struct {
  const Version *version;
  const ScoutFftLoop *loops;
  int loopCount;
  const ScoutFftPass *pass; // or else
  const ScoutFftProduct *product;
  char *slots;
  int64_t slotBytes; // for each thread
  int64_t tiles, tilesInPiece;
} Work;

static ScoutFftLoop start_of(const Work *work, int64_t tile) {
  ScoutFftLoop at = {.count = 0};
  for (int n = 0; n < work->loopCount; n++) {
    ScoutFftLoop loop = work->loops[n];
    int64_t unit = n == 0 ? work->version->lanes : 1, turns = scout_divide_up(loop.count, unit);
    int64_t index = tile % turns * unit;
    tile /= turns;
    if (n == 0) at.count = loop.count - index;
    at.from += index * loop.from;
    at.to += index * loop.to;
    at.table += index * loop.table;
  }
  return at;
}

static void run_piece(void *data, int64_t piece, int thread) {
  const Work *work = data;
  int64_t lanes = work->version->lanes, first = piece * work->tilesInPiece;
  ScoutFftLoop at = {.count = 0}, loop = work->loops[0];
  for (int64_t tile = first; tile < scout_least(first + work->tilesInPiece, work->tiles); tile++) {
    if (at.count <= 0) at = start_of(work, tile);
    ScoutFftLoop own = at;
    own.count = scout_least(at.count, lanes);
    if (work->pass) work->version->transform(work->pass, own, work->slots + thread * work->slotBytes);
    else work->version->multiply(work->product, own);
    at = (ScoutFftLoop){.count = at.count - lanes,
                        .from = at.from + lanes * loop.from,
                        .to = at.to + lanes * loop.to,
                        .table = at.table + lanes * loop.table};
  }
}

static bool run(ScoutDevice *device, Work work, int64_t length) {
  ScoutCpu *cpu = (ScoutCpu *)device;
  work.tiles = scout_divide_up(work.loops[0].count, work.version->lanes);
  for (int n = 1; n < work.loopCount; n++) work.tiles *= work.loops[n].count;
  work.tilesInPiece = scout_divide_up(PIECE_POINTS, length * work.version->lanes);
  int64_t pieces = scout_divide_up(work.tiles, work.tilesInPiece);
  if (!scout_reserve_scratch(&cpu->scratch, (size_t)(work.slotBytes * scout_least(device->threads, pieces))))
    return false;
  work.slots = cpu->scratch.memory;
  scout_cpu_each(device, pieces, run_piece, &work);
  return true;
}

static bool run_pass(ScoutDevice *device, int64_t scalarBytes, const ScoutFftPass *pass) {
  const Version *version = version_for(device, scalarBytes);
  int64_t bytes = scout_whole_lines(pass->slots * 2 * version->lanes * scalarBytes);
  return run(device, (Work){version, pass->loops, 4, .pass = pass, .slotBytes = bytes}, pass->length);
}

static bool multiply(ScoutDevice *device, int64_t scalarBytes, const ScoutFftProduct *product) {
  return run(device, (Work){version_for(device, scalarBytes), product->loops, 3, .product = product}, 1);
}

// A tile stays in the second cache. Where lines are too few to fill a vector, pieces of one line do.
static bool find_limits(ScoutDevice *device, const ScoutFftLines *lines, ScoutFftLimits *limits) {
  int64_t lanes = version_for(device, lines->scalarBytes)->lanes, cache = ((ScoutCpu *)device)->caches.second;
  int64_t longest = cache / (4 * lanes * lines->scalarBytes);
  if (2 * scout_most(lines->counts[0], lines->counts[1]) <= lanes)
    longest = scout_least(longest, scout_most(lines->length / lanes, 2 * lanes));
  *limits = (ScoutFftLimits){LARGEST_RADIX, longest, longest, 2 * cache * device->threads};
  return true;
}

const ScoutFftDevice scoutCpuFft = {find_limits, run_pass, multiply};
