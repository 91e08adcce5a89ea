#include "gate.h"
#include "context.h"
#include "error.h"

ScoutStatus scout_touch(ScoutContext *context, ScoutPlane *plane) {
  (void)context;
  scout_end_direct_access(plane);
  return SCOUT_OK;
}

ScoutStatus scout_settle(ScoutContext *context) { return scout_report_check(context); }

ScoutStatus scout_finish(ScoutContext *context) {
  SCOUT_TRY(scout_settle(context));
  return context->gpu ? scout_gpu_status(context, scout_gpu_wait(context->gpu)) : SCOUT_OK;
}
