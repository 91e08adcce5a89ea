// All the state of one running program. The runtime has no globals.
#ifndef SCOUT_CONTEXT_H
#define SCOUT_CONTEXT_H

#include "cpu.h"
#include "gpu.h"
#include "heap_strings.h"
#include "plane.h"
#include "pool.h"
#include "report.h"
#include "scout.h"
#include "stats.h"
#include "sweep_pending.h"
#include "text.h"

struct ScoutContext {
  uintptr_t stackLimit; // first, since generated code reads it: no frame may reach below this address
  char *stackTop;
  const ScoutProgram *program;
  ScoutCpu *cpu; // always there
  ScoutGpu *gpu; // null where kernels run on the CPU
  LIST_HEAD(, ScoutPlane) planes;
  LIST_HEAD(, ScoutBuffer) buffers;
  ScoutPool pools[SCOUT_SIDES];
  ScoutPending *sweeps;       // per sweep of the program
  ScoutPending *lastFallible; // the last of those that can fail to take a step
  ScoutReporting reporting;
  ScoutStrings strings;
  ScoutStats stats;
  ScoutText line; // scratch for formatting
  double startTime;
  int exitCode;           // with SCOUT_EXITED
  const char *errorWhere; // with SCOUT_FAILED; null if no line is to blame
  ScoutText error;        // with SCOUT_FAILED and SCOUT_BAD_USAGE
};

// Null without memory.
ScoutContext *scout_context_new(const ScoutProgram *program);

// Frees everything, in whatever state an error left it.
void scout_context_free(ScoutContext *context);

// Where kernels run.
static inline ScoutSide scout_kernel_side(const ScoutContext *context) {
  return context->gpu ? SCOUT_DEVICE : SCOUT_HOST;
}

#endif
