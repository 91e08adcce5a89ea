// Text as any system saves it.
#ifndef SCOUT_FORMATS_ENCODING_H
#define SCOUT_FORMATS_ENCODING_H

#include "input.h"

// The whole input without byte-order mark, in UTF-8 or an 8-bit code. Each line but perhaps the last ends in
// LF, and the only NUL follows the text. If UTF-16 or UTF-32 needed a copy, the caller frees `*copy`.
const char *scout_read_text(ScoutInput *input, size_t *length, char **copy);

#endif
