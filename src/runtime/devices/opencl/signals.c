// A driver's compiler is LLVM, which takes over signals on first use: SIGUSR1 would no longer stop a run in
// order, nor SIGPIPE stay ignored. The signals of faults are left to the driver, which may page with them.
#include "opencl.h"

static const int SIGNALS[SCOUT_CL_SIGNALS] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                                              SIGUSR2, SIGPIPE, SIGXCPU, SIGXFSZ};

void scout_cl_note_handlers(ScoutClHandlers *handlers) {
  for (int n = 0; n < SCOUT_CL_SIGNALS; n++) sigaction(SIGNALS[n], NULL, &handlers->of[n]);
}

void scout_cl_restore_handlers(const ScoutClHandlers *handlers) {
  for (int n = 0; n < SCOUT_CL_SIGNALS; n++) sigaction(SIGNALS[n], &handlers->of[n], NULL);
}
