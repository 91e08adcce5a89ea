#include "sessions.h"
#include "core/context.h"
#include "core/error.h"
#include "devices/device.h"
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t idleLock = PTHREAD_MUTEX_INITIALIZER;
static ScoutSession *idle[2]; // by onGpu

static pthread_mutex_t gpuTurn = PTHREAD_MUTEX_INITIALIZER;
static bool usedGpu; // under the turn
static bool lostGpu; // this is a child of a process that used a GPU, and a driver does not survive a fork

static void lock_idle(void) { pthread_mutex_lock(&idleLock); }
static void unlock_idle(void) { pthread_mutex_unlock(&idleLock); }

// Sessions on a GPU cannot even be closed here, and those that other threads had are never given back.
static void start_child(void) {
  lostGpu = usedGpu;
  idle[true] = NULL;
  gpuTurn = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  unlock_idle();
}

__attribute__((constructor)) static void watch_forks(void) {
  pthread_atfork(lock_idle, unlock_idle, start_child);
}

// With a null `device`, any will do.
static ScoutSession *take_idle(bool onGpu, const char *device) {
  lock_idle();
  ScoutSession **link = &idle[onGpu];
  while (*link && device && strcmp((*link)->device, device) != 0) link = &(*link)->next;
  ScoutSession *session = *link;
  if (session) *link = session->next;
  unlock_idle();
  return session;
}

static void put_idle(ScoutSession *session) {
  lock_idle();
  session->next = idle[session->onGpu];
  idle[session->onGpu] = session;
  unlock_idle();
}

static ScoutStatus open_device(ScoutContext *context, const char *device) {
  if (lostGpu &&
      (strncmp(device, "gpu", strlen("gpu")) == 0 || strncmp(device, "opencl", strlen("opencl")) == 0))
    return scout_fail(context, NULL, "a forked process cannot use the GPU once its parent has");
  bool fallsBack = lostGpu && strcmp(device, "auto") == 0;
  return scout_devices_open(context, fallsBack ? "cpu" : device, getenv("SCOUT_THREADS"));
}

static ScoutSession *open_session(const char *device, ScoutStatus *status) {
  ScoutSession *session = calloc(1, sizeof *session);
  if (!session || !(session->context = scout_context_new(scout_library.program))) {
    free(session);
    return NULL;
  }
  session->context->inLibrary = true;
  *status = open_device(session->context, device);
  if (*status == SCOUT_OK) snprintf(session->device, sizeof session->device, "%s", device);
  session->onGpu = session->context->kernelSide == SCOUT_DEVICE;
  usedGpu |= session->onGpu;
  return session;
}

static void close_session(ScoutSession *session) {
  scout_context_free(session->context);
  free(session);
}

ScoutSession *scout_session_begin(const char *device, ScoutStatus *status) {
  *status = SCOUT_OK;
  if (!device || !*device) device = "auto";
  ScoutSession *session = take_idle(false, device);
  if (session) return session;
  pthread_mutex_lock(&gpuTurn);
  session = take_idle(true, device);
  if (session) *status = SCOUT_ON_DEVICE(session->context, enter);
  else session = open_session(device, status);
  if (!session || !session->onGpu) pthread_mutex_unlock(&gpuTurn);
  return session;
}

void scout_session_end(ScoutSession *session, bool failed) {
  bool onGpu = session->onGpu, opened = *session->device;
  if (opened && (!failed || scout_context_restart(session->context) == SCOUT_OK)) {
    if (onGpu) SCOUT_CALL(session->context->device, leave);
    put_idle(session);
  } else {
    close_session(session);
  }
  if (onGpu) pthread_mutex_unlock(&gpuTurn);
}

void scout_free_resources(void) {
  for (ScoutSession *session; (session = take_idle(false, NULL));) close_session(session);
  pthread_mutex_lock(&gpuTurn);
  for (ScoutSession *session; (session = take_idle(true, NULL));) {
    SCOUT_CALL(session->context->device, enter);
    close_session(session);
  }
  pthread_mutex_unlock(&gpuTurn);
}
