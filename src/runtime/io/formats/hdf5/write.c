// Saves a file in three steps, since HDF5 does not recover from a file that it fails to close, as on a full
// disk. The library makes the outline in memory. In a sparse draft, also in memory, it gives each dataset
// its place. The draft's start and the values then stream out like any other file.
#include "write.h"
#include "core/arithmetic.h"
#include "io/formats/components.h"
#include "library.h"
#include "os/files.h"
#include "outline.h"
#include <errno.h>
#include <unistd.h>

enum { COORDINATES_AT_ONCE = 1024 };

// The datasets are counted in the order of their values: the axes, and then the fields.
static const char *dataset_name(const ScoutHdf5Contents *contents, int64_t index) {
  return index < contents->axisCount ? contents->axes[index].name.text
                                     : contents->fields[index - contents->axisCount].name;
}

static int64_t dataset_bytes(const ScoutHdf5Contents *contents, int64_t index) {
  if (index < contents->axisCount) return contents->axes[index].length * (int64_t)sizeof(double);
  const ScoutFileField *field = &contents->fields[index - contents->axisCount];
  return scout_element_count(field) * scout_element_bytes(field->element);
}

// A dataset gets its storage when its first value is written.
static bool place_dataset(const ScoutFile *file, hid_t draft, const char *name, int64_t offset) {
  SCOUT_AUTO_CLOSE hid_t dataset = H5(Dopen2)(draft, name, H5P_DEFAULT);
  SCOUT_AUTO_CLOSE hid_t type = H5(Dget_type)(dataset);
  SCOUT_AUTO_CLOSE hid_t first = H5(Dget_space)(dataset);
  SCOUT_AUTO_CLOSE hid_t single = H5(Screate)(H5S_SCALAR);
  SCOUT_AUTO_FREE char *zero = scout_file_allocate(file, 1, H5(Tget_size)(type));
  if (!zero) return false;
  if (H5(Sget_simple_extent_npoints)(first) > 1)
    H5(Sselect_elements)(first, H5S_SELECT_SET, 1, (hsize_t[H5S_MAX_RANK]){0});
  H5(Dwrite)(dataset, type, single, first, H5P_DEFAULT, zero);
  haddr_t place = H5(Dget_offset)(dataset);
  return scout_hdf5_check(file) &&
         (place == (haddr_t)offset || scout_refuse(file, "HDF5 has put `%s` in an unexpected place", name));
}

static bool place_datasets(const ScoutFile *file, int draft, const ScoutHdf5Contents *contents,
                           int64_t offset) {
  SCOUT_AUTO_CLOSE hid_t access = H5(Pcreate)(H5_ID(P_CLS_FILE_ACCESS_ID));
  H5(Pset_fapl_stdio)(access);               // the default driver opens no file without a name
  H5(Pset_sieve_buf_size)(access, 0);        // only the first values are written
  H5(Pset_small_data_block_size)(access, 0); // no gaps
  ScoutPhrase path = {""};
  scout_phrase_add(&path, "/proc/self/fd/%d", draft);
  hid_t opened = H5(Fopen)(path.text, H5F_ACC_RDWR, access);
  bool fine = scout_hdf5_check(file);
  for (int64_t n = 0; fine && n < contents->axisCount + contents->fieldCount; n++) {
    int64_t bytes = dataset_bytes(contents, n);
    fine = !bytes || place_dataset(file, opened, dataset_name(contents, n), offset);
    offset += bytes;
  }
  H5(Fclose)(opened);
  return fine && scout_hdf5_check(file);
}

// Changes an outline, in place, to that of the finished file.
static bool finish_outline(const ScoutFile *file, const ScoutHdf5Contents *contents, char *outline,
                           size_t size, int64_t fileBytes) {
  int draft = scout_open_memory_file();
  if (draft < 0) return scout_refuse_errno(file, errno);
  bool isCopied = !ftruncate(draft, fileBytes) && pwrite(draft, outline, size, 0) == (ssize_t)size;
  bool fine = (isCopied || scout_refuse_errno(file, errno)) &&
              place_datasets(file, draft, contents, (int64_t)size) &&
              (pread(draft, outline, size, 0) == (ssize_t)size || scout_refuse_errno(file, errno));
  close(draft);
  return fine;
}

static bool write_coordinates(ScoutOutput *output, const ScoutSavedAxis *axis) {
  for (int64_t first = 0; first < axis->length; first += COORDINATES_AT_ONCE) {
    double values[COORDINATES_AT_ONCE];
    int64_t count = scout_least(COORDINATES_AT_ONCE, axis->length - first);
    for (int64_t n = 0; n < count; n++) values[n] = scout_coordinate_at(axis, first + n);
    if (!scout_output_write(output, values, (size_t)count * sizeof *values)) return false;
  }
  return true;
}

static bool write_field(ScoutOutput *output, const ScoutFileField *field) {
  SCOUT_AUTO_FREE ScoutComponent *components = scout_components(&output->file, field);
  return components && scout_stream_field(&output->file, field, components,
                                          scout_component_count(field->element), scout_output_sink, output);
}

bool scout_write_hdf5(ScoutOutput *output, const ScoutFileField *fields, int64_t count) {
  const ScoutFile *file = &output->file;
  if (!scout_is_file(&output->destination))
    return scout_refuse(file, "HDF5 needs a file, and this is a stream");
  SCOUT_AUTO_FREE ScoutSavedAxis *axes = scout_file_allocate(file, 3 * (size_t)count, sizeof *axes);
  SCOUT_AUTO_FREE int64_t(*axisOf)[3] = scout_file_allocate(file, (size_t)count, sizeof *axisOf);
  if (!axes || !axisOf) return false;
  ScoutHdf5Contents contents = {fields, count, axes, scout_list_saved_axes(fields, count, axes, axisOf),
                                axisOf};

  SCOUT_WATCH_HDF5;
  size_t size;
  SCOUT_AUTO_FREE char *outline = scout_outline_hdf5(file, &contents, &size);
  if (!outline) return false;
  int64_t fileBytes = (int64_t)size;
  for (int64_t n = 0; n < contents.axisCount + count; n++) fileBytes += dataset_bytes(&contents, n);
  if (!finish_outline(file, &contents, outline, size, fileBytes)) return false;

  scout_output_expect(output, fileBytes);
  bool fine = scout_output_write(output, outline, size);
  for (int64_t n = 0; fine && n < contents.axisCount; n++) fine = write_coordinates(output, &axes[n]);
  for (int64_t n = 0; fine && n < count; n++) fine = write_field(output, &fields[n]);
  return fine;
}
