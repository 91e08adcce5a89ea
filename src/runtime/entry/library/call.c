// One call of an exported function, from the caller's arguments to its status.
#include "arguments.h"
#include "core/context.h"
#include "core/error.h"
#include "core/flush.h"
#include "entry/stack.h"
#include "fields.h"
#include "interrupt.h"
#include "os/machine.h"
#include "sessions.h"
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_key_t messageKey;
static locale_t plainLocale;
static ScoutWriter *_Atomic callersWriter;

__attribute__((constructor)) static void prepare(void) {
  pthread_key_create(&messageKey, free);
  plainLocale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

static void keep_message(const char *where, const char *text) {
  ScoutText message = {0};
  scout_text_printf(&message, "%s: error: %s", where, text);
  free(pthread_getspecific(messageKey));
  pthread_setspecific(messageKey, message.bytes);
}

void scout_set_writer(ScoutWriter *writer) { callersWriter = writer; }

const char *scout_last_error(void) {
  const char *message = pthread_getspecific(messageKey);
  return message ? message : "";
}

// A ScoutEntry, whose words are the addresses of the export and of its own words.
static ScoutStatus run_to_end(ScoutContext *context, const ScoutWord *addresses, ScoutWord *result) {
  const ScoutExport *function = (const ScoutExport *)addresses[0];
  SCOUT_TRY(function->entry(context, (const ScoutWord *)addresses[1], result));
  return scout_flush_all(context);
}

static ScoutStatus run_function(ScoutContext *context, const ScoutExport *function, const ScoutWord *words,
                                ScoutWord *result) {
  const ScoutWord addresses[] = {(ScoutWord)function, (ScoutWord)words};
  ScoutStatus status = scout_run_with_ticks(context, run_to_end, addresses, result);
  if (status == SCOUT_EXITED) status = scout_fail(context, NULL, "exit(%d) was called", context->exitCode);
  return scout_console_finish(context, scout_wind_up(context, status));
}

// A ScoutEntry, whose one word is the address of the arguments. No array changes while the call may still
// fail.
static ScoutStatus run_on_planes(ScoutContext *context, const ScoutWord *address, ScoutWord *result) {
  const ScoutArguments *arguments = (const ScoutArguments *)*address;
  ScoutWord words[scout_count_entry_words(arguments) + 1];
  SCOUT_TRY(scout_take_arguments(context, arguments, words));
  SCOUT_TRY(run_function(context, arguments->function, words, result));
  SCOUT_TRY(scout_gather_results(context, arguments));
  SCOUT_TRY(scout_stats_write(context));
  SCOUT_TRY(scout_deliver_results(context, arguments));
  return SCOUT_ON_DEVICE(context, wait);
}

static ScoutStatus run_in(ScoutContext *context, const ScoutArguments *arguments, ScoutWord *result) {
  ScoutProblem problem;
  if (!scout_load_libraries(context->program->namedFormats, NULL, &problem))
    return scout_fail(context, NULL, "%s", problem.text);
  // Whatever the caller has queued on any stream may still be filling the arrays.
  SCOUT_TRY(SCOUT_ON_DEVICE(context, wait));
  scout_context_begin_run(context);
  context->console.write = callersWriter;
  SCOUT_TRY(scout_progress_open(context, context->console.write ? getenv("SCOUT_PROGRESS") : "0"));
  SCOUT_TRY(scout_stats_open(context, getenv("SCOUT_STATS")));
  ScoutStatus status = scout_run_on_stack(context, run_on_planes, &(ScoutWord){(ScoutWord)arguments}, result);
  scout_context_close_files(context);
  if (context->line.bytes) fflush(stdout); // only a library that formats text can have printed
  return status;
}

static ScoutStatus run_on(const char *device, const ScoutArguments *arguments, ScoutWord *result) {
  ScoutStatus status;
  ScoutSession *session = scout_session_begin(device, &status);
  if (!session) {
    keep_message(arguments->function->name, "out of memory");
    return SCOUT_FAILED;
  }
  ScoutContext *context = session->context;
  bool catches = status == SCOUT_OK && scout_catch_sigint(context);
  bool listens = arguments->function->listens;
  if (listens) scout_listen();
  if (status == SCOUT_OK) status = run_in(context, arguments, result);
  int owed = listens ? scout_stop_listening() : 0;
  bool interrupted = catches && scout_release_sigint();
  if (status != SCOUT_OK)
    keep_message(context->errorWhere ? context->errorWhere : arguments->function->name,
                 context->error.failed ? "out of memory" : context->error.bytes);
  scout_session_end(session, status != SCOUT_OK);
  if (interrupted || owed) raise(interrupted ? SIGINT : owed);
  return status == SCOUT_OK ? SCOUT_OK : SCOUT_FAILED;
}

static ScoutStatus check_and_run(const ScoutExport *function, bool onGpu, const ScoutWord *words,
                                 const ScoutWord *details, ScoutWord *result) {
  ScoutFieldArgument fields[function->parameterCount + 1];
  ScoutArguments arguments = {function, words, details, fields};
  ScoutProblem problem;
  int ordinal = -1;
  if (!scout_measure_arguments(&arguments, &problem) ||
      (onGpu && !scout_locate_arguments(&arguments, &ordinal, &problem))) {
    keep_message(function->name, problem.text);
    return SCOUT_BAD_USAGE;
  }
  if (ordinal < 0) return run_on(getenv("SCOUT_DEVICE"), &arguments, result);
  char device[16];
  snprintf(device, sizeof device, "gpu:%d", ordinal);
  return run_on(device, &arguments, result);
}

// Results must not depend on the caller's locale or floating-point modes. Threads that start now inherit the
// modes.
static ScoutStatus call(int64_t index, bool onGpu, const ScoutWord *arguments, const ScoutWord *details,
                        ScoutWord *result) {
  locale_t callerLocale = uselocale(plainLocale);
  uint64_t callerModes = scout_reset_floating_point();
  ScoutStatus status = check_and_run(&scout_library.exports[index], onGpu, arguments, details, result);
  scout_restore_floating_point(callerModes);
  uselocale(callerLocale);
  return status;
}

ScoutStatus scout_call_export(int64_t index, bool onGpu, const ScoutWord *arguments, ScoutWord *result) {
  return call(index, onGpu, arguments, NULL, result);
}

ScoutStatus scout_call_from_python(int64_t index, bool onGpu, const ScoutWord *arguments,
                                   const ScoutWord *details, ScoutWord *result) {
  const ScoutExport *function = &scout_library.exports[index];
  ScoutWord words[function->parameterCount + 1];
  for (int64_t n = 0; n < function->parameterCount; n++) {
    const ScoutParameter *parameter = &function->parameters[n];
    words[n] = arguments[n];
    if (parameter->kind != SCOUT_SCALAR_PARAMETER || parameter->scalar != SCOUT_FLOAT) continue;
    double wide;
    memcpy(&wide, &words[n], sizeof wide);
    memcpy(&words[n], &(float){(float)wide}, sizeof(float));
  }
  return call(index, onGpu, words, details, result);
}
