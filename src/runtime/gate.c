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
  return context->gpu ? scout_gpu_status(context, scout_gpu_wait(context->gpu)) : SCOUT_OK;
}
