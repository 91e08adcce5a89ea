// A driver may claim more than it keeps. So on its first use it runs `self_test` of
// src/opencl/own-kernels.cl, and must give the CPU's bits. A pass is remembered as an empty file.
#include "core/cache_files.h"
#include "opencl.h"
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { THREADS = 128, WIDTH = 16, TRIALS = 8 * THREADS, GIVEN = 6, FOUND = 16, DOUBLES = 5, FLOATS = 7 };

static const char *const SUBJECTS[FOUND] = {
    "a `double` product and sum",
    "a `double` fma",
    "a `double` division",
    "a `double` square root",
    "a `long` as a `double`",
    "a `float` product and sum",
    "a `float` fma",
    "a `float` division",
    "a `float` square root",
    "a `long` as a `float`",
    "a `double` as a `float`",
    "a choice of two `float`s",
    "a shuffle",
    "a ballot",
    "local memory",
    "a thread's place",
};

typedef struct {
  uint64_t given[TRIALS][GIVEN], found[TRIALS][FOUND], total, highest;
} Trials;

typedef union {
  uint64_t bits;
  double wide;
  float narrow;
} Number;

static uint64_t of_double(double value) { return (Number){.wide = value}.bits; }
static uint64_t of_float(float value) { return (uint32_t)(Number){.narrow = value}.bits; }

// A quarter each are of any size, near 1, near the subnormals, and subnormal or zero.
static uint64_t random_number(uint64_t *state, int bits, int fractionBits) {
  uint64_t drawn[2];
  for (int n = 0; n < 2; n++) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    drawn[n] = *state ^ *state >> 29;
  }
  uint64_t bias = ((uint64_t)1 << (bits - fractionBits - 2)) - 1, any = drawn[0] >> 8;
  uint64_t exponents[] = {any % (2 * bias + 1), bias - 2 + any % 4, any % 4, 0},
           exponent = exponents[drawn[0] % 4];
  uint64_t fraction = drawn[0] % 32 == 3 ? 0 : drawn[1] >> (64 - fractionBits);
  return (drawn[1] & 1) << (bits - 1) | exponent << fractionBits | fraction;
}

static void compute(const Trials *trials, int trial, int warp, uint64_t found[FOUND]) {
  const uint64_t *given = trials->given[trial];
  double a = (Number){given[0]}.wide, b = (Number){given[1]}.wide, c = (Number){given[2]}.wide;
  float x = (Number){given[3]}.narrow, y = (Number){given[4]}.narrow, z = (Number){given[5]}.narrow;
  int thread = trial % THREADS, first = trial - trial % warp;
  uint64_t votes = 0;
  for (int lane = 0; lane < warp; lane++) votes |= (trials->given[first + lane][2] & 1) << lane;
  const uint64_t all[FOUND] = {
      of_double(a * b + c),
      of_double(fma(a, b, c)),
      of_double(a / b),
      of_double(sqrt(fabs(a))),
      of_double((double)(int64_t)given[0]),
      of_float(x * y + z),
      of_float(fmaf(x, y, z)),
      of_float(x / y),
      of_float(sqrtf(fabsf(x))),
      of_float((float)(int64_t)given[0]),
      of_float((float)a),
      of_float(x < y ? x : y),
      (uint32_t)trials->given[first + (int)(given[1] % (uint64_t)warp)][0],
      votes,
      trials->given[trial - thread + THREADS - 1 - thread][0],
      (uint64_t)(thread % WIDTH + 1000 * (thread / WIDTH)),
  };
  memcpy(found, all, sizeof all);
}

static bool is_nan(int subject, uint64_t bits) {
  return subject < DOUBLES ? isnan((Number){bits}.wide)
                           : subject < DOUBLES + FLOATS && isnan((Number){bits}.narrow);
}

static bool compare(ScoutGpu *gpu, const char *subject, uint64_t found, uint64_t expected) {
  return found == expected ||
         scout_gpu_refuse(gpu,
                          "%s failed Scout's test of its driver: for %s it gives the bits %" PRIx64
                          ", and the CPU %" PRIx64,
                          gpu->device.description, subject, found, expected);
}

static bool judge(ScoutGpu *gpu, const Trials *trials) {
  uint64_t total = 0, highest = 0, expected[FOUND];
  for (int trial = 0; trial < TRIALS; trial++) {
    compute(trials, trial, gpu->warp, expected);
    for (int n = 0; n < FOUND; n++) {
      uint64_t found = trials->found[trial][n];
      if (!(is_nan(n, found) && is_nan(n, expected[n])) && !compare(gpu, SUBJECTS[n], found, expected[n]))
        return false;
    }
    total += trials->given[trial][0];
    if (trials->given[trial][1] > highest) highest = trials->given[trial][1];
  }
  return compare(gpu, "an atomic sum", trials->total, total) &&
         compare(gpu, "an atomic maximum", trials->highest, highest);
}

static bool run_trials(ScoutGpu *gpu) {
  Trials trials = {0};
  uint64_t state = 1;
  for (int trial = 0; trial < TRIALS; trial++)
    for (int n = 0; n < GIVEN; n++)
      trials.given[trial][n] = n < GIVEN / 2 ? random_number(&state, 64, 52) : random_number(&state, 32, 23);
  void *kernel;
  ScoutWord there =
      scoutClDriver.find(gpu, SCOUT_SELF_TEST, &kernel) ? scout_cl_allocate(gpu, sizeof trials) : 0;
  if (!there) return false;
  ScoutWord words[] = {there, there + offsetof(Trials, found), there + offsetof(Trials, total)};
  ScoutGpuShape shape = {{TRIALS / THREADS, 1, 1}, {WIDTH, THREADS / WIDTH}, THREADS * sizeof(uint64_t)};
  bool ran = scout_cl_transfer(&gpu->device, there, (ScoutWord)&trials, sizeof trials) &&
             scoutClDriver.start(gpu, kernel, shape, words, sizeof words / sizeof *words) &&
             scout_cl_transfer(&gpu->device, (ScoutWord)&trials, there, sizeof trials);
  scout_cl_free(&gpu->device, there);
  return ran && judge(gpu, &trials);
}

bool scout_cl_test_driver(ScoutClGpu *cl) {
  char driver[SCOUT_CL_TEXT_BYTES], path[SCOUT_CACHE_PATH_BYTES];
  scout_cl_describe_driver(cl->id, driver);
  const ScoutClKernel *test = scout_cl_kernel_named(cl, SCOUT_SELF_TEST);
  if (!test) return scout_gpu_refuse(&cl->gpu, "the program holds no OpenCL code");
  // The test is the last of the text.
  const char *warp = cl->gpu.warp == 64 ? "64" : "32";
  const char *const key[] = {cl->gpu.device.description, driver, cl->options, warp, test->text, NULL};
  bool hasPlace = scout_find_cache_file("opencl", key, path);
  if (hasPlace && access(path, F_OK) == 0) return true;
  if (!run_trials(&cl->gpu)) return false;
  FILE *note = hasPlace ? scout_create_cache_file(path) : NULL;
  if (note) fclose(note);
  return true;
}
