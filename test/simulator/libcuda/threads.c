// The threads of a cooperative kernel are coroutines. A warp's lanes take turns, each running to its next stop,
// and a warp runs all the way to a barrier before the next one starts, so a missing barrier gives wrong values.
// All threads of a block must have stopped at the same places in the code, as src/ptx/platform.ts demands.
#include "threads.h"
#include "memory.h"

// A GPU thread has up to 512 KiB of local memory.
enum { STACK_BYTES = 768 * 1024, SHARED_WINDOW = 256 * 1024, SAVED_REGISTERS = 6 };

typedef enum { AT_SHUFFLE, AT_BARRIER, AT_MEETING, AT_END } Stop;

typedef struct {
  void *stackPointer;
  char *stack;
  Dim3 index;
  Stop stop;
  uint64_t route; // a hash of the places of its stops so far
} Thread;

static const Launch *launch;
static Place *place;
static uint32_t lanes; // of a warp, a power of two

static Thread threads[MAX_BLOCK_THREADS];
static Thread *warp, *warpEnd, *current;
static void *schedulerStackPointer;

// Lanes write this turn's values while others still read the last turn's.
static uint32_t offered[2][WIDEST_WARP];
static unsigned turn;

// Saves the registers that a call preserves, and resumes the stack at `to`.
__attribute__((visibility("hidden"))) void switch_stack(void **from, void *to);
__asm__(".pushsection .text\n"
        "switch_stack:\n"
        "  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "  mov %rsp, (%rdi)\n"
        "  mov %rsi, %rsp\n"
        "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "  ret\n"
        ".popsection");

static void resume(void **from, Thread *thread) {
  current = thread;
  place->thread = thread->index;
  switch_stack(from, thread->stackPointer);
}

// `caller` is null where the place does not matter.
static void stop_at(Stop stop, const void *caller) {
  current->stop = stop;
  current->route = (current->route ^ (uintptr_t)caller) * 0x100000001b3u;
  if (current + 1 < warpEnd) resume(&current->stackPointer, current + 1);
  else switch_stack(&current->stackPointer, schedulerStackPointer);
}

static void require_cooperative(void) {
  if (!launch->function->kernel->cooperative)
    fail_kernel(LAUNCH_FAILED, "a shuffle or barrier in a kernel that is not declared cooperative");
}

static uint32_t shuffle(uint32_t value, uint32_t lane) {
  require_cooperative();
  uint32_t *values = offered[turn % 2];
  values[current - warp] = value;
  stop_at(AT_SHUFFLE, __builtin_return_address(0));
  lane &= lanes - 1;
  return warp + lane < warpEnd ? values[lane] : POISON;
}

static void barrier(void) {
  require_cooperative();
  stop_at(AT_BARRIER, __builtin_return_address(0));
}

static void meet(void) {
  require_cooperative();
  stop_at(AT_MEETING, NULL);
}

static void thread_main(void) {
  launch->function->kernel->entry(launch->words);
  stop_at(AT_END, NULL);
}

static void start_thread(uint32_t n) {
  Thread *thread = &threads[n];
  if (!thread->stack) thread->stack = map_guarded(STACK_BYTES);
  if (!thread->stack) fail_kernel(OUT_OF_MEMORY, "no memory for a thread's stack");
  // The tops are staggered, or a warp's would all compete for the same cache sets.
  void **top = (void **)(thread->stack + STACK_BYTES - n % lanes * 320);
  top[-2] = (void *)thread_main;
  thread->stackPointer = top - 2 - SAVED_REGISTERS;
  thread->route = 0;
  thread->index = (Dim3){n % launch->blockSize.x, n / launch->blockSize.x, 0};
}

static Stop run_warp(uint32_t first, uint32_t threadCount) {
  warp = &threads[first];
  warpEnd = &threads[first + lanes < threadCount ? first + lanes : threadCount];
  do {
    turn++;
    resume(&schedulerStackPointer, warp);
    for (const Thread *lane = warp; lane < warpEnd; lane++) {
      if (lane->stop != warp->stop)
        fail_kernel(LAUNCH_FAILED, "deadlock: only some lanes of a warp reach a shuffle or barrier");
      if (lane->route != warp->route)
        fail_kernel(LAUNCH_FAILED, "the lanes of a warp shuffle or wait at different places");
    }
  } while (warp->stop == AT_SHUFFLE);
  return warp->stop;
}

static void run_cooperative_block(void) {
  uint32_t count = launch->blockSize.x * launch->blockSize.y;
  for (uint32_t n = 0; n < count; n++) start_thread(n);
  Stop stop;
  do {
    stop = run_warp(0, count);
    for (uint32_t first = lanes; first < count; first += lanes) {
      if (run_warp(first, count) != stop)
        fail_kernel(LAUNCH_FAILED, "deadlock: only some warps of a block reach a barrier");
      if (threads[first].route != threads[0].route)
        fail_kernel(LAUNCH_FAILED, "the warps of a block shuffle or wait at different places");
    }
  } while (stop != AT_END);
}

static void run_plain_block(void) {
  const Kernel *kernel = launch->function->kernel;
  for (place->thread.y = 0; place->thread.y < launch->blockSize.y; place->thread.y++)
    for (place->thread.x = 0; place->thread.x < launch->blockSize.x; place->thread.x++)
      kernel->entry(launch->words);
}

// Shared memory ends at a guard page.
static void *shared_memory(uint32_t bytes) {
  static char *window;
  if (!window) window = map_guarded(SHARED_WINDOW);
  if (!window) fail_kernel(OUT_OF_MEMORY, "no memory to share");
  return window + SHARED_WINDOW - (bytes + 15) / 16 * 16;
}

void run_threads(const Launch *next) {
  launch = next;
  lanes = warp_width();
  place = launch->function->place;
  *place = (Place){.blockSize = launch->blockSize,
                   .gridSize = launch->gridSize,
                   .shared = shared_memory(launch->sharedBytes),
                   .shuffle = shuffle,
                   .barrier = barrier,
                   .meet = meet};
  Dim3 *block = &place->block;
  for (block->z = 0; block->z < launch->gridSize.z; block->z++)
    for (block->y = 0; block->y < launch->gridSize.y; block->y++)
      for (block->x = 0; block->x < launch->gridSize.x; block->x++) {
        poison(place->shared, launch->sharedBytes);
        if (launch->function->kernel->cooperative) run_cooperative_block();
        else run_plain_block();
      }
}
