// Reads a text file as UTF-8 with LF line ends, whichever byte-order mark and line ends it was saved with.
#pragma once

#include "input.h"
#include <string.h>

static inline bool scout_starts_with(const char *text, const char *start) {
  return !strncmp(text, start, strlen(start));
}

static inline bool scout_is_ascii(const char *text) {
  while (*text && !(*text & 0x80)) text++;
  return !*text;
}

// Bytes in one of iconv's encodings as UTF-8 and a NUL, which the caller frees. It updates `length`. A unit
// of `unitBytes` that is no character becomes a `?`.
char *scout_to_utf8(const ScoutFile *file, const char *encoding, size_t unitBytes, char *bytes,
                    size_t *length);

// The whole input without its byte-order mark. Each line but perhaps the last ends in LF, and the only NUL
// follows the text. Bytes that are not UTF-8 stay as they are. The caller frees `*copy`.
const char *scout_read_text(ScoutInput *input, size_t *length, char **copy);
