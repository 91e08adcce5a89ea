#include "listing.h"
#include "io/formats/encoding.h"
#include "matlab.h"
#include "stored_types.h"
#include <limits.h>
#include <search.h>
#include <stdio.h>
#include <string.h>

// How netCDF-4 marks a dimension without coordinates, and a variable that only shares a dimension's name.
static const char BARE_DIMENSION[] = "This is a netCDF dimension but not a netCDF variable";
static const char NO_COORDINATE[] = "_nc4_non_coord_";

static const char *last_name(const char *path) { return strrchr(path, '/') ? strrchr(path, '/') + 1 : path; }

static int compare_identities(const void *a, const void *b) {
  return memcmp(a, b, sizeof(ScoutHdf5Identity));
}

// H5Gget_objinfo and H5Giterate are old, but their successors differ between the library's versions.
static ScoutHdf5Identity identity_of(hid_t object) {
  H5G_stat_t status = {0};
  H5(Gget_objinfo)(object, ".", true, &status);
  return (ScoutHdf5Identity){{status.fileno[0], status.fileno[1]}, {status.objno[0], status.objno[1]}};
}

static ScoutHdf5Entry *find_entry(const ScoutHdf5Listing *listing, hid_t object) {
  ScoutHdf5Identity identity = identity_of(object);
  ScoutHdf5Entry **found = tfind(&identity, &listing->entries, compare_identities);
  return found ? *found : NULL;
}

// Unless the object is negative, it can then be found.
static ScoutHdf5Entry *add_entry(ScoutHdf5Listing *listing, hid_t object, ScoutHdf5Place place) {
  ScoutHdf5Entry *entry = scout_catalog_allocate(&listing->catalog, 1, sizeof *entry);
  if (!entry || !(place.name = scout_catalog_printf(&listing->catalog, "%s", place.name))) return NULL;
  entry->place = place;
  if (object < 0) return entry;
  entry->identity = identity_of(object);
  tsearch(entry, &listing->entries, compare_identities);
  return entry;
}

static ScoutVariable *add_variable(ScoutHdf5Listing *listing, ScoutHdf5Entry *entry, const char *path,
                                   int rank) {
  if (!entry || !(entry->variable = scout_add_variable(&listing->catalog, path, rank))) return NULL;
  entry->variable->handle[0] = (int64_t)entry;
  return entry->variable;
}

static void describe_scale(ScoutHdf5Listing *listing, ScoutHdf5Place own, ScoutVariable *variable) {
  if (strcmp(scout_hdf5_attribute(&listing->catalog, own, "CLASS", 0).text, "DIMENSION_SCALE")) return;
  variable->isAuxiliary = true;
  if (variable->rank != 1) return;
  variable->dimensions->name = last_name(variable->path);
  variable->dimensions->coordinate = variable;
}

static bool is_bare_dimension(ScoutHdf5Listing *listing, hid_t dataset) {
  ScoutAttribute name = scout_hdf5_attribute(&listing->catalog, (ScoutHdf5Place){dataset, "."}, "NAME", 0);
  return scout_starts_with(name.text, BARE_DIMENSION);
}

static ScoutVariable *add_dataset(ScoutHdf5Listing *listing, hid_t dataset, ScoutHdf5Place place,
                                  const char *path) {
  SCOUT_AUTO_CLOSE hid_t space = H5(Dget_space)(dataset);
  SCOUT_AUTO_CLOSE hid_t type = H5(Dget_type)(dataset);
  SCOUT_AUTO_CLOSE hid_t options = H5(Dget_create_plist)(dataset);
  hsize_t shape[H5S_MAX_RANK], chunk[H5S_MAX_RANK] = {0};
  int rank = H5(Sget_simple_extent_dims)(space, shape, NULL);
  if (H5(Pget_layout)(options) == H5D_CHUNKED) H5(Pget_chunk)(options, rank, chunk);
  bool isEmptyMatrix = listing->isMatlab && scout_find_empty_shape(&listing->catalog, dataset, shape, &rank);
  ScoutVariable *variable = scout_hdf5_check(listing->catalog.file)
                                ? add_variable(listing, add_entry(listing, dataset, place), path, rank)
                                : NULL;
  if (!variable) return NULL;
  for (int d = 0; d < rank; d++) {
    variable->dimensions[d].length = shape[d] > INT64_MAX ? INT64_MAX : (int64_t)shape[d];
    variable->dimensions[d].chunk = isEmptyMatrix ? 0 : (int64_t)chunk[d];
  }
  variable->isColumnMajor = listing->isMatlab;
  if (H5(Sget_simple_extent_type)(space) == H5S_NULL) return variable;
  if (listing->isMatlab && !scout_is_matlab_array(&listing->catalog, dataset)) return variable;
  SCOUT_AUTO_CLOSE hid_t readable = scout_describe_hdf5_type(&listing->catalog, type, &variable->type);
  describe_scale(listing, (ScoutHdf5Place){dataset, "."}, variable);
  return variable;
}

