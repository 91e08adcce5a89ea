// A pool of threads that stay between jobs, and spin a little before they sleep, so that a launch is cheap.
#pragma once

#include "schema.h"
#include <setjmp.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct ScoutThreads ScoutThreads;
typedef void ScoutTask(void *data, int64_t piece, int thread);

// Each thread starts on its own band of the pieces, the same band in every job of one shape, so that it keeps
// to the memory that it first touched. It then helps with what is left of the other bands.
typedef struct {
  ScoutTask *task;
  void *data;
  int64_t pieces;
  int threads;     // at most the pool's
  bool mustFinish; // otherwise the task takes no lock and no memory, so that it can be left at any point
} ScoutJob;

// `crowded` says that there are more threads than cores, so that spinning would hold up the work.
ScoutThreads *scout_threads_open(int threads, bool crowded);
void scout_threads_close(ScoutThreads *pool);

// Runs every piece, on fewer threads if the system gives no more.
void scout_threads_run(ScoutThreads *pool, const ScoutJob *job);

// For a signal handler on the thread that runs jobs. A job under way is given up: its other threads get the
// signal, whose handler must call the second function, and then scout_threads_run jumps to `escape`.
void scout_threads_abandon(ScoutThreads *pool, sigjmp_buf *escape, int signal);
void scout_threads_leave_task(ScoutThreads *pool);

// Where the n-th of `shares` nearly equal runs of `count` things starts.
static inline int64_t scout_share_start(int64_t count, int64_t shares, int64_t n) {
  return n * (count / shares) + n * (count % shares) / shares;
}
