// Several steps of a sweep in one pass over memory: the choice of a schedule, and the buffers around it.
#include "context.h"
#include "cpu_pass.h"
#include "error.h"
#include "launch.h"
#include "sweep_run.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

ScoutStatus scout_sweeper_open(ScoutContext *context, ScoutSweeper *sweeper, const ScoutSweep *sweep) {
  sweeper->sweep = sweep;
  sweeper->planes = calloc((size_t)sweep->planeCount, sizeof *sweeper->planes);
  sweeper->loaded = calloc((size_t)sweep->gpuScheduleCount + 1, sizeof *sweeper->loaded);
  sweeper->shapes = calloc((size_t)sweep->cpuScheduleCount + 1, sizeof *sweeper->shapes);
  sweeper->shapedCells[0] = -1;
  if (!sweeper->planes || !sweeper->loaded || !sweeper->shapes) return scout_out_of_memory(context);
  for (int64_t n = 0; context->gpu && n < sweep->gpuScheduleCount; n++)
    SCOUT_TRY(scout_gpu_status(context, scout_gpu_load_schedule(context->gpu, &sweep->gpuSchedules[n], &sweeper->loaded[n])));
  return SCOUT_OK;
}

void scout_sweeper_close(ScoutSweeper *sweeper) {
  free(sweeper->planes);
  free(sweeper->loaded);
  free(sweeper->shapes);
}

void scout_sweeper_fit(const ScoutContext *context, ScoutSweeper *sweeper) {
  const ScoutSweep *sweep = sweeper->sweep;
  const int64_t *cells = sweeper->planes[0]->cells;
  sweeper->lacksMemory = false;
  if (context->gpu || memcmp(sweeper->shapedCells, cells, sizeof sweeper->shapedCells) == 0) return;
  memcpy(sweeper->shapedCells, cells, sizeof sweeper->shapedCells);
  for (int64_t n = 0; n < sweep->cpuScheduleCount; n++)
    sweeper->shapes[n] = scout_cpu_shape(context->cpu, sweep, &sweep->cpuSchedules[n], cells);
}

static int64_t schedule_count(const ScoutContext *context, const ScoutSweep *sweep) {
  return context->gpu ? sweep->gpuScheduleCount : sweep->cpuScheduleCount;
}

static const ScoutSchedule *schedule_at(const ScoutContext *context, const ScoutSweep *sweep, int64_t n) {
  return context->gpu ? &sweep->gpuSchedules[n].schedule : &sweep->cpuSchedules[n].schedule;
}

int64_t scout_longest_pass(const ScoutContext *context, const ScoutSweep *sweep) {
  int64_t longest = 1;
  for (int64_t n = 0; n < schedule_count(context, sweep); n++)
    if (schedule_at(context, sweep, n)->steps > longest) longest = schedule_at(context, sweep, n)->steps;
  return longest;
}

bool scout_schedule_suits(const ScoutContext *context, const ScoutSweeper *sweeper, int64_t n) {
  const ScoutSweep *sweep = sweeper->sweep;
  const int64_t *cells = sweeper->planes[0]->cells;
  if (!context->gpu) return isfinite(sweeper->shapes[n].cost);
  for (int axis = 0; axis < sweep->rank; axis++)
    if (cells[axis] < schedule_at(context, sweep, n)->fewestCells[axis]) return false;
  return sweeper->loaded[n].residentBlocks > 0 && scout_gpu_suits(sweep, &sweep->gpuSchedules[n], cells);
}

const ScoutSchedule *scout_choose_schedule(const ScoutContext *context, const ScoutSweeper *sweeper, int64_t steps) {
  const ScoutSchedule *best = NULL;
  double least = 0;
  for (int64_t n = 0; !sweeper->lacksMemory && n < schedule_count(context, sweeper->sweep); n++) {
    const ScoutSchedule *schedule = schedule_at(context, sweeper->sweep, n);
    int64_t measured = context->gpu ? sweeper->loaded[n].stepNanoseconds : 0;
    double cost = measured ? (double)measured : context->gpu ? schedule->cost : sweeper->shapes[n].cost;
    if (schedule->steps > steps || (best && cost >= least) || !scout_schedule_suits(context, sweeper, n)) continue;
    best = schedule;
    least = cost;
  }
  return best;
}

void scout_discard_pass(ScoutContext *context, ScoutPassDone *done) {
  for (int64_t n = 0; done->schedule && n < done->schedule->outputCount; n++)
    if (done->outputs[n]) scout_buffer_release(context, done->outputs[n]);
  done->schedule = NULL;
}

// No step reads what these planes hold now, so their memory can serve the outputs.
static ScoutStatus drop_stale(ScoutContext *context, const ScoutSweeper *sweeper) {
  for (int64_t n = 0; n < sweeper->sweep->planeCount; n++)
    if (!(sweeper->sweep->planeRoles[n] & SCOUT_INPUT)) SCOUT_TRY(scout_clear_now(context, sweeper->planes[n]));
  return SCOUT_OK;
}

