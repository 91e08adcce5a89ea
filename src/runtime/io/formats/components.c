#include "components.h"
#include "core/arithmetic.h"
#include <string.h>

enum { PACKING_BYTES = 1 << 17 };

static const char *const TYPE_NAMES[] = {"bool", "byte", "int", "unsigned", "long", "float", "double"};

int64_t scout_component_count(const ScoutElement *element) {
  if (element->kind == SCOUT_SCALAR) return 1;
  if (element->kind == SCOUT_VECTOR) return element->count;
  if (element->kind == SCOUT_ARRAY) return element->count * scout_component_count(element->parts);
  int64_t count = 0;
  for (int64_t i = 0; i < element->count; i++) count += scout_component_count(&element->parts[i]);
  return count;
}

int64_t scout_element_bytes(const ScoutElement *element) {
  if (element->kind == SCOUT_ARRAY) return element->count * scout_element_bytes(element->parts);
  if (element->kind != SCOUT_STRUCT)
    return scout_component_count(element) * (int64_t)scout_scalar_size(element->type);
  int64_t bytes = 0;
  for (int64_t n = 0; n < element->count; n++) bytes += scout_element_bytes(&element->parts[n]);
  return bytes;
}

// Lists an element's components at `*next`, and gives the plane that follows its own.
static const ScoutHostPlane *list(const ScoutElement *element, const ScoutHostPlane *plane, int64_t layer,
                                  ScoutComponent **next) {
  const ScoutHostPlane *after = plane;
  for (int64_t i = 0; i < (element->kind == SCOUT_SCALAR ? 1 : element->count); i++) {
    if (element->kind == SCOUT_ARRAY) {
      after = list(element->parts, plane, layer * element->count + i, next);
    } else if (element->kind == SCOUT_STRUCT) {
      after = list(&element->parts[i], after, layer, next);
    } else {
      size_t size = scout_scalar_size(element->type);
      char *data = (char *)after->data + layer * after->layerStride * (int64_t)size;
      *(*next)++ = (ScoutComponent){element->type, size, data, after->pitch, after->slice};
      after++;
    }
  }
  return after;
}

ScoutComponent *scout_components(const ScoutFile *file, const ScoutFileField *field) {
  size_t count = (size_t)scout_component_count(field->element);
  ScoutComponent *components = scout_file_allocate(file, count, sizeof *components), *next = components;
  if (components) list(field->element, field->planes, 0, &next);
  return components;
}

const ScoutElement *scout_inner_struct(const ScoutElement *element) {
  while (element->kind == SCOUT_ARRAY) element = element->parts;
  return element->kind == SCOUT_STRUCT ? element : NULL;
}

ScoutType scout_first_type(const ScoutElement *element) {
  while (element->kind == SCOUT_ARRAY || element->kind == SCOUT_STRUCT) element = element->parts;
  return element->type;
}

void scout_add_component_name(ScoutPhrase *phrase, const ScoutElement *element, int64_t index) {
  if (element->kind == SCOUT_VECTOR) {
    scout_phrase_add(phrase, ".%c", "xyzw"[index]);
  } else if (element->kind == SCOUT_ARRAY) {
    int64_t each = scout_component_count(element->parts);
    scout_phrase_add(phrase, "[%" PRId64 "]", index / each);
    scout_add_component_name(phrase, element->parts, index % each);
  } else if (element->kind == SCOUT_STRUCT) {
    const ScoutElement *member = element->parts;
    for (; index >= scout_component_count(member); member++) index -= scout_component_count(member);
    scout_phrase_add(phrase, ".%s", member->name);
    scout_add_component_name(phrase, member, index);
  }
}

ScoutPhrase scout_describe_misfit(const ScoutFileField *field, ScoutType type, const int64_t at[3],
                                  int64_t index) {
  ScoutPhrase phrase = {""};
  scout_phrase_add(&phrase, "the %s `%s", TYPE_NAMES[type], field->name);
  for (int axis = 0; axis < field->rank; axis++)
    scout_phrase_add(&phrase, "%s%" PRId64, axis ? ", " : "[", at[axis]);
  if (field->rank > 0) scout_phrase_add(&phrase, "]");
  scout_add_component_name(&phrase, field->element, index);
  scout_phrase_add(&phrase, "` cannot hold ");
  return phrase;
}

