// Streams the data of a .npy file into a field's planes, through a small buffer or none.
#include "npy.h"
#include "layout.h"
#include "core/arithmetic.h"
#include <string.h>

// Fortran order has x slowest. Many sheets of one x are read at once, so that each row gets whole cache
// lines.
enum { BATCH_BYTES = 1 << 17, SHEETS_AT_ONCE = 64, MOST_SHEET_BYTES = 1 << 25 };

enum { RECORDS_AHEAD = 16 };

typedef struct {
  ScoutInput *input;
  ScoutNpyHeader header;
} NpyReader;

// One stretch of the file, which has a record for every element, and in it some of the components.
typedef struct {
  ScoutInput *input;
  const ScoutFileField *field;
  const ScoutComponent *components;
  const ScoutNpySource *sources;
  int64_t first, count;       // the components in a record
  int64_t start, recordBytes; // where the record lies among the sources' offsets
} Transfer;

static bool refuse_value(const Transfer *transfer, int64_t index, const char *from, int64_t i, int64_t j,
                         int64_t k) {
  const int64_t *extents = transfer->field->extents;
  int64_t row = i / extents[0]; // where rows were joined
  int64_t at[3] = {i % extents[0], j + row % extents[1], k + row / extents[1]};
  return scout_refuse(
      &transfer->input->file, "%s%s",
      scout_describe_misfit(transfer->field, transfer->components[index].type, at, index).text,
      scout_describe_number(transfer->sources[index].number, from).text);
}

// Converts records that lie `step` bytes apart to the elements from (i, j, k) eastward.
static bool unpack(const Transfer *transfer, char *records, int64_t step, int64_t run, int64_t i, int64_t j,
                   int64_t k) {
  for (int64_t c = transfer->first; c < transfer->first + transfer->count; c++) {
    const ScoutComponent *component = &transfer->components[c];
    if (!transfer->sources[c].number.size) {
      memset(scout_component_at(component, i, j, k), 0, (size_t)run * component->size);
      continue;
    }
    char *from = records + (transfer->sources[c].offset - transfer->start);
    int64_t done = scout_convert(transfer->sources[c].number, from, (size_t)step, component->type,
                                 scout_component_at(component, i, j, k), run);
    if (done < run) return refuse_value(transfer, c, from + done * step, i + done, j, k);
  }
  return true;
}

static bool read_row(const Transfer *transfer, char *buffer, int64_t batch, ScoutRows columns, int64_t j,
                     int64_t k) {
  const ScoutComponent *component = &transfer->components[transfer->first];
  if (transfer->count == 1 && transfer->recordBytes == (int64_t)component->size &&
      scout_same_bytes(transfer->sources[transfer->first].number, component->type))
    return scout_input_read(transfer->input, scout_component_at(component, columns.first, j, k),
                            (size_t)(columns.end - columns.first) * component->size);
  for (int64_t i = columns.first; i < columns.end; i += batch) {
    int64_t run = scout_least(batch, columns.end - i);
    if (!scout_input_read(transfer->input, buffer, (size_t)(run * transfer->recordBytes)) ||
        !unpack(transfer, buffer, transfer->recordBytes, run, i, j, k))
      return false;
  }
  return true;
}

static bool read_box(const Transfer *transfer, const ScoutRows box[3]) {
  int64_t batch = BATCH_BYTES / transfer->recordBytes + 1;
  SCOUT_AUTO_FREE char *buffer =
      scout_file_allocate(&transfer->input->file, (size_t)batch, (size_t)transfer->recordBytes);
  bool fine = buffer;
  for (int64_t k = box[2].first; fine && k < box[2].end; k++)
    for (int64_t j = box[1].first; fine && j < box[1].end; j++)
      fine = read_row(transfer, buffer, batch, box[0], j, k);
  return fine;
}

static bool read_x_fastest(const Transfer *transfer) {
  int64_t rows[3];
  scout_join_rows(transfer->components + transfer->first, transfer->count, transfer->field->extents, rows);
  return read_box(transfer, (ScoutRows[]){{0, rows[0]}, {0, rows[1]}, {0, rows[2]}});
}

static bool read_slab(const Transfer *transfer, bool more) {
  const ScoutFileField *field = transfer->field;
  ScoutRows box[3] = {{0, field->extents[0]}, {0, field->extents[1]}, {0, field->extents[2]}};
  int64_t rows = field->extents[field->rank - 1];
  int64_t rowBytes = scout_element_count(field) / rows * transfer->recordBytes;
  box[field->rank - 1] = *field->slab;
  return scout_input_skip(transfer->input, field->slab->first * rowBytes) && read_box(transfer, box) &&
         (!more || scout_input_skip(transfer->input, (rows - field->slab->end) * rowBytes));
}

// If `more` is to be read, it goes on to the end of the stretch.
static bool read_in_order(const Transfer *transfer, bool more) {
  return transfer->field->slab && transfer->field->rank > 0 ? read_slab(transfer, more)
                                                            : read_x_fastest(transfer);
}

static bool is_wanted(const ScoutFileField *field, int64_t j, int64_t k) {
  int64_t row = field->rank == 3 ? k : j;
  return !field->slab || (row >= field->slab->first && row < field->slab->end);
}