// An output that finds no memory gets address 0, like one that is not wanted, and sets `lacksMemory`.
static ScoutStatus acquire_outputs(ScoutContext *context, ScoutSweeper *sweeper, bool last, ScoutPassDone *done,
                                   ScoutWord *addresses) {
  ScoutSide side = scout_kernel_side(context);
  for (int64_t n = 0; n < done->schedule->outputCount; n++) {
    ScoutPassOutput output = done->schedule->outputs[n];
    ScoutBuffer **buffer = &done->outputs[n];
    bool zeroed;
    *buffer = NULL;
    addresses[n] = 0;
    if (output.lastOnly && !last) continue;
    SCOUT_TRY(scout_buffer_new(context, sweeper->planes[output.plane], buffer));
    scout_buffer_written(*buffer, side);
    addresses[n] = (*buffer)->address[side] = scout_pool_take(context, side, (*buffer)->bytes, &zeroed);
    sweeper->lacksMemory |= addresses[n] == 0;
  }
  return SCOUT_OK;
}

// Each stage gets a share of the time by its cell updates, and the first gets the launch.
static void record_work(ScoutContext *context, const ScoutPass *pass, int64_t steps, double seconds) {
  const ScoutSweep *sweep = pass->sweep;
  double updates[sweep->stageCount], total = 0;
  for (int64_t n = 0; n < sweep->stageCount; n++) {
    updates[n] = 0;
    for (int64_t step = 0; sweep->stages[n].kind == SCOUT_RUN && step < steps; step++) {
      ScoutRegion region = scout_stage_region(&sweep->stages[n], pass->cells, pass->arguments + step * sweep->argumentCount);
      updates[n] += scout_region_size(&region);
    }
    total += updates[n];
  }
  int64_t launches = 1;
  for (int64_t n = 0; n < sweep->stageCount; n++) {
    if (sweep->stages[n].kind != SCOUT_RUN) continue;
    scout_stats_record(context, sweep->stages[n].kernel, (ScoutWork){launches, updates[n], total > 0 ? seconds * updates[n] / total : 0});
    launches = 0;
  }
}

static ScoutStatus run_on_device(ScoutContext *context, const ScoutSweeper *sweeper, const ScoutSchedule *schedule,
                                 const ScoutPass *pass, bool wantsResults) {
  if (!context->gpu) {
    const ScoutCpuSchedule *own = (const ScoutCpuSchedule *)schedule;
    bool ran = scout_cpu_run_pass(context->cpu, pass, own, &sweeper->shapes[own - pass->sweep->cpuSchedules]);
    return ran ? SCOUT_OK : scout_out_of_memory(context);
  }
  const ScoutGpuSchedule *own = (const ScoutGpuSchedule *)schedule;
  const ScoutGpuLoaded *loaded = &sweeper->loaded[own - pass->sweep->gpuSchedules];
  return scout_gpu_status(context, scout_gpu_run_pass(context->gpu, pass, own, loaded, wantsResults));
}

ScoutStatus scout_run_pass(ScoutContext *context, ScoutSweeper *sweeper, const ScoutSchedule *schedule,
                           const ScoutWord *arguments, bool last, ScoutWord *results, ScoutPassDone *done) {
  const ScoutSweep *sweep = sweeper->sweep;
  ScoutSide side = scout_kernel_side(context);
  ScoutWord addresses[sweep->planeCount], unwanted[schedule->steps * sweep->resultCount + 1];
  ScoutView views[sweep->planeCount];
  done->schedule = schedule;
  SCOUT_TRY(drop_stale(context, sweeper));
  for (int64_t n = 0; n < sweep->planeCount; n++) {
    ScoutPlane *plane = sweeper->planes[n];
    if (sweep->planeRoles[n] & SCOUT_INPUT) SCOUT_TRY(scout_bring(context, plane, side));
    plane->buffer->elementCopies = 0;
    views[n] = scout_view(plane, plane->buffer, side);
  }
  SCOUT_TRY(acquire_outputs(context, sweeper, last, done, addresses));
  if (sweeper->lacksMemory) {
    scout_discard_pass(context, done);
    return SCOUT_OK;
  }

  ScoutPass pass = {sweep, sweeper->planes[0]->cells, views, addresses, arguments, results ? results : unwanted};
  double start, seconds;
  SCOUT_TRY(scout_stats_start(context, &start));
  SCOUT_TRY(run_on_device(context, sweeper, schedule, &pass, results || sweep->canFail));
  SCOUT_TRY(scout_stats_stop(context, start, &seconds));
  if (context->stats.work) record_work(context, &pass, schedule->steps, seconds);
  if (sweep->canFail && pass.results[schedule->steps * sweep->resultCount]) scout_discard_pass(context, done);
  return results ? scout_report_check(context) : SCOUT_OK;
}

ScoutStatus scout_commit_pass(ScoutContext *context, const ScoutSweeper *sweeper, ScoutPassDone *done) {
  int64_t count = sweeper->sweep->planeCount;
  ScoutBuffer *buffers[count];
  for (int64_t n = 0; n < count; n++) {
    ScoutOutcome outcome = done->schedule->outcomes[n];
    buffers[n] = outcome.kind == SCOUT_AN_INPUT    ? sweeper->planes[outcome.index]->buffer
                 : outcome.kind == SCOUT_AN_OUTPUT ? done->outputs[outcome.index]
                                                   : NULL;
    if (buffers[n]) scout_buffer_retain(buffers[n]);
    else SCOUT_TRY(scout_buffer_new(context, sweeper->planes[n], &buffers[n]));
  }
  for (int64_t n = 0; n < count; n++) scout_bind(context, sweeper->planes[n], buffers[n]);
  scout_discard_pass(context, done);
  return SCOUT_OK;
}
