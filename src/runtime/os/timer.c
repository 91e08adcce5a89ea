#include "timer.h"
#include "processor.h"
#include <errno.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// The linker defines these around the section in which src/host/signatures.ts puts the program's functions.
extern const char __start_scout_host[] __attribute__((weak, visibility("hidden")));
extern const char __stop_scout_host[] __attribute__((weak, visibility("hidden")));

static int timer;
static ScoutTickHandler *_Atomic onTick;
static struct sigaction before;

int scout_thread_id(void) { return (int)syscall(SYS_gettid); }

static void tick(int number, siginfo_t *details, void *state) {
  (void)number, (void)details;
  int reason = errno;
  uintptr_t address = scout_interrupted_address(state);
  onTick(address >= (uintptr_t)__start_scout_host && address < (uintptr_t)__stop_scout_host);
  errno = reason;
}

// The system calls are bare, because libc's timers may allocate.
bool scout_start_timer(int thread, long nanoseconds, bool whileIdle, ScoutTickHandler *handler) {
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SCOUT_TICK};
  event._sigev_un._tid = thread;
  if (syscall(SYS_timer_create, whileIdle ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0)
    return false;
  onTick = handler;
  struct sigaction action = {.sa_sigaction = tick, .sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER};
  sigaction(SCOUT_TICK, &action, &before);
  struct timespec period = {0, nanoseconds};
  syscall(SYS_timer_settime, timer, 0, &(struct itimerspec){period, period}, NULL);
  return true;
}

void scout_stop_timer(void) {
  syscall(SYS_timer_delete, timer);
  sigaction(SCOUT_TICK, &before, NULL);
}
