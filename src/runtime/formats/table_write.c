#include "number_text.h"
#include "table.h"
#include <stdlib.h>

static char separator_for(const char *path) {
  return scout_has_extension(path, ".csv") ? ',' : scout_has_extension(path, ".tsv") ? '\t' : ' ';
}

static bool write_row(ScoutOutput *output, const ScoutFileField *field, const ScoutComponent *components,
                      int64_t j, int64_t k) {
  char separator = separator_for(output->file.path);
  int64_t count = scout_component_count(field->element);
  for (int64_t i = 0; i < field->extents[0]; i++) {
    bool endsLine = field->rank == 1 || i == field->extents[0] - 1;
    for (int64_t c = 0; c < count; c++) {
      char text[SCOUT_NUMBER_BYTES];
      char *end = scout_print_scalar(text, components[c].type, scout_component_at(&components[c], i, j, k));
      *end++ = endsLine && c == count - 1 ? '\n' : separator;
      if (!scout_output_write(output, text, (size_t)(end - text))) return false;
    }
  }
  return true;
}

static bool write_table(ScoutOutput *output, const ScoutFileField *field, int64_t count) {
  (void)count;
  ScoutComponent *components = scout_components(&output->file, field);
  bool fine = components;
  for (int64_t k = 0; fine && k < field->extents[2]; k++)
    for (int64_t j = 0; fine && j < field->extents[1]; j++) fine = write_row(output, field, components, j, k);
  free(components);
  return fine;
}

const ScoutFormat scout_table_format = {
    .extensions = {".csv", ".tsv", ".txt"}, .reading = &scout_table_reading, .write = write_table};
