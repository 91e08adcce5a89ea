#include "input.h"
#include "os/host_memory.h"
#include "os/machine.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUFFER_BYTES = 1 << 17, PREFIX_BYTES = 8, HUGE_BYTES = 1 << 22, MOST_PIPED_BYTES = 1 << 30 };

static bool read_once(ScoutInput *input, char *to, size_t most, size_t *got) {
  if (input->source) return input->source->read(input->source, to, most, got);
  ssize_t bytes = TEMP_FAILURE_RETRY(read(input->descriptor, to, most));
  *got = (size_t)bytes;
  return bytes >= 0 || scout_refuse_errno(&input->file, errno);
}

// Reads `least` to `most` bytes, or fewer at the end of the file.
static bool read_some(ScoutInput *input, char *to, size_t least, size_t most, size_t *got) {
  for (*got = 0; *got < least;) {
    size_t bytes;
    if (!read_once(input, to + *got, most - *got, &bytes)) return false;
    if (bytes == 0) break;
    *got += bytes;
  }
  return true;
}

static bool read_start(ScoutInput *input) {
  input->buffer = scout_file_allocate(&input->file, BUFFER_BYTES, 1);
  if (!input->buffer || !read_some(input, input->buffer, PREFIX_BYTES, BUFFER_BYTES, &input->end))
    return false;
  return input->end > 0 || scout_refuse(&input->file, "the file is empty");
}

bool scout_input_open(ScoutInput *input) {
  struct stat status;
  input->descriptor = open(input->file.path, O_RDONLY | O_CLOEXEC);
  // A socket cannot be opened by name, and some launchers make standard input one.
  if (input->descriptor < 0 && errno == ENXIO && !strcmp(input->file.path, "/dev/stdin"))
    input->descriptor = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
  if (input->descriptor < 0 || fstat(input->descriptor, &status))
    return scout_refuse_errno(&input->file, errno);
  input->size = S_ISREG(status.st_mode) && status.st_size > 0 ? status.st_size : -1;
  return read_start(input);
}

bool scout_input_open_source(ScoutInput *input, ScoutByteSource *source, int64_t size) {
  *input = (ScoutInput){.file = input->file, .source = source, .descriptor = -1, .size = size};
  return read_start(input);
}

void scout_input_close(ScoutInput *input) {
  if (input->descriptor >= 0) close(input->descriptor);
  free(input->buffer);
}

bool scout_input_starts_with(const ScoutInput *input, const char *prefix) {
  return input->end >= strlen(prefix) && !memcmp(input->buffer, prefix, strlen(prefix));
}

static size_t take_buffered(ScoutInput *input, char *to, size_t most) {
  size_t bytes = input->end - input->start < most ? input->end - input->start : most;
  memcpy(to, input->buffer + input->start, bytes);
  input->start += bytes;
  return bytes;
}

bool scout_input_read(ScoutInput *input, void *to, size_t bytes) {
  size_t done = take_buffered(input, to, bytes), left = bytes - done, got = 0;
  if (left >= BUFFER_BYTES / 2) {
    if (!read_some(input, (char *)to + done, left, left, &got)) return false;
  } else if (left > 0) {
    input->start = 0;
    if (!read_some(input, input->buffer, left, BUFFER_BYTES, &input->end)) return false;
    got = take_buffered(input, (char *)to + done, left);
  }
  input->consumed += (int64_t)(done + got);
  return got == left || scout_refuse(&input->file, "the file is truncated: it ends after %" PRId64 " bytes",
                                     input->consumed);
}

bool scout_input_skip(ScoutInput *input, int64_t bytes) {
  input->consumed += bytes;
  if ((size_t)bytes <= input->end - input->start) {
    input->start += (size_t)bytes;
    return true;
  }
  input->start = input->end;
  if (input->source) return input->source->advance_to(input->source, input->consumed);
  return lseek(input->descriptor, input->consumed, SEEK_SET) >= 0 || scout_refuse_errno(&input->file, errno);
}

static bool grow(ScoutInput *input, size_t capacity) {
  char *grown = realloc(input->buffer, capacity);
  if (!grown) return scout_refuse_errno(&input->file, ENOMEM);
  input->buffer = grown;
  // Faulting small pages in would take longer than the reading.
  size_t skipped = -(uintptr_t)grown % (size_t)scout_page_bytes();
  if (input->size >= HUGE_BYTES) madvise(grown + skipped, capacity - skipped, MADV_HUGEPAGE);
  return true;
}

// Only a limit tells a long stream from an endless one.
static bool check_room(const ScoutInput *input, size_t bytes) {
  if (bytes < HUGE_BYTES) return true;
  size_t memory = scout_host_memory_size();
  if (input->size >= 0)
    return bytes <= memory ||
           scout_refuse(&input->file, "it is larger than the memory, which must hold all of "
                                      "a table or a picture; use .npy");
  return (bytes <= MOST_PIPED_BYTES && bytes <= memory / 2) ||
         scout_refuse(&input->file,
                      "it has not ended after %zu MiB, the most that is taken from a pipe or a device; "
                      "use a file, or .npy",
                      input->end >> 20);
}

char *scout_input_rest(ScoutInput *input, size_t *length) {
  size_t capacity = BUFFER_BYTES + (input->size > 0 ? (size_t)input->size : BUFFER_BYTES);
  for (;; capacity *= 2) {
    size_t room = capacity - input->end, got;
    if (!check_room(input, capacity) || !grow(input, capacity) ||
        !read_some(input, input->buffer + input->end, room, room, &got))
      return NULL;
    input->end += got;
    if (got < room) break;
  }
  input->buffer[input->end] = '\0';
  *length = input->end - input->start;
  return input->buffer + input->start;
}
