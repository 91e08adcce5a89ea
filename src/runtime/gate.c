#include "gate.h"
#include "context.h"
#include "error.h"

ScoutStatus scout_touch(ScoutContext *context, ScoutPlane *plane) {
  scout_end_direct_access(plane);
  return plane->pending ? scout_catch_up(context, plane->pending) : SCOUT_OK;
}

ScoutStatus scout_settle(ScoutContext *context) {
  SCOUT_TRY(scout_catch_up_all(context, true));
  return scout_report_check(context);
}

ScoutStatus scout_finish(ScoutContext *context) {
  SCOUT_TRY(scout_catch_up_all(context, false));
  SCOUT_TRY(scout_report_check(context));
  SCOUT_TRY(scout_outbox_drain(context));
  return context->gpu ? scout_gpu_status(context, scout_gpu_wait(context->gpu)) : SCOUT_OK;
}

ScoutStatus scout_wind_up(ScoutContext *context, ScoutStatus status) {
  if (scout_outbox_drain(context) != SCOUT_OK) status = SCOUT_FAILED;
  scout_progress_close(context);
  ScoutProblem problem;
  bool finished =
      !context->finishAnimations || context->finishAnimations(&context->animations, true, &problem);
  if (finished || status == SCOUT_FAILED) return status;
  return scout_fail(context, NULL, "%s", problem.text);
}
