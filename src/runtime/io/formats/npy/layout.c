#include "layout.h"
#include "io/formats/encoding.h"
#include <float.h>
#include <stdlib.h>
#include <string.h>

static int axis_count(const ScoutElement *element) {
  int count = 0;
  for (const ScoutElement *axis = scout_first_axis(element); axis; axis = scout_inner_axis(axis)) count++;
  return count;
}

int64_t scout_entry_count(const ScoutElement *element) {
  int64_t count = 1;
  for (const ScoutElement *axis = scout_first_axis(element); axis; axis = scout_inner_axis(axis))
    count *= axis->count;
  return count;
}

static bool ends_with_axes(const ScoutNpyArray *array, const ScoutElement *element) {
  int at = array->rank - axis_count(element);
  if (at < 0) return false;
  for (const ScoutElement *axis = scout_first_axis(element); axis; axis = scout_inner_axis(axis))
    if (array->shape[at++] != axis->count) return false;
  return true;
}

static ScoutPhrase as_tuple(const ScoutPhrase *items, int count) {
  ScoutPhrase tuple = {""};
  scout_phrase_add(&tuple, "(%s%s)", count ? items->text + strlen(", ") : "", count == 1 ? "," : "");
  return tuple;
}

static ScoutPhrase describe_shape(const ScoutNpyArray *array) {
  ScoutPhrase items = {""};
  for (int axis = 0; axis < array->rank; axis++) scout_phrase_add(&items, ", %" PRId64, array->shape[axis]);
  return as_tuple(&items, array->rank);
}

ScoutPhrase scout_npy_tuple(int rank, const int64_t *extents, const ScoutElement *element) {
  ScoutPhrase items = {""};
  for (int axis = rank - 1; axis >= 0; axis--) {
    if (extents) scout_phrase_add(&items, ", %" PRId64, extents[axis]);
    else scout_phrase_add(&items, ", n%c", "xyz"[axis]);
  }
  for (const ScoutElement *axis = scout_first_axis(element); axis; axis = scout_inner_axis(axis))
    scout_phrase_add(&items, ", %" PRId64, axis->count);
  return as_tuple(&items, rank + axis_count(element));
}

// The type of a real number, or of each part of a complex one.
static ScoutNumberType part_type(ScoutNumberType number) {
  bool isPair = number.kind == 'c' && number.size % 8 == 0;
  return isPair ? (ScoutNumberType){'f', number.size / 2, number.bigEndian} : number;
}

static bool refuse_dtype(const ScoutFile *file, const ScoutNpyArray *array, const char *what) {
  ScoutPhrase owner = {""};
  if (array->name) scout_phrase_add(&owner, " of the member '%s'", array->name);
  return scout_refuse(file, "the dtype '%s'%s is %s", scout_excerpt(array->code, strchr(array->code, 0)).text,
                      owner.text, what);
}

static bool check_number(const ScoutFile *file, const ScoutNpyArray *array) {
  enum { X86_DIGITS = 64 };
  ScoutNumberType part = part_type(array->number);
  if (!scout_is_real(part)) return refuse_dtype(file, array, "not a real number, nor a complex one");
  // Most such files come from an x86, whose format has the same name and size as other machines'.
  return part.size <= sizeof(double) || LDBL_MANT_DIG == X86_DIGITS ||
         refuse_dtype(file, array, "a longdouble, whose format the file does not tell; save it as float64");
}

bool scout_npy_check(const ScoutFile *file, const ScoutNpyArray *array) {
  return !array->code || check_number(file, array);
}

// The first `rank` axes as a grid's extents. Any before the last three must be 1.
static bool grid_extents(const ScoutNpyArray *array, int rank, int64_t extents[3]) {
  for (int axis = 0; axis < 3; axis++) extents[axis] = axis < rank ? array->shape[rank - 1 - axis] : 1;
  for (int axis = 0; axis < rank - 3; axis++)
    if (array->shape[axis] != 1) return false;
  return true;
}

typedef struct {
  const ScoutFile *file;
  const char *field;
  ScoutNpySource *next; // null while only checking
} Matcher;

static bool match_entries(Matcher *matcher, const ScoutNpyArray *array, const ScoutElement *element,
                          int64_t offset);

static const ScoutNpyArray *find_member(const ScoutNpyArray *record, const char *name) {
  const ScoutNpyArray *found = record->members;
  while (found && strcmp(found->name, name)) found = found->next;
  return found;
}

// Scout 0.1 saved UTF-8 names in headers of version 1, which were then decoded as Latin-1.
static const ScoutNpyArray *find_misdecoded(const ScoutFile *file, const ScoutNpyArray *record,
                                            const char *name) {
  SCOUT_AUTO_FREE char *misdecoded =
      scout_to_utf8(file, "ISO-8859-1", 1, (char *)name, &(size_t){strlen(name)});
  return misdecoded ? find_member(record, misdecoded) : NULL;
}

