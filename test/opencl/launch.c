// launch FILE KERNEL WORDS: runs a kernel of an OpenCL text through the runtime's back end, and prints the
// WORDS that each thread leaves. Without a FILE's name, the function `on_host` stands in for each thread.
#include "devices/opencl/opencl.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

extern const ScoutBackEnd scoutOpenClBackEnd;
void on_host(uint64_t *words, uint32_t thread);

// As printer.test.ts expects.
static const ScoutGpuShape SHAPE = {{3, 2, 2}, {16, 4}, 1024};
enum { THREADS = 3 * 2 * 2 * 16 * 4 };

static bool run_kernel(const char *path, const char *name, uint64_t *words, size_t bytes) {
  static char text[1 << 20];
  FILE *file = fopen(path, "r");
  if (!file || !fread(text, 1, sizeof text - 1, file)) return false;
  ScoutProgram program = {.opencl = text, .warp = 32};
  ScoutDevice *device = scoutOpenClBackEnd.open(&(ScoutDeviceRequest){.program = &program});
  ScoutGpu *gpu = (ScoutGpu *)device;
  void *kernel;
  ScoutWord there;
  bool ran = device->state == SCOUT_DEVICE_READY && scoutClDriver.find(gpu, name, &kernel) &&
             (there = scout_cl_allocate(gpu, bytes)) && scout_cl_zero(device, there, bytes) &&
             scoutClDriver.start(gpu, kernel, SHAPE, &there, 1) &&
             scout_cl_transfer(device, (ScoutWord)words, there, bytes);
  if (!ran) fputs(device->error, stderr);
  return ran;
}

int main(int count, char **arguments) {
  if (count != 4) return 2;
  size_t each = (size_t)atoi(arguments[3]);
  uint64_t *words = calloc(THREADS * each, sizeof *words);
  if (!*arguments[1])
    for (uint32_t thread = 0; thread < THREADS; thread++) on_host(words + thread * each, thread);
  else if (!run_kernel(arguments[1], arguments[2], words, THREADS * each * sizeof *words)) return 1;
  for (size_t n = 1; n <= THREADS * each; n++) printf("%" PRIu64 "%c", words[n - 1], n % each ? ' ' : '\n');
}
