#include "winners.h"
#include "core/cache_files.h"
#include "core/context.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MOST_WINNERS = 256, WORDS = sizeof(ScoutWinner) / sizeof(int64_t) };

// Short runs put no winner to the test, so one that owes its place to chance must lapse.
static const int64_t LIFETIME_SECONDS = 7 * 24 * 3600;

struct ScoutWinners {
  char path[SCOUT_CACHE_PATH_BYTES];
  int count;
  ScoutWinner all[MOST_WINNERS]; // the oldest first
};

// A line holds a winner's members in order.
static bool read_winner(FILE *file, ScoutWinner *winner) {
  int64_t words[WORDS];
  for (int n = 0; n < WORDS; n++)
    if (fscanf(file, "%18" SCNd64, &words[n]) != 1) return false;
  memcpy(winner, words, sizeof words);
  return true;
}

static void write_winner(FILE *file, const ScoutWinner *winner) {
  int64_t words[WORDS];
  memcpy(words, winner, sizeof words);
  for (int n = 0; n < WORDS; n++) fprintf(file, "%" PRId64 "%c", words[n], n < WORDS - 1 ? ' ' : '\n');
}

ScoutWinners *scout_winners_open(const ScoutContext *context) {
  ScoutWinners *winners = calloc(1, sizeof *winners);
  const char *const key[] = {context->device->code, context->device->description, NULL};
  if (!winners || !scout_find_cache_file("tuning", key, winners->path)) {
    free(winners);
    return NULL;
  }
  FILE *file = fopen(winners->path, "re");
  if (!file) return winners;
  for (ScoutWinner winner; winners->count < MOST_WINNERS && read_winner(file, &winner);)
    if (llabs(time(NULL) - winner.date) < LIFETIME_SECONDS) winners->all[winners->count++] = winner;
  fclose(file);
  return winners;
}

void scout_winners_close(ScoutWinners *winners) { free(winners); }

const ScoutWinner *scout_recall_winner(const ScoutWinners *winners, ScoutOccasion occasion) {
  for (int n = 0; winners && n < winners->count; n++)
    if (memcmp(&winners->all[n].occasion, &occasion, sizeof occasion) == 0) return &winners->all[n];
  return NULL;
}

// Runs may go on side by side, so the file is replaced at one stroke.
static void save(const ScoutWinners *winners) {
  char draft[SCOUT_CACHE_PATH_BYTES + 32];
  snprintf(draft, sizeof draft, "%s.%d", winners->path, (int)getpid());
  FILE *file = scout_create_cache_file(draft);
  if (!file) return;
  for (int n = 0; n < winners->count; n++) write_winner(file, &winners->all[n]);
  bool written = !ferror(file);
  if (fclose(file) != 0 || !written || rename(draft, winners->path) != 0) unlink(draft);
}

void scout_remember_winner(ScoutWinners *winners, ScoutWinner winner) {
  if (!winners) return;
  const ScoutWinner *outdated = scout_recall_winner(winners, winner.occasion);
  if (outdated || winners->count == MOST_WINNERS) {
    ptrdiff_t place = outdated ? outdated - winners->all : 0;
    memmove(&winners->all[place], &winners->all[place + 1],
            (size_t)(--winners->count - place) * sizeof winner);
  }
  winner.date = time(NULL);
  winners->all[winners->count++] = winner;
  save(winners);
}