// Each record goes to another row, which no processor foresees. Unasked, it would wait for every line.
// GCC drops a call of a function that only prefetches.
static inline __attribute__((always_inline)) void prefetch_run(const Transfer *transfer, int64_t i,
                                                               int64_t run, int64_t record) {
  int64_t depth = transfer->field->extents[2];
  for (int64_t c = transfer->first; c < transfer->first + transfer->count; c++) {
    const ScoutComponent *component = &transfer->components[c];
    const char *first = scout_component_at(component, i, record / depth, record % depth);
    for (int64_t byte = 0; byte < run * (int64_t)component->size; byte += SCOUT_CACHE_LINE)
      __builtin_prefetch(first + byte, 1);
  }
}

static bool read_x_slowest(const Transfer *transfer) {
  const int64_t *extents = transfer->field->extents;
  int64_t sheet = extents[1] * extents[2], room = MOST_SHEET_BYTES / transfer->recordBytes + 1;
  int64_t piece = scout_least(sheet, room),
          sheets = scout_least(scout_least(SHEETS_AT_ONCE, extents[0]), room / piece);
  // The gap keeps the sheets from sharing cache sets.
  int64_t step = piece * transfer->recordBytes + SCOUT_CACHE_LINE;
  SCOUT_AUTO_FREE char *buffer = scout_file_allocate(&transfer->input->file, (size_t)sheets, (size_t)step);
  bool fine = buffer;
  for (int64_t i = 0; fine && i < extents[0]; i += sheets) {
    for (int64_t done = 0; fine && done < sheet; done += piece) {
      int64_t run = scout_least(sheets, extents[0] - i), records = scout_least(piece, sheet - done);
      for (int64_t s = 0; fine && s < run; s++)
        fine =
            scout_input_read(transfer->input, buffer + s * step, (size_t)(records * transfer->recordBytes));
      for (int64_t r = 0; fine && r < records; r++) {
        if (r + RECORDS_AHEAD < records) prefetch_run(transfer, i, run, done + r + RECORDS_AHEAD);
        int64_t j = (done + r) / extents[2], k = (done + r) % extents[2];
        if (is_wanted(transfer->field, j, k))
          fine = unpack(transfer, buffer + r * transfer->recordBytes, step, run, i, j, k);
      }
    }
  }
  return fine;
}

// The place in C order of the entry that is at `place` in Fortran order.
static int64_t reverse_axes(const ScoutElement *element, int64_t place) {
  int64_t entry = 0;
  for (const ScoutElement *axis = scout_first_axis(element); axis; axis = scout_inner_axis(axis)) {
    entry = entry * axis->count + place % axis->count;
    place /= axis->count;
  }
  return entry;
}

static bool read_data(const ScoutNpyHeader *header, Transfer transfer) {
  const ScoutFileField *field = transfer.field;
  int64_t entries = scout_entry_count(field->element);
  transfer.count = scout_component_count(field->element);
  if (!scout_element_count(field) || !transfer.count) return true;
  if (!header->fortranOrder || header->array.rank == 0) {
    transfer.recordBytes = entries * header->array.itemBytes;
    return scout_input_skip(transfer.input, header->pick * header->array.bytes) &&
           read_in_order(&transfer, false);
  }
  transfer.count /= entries;
  // The axes of picked indices are the fastest here, so a record has an item for each possible pick.
  transfer.recordBytes = header->pickCount * header->array.itemBytes;
  bool oneRow = field->extents[1] * field->extents[2] == 1;
  for (int64_t place = 0; place < entries; place++) {
    int64_t entry = reverse_axes(field->element, place);
    transfer.first = entry * transfer.count;
    transfer.start = (entry - header->pick) * header->array.itemBytes;
    if (!(oneRow ? read_in_order(&transfer, place + 1 < entries) : read_x_slowest(&transfer))) return false;
  }
  return true;
}

bool scout_read_npy_data(ScoutInput *input, const ScoutNpyHeader *header, const ScoutFileField *field) {
  SCOUT_AUTO_FREE ScoutNpySource *sources = scout_npy_sources(&input->file, &header->array, field);
  SCOUT_AUTO_FREE ScoutComponent *components = sources ? scout_components(&input->file, field) : NULL;
  Transfer transfer = {.input = input, .field = field, .components = components, .sources = sources};
  return components && read_data(header, transfer);
}

static bool open_npy(void *state, ScoutInput *input) {
  NpyReader *reader = state;
  reader->input = input;
  const ScoutNpyArray *array = &reader->header.array;
  return scout_read_npy_header(input, &reader->header) && scout_npy_check(&input->file, array) &&
         (array->rank > 0 ||
          scout_refuse(&input->file, "its shape is (): a 0-D array is one value, not a field"));
}

static bool measure_npy(void *state, ScoutFileField *field) {
  NpyReader *reader = state;
  return scout_npy_measure(&reader->input->file, &reader->header.array, field);
}

static bool fill_npy(void *state, const ScoutFileField *field) {
  NpyReader *reader = state;
  return scout_read_npy_data(reader->input, &reader->header, field);
}

static void close_npy(void *state) { scout_free_npy_header(&((NpyReader *)state)->header); }

const ScoutReading scout_npy_reading = {sizeof(NpyReader), open_npy, measure_npy, fill_npy, close_npy, NULL};
