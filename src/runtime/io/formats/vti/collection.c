#include "collection.h"
#include "io/formats/atomic_file.h"
#include "io/formats/encoding.h"
#include "io/formats/number_scan.h"
#include "io/formats/number_text.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { PAGE_BYTES = 4096 };

static const char BLANKS[] = " \t\r\n";

static const char EMPTY[] = "<?xml version=\"1.0\"?>\n"
                            "<VTKFile type=\"Collection\" version=\"1.0\" byte_order=\"LittleEndian\">\n"
                            "  <Collection>\n"
                            "  </Collection>\n"
                            "</VTKFile>\n";

// Null if the marker does not come.
static const char *after(const char *text, const char *marker) {
  const char *found = strstr(text, marker);
  return found ? found + strlen(marker) : NULL;
}

static const char *before_blanks(const char *at) {
  while (strchr(BLANKS, at[-1])) at--;
  return at;
}

void scout_empty_collection(ScoutCollection *collection) {
  collection->text = EMPTY;
  collection->tail = before_blanks(strstr(EMPTY, "</Collection>"));
  collection->count = 0;
}

void scout_free_collection(ScoutCollection *collection) {
  free(collection->ownText);
  free(collection->frames);
}

// Takes what follows `<DataSet`, and sets the frame's end unless that is damaged or lacks a time or a file.
static void scan_frame(const char *at, ScoutListedFrame *frame) {
  bool hasTime = false;
  for (at += strspn(at, BLANKS); *at != '/' && *at != '>'; at += strspn(at, BLANKS)) {
    const char *name = at, *quote = strpbrk(at, "\"'<>");
    const char *end = quote && strchr("\"'", *quote) ? strchr(quote + 1, *quote) : NULL;
    if (!end) return;
    size_t length = strcspn(name, "= \t\r\n");
    ScoutDecimal time;
    if (length == strlen("file") && scout_starts_with(name, "file")) {
      frame->file = quote + 1;
      frame->fileEnd = end;
    } else if (length == strlen("timestep") && scout_starts_with(name, "timestep")) {
      hasTime = scout_scan_number(quote + 1, end, '.', &time) &&
                scout_store_decimal(&time, SCOUT_DOUBLE, &frame->time);
    }
    at = end + 1;
  }
  if (hasTime && frame->file) frame->end = after(at, *at == '/' ? ">" : "</DataSet>");
}

static bool add_frame(const ScoutFile *file, ScoutCollection *collection, const ScoutListedFrame *frame) {
  if (collection->count == collection->capacity) {
    collection->capacity = 2 * collection->capacity + 64;
    ScoutListedFrame *grown = reallocarray(collection->frames, (size_t)collection->capacity, sizeof *grown);
    if (!grown) return scout_refuse_errno(file, ENOMEM);
    collection->frames = grown;
  }
  collection->frames[collection->count++] = *frame;
  return true;
}

static bool scan_frames(const ScoutFile *file, ScoutCollection *collection) {
  const char *at = after(collection->text, "<Collection");
  if (!at) return scout_refuse(file, "it is not a ParaView collection, so it cannot be continued");
  while (at && (at = strchr(at, '<'))) {
    if (scout_starts_with(at, "</Collection") && strstr(at, "</VTKFile")) {
      collection->tail = before_blanks(at);
      return true;
    }
    if (!scout_starts_with(at, "<DataSet")) {
      at = after(at, scout_starts_with(at, "<!--") ? "-->" : ">");
      continue;
    }
    ScoutListedFrame frame = {.start = before_blanks(at)};
    scan_frame(at + strlen("<DataSet"), &frame);
    if (!frame.end && !strstr(at, "</Collection")) break;
    if (!frame.end)
      return scout_refuse(file, "its DataSet %" PRId64 " needs a `timestep` that is a number, and a `file`",
                          collection->count + 1);
    if (!add_frame(file, collection, &frame)) return false;
    at = frame.end;
  }
  return scout_refuse(file, "its list of frames is cut off, so it cannot be continued");
}

bool scout_read_collection(const ScoutFile *file, const char *path, ScoutCollection *collection) {
  scout_empty_collection(collection);
  FILE *stream = fopen(path, "re");
  if (!stream) return errno == ENOENT || scout_refuse_errno(file, errno);
  bool isEmpty = getdelim(&collection->ownText, &(size_t){0}, '\0', stream) < 0;
  int error = ferror(stream) || (isEmpty && !feof(stream)) ? errno : 0;
  fclose(stream);
  if (error) return scout_refuse_errno(file, error);
  if (isEmpty) return true;
  collection->text = collection->ownText;
  return scan_frames(file, collection);
}

typedef struct {
  char text[PAGE_BYTES]; // enough for any file's name, also with each byte escaped
  int length;
} Entry;

static Entry entry_for(const ScoutListedFrame *frame) {
  char time[SCOUT_NUMBER_BYTES];
  *scout_print_scalar(time, SCOUT_DOUBLE, &frame->time) = '\0';
  Entry entry;
  snprintf(entry.text, sizeof entry.text, "\n    <DataSet timestep=\"%s\" part=\"0\" file=\"%.*s\"/>", time,
           (int)(frame->fileEnd - frame->file), frame->file);
  entry.length = (int)strlen(entry.text);
  return entry;
}

// An entry lies within one page, since a kill can end a write between two.
static int64_t place_of(const Entry *entry, int64_t start) {
  int64_t left = PAGE_BYTES - start % PAGE_BYTES;
  return entry->length <= left ? start : start + left;
}

static void write_span(ScoutOutput *output, const char *start, const char *end, int64_t *size) {
  scout_output_write(output, start, (size_t)(end - start));
  *size += end - start;
}

static void write_blanks(ScoutOutput *output, int64_t end, int64_t *size) {
  for (; *size < end; ++*size) scout_output_write(output, " ", 1);
}

// The blanks depend only on the entries, so a resumed run leaves the same bytes as an unbroken one.
bool scout_write_collection(const ScoutFile *file, const ScoutCollection *collection, double limit,
                            const ScoutListedFrame *newFrame, ScoutListRoom *room) {
  ScoutOutput *output = scout_output_open(file);
  if (!output) return false;
  const char *at = collection->text;
  int64_t size = 0;
  for (int64_t n = 0; n < collection->count; n++) {
    if (collection->frames[n].time < limit) continue;
    write_span(output, at, collection->frames[n].start, &size);
    at = collection->frames[n].end;
  }
  write_span(output, at, collection->tail, &size);
  if (newFrame) {
    Entry entry = entry_for(newFrame);
    write_blanks(output, place_of(&entry, size), &size);
    write_span(output, entry.text, entry.text + entry.length, &size);
  }
  *room = (ScoutListRoom){size, size <= PAGE_BYTES ? size : PAGE_BYTES};
  while (room->end < size) room->end *= 2;
  write_blanks(output, room->end, &size);
  return scout_output_close(output,
                            scout_output_text(output, collection->tail + strspn(collection->tail, " ")));
}

bool scout_list_in_room(const char *path, const ScoutListedFrame *frame, ScoutListRoom *room) {
  Entry entry = entry_for(frame);
  int64_t place = place_of(&entry, room->start);
  int descriptor = place + entry.length <= room->end ? open(path, O_WRONLY | O_CLOEXEC) : -1;
  if (descriptor < 0) return false;
  bool written = pwrite(descriptor, entry.text, (size_t)entry.length, place) == entry.length;
  close(descriptor);
  if (written) room->start = place + entry.length;
  return written;
}
