// A file that appears whole or not at all. Until then it has no name, so even a killed process leaves
// nothing.
#pragma once

#include "destination.h"

typedef struct {
  ScoutFile file;
  const ScoutFormat *format; // set by whoever chose it
  ScoutDestination destination;
  int descriptor;
  char temporary[PATH_MAX + 64]; // the name that it has meanwhile, if any
  bool failed;                   // a write has, and left its message; later ones do nothing
  size_t used;
  char buffer[1 << 18];
} ScoutOutput;

ScoutOutput *scout_output_open(const ScoutFile *file);

// Says that the file will have at least so many bytes.
void scout_output_expect(ScoutOutput *output, int64_t bytes);

bool scout_output_write(ScoutOutput *output, const void *bytes, size_t count);
bool scout_output_text(ScoutOutput *output, const char *text);

// A ScoutSink whose target is a ScoutOutput.
static inline bool scout_output_sink(void *output, const void *bytes, size_t count) {
  return scout_output_write(output, bytes, count);
}

// For at most 255 bytes.
bool scout_output_printf(ScoutOutput *output, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Writes out what is buffered. A file can then be read through its descriptor.
bool scout_output_flush_buffer(ScoutOutput *output);

// Likewise, and gives a file its temporary name, so that other processes can add to it.
bool scout_output_share(ScoutOutput *output);

// Puts a file's contents on the disk, if its file system can. False leaves the reason in errno.
bool scout_sync(int descriptor);

// Frees the output, and says whether the file is now in place.
bool scout_output_close(ScoutOutput *output, bool keep);

// Whether opening would work. It leaves no trace, and does not wait for a pipe's reader.
bool scout_output_check(const ScoutFile *file);
