// Writes what SCOUT_STATS has gathered, by source line and by sweep, as a table or as JSON.
#include "core/context.h"
#include "core/error.h"
#include "io/formats/problem.h"
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *file; // the start of a `file:line:column`
  int fileLength, number;
  ScoutWork work;
} Line;

typedef struct {
  Line *lines;
  size_t count;
  ScoutWork total;
} Summary;

static Line line_of(const char *where, ScoutWork work) {
  const char *colon = strrchr(where, ':');
  do colon--;
  while (*colon != ':');
  return (Line){where, (int)(colon - where), (int)strtod(colon + 1, NULL), work};
}

static int compare_lines(const void *first, const void *second) {
  const Line *a = first, *b = second;
  if (a->fileLength != b->fileLength) return a->fileLength - b->fileLength;
  int order = memcmp(a->file, b->file, (size_t)a->fileLength);
  return order ? order : a->number - b->number;
}

// One line may have several kernels, since functions are inlined.
static Summary summarise(const ScoutContext *context, Line *lines) {
  size_t used = 0;
  for (int64_t index = 0; index < context->program->kernelCount; index++) {
    const ScoutKernel *kernel = context->program->kernels[index];
    ScoutWork work = context->stats.work[kernel->index];
    if (work.cellUpdates > 0) lines[used++] = line_of(kernel->where, work);
  }
  for (int64_t index = 0; index < context->program->transformCount; index++) {
    ScoutWork work = context->stats.work[context->program->kernelCount + index];
    if (work.cellUpdates > 0) lines[used++] = line_of(context->program->transforms[index], work);
  }
  qsort(lines, used, sizeof *lines, compare_lines);
  Summary summary = {.lines = lines};
  for (size_t index = 0; index < used; index++) {
    scout_work_add(&summary.total, lines[index].work);
    if (summary.count > 0 && compare_lines(&lines[summary.count - 1], &lines[index]) == 0)
      scout_work_add(&lines[summary.count - 1].work, lines[index].work);
    else lines[summary.count++] = lines[index];
  }
  return summary;
}

static double rate(double done, double seconds) { return seconds > 0 ? done / seconds : 0; }

static size_t peak_field_bytes(const ScoutContext *context) {
  return context->pools[context->kernelSide].peakUsedBytes;
}

// The share of a GPU's peak, or negative if none is known. Under MPI the bytes are those of all ranks.
static double bandwidth_share(const ScoutContext *context, double bytes, double seconds) {
  ScoutRates peak = context->device->rates;
  if (peak.bytes == 0 || peak.areGuessed || context->ranks) return -1;
  return rate(bytes, seconds) / peak.bytes;
}

static void write_heading(const ScoutContext *context, const char *count, const char *measure,
                          const char *subject) {
  fprintf(stderr, "%12s%s %10s %15s  %s\n", "time (s)",
          bandwidth_share(context, 0, 0) < 0 ? "" : "  bandwidth", count, measure, subject);
}

static void write_row(const ScoutContext *context, double seconds, double bytes, int64_t count, double done) {
  double share = bandwidth_share(context, bytes, seconds);
  fprintf(stderr, "%12.6f", seconds);
  if (share >= 0) fprintf(stderr, " %9.0f%%", 100 * share);
  fprintf(stderr, " %10" PRId64 " %15.4g  ", count, rate(done, seconds));
}

static void write_work(const ScoutContext *context, ScoutWork work) {
  write_row(context, work.seconds, work.bytes, work.launches, work.cellUpdates);
}

// One way in which a sweep ran. It goes by its first forall, since a loop may hold several.
typedef struct {
  Line line;
  int64_t schedule, scheduleCount;
  ScoutSteps steps;
} Way;

// Finds the next from `*place` on, and moves that past it.
static bool next_way(const ScoutContext *context, int64_t *place, Way *way) {
  const ScoutStats *stats = &context->stats;
  for (; *place < context->program->sweepCount * stats->ways; ++*place) {
    if (stats->steps[*place].steps == 0) continue;
    const ScoutSweep *sweep = context->program->sweeps[*place / stats->ways];
    const ScoutStage *first = sweep->stages;
    while (first->kind != SCOUT_RUN) first++;
    *way = (Way){line_of(first->kernel->where, (ScoutWork){0}), *place % stats->ways + SCOUT_PLAIN,
                 context->device->backEnd->countSchedules(sweep), stats->steps[*place]};
    ++*place;
    return true;
  }
  return false;
}

static void write_ways(const ScoutContext *context) {
  Way way;
  for (int64_t place = 0, rows = 0; next_way(context, &place, &way); rows++) {
    ScoutSteps steps = way.steps;
    if (rows == 0) write_heading(context, "steps", "steps/s", "sweep");
    write_row(context, steps.seconds, steps.bytes, steps.steps, (double)steps.steps);
    fprintf(stderr, "%.*s:%d: ", way.line.fileLength, way.line.file, way.line.number);
    if (way.schedule == SCOUT_PLAIN) fprintf(stderr, "one forall at a time\n");
    else
      fprintf(stderr, "schedule %" PRId64 ", %" PRId64 " step%s a pass\n", way.schedule, steps.stepsPerPass,
              steps.stepsPerPass == 1 ? "" : "s");
  }
}

