// Runs steps of a sweep whose planes are on the device: by passes where a schedule suits, and else stage by stage.
#ifndef SCOUT_SWEEP_RUN_H
#define SCOUT_SWEEP_RUN_H

#include "cpu_shape.h"
#include "gpu.h"
#include "plane.h"
#include "sweep.h"

typedef struct {
  const ScoutSweep *sweep;
  ScoutPlane **planes;
  ScoutGpuLoaded *loaded; // per GPU schedule
  bool lacksMemory;       // for the second buffers of these planes
  int64_t tunedCells[3];  // the size that `loaded` was tuned for
  ScoutCpuShape *shapes;  // per CPU schedule
  int64_t shapedCells[3]; // the size that they are for
} ScoutSweeper;

// A pass that has run, but whose buffers no plane has yet. Its inputs are intact.
typedef struct {
  const ScoutSchedule *schedule; // null if there is none
  ScoutBuffer **outputs;         // room for one per plane
} ScoutPassDone;

ScoutStatus scout_sweeper_open(ScoutContext *context, ScoutSweeper *sweeper, const ScoutSweep *sweep);
void scout_sweeper_close(ScoutSweeper *sweeper);

// Follows a change of its planes.
void scout_sweeper_fit(const ScoutContext *context, ScoutSweeper *sweeper);

// The most steps that any schedule on this device takes; at least 1.
int64_t scout_longest_pass(const ScoutContext *context, const ScoutSweep *sweep);

bool scout_schedule_suits(const ScoutContext *context, const ScoutSweeper *sweeper, int64_t index);

// Measures the GPU schedules at the planes' size, unless that has been done. A step with these arguments follows.
ScoutStatus scout_tune(ScoutContext *context, ScoutSweeper *sweeper, const ScoutWord *arguments);

// The best for these planes of those that take at most so many steps, or null.
const ScoutSchedule *scout_choose_schedule(const ScoutContext *context, const ScoutSweeper *sweeper, int64_t steps);

// `last`: another pass may not follow. Without `results`, they are not waited for. It leaves no schedule in `done`
// if memory is short or a cell failed; the steps must then run plainly.
ScoutStatus scout_run_pass(ScoutContext *context, ScoutSweeper *sweeper, const ScoutSchedule *schedule,
                           const ScoutWord *arguments, bool last, ScoutWord *results, ScoutPassDone *done);
ScoutStatus scout_commit_pass(ScoutContext *context, const ScoutSweeper *sweeper, ScoutPassDone *done);
void scout_discard_pass(ScoutContext *context, ScoutPassDone *done);

ScoutStatus scout_run_plainly(ScoutContext *context, const ScoutSweeper *sweeper, const ScoutWord *arguments,
                              ScoutWord *results);

// The part of the grid that a stage covers in a step.
ScoutRegion scout_stage_region(const ScoutStage *stage, const int64_t cells[3], const ScoutWord *arguments);

#endif
