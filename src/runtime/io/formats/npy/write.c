// Saves a field as a .npy file, in C order and with packed structs.
#include "core/text.h"
#include "io/formats/encoding.h"
#include "layout.h"
#include "npy.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { DATA_ALIGNMENT = 64 };

static void add_dtype(ScoutText *text, const ScoutElement *element) {
  const ScoutElement *record = scout_inner_struct(element);
  if (!record) {
    ScoutNumberType number = scout_number_type(scout_first_type(element));
    scout_text_printf(text, "'%c%c%zu'", number.size == 1 ? '|' : '<', number.kind, number.size);
    return;
  }
  if (scout_is_complex(record)) {
    scout_text_printf(text, "'<c%zu'", 2 * scout_scalar_size(record->type));
    return;
  }
  scout_text_printf(text, "[");
  for (const ScoutElement *member = record->parts; member < record->parts + record->count; member++) {
    scout_text_printf(text, "%s('%s', ", member > record->parts ? ", " : "", member->name);
    add_dtype(text, member);
    if (scout_first_axis(member)) scout_text_printf(text, ", %s", scout_npy_tuple(0, NULL, member).text);
    scout_text_printf(text, ")");
  }
  scout_text_printf(text, "]");
}

static ScoutText frame_dictionary(const ScoutText *dictionary) {
  // Only version 3 has its names in UTF-8.
  bool isAscii = scout_is_ascii(dictionary->bytes);
  bool isShort = isAscii && dictionary->length + DATA_ALIGNMENT <= UINT16_MAX;
  int version = isShort ? 1 : isAscii ? 2 : 3;
  ScoutText header = {0};
  scout_text_printf(&header, SCOUT_NPY_MAGIC "%c%c", version, 0);
  size_t lengthBytes = isShort ? 2 : 4;
  size_t padding = -(header.length + lengthBytes + dictionary->length + 1) % DATA_ALIGNMENT;
  size_t length = dictionary->length + padding + 1;
  for (size_t n = 0; n < lengthBytes; n++) scout_text_printf(&header, "%c", (int)(length >> 8 * n & 255));
  scout_text_printf(&header, "%s%*s\n", dictionary->bytes, (int)padding, "");
  return header;
}

ScoutText scout_npy_header(const ScoutFileField *field) {
  ScoutText text = {0};
  scout_text_printf(&text, "{'descr': ");
  add_dtype(&text, field->element);
  scout_text_printf(&text, ", 'fortran_order': False, 'shape': %s, }",
                    scout_npy_tuple((int)field->rank, field->extents, field->element).text);
  ScoutText header = text.failed ? (ScoutText){.failed = true} : frame_dictionary(&text);
  free(text.bytes);
  return header;
}

bool scout_write_npy_header(ScoutOutput *output, const ScoutFileField *field) {
  ScoutText header = scout_npy_header(field);
  SCOUT_AUTO_FREE char *bytes = header.bytes;
  return header.failed ? scout_refuse_errno(&output->file, ENOMEM)
                       : scout_output_write(output, bytes, header.length);
}

static bool write_npy(ScoutOutput *output, const ScoutFileField *field, int64_t fieldCount) {
  (void)fieldCount;
  SCOUT_AUTO_FREE ScoutComponent *components = scout_components(&output->file, field);
  if (!components || !scout_write_npy_header(output, field)) return false;
  int64_t count = scout_component_count(field->element);
  scout_output_expect(output, scout_element_count(field) * (int64_t)scout_record_bytes(components, count));
  return scout_stream_field(&output->file, field, components, count, scout_output_sink, output);
}

const ScoutFormat scout_npy_format = {.extensions = {".npy"},
                                      .signatures = {SCOUT_NPY_MAGIC},
                                      .reading = &scout_npy_reading,
                                      .write = write_npy};