static void write_table(const ScoutContext *context, Summary summary) {
  const ScoutStats *stats = &context->stats;
  fprintf(stderr, "device: %s (%s)\n", context->device->backEnd->name, context->device->description);
  write_heading(context, "launches", "cell updates/s", "line");
  for (const Line *line = summary.lines; line < summary.lines + summary.count; line++) {
    write_work(context, line->work);
    fprintf(stderr, "%.*s:%d\n", line->fileLength, line->file, line->number);
  }
  write_work(context, summary.total);
  fprintf(stderr, "total\n");
  write_ways(context);
  for (int side = SCOUT_DEVICE; side >= SCOUT_HOST; side--)
    fprintf(stderr, "copies to the %s: %" PRId64 " (%" PRId64 " bytes)\n",
            side == SCOUT_HOST ? "host" : "device", stats->copiesTo[side], stats->bytesTo[side]);
  if (context->inLibrary) fprintf(stderr, "arrays copied: %" PRId64 " bytes\n", stats->arrayBytesCopied);
  if (context->ranks)
    fprintf(stderr, "messages sent: %" PRId64 " (%" PRId64 " bytes)\ncollectives: %" PRId64 "\n",
            stats->messages, stats->messageBytes, stats->collectives);
  fprintf(stderr, "peak field memory: %zu bytes\n", peak_field_bytes(context));
}

// Opens an object with the members that lines and sweeps share.
static void begin_json_entry(FILE *file, const ScoutContext *context, const Line *line, double bytes,
                             double seconds) {
  fputs("\n    {\"file\": \"", file);
  for (int index = 0; index < line->fileLength; index++) {
    unsigned char letter = (unsigned char)line->file[index];
    if (letter < ' ' || letter == '"' || letter == '\\') fprintf(file, "\\u%04x", letter);
    else fputc(letter, file);
  }
  fprintf(file, "\", \"line\": %d, \"seconds\": %.9f, \"bytes\": %.0f", line->number, seconds, bytes);
  double share = bandwidth_share(context, bytes, seconds);
  if (share >= 0) fprintf(file, ", \"bandwidthShare\": %.4g", share);
}

static void write_json_line(FILE *file, const ScoutContext *context, const Line *line) {
  begin_json_entry(file, context, line, line->work.bytes, line->work.seconds);
  fprintf(file, ", \"launches\": %" PRId64 ", \"cellUpdates\": %.0f, \"cellUpdatesPerSecond\": %.0f}",
          line->work.launches, line->work.cellUpdates, rate(line->work.cellUpdates, line->work.seconds));
}

static void write_json_ways(FILE *file, const ScoutContext *context) {
  Way way;
  for (int64_t place = 0, rows = 0; next_way(context, &place, &way); rows++) {
    if (rows > 0) fputc(',', file);
    begin_json_entry(file, context, &way.line, way.steps.bytes, way.steps.seconds);
    if (way.schedule == SCOUT_PLAIN) fputs(", \"schedule\": \"plain\"", file);
    else fprintf(file, ", \"schedule\": %" PRId64, way.schedule);
    fprintf(file, ", \"schedules\": %" PRId64 ", \"steps\": %" PRId64 ", \"stepsPerPass\": %" PRId64 "}",
            way.scheduleCount, way.steps.steps, way.steps.stepsPerPass);
  }
}

static void write_json(FILE *file, const ScoutContext *context, Summary summary) {
  const ScoutStats *stats = &context->stats;
  fprintf(file, "{\n  \"device\": \"%s\",\n", context->device->backEnd->name);
  if (context->device->threads) fprintf(file, "  \"threads\": %d,\n", context->device->threads);
  fprintf(file, "  \"launches\": %" PRId64 ",\n", summary.total.launches);
  for (int side = SCOUT_DEVICE; side >= SCOUT_HOST; side--) {
    const char *name = side == SCOUT_HOST ? "Host" : "Device";
    fprintf(file, "  \"copiesTo%s\": %" PRId64 ",\n", name, stats->copiesTo[side]);
    fprintf(file, "  \"bytesTo%s\": %" PRId64 ",\n", name, stats->bytesTo[side]);
  }
  if (context->inLibrary) fprintf(file, "  \"arrayBytesCopied\": %" PRId64 ",\n", stats->arrayBytesCopied);
  if (context->ranks) {
    fprintf(file, "  \"messages\": %" PRId64 ",\n", stats->messages);
    fprintf(file, "  \"messageBytes\": %" PRId64 ",\n", stats->messageBytes);
    fprintf(file, "  \"collectives\": %" PRId64 ",\n", stats->collectives);
  }
  fprintf(file, "  \"peakFieldBytes\": %zu,\n  \"lines\": [", peak_field_bytes(context));
  for (size_t index = 0; index < summary.count; index++) {
    if (index > 0) fputc(',', file);
    write_json_line(file, context, &summary.lines[index]);
  }
  fputs("\n  ],\n  \"sweeps\": [", file);
  write_json_ways(file, context);
  fputs("\n  ]\n}\n", file);
}

static ScoutStatus save_json(ScoutContext *context, Summary summary) {
  FILE *file = fopen(context->stats.path, "we");
  if (file) {
    write_json(file, context, summary);
    bool written = !ferror(file);
    if (fclose(file) == 0 && written) return SCOUT_OK;
  }
  return scout_fail(context, NULL, "cannot write the statistics to `%s`: %s", context->stats.path,
                    strerror(errno));
}

ScoutStatus scout_stats_write(ScoutContext *context) {
  if (!context->stats.work) return SCOUT_OK;
  SCOUT_AUTO_FREE Line *lines = calloc((size_t)scout_count_device_work(context->program) + 1, sizeof *lines);
  if (!lines) return scout_out_of_memory(context);
  Summary summary = summarise(context, lines);
  if (context->stats.path) return save_json(context, summary);
  write_table(context, summary);
  return SCOUT_OK;
}
