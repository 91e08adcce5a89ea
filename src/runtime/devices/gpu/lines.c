// Launches a chain (src/ptx/lines). Its one choice is how much of each line stays in shared memory between
// the legs: the more, the fewer bytes move, but the fewer lines are in flight to hide the recurrence's
// latency.
#include "gpu.h"
#include <math.h>
#include <string.h>

enum {
  RESERVED_SHARED_BYTES = 1024, // by the driver, for each block
  CUT_WORDS = sizeof(ScoutChainCut) / sizeof(ScoutWord),
  CYCLES_TO_START_A_LEG = 2500,
  LANES = 128, // of a multiprocessor
};

static int64_t count_bundles(const ScoutChain *chain, const ScoutLaunchHeader *header, int axis) {
  int64_t size = chain->bundle[axis], low = header->low[axis];
  if (axis == 0 && chain->isAligned) low -= low % size;
  return axis == chain->axis
             ? 1
             : scout_divide_up(scout_divide_up(header->high[axis] - low, header->step[axis]), size);
}

// Its bounds are in order, and within the other's.
static ScoutStretch clipped(int64_t low, int64_t high, ScoutStretch within) {
  low = scout_least(scout_most(low, within.low), within.high);
  return (ScoutStretch){.low = low, .high = scout_most(low, scout_least(high, within.high))};
}

static ScoutStretch middle_of(const ScoutChain *chain, const ScoutLaunchHeader *header, int64_t leg) {
  const int64_t *words = (const int64_t *)header;
  int64_t low = chain->clearances[leg].low, high = header->cells[chain->axis] - chain->clearances[leg].high;
  for (const ScoutChainStage *stage = chain->stages; stage < chain->stages + chain->stageCount; stage++) {
    if (stage->leg != leg) continue;
    if (stage->place != SCOUT_AT_HIGH_END)
      low = scout_most(low, words[stage->place == SCOUT_AT_LOW_END ? stage->high : stage->low]);
    if (stage->place != SCOUT_AT_LOW_END)
      high = scout_least(high, words[stage->place == SCOUT_AT_HIGH_END ? stage->low : stage->high]);
  }
  return clipped(low, high,
                 (ScoutStretch){.low = header->low[chain->axis], .high = header->high[chain->axis]});
}

static ScoutChainCut cut_lines(const ScoutChain *chain, const ScoutLaunchHeader *header, int64_t keptChunks) {
  ScoutStretch first = middle_of(chain, header, 0);
  ScoutStretch last = middle_of(chain, header, chain->stages[chain->stageCount - 1].leg);
  ScoutStretch inner = clipped(scout_most(first.low, last.low) + chain->reach,
                               scout_least(first.high, last.high) - chain->reach, first);
  // The ring holds the chunks nearest to where the first leg ends.
  int64_t chunk = scout_most(chain->chunk, 1), room = keptChunks * chunk;
  int64_t bottom = scout_least(first.low, last.low) / chunk * chunk;
  int64_t top = scout_round_up(scout_most(first.high, last.high), chunk);
  return (ScoutChainCut){
      .middles = {first, last},
      .inner = inner,
      .kept = chain->direction > 0 ? clipped(top - room, top, inner) : clipped(bottom, bottom + room, inner),
      .keptChunks = keptChunks,
      .bundlesInRow = count_bundles(chain, header, chain->axis == 0),
  };
}

static int64_t count_kept_chunks(const ScoutGpu *gpu, const ScoutChain *chain,
                                 const ScoutLaunchHeader *header, int64_t bundles) {
  int64_t low = header->low[chain->axis], high = header->high[chain->axis];
  int64_t chunks = scout_divide_up(high, chain->chunk) - low / chain->chunk;
  int64_t best = scout_least(chunks, SCOUT_CHUNKS_IN_FLIGHT);
  int64_t mostBlocks = scout_least(chain->residentBlocks, scout_divide_up(bundles, gpu->multiprocessors));
  double lines = (double)(chain->bundle[0] * chain->bundle[1] * chain->bundle[2]);
  double latency = (double)chain->cycles + 2.0 * CYCLES_TO_START_A_LEG / (double)(high - low);
  double bytesPerCycle = gpu->device.rates.bytes / (gpu->device.rates.instructions / LANES);
  double leastCycles = INFINITY;
  for (int64_t blocks = 1; blocks <= mostBlocks; blocks++) {
    int64_t room =
        (gpu->mostSharedBytes + RESERVED_SHARED_BYTES) / blocks - RESERVED_SHARED_BYTES - chain->sharedBytes;
    int64_t kept = scout_least(chunks, room / chain->keptBytes);
    if (kept < scout_least(chunks, SCOUT_CHUNKS_IN_FLIGHT)) break;
    double share = (double)kept / (double)chunks;
    double bytes = share * (double)chain->leastBytes + (1 - share) * (double)chain->mostBytes;
    // Waiting for the recurrence and waiting for memory overlap only in part.
    double cycles = hypot(latency / (lines * (double)blocks), bytes / bytesPerCycle);
    if (cycles < leastCycles) leastCycles = cycles, best = kept;
  }
  return best;
}

bool scout_gpu_start_lines(ScoutGpu *gpu, const ScoutKernel *kernel, ScoutLaunchHeader *header,
                           int64_t wordCount) {
  const ScoutChain *chain = kernel->chain;
  ScoutGpuFunctions *functions = &gpu->kernels[kernel->index];
  if (!functions->takesAllShared && !gpu->driver->allowAllShared(gpu, functions->plain)) return false;
  functions->takesAllShared = true;
  int64_t bundles = 1;
  for (int axis = 0; axis < 3; axis++) bundles *= count_bundles(chain, header, axis);
  int64_t kept = chain->keptBytes ? count_kept_chunks(gpu, chain, header, bundles) : 1;
  ScoutChainCut cut = cut_lines(chain, header, kept);
  ScoutWord words[wordCount + CUT_WORDS];
  memcpy(mempcpy(words, header, (size_t)wordCount * sizeof *words), &cut, sizeof cut);
  ScoutGpuShape shape = {{bundles, 1, 1}, {chain->threads, 1}, chain->sharedBytes + kept * chain->keptBytes};
  return scout_gpu_start(gpu, functions->plain, shape, words, wordCount + CUT_WORDS);
}
