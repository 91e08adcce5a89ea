// Launches the Fourier operations (src/ptx/fft), and chooses the tile of lines that a block takes.
#include "fft/fft.h"
#include "gpu.h"
#include <stdio.h>

enum {
  USUAL_TILE_BYTES = 32 << 10,
  LARGEST_TILE_BYTES = 64 << 10, // three still fit on a recent multiprocessor
  SECTOR_BYTES = 32,             // the least that memory moves
  BANK_ROW_BYTES = 128,
  WORK_BYTES = 256 << 20,
};

static bool find_kernels(ScoutGpu *gpu, int64_t scalarBytes) {
  bool isDouble = scalarBytes == sizeof(double);
  ScoutGpuFft *fft = &gpu->fft[isDouble];
  if (fft->product) return true;
  return gpu->driver->find(gpu, isDouble ? "fft_pass_double" : "fft_pass_float", &fft->pass) &&
         gpu->driver->allowAllShared(gpu, fft->pass) &&
         gpu->driver->find(gpu, isDouble ? "fft_product_double" : "fft_product_float", &fft->product);
}

static bool find_limits(ScoutDevice *device, const ScoutFftLines *lines, ScoutFftLimits *limits) {
  ScoutGpu *gpu = (ScoutGpu *)device;
  if (!find_kernels(gpu, lines->scalarBytes)) return false;
  int64_t bytes = scout_least(LARGEST_TILE_BYTES, gpu->mostSharedBytes * 7 / 8); // the rest is for padding
  *limits = (ScoutFftLimits){SCOUT_FFT_GPU_RADIX, bytes / (2 * lines->scalarBytes),
                             bytes / (2 * SECTOR_BYTES), WORK_BYTES};
  return true;
}

// The lines of a tile start in banks of shared memory that are evenly spread.
static int64_t slots_between_lines(const ScoutFftPass *pass, int64_t lines, int64_t pointBytes) {
  int64_t inRow = BANK_ROW_BYTES / pointBytes;
  return lines >= inRow ? pass->slots | 1 : scout_round_up(pass->slots, inRow) + inRow / lines;
}

static int64_t count_blocks(const ScoutFftPass *pass, int64_t lines) {
  return scout_divide_up(pass->loops[0].count, lines) * pass->loops[1].count * pass->loops[2].count *
         pass->loops[3].count;
}

static ScoutFftDivisor divisor(int64_t count) {
  int shift = 31;
  while (count > (int64_t)1 << (shift - 31)) shift++;
  return (ScoutFftDivisor){
      .count = count, .factor = scout_divide_up((int64_t)1 << shift, count), .shift = shift};
}

static bool run_pass(ScoutDevice *device, int64_t scalarBytes, const ScoutFftPass *pass) {
  ScoutGpu *gpu = (ScoutGpu *)device;
  const ScoutGpuFft *fft = &gpu->fft[scalarBytes == sizeof(double)];
  // The kernel multiplies by these in 32 bits. Only a field of over 100 GB can exceed that.
  if (pass->roundCount > 1 && scout_most(pass->fromStep, pass->toStep) > INT32_MAX) {
    snprintf(device->error, sizeof device->error, "this field is too large for a transform on a GPU");
    return false;
  }
  ScoutFftLaunch launch = {.pass = *pass,
                           .loadsAcross = pass->loops[0].from < pass->fromStep,
                           .storesAcross = pass->loops[0].to < pass->toStep};
  int64_t pointBytes = 2 * scalarBytes, lines = 1;
  for (; lines < pass->loops[0].count; lines *= 2, launch.tileBits++) {
    int64_t rowBytes = launch.loadsAcross || launch.storesAcross ? lines * scalarBytes : INT64_MAX;
    int64_t bytes = 2 * lines * pass->length * pointBytes;
    bool fillsGpu = count_blocks(pass, 2 * lines) >= 2 * gpu->multiprocessors;
    bool isWanted = rowBytes < SECTOR_BYTES || lines * pass->length < gpu->warp * SCOUT_FFT_GPU_RADIX ||
                    (fillsGpu && (bytes <= USUAL_TILE_BYTES || rowBytes < 2 * SECTOR_BYTES));
    if (!isWanted || bytes > LARGEST_TILE_BYTES ||
        2 * lines * slots_between_lines(pass, 2 * lines, pointBytes) * pointBytes > gpu->mostSharedBytes)
      break;
  }
  for (int n = 0; n < 3; n++)
    launch.blocks[n] = divisor(scout_divide_up(pass->loops[n].count, n ? 1 : lines));
  launch.fromJump = pass->firstRound.butterflies * pass->fromStep * scalarBytes;
  launch.toJump = pass->length / pass->lastRadix * pass->toStep * scalarBytes;
  launch.lineSlots = slots_between_lines(pass, lines, pointBytes);
  int64_t threads = scout_round_up(scout_divide_up(lines * pass->length, SCOUT_FFT_GPU_RADIX), gpu->warp);
  ScoutGpuShape shape = {{count_blocks(pass, lines), 1, 1},
                         {scout_least(threads, scout_least(gpu->mostThreads, SCOUT_FFT_THREADS)), 1},
                         pass->roundCount > 1 ? lines * launch.lineSlots * pointBytes : 0};
  return scout_gpu_start(gpu, fft->pass, shape, &launch, sizeof launch / sizeof(ScoutWord));
}

static bool multiply(ScoutDevice *device, int64_t scalarBytes, const ScoutFftProduct *wanted) {
  ScoutGpu *gpu = (ScoutGpu *)device;
  ScoutFftProduct product = *wanted;
  int64_t size[3] = {product.loops[0].count, product.loops[1].count, product.loops[2].count};
  return scout_gpu_start(gpu, gpu->fft[scalarBytes == sizeof(double)].product, scout_gpu_shape_for_box(size),
                         &product, sizeof product / sizeof(ScoutWord));
}

const ScoutFftDevice scoutGpuFft = {find_limits, run_pass, multiply};