void scout_copy_strided(char *to, int64_t toStep, const char *from, int64_t fromStep, size_t size,
                        int64_t count) {
  if (toStep == (int64_t)size && fromStep == toStep) memcpy(to, from, size * (size_t)count);
  else if (size == 8)
    for (int64_t i = 0; i < count; i++) memcpy(to + i * toStep, from + i * fromStep, 8);
  else if (size == 4)
    for (int64_t i = 0; i < count; i++) memcpy(to + i * toStep, from + i * fromStep, 4);
  else
    for (int64_t i = 0; i < count; i++) to[i * toStep] = from[i * fromStep];
}

void scout_join_rows(const ScoutComponent *components, int64_t count, const int64_t extents[3],
                     int64_t joined[3]) {
  memcpy(joined, extents, 3 * sizeof *joined);
  for (int64_t c = 0; c < count; c++) {
    if (extents[1] > 1 && components[c].pitch != extents[0]) return;
    if (extents[2] > 1 && components[c].slice != extents[0] * extents[1]) return;
  }
  joined[0] *= joined[1] * joined[2];
  joined[1] = joined[2] = 1;
}

size_t scout_record_bytes(const ScoutComponent *components, int64_t count) {
  size_t bytes = 0;
  for (int64_t c = 0; c < count; c++) bytes += components[c].size;
  return bytes;
}

char *scout_pack(char *records, size_t recordBytes, const ScoutComponent *components, int64_t count,
                 int64_t i, int64_t j, int64_t k, int64_t run) {
  char *to = records;
  for (const ScoutComponent *each = components; each < components + count; to += each++->size)
    scout_copy_strided(to, recordBytes, scout_component_at(each, i, j, k), each->size, each->size, run);
  return records;
}

bool scout_interleave(const ScoutFile *file, const ScoutComponent *components, int64_t count,
                      const int64_t extents[3], ScoutSink *sink, void *target) {
  if (!count || !extents[0] || !extents[1] || !extents[2]) return true;
  size_t recordBytes = scout_record_bytes(components, count);
  int64_t rows[3], batch = PACKING_BYTES / (int64_t)recordBytes + 1;
  SCOUT_AUTO_FREE char *buffer = scout_file_allocate(file, (size_t)batch, recordBytes);
  if (!buffer) return false;
  scout_join_rows(components, count, extents, rows);
  for (int64_t k = 0; k < rows[2]; k++)
    for (int64_t j = 0; j < rows[1]; j++)
      for (int64_t i = 0, run; i < rows[0]; i += run) {
        run = count == 1 ? rows[0] : scout_least(batch, rows[0] - i);
        const char *records = count == 1 ? scout_component_at(components, i, j, k)
                                         : scout_pack(buffer, recordBytes, components, count, i, j, k, run);
        if (!sink(target, records, (size_t)run * recordBytes)) return false;
      }
  return true;
}

static int last_axis(const ScoutFileField *field) { return (int)scout_most(field->rank - 1, 0); }

bool scout_for_each_band(const ScoutFile *file, const ScoutFileField *field, ScoutBandVisit *visit,
                         void *data) {
  int64_t end = field->extents[last_axis(field)];
  for (ScoutRows rows = {0, end}; rows.first < end; rows = (ScoutRows){rows.end, end})
    if ((field->bands && !field->bands->bring(field->bands, &rows, file->problem)) || !visit(data, rows))
      return false;
  return true;
}

typedef struct {
  const ScoutFile *file;
  const ScoutFileField *field;
  const ScoutComponent *components;
  int64_t count;
  ScoutSink *sink;
  void *target;
} Stream;

static bool stream_band(void *data, ScoutRows rows) {
  const Stream *stream = data;
  SCOUT_AUTO_FREE ScoutComponent *moved =
      scout_file_allocate(stream->file, (size_t)stream->count, sizeof *moved);
  if (!moved) return false;
  int64_t corner[3] = {0}, extents[3];
  memcpy(extents, stream->field->extents, sizeof extents);
  corner[last_axis(stream->field)] = rows.first;
  extents[last_axis(stream->field)] = rows.end - rows.first;
  for (int64_t n = 0; n < stream->count; n++) {
    moved[n] = stream->components[n];
    moved[n].data = scout_component_at(&moved[n], corner[0], corner[1], corner[2]);
  }
  return scout_interleave(stream->file, moved, stream->count, extents, stream->sink, stream->target);
}

bool scout_stream_field(const ScoutFile *file, const ScoutFileField *field, const ScoutComponent *components,
                        int64_t count, ScoutSink *sink, void *target) {
  return scout_for_each_band(file, field, stream_band,
                             &(Stream){file, field, components, count, sink, target});
}