// It counts as data, so that a lone field does not quietly take another variable instead.
static ScoutVariable *add_trouble(ScoutHdf5Listing *listing, const char *link, const char *path,
                                  const char *trouble) {
  ScoutHdf5Entry *entry = add_entry(listing, -1, (ScoutHdf5Place){listing->file, link});
  ScoutVariable *variable = add_variable(listing, entry, path, 0);
  if (!variable || !(entry->trouble = trouble)) return NULL;
  variable->type.kind = SCOUT_STORED_NUMBER;
  return variable;
}

static ScoutVariable *add_unopened(ScoutHdf5Listing *listing, const char *link, const char *path,
                                   H5G_obj_t kind) {
  ScoutCatalog *catalog = &listing->catalog;
  char target[PATH_MAX] = "";
  const char *file = target, *object, *trouble;
  if (kind == H5G_LINK || kind == H5G_UDLINK) {
    H5(Lget_val)(listing->file, link, target, sizeof target - 1, H5P_DEFAULT);
    if (kind == H5G_UDLINK) H5(Lunpack_elink_val)(target, sizeof target, NULL, &file, &object);
    trouble = scout_catalog_printf(catalog, "is a link to '%s', which cannot be opened", file);
  } else {
    trouble = scout_catalog_printf(catalog, "is %s", scout_describe_hdf5_damage().text);
  }
  scout_hdf5_forget_failure();
  return add_trouble(listing, link, path, trouble);
}

// `link` is a name in the file, and `path` what the variables are called. Each is empty, or ends in a
// separator.
typedef struct {
  ScoutHdf5Listing *listing;
  const char *link, *path;
} Group;

static herr_t add_member(hid_t parent, const char *name, void *group);

static bool add_group(ScoutHdf5Listing *listing, hid_t group, const char *link, const char *path) {
  if (find_entry(listing, group)) return true;
  // A member stops it with 1, and has then left a message.
  return add_entry(listing, group, (ScoutHdf5Place){listing->file, link}) &&
         H5(Giterate)(group, ".", NULL, add_member, &(Group){listing, link, path}) <= 0 &&
         scout_hdf5_check(listing->catalog.file);
}

// A second name for a dataset is no second data variable.
static bool add_name(ScoutHdf5Listing *listing, hid_t dataset, const char *link, const char *path,
                     bool isSoft) {
  const ScoutHdf5Entry *known = isSoft ? NULL : find_entry(listing, dataset);
  if ((known && !strcmp(known->place.name, link)) || is_bare_dimension(listing, dataset)) return true;
  ScoutVariable *variable = add_dataset(listing, dataset, (ScoutHdf5Place){listing->file, link}, path);
  if (!variable) return false;
  variable->isAuxiliary |= known || isSoft;
  ScoutHdf5Entry *entry = scout_hdf5_entry(variable);
  if (isSoft && find_entry(listing, dataset) == entry) tdelete(entry, &listing->entries, compare_identities);
  return true;
}

