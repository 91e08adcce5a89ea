#include "output.h"
#include "context.h"
#include "error.h"
#include "gate.h"
#include <errno.h>
#include <stdio.h>
#include <string.h>

static ScoutStatus write_failed(ScoutContext *context) {
  return scout_fail(context, NULL, "cannot write to standard output: %s", strerror(errno));
}

ScoutStatus scout_output(ScoutContext *context, const char *format, const ScoutWord *values) {
  ScoutText *line = &context->line;
  scout_text_clear(line);
  scout_text_format(line, format, values);
  if (line->failed) return scout_out_of_memory(context);
  return fwrite(line->bytes, 1, line->length, stdout) == line->length ? SCOUT_OK : write_failed(context);
}

ScoutStatus scout_output_flush(ScoutContext *context) {
  return fflush(stdout) == 0 && !ferror(stdout) ? SCOUT_OK : write_failed(context);
}

ScoutStatus scout_print(ScoutContext *context, const char *format, const ScoutWord *values) {
  SCOUT_TRY(scout_settle(context));
  return scout_output(context, format, values);
}