static bool match_member(Matcher *matcher, const ScoutNpyArray *record, const ScoutElement *member,
                         int64_t offset) {
  const ScoutNpyArray *found =
      find_member(record, member->name) ?: find_misdecoded(matcher->file, record, member->name);
  if (!found)
    return scout_refuse(matcher->file, "its dtype has no member '%s', which `%s` needs", member->name,
                        matcher->field);
  if (found->rank != axis_count(member) || !ends_with_axes(found, member))
    return scout_refuse(matcher->file, "its member '%s' has the shape %s, but `%s` needs %s", member->name,
                        describe_shape(found).text, matcher->field, scout_npy_tuple(0, NULL, member).text);
  return match_entries(matcher, found, member, offset + found->offset);
}

static bool match_kind(const Matcher *matcher, const ScoutNpyArray *array, const ScoutElement *record) {
  if (record && scout_is_complex(record) && array->code) return check_number(matcher->file, array);
  bool needsRecord = record;
  if (array->code && array->number.kind == 'c')
    return refuse_dtype(matcher->file, array, "complex; read it into a `cfloat` or a `cdouble`");
  if (needsRecord != !array->code) {
    ScoutPhrase subject = {""};
    if (array->name) scout_phrase_add(&subject, "member '%s'", array->name);
    else scout_phrase_add(&subject, "dtype");
    return scout_refuse(matcher->file, "its %s is %s, but `%s` needs %s", subject.text,
                        needsRecord ? "a plain number" : "structured", matcher->field,
                        needsRecord ? "a structured dtype" : "plain numbers");
  }
  return needsRecord || check_number(matcher->file, array);
}

static void add_sources(Matcher *matcher, ScoutNumberType number, int64_t offset, bool asComplex) {
  if (!matcher->next) return;
  ScoutNumberType part = part_type(number);
  *matcher->next++ = (ScoutNpySource){part, offset};
  if (!asComplex) return;
  *matcher->next++ =
      number.kind == 'c' ? (ScoutNpySource){part, offset + (int64_t)part.size} : (ScoutNpySource){0};
}

static bool match_entries(Matcher *matcher, const ScoutNpyArray *array, const ScoutElement *element,
                          int64_t offset) {
  const ScoutElement *record = scout_inner_struct(element);
  if (!match_kind(matcher, array, record)) return false;
  for (int64_t left = scout_entry_count(element); left > 0; left--, offset += array->itemBytes) {
    if (array->code) add_sources(matcher, array->number, offset, record);
    for (int64_t m = 0; !array->code && m < record->count; m++)
      if (!match_member(matcher, array, &record->parts[m], offset)) return false;
  }
  return true;
}

static bool wrong_shape(const ScoutFile *file, const ScoutNpyArray *array, const ScoutFileField *field,
                        const int64_t *extents, const char *hint) {
  return scout_refuse(file, "its shape is %s, but `%s` needs %s%s", describe_shape(array).text, field->name,
                      scout_npy_tuple((int)field->rank, extents, field->element).text, hint);
}

bool scout_npy_measure(const ScoutFile *file, const ScoutNpyArray *array, ScoutFileField *field) {
  if (!field->element)
    return grid_extents(array, array->rank, field->extents) ||
           scout_refuse(file, "its shape is %s, but a grid has at most 3 axes", describe_shape(array).text);
  Matcher matcher = {file, field->name, NULL};
  if (!match_kind(&matcher, array, scout_inner_struct(field->element))) return false;
  if (array->rank != field->rank + axis_count(field->element) || !ends_with_axes(array, field->element))
    return wrong_shape(file, array, field, NULL, "");
  return grid_extents(array, (int)field->rank, field->extents) &&
         match_entries(&matcher, array, field->element, 0);
}

// Leading axes of 1 may be there or not, so that the three extents that `shape` gives always make a grid that
// fits.
static bool check_extents(const ScoutFile *file, const ScoutNpyArray *array, const ScoutFileField *field) {
  int64_t found[3];
  if (!ends_with_axes(array, field->element) ||
      !grid_extents(array, array->rank - axis_count(field->element), found))
    return wrong_shape(file, array, field, field->extents, "");
  if (!memcmp(found, field->extents, sizeof found)) return true;
  int64_t last = field->rank - 1;
  bool transposed = last > 0 && found[0] == field->extents[last] && found[last] == field->extents[0];
  return wrong_shape(file, array, field, field->extents, transposed ? ": x is NumPy's last axis" : "");
}

ScoutNpySource *scout_npy_sources(const ScoutFile *file, const ScoutNpyArray *array,
                                  const ScoutFileField *field) {
  ScoutNpySource *sources =
      scout_file_allocate(file, (size_t)scout_component_count(field->element), sizeof *sources);
  Matcher matcher = {file, field->name, sources};
  if (sources && match_kind(&matcher, array, scout_inner_struct(field->element)) &&
      check_extents(file, array, field) && match_entries(&matcher, array, field->element, 0))
    return sources;
  free(sources);
  return NULL;
}