static bool add_object(const Group *group, hid_t parent, const char *name) {
  ScoutHdf5Listing *listing = group->listing;
  ScoutCatalog *catalog = &listing->catalog;
  const char *shown = name + (scout_starts_with(name, NO_COORDINATE) ? strlen(NO_COORDINATE) : 0);
  const char *link = scout_catalog_printf(catalog, "%s%s", group->link, name);
  const char *path = scout_catalog_printf(catalog, "%s%s", group->path, shown);
  if (!link || !path) return false;
  H5G_stat_t status = {.type = H5G_UNKNOWN};
  H5(Gget_objinfo)(parent, name, false, &status);
  bool isSoft = status.type == H5G_LINK;
  SCOUT_AUTO_CLOSE hid_t object = H5(Oopen)(parent, name, H5P_DEFAULT);
  if (object < 0) {
    ScoutVariable *unopened = add_unopened(listing, link, path, status.type);
    if (unopened) unopened->isAuxiliary = isSoft;
    return unopened;
  }
  if (H5(Iget_type)(object) == H5I_DATASET) return add_name(listing, object, link, path, isSoft);
  if (H5(Iget_type)(object) != H5I_GROUP || isSoft) return true;
  if (listing->isMatlab && scout_is_sparse_matrix(catalog, object))
    return add_trouble(listing, link, path, "is a sparse matrix; save it with MATLAB's full()");
  link = scout_catalog_printf(catalog, "%s/", link);
  path = scout_catalog_printf(catalog, "%s%c", path, listing->isMatlab ? '.' : '/');
  return link && path && add_group(listing, object, link, path);
}

static herr_t add_member(hid_t parent, const char *name, void *data) {
  const Group *group = data;
  // MATLAB keeps the contents of cells and objects under such names.
  if (group->listing->isMatlab && *name == '#') return 0;
  return !(add_object(group, parent, name) && scout_hdf5_check(group->listing->catalog.file));
}

static bool use_scale(ScoutHdf5Listing *listing, hid_t scale, ScoutDimension *dimension) {
  const ScoutHdf5Entry *entry = find_entry(listing, scale);
  if (!entry) {
    char path[PATH_MAX] = "";
    H5(Iget_name)(scale, path, sizeof path);
    if (!*path) return true; // it has been deleted
    if (is_bare_dimension(listing, scale))
      return (dimension->name = scout_catalog_printf(&listing->catalog, "%s", last_name(path)));
    // It may be in another file, where no path from this one leads.
    SCOUT_AUTO_CLOSE hid_t file = H5(Iget_file_id)(scale);
    SCOUT_AUTO_CLOSE hid_t root = H5(Oopen)(file, "/", H5P_DEFAULT);
    ScoutVariable *added = add_dataset(listing, scale, (ScoutHdf5Place){root, path}, path + (*path == '/'));
    if (!added) return false;
    H5(Iinc_ref)(root);
    added->isAuxiliary = true;
    entry = scout_hdf5_entry(added);
  }
  const ScoutVariable *variable = entry->variable;
  dimension->name = last_name(variable->path);
  if (variable->rank == 1 && variable->dimensions->length == dimension->length)
    dimension->coordinate = variable;
  return true;
}

// Takes the first scale of each dimension. Copying a dataset to another file leaves references to nothing.
static bool attach_scales(ScoutHdf5Listing *listing, ScoutVariable *variable) {
  ScoutHdf5Place place = scout_hdf5_entry(variable)->place;
  SCOUT_AUTO_CLOSE hid_t attribute = scout_open_hdf5_attribute(place, "DIMENSION_LIST");
  if (attribute < 0) return scout_hdf5_check(listing->catalog.file);
  SCOUT_AUTO_CLOSE hid_t space = H5(Aget_space)(attribute);
  SCOUT_AUTO_CLOSE hid_t type = H5(Tvlen_create)(H5_ID(T_STD_REF_OBJ));
  SCOUT_AUTO_CLOSE hid_t dataset = H5(Oopen)(place.base, place.name, H5P_DEFAULT);
  hvl_t lists[H5S_MAX_RANK] = {0};
  if (H5(Sget_simple_extent_npoints)(space) != variable->rank) return true;
  if (H5(Aread)(attribute, type, lists) < 0) return scout_hdf5_check(listing->catalog.file);
  bool fine = true;
  for (int d = 0; d < variable->rank; d++) {
    SCOUT_AUTO_CLOSE hid_t scale =
        lists[d].len ? H5(Rdereference2)(dataset, H5P_DEFAULT, H5R_OBJECT, lists[d].p) : -1;
    H5(free_memory)(lists[d].p);
    scout_hdf5_forget_failure();
    if (fine && scale >= 0 && H5(Iget_type)(scale) == H5I_DATASET)
      fine = use_scale(listing, scale, &variable->dimensions[d]);
  }
  return fine;
}

