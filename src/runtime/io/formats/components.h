// In memory, each scalar of a vector or struct has a plane of its own, whereas files hold whole elements.
// This lists an element's scalars, its "components", in the order of a packed C struct, and gathers them.
#pragma once

#include "problem.h"

// One scalar of every element of a field.
typedef struct {
  ScoutType type;
  size_t size;
  char *data;
  int64_t pitch, slice;
} ScoutComponent;

static inline size_t scout_scalar_size(ScoutType type) {
  return type == SCOUT_BOOL || type == SCOUT_BYTE ? 1 : type == SCOUT_LONG || type == SCOUT_DOUBLE ? 8 : 4;
}

static inline bool scout_is_floating(ScoutType type) { return type == SCOUT_FLOAT || type == SCOUT_DOUBLE; }

static inline char *scout_component_at(const ScoutComponent *component, int64_t i, int64_t j, int64_t k) {
  return component->data + (i + j * component->pitch + k * component->slice) * (int64_t)component->size;
}

static inline int64_t scout_element_count(const ScoutFileField *field) {
  return field->extents[0] * field->extents[1] * field->extents[2];
}

int64_t scout_component_count(const ScoutElement *element);

// With no padding.
int64_t scout_element_bytes(const ScoutElement *element);

// The caller frees them.
ScoutComponent *scout_components(const ScoutFile *file, const ScoutFileField *field);

// What is left of an element without its outer array and vector axes: a struct, or else null.
const ScoutElement *scout_inner_struct(const ScoutElement *element);

// A struct of `re` and `im` that is a `cfloat` or a `cdouble`.
static inline bool scout_is_complex(const ScoutElement *element) {
  return element->kind == SCOUT_STRUCT && scout_is_floating(element->type);
}

// The next axis in, or null.
static inline const ScoutElement *scout_inner_axis(const ScoutElement *axis) {
  return axis->kind == SCOUT_ARRAY && (axis->parts->kind == SCOUT_ARRAY || axis->parts->kind == SCOUT_VECTOR)
             ? axis->parts
             : NULL;
}

// The outermost array or vector axis, or null.
static inline const ScoutElement *scout_first_axis(const ScoutElement *element) {
  return element->kind == SCOUT_ARRAY || element->kind == SCOUT_VECTOR ? element : NULL;
}

// The type of an element's first scalar.
ScoutType scout_first_type(const ScoutElement *element);

// Adds the way from an element to one of its components, such as `[2].r.x`.
void scout_add_component_name(ScoutPhrase *phrase, const ScoutElement *element, int64_t index);

// "the int `u[3, 4].x` cannot hold "
ScoutPhrase scout_describe_misfit(const ScoutFileField *field, ScoutType type, const int64_t at[3],
                                  int64_t index);

size_t scout_record_bytes(const ScoutComponent *components, int64_t count);

// Packs `run` elements, from (i, j, k) eastward, and gives `records`.
char *scout_pack(char *records, size_t recordBytes, const ScoutComponent *components, int64_t count,
                 int64_t i, int64_t j, int64_t k, int64_t run);

// Takes the next bytes of a stream.
typedef bool ScoutSink(void *target, const void *bytes, size_t count);

// Streams `count` components of each element, packed, x fastest. The sink gets whole elements.
bool scout_interleave(const ScoutFile *file, const ScoutComponent *components, int64_t count,
                      const int64_t extents[3], ScoutSink *sink, void *target);

// Takes some rows of a field, which its planes hold until it returns, together with the row after them.
typedef bool ScoutBandVisit(void *data, ScoutRows rows);

// Under MPI a field's planes hold one band of rows at a time, so a writer reads them within this, or brings
// the bands itself. It visits all rows in rising order. A variable has one.
bool scout_for_each_band(const ScoutFile *file, const ScoutFileField *field, ScoutBandVisit *visit,
                         void *data);

// scout_interleave for some components of a field, band by band.
bool scout_stream_field(const ScoutFile *file, const ScoutFileField *field, const ScoutComponent *components,
                        int64_t count, ScoutSink *sink, void *target);

// Copies scalars of 1, 4 or 8 bytes. The steps are in bytes.
void scout_copy_strided(char *to, int64_t toStep, const char *from, int64_t fromStep, size_t size,
                        int64_t count);

// Takes the rows of a field as one long row, if they have no gaps between them.
void scout_join_rows(const ScoutComponent *components, int64_t count, const int64_t extents[3],
                     int64_t joined[3]);