static bool name_dimensions(ScoutHdf5Listing *listing, ScoutVariable *variable) {
  const ScoutHdf5Entry *entry = scout_hdf5_entry(variable);
  if (!variable->rank) return true;
  if (!attach_scales(listing, variable)) return false;
  for (int d = 0; d < variable->rank; d++) {
    ScoutAttribute label = scout_hdf5_attribute(&listing->catalog, entry->place, "DIMENSION_LABELS", d);
    if (*label.text &&
        !(variable->dimensions[d].name = scout_catalog_printf(&listing->catalog, "%s", label.text)))
      return false;
  }
  return true;
}

// What the choice names, with as few of its indices left off as it takes. Negative if there is no such
// object.
static hid_t open_chosen(const ScoutHdf5Listing *listing, char link[PATH_MAX]) {
  const char *choice = listing->catalog.choice ?: "";
  // As in MATLAB, `s` and `s.a` are a struct and its member.
  if (listing->isMatlab && !strchr(choice, '/')) return -1;
  snprintf(link, PATH_MAX - 1, "%s", choice + strspn(choice, "/"));
  for (size_t length = strlen(link); length > 0 && link[length - 1] == '/';) link[--length] = '\0';
  while (*link) {
    hid_t object = H5(Oopen)(listing->file, link, H5P_DEFAULT);
    scout_hdf5_forget_failure();
    if (object >= 0 || !strchr(link, '[')) return object;
    *strrchr(link, '[') = '\0';
  }
  return -1;
}

static bool add_chosen(ScoutHdf5Listing *listing) {
  char link[PATH_MAX];
  SCOUT_AUTO_CLOSE hid_t chosen = open_chosen(listing, link);
  if (chosen < 0) return true;
  if (H5(Iget_type)(chosen) == H5I_DATASET) return add_name(listing, chosen, link, link, false);
  if (H5(Iget_type)(chosen) != H5I_GROUP) return true;
  if (listing->isMatlab && scout_is_sparse_matrix(&listing->catalog, chosen)) return true;
  strcat(link, "/");
  return add_group(listing, chosen, link, link);
}

// CF's attribute `coordinates` may name any other variable.
static bool needs_whole_file(ScoutHdf5Listing *listing) {
  for (const ScoutVariable *each = listing->catalog.first; each; each = each->next) {
    const ScoutHdf5Entry *entry = scout_hdf5_entry(each);
    if (!entry->trouble && *scout_hdf5_attribute(&listing->catalog, entry->place, "coordinates", 0).text)
      return true;
  }
  return !listing->catalog.first;
}

bool scout_list_hdf5(ScoutHdf5Listing *listing) {
  if (!add_chosen(listing) || (needs_whole_file(listing) && !add_group(listing, listing->file, "", "")))
    return false;
  for (ScoutVariable *each = listing->catalog.first; each; each = each->next)
    if (!name_dimensions(listing, each)) return false;
  return scout_hdf5_check(listing->catalog.file);
}

static void leave_entry(void *entry) { (void)entry; }

void scout_free_hdf5_listing(ScoutHdf5Listing *listing) {
  for (const ScoutVariable *each = listing->catalog.first; each; each = each->next)
    if (scout_hdf5_entry(each)->place.base != listing->file) H5(Idec_ref)(scout_hdf5_entry(each)->place.base);
  tdestroy(listing->entries, leave_entry);
  scout_free_catalog(&listing->catalog);
  scout_hdf5_close(&listing->file);
}
