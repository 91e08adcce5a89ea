#include "packing.h"
#include "context.h"
#include "copy.h"
#include "devices/cpu/host.h"
#include "error.h"
#include "io/file_field.h"
#include "io/formats/components.h"
#include <stdlib.h>

enum {
  TILE_BYTES = 16 << 10, // stays in cache while the scalars of its elements are dealt out
  TILES_PER_PIECE = 64,  // one thread's share at a time
  TURNED_TILE_WIDTH = 32,
};

// A box of the array, on its way in one direction.
typedef struct {
  ScoutContext *context;
  const ScoutArray *array;
  ScoutPlane *const *planes;
  bool inward;
  int64_t strides[3]; // of the array, from x on
  int64_t corner[3], size[3];
} Move;

// Where a part of the elements lies in each, and the strides of its own axes, or null if it is packed.
typedef struct {
  int64_t offset;
  const int64_t *strides;
} Place;

static bool has_axis(const ScoutElement *part) {
  return part->kind == SCOUT_ARRAY || part->kind == SCOUT_VECTOR;
}

static ScoutStrided strided_from(const Move *move, ScoutWord start, const int64_t strides[3]) {
  for (int axis = 0; axis < 3; axis++) start += (ScoutWord)(move->corner[axis] * strides[axis]);
  return (ScoutStrided){.address = start, .strides = {strides[0], strides[1], strides[2]}};
}

// Moves one layer of one plane, which holds the scalar at `offset` in every element.
static bool move_layer(const Move *move, const ScoutPlane *plane, int64_t layer, int64_t offset,
                       ScoutType type) {
  const ScoutArray *array = move->array;
  int64_t scalar = plane->type->elementBytes;
  ScoutWord start = (ScoutWord)(layer * plane->layerStride * scalar);
  ScoutStrided theirs = strided_from(move, array->address + (ScoutWord)offset, move->strides);
  ScoutStrided ours = strided_from(move, plane->buffer->address[array->side] + start,
                                   (int64_t[]){scalar, plane->pitch * scalar, plane->slice * scalar});
  ScoutStridedCopy copy = {.to = move->inward ? ours : theirs,
                           .from = move->inward ? theirs : ours,
                           .size = {move->size[0], move->size[1], move->size[2]},
                           .scalarBytes = scalar,
                           .isBool = type == SCOUT_BOOL};
  return SCOUT_CALL(scout_device_on(move->context, array->side), copyStrided, &copy);
}

static bool move_part(const Move *move, const ScoutElement *part, ScoutPlane *const *planes, int64_t layer,
                      Place place) {
  const int64_t *strides = has_axis(part) ? place.strides : NULL;
  for (int64_t n = 0, offset = place.offset; n < part->count; n++) {
    int64_t packedBytes;
    if (part->kind == SCOUT_ARRAY) {
      Place entry = {offset, strides ? strides + 1 : NULL};
      if (!move_part(move, part->parts, planes, layer * part->count + n, entry)) return false;
      packedBytes = scout_element_bytes(part->parts);
    } else if (part->kind == SCOUT_STRUCT) {
      if (!move_part(move, &part->parts[n], planes, layer, (Place){offset, NULL})) return false;
      planes += scout_planes_in(&part->parts[n]);
      packedBytes = scout_element_bytes(&part->parts[n]);
    } else {
      if (!move_layer(move, planes[n], layer, offset, part->type)) return false;
      packedBytes = (int64_t)scout_scalar_size(part->type);
    }
    offset += strides ? *strides : packedBytes;
  }
  return true;
}

static bool move_box(const Move *move) {
  const ScoutArray *array = move->array;
  const ScoutFieldType *type = &array->field->type;
  Place whole = {0, array->strides ? array->strides + type->rank : NULL};
  return move_part(move, type->element, move->planes, 0, whole);
}

// A tile is part of a row, or whole rows. If the array's elements lie closest along another axis, it is a
// narrow one along that, so that both sides use all of each cache line.
static void size_tiles(Move *move) {
  const int64_t *extents = move->array->extents;
  int64_t elements = TILE_BYTES / move->array->elementBytes + 1;
  int closest = 0;
  for (int axis = 1; axis < 3; axis++)
    if (extents[axis] > 1 && move->strides[axis] &&
        llabs(move->strides[axis]) < llabs(move->strides[closest]))
      closest = axis;
  move->size[0] = scout_least(scout_least(elements, extents[0]), closest ? TURNED_TILE_WIDTH : elements);
  move->size[1] = move->size[2] = 1;
  move->size[closest ? closest : 1] = elements / move->size[0];
}

static int64_t tiles_along(const Move *tile, int axis) {
  return scout_divide_up(tile->array->extents[axis], tile->size[axis]);
}

static int64_t count_tiles(const Move *tile) {
  return tiles_along(tile, 0) * tiles_along(tile, 1) * tiles_along(tile, 2);
}

static void move_piece(void *data, int64_t piece, int thread) {
  (void)thread;
  const Move *first = data;
  int64_t end = scout_least((piece + 1) * TILES_PER_PIECE, count_tiles(first));
  for (int64_t number = piece * TILES_PER_PIECE; number < end; number++) {
    Move tile = *first;
    int64_t rest = number;
    for (int axis = 0; axis < 3; rest /= tiles_along(first, axis++)) {
      tile.corner[axis] = rest % tiles_along(first, axis) * first->size[axis];
      tile.size[axis] = scout_least(first->size[axis], first->array->extents[axis] - tile.corner[axis]);
    }
    move_box(&tile);
  }
}

static ScoutStatus move_all(ScoutContext *context, const ScoutArray *array, ScoutPlane *const *planes,
                            bool inward) {
  if (array->bytes == 0) return SCOUT_OK;
  if (!inward && planes[0]->dense && scout_is_like_a_plane(array))
    return scout_copy_bytes(context, array->side, array->address, array->side,
                            planes[0]->buffer->address[array->side], (size_t)array->bytes);
  Move move = {.context = context, .array = array, .planes = planes, .inward = inward};
  int64_t rank = array->field->type.rank, packed = array->elementBytes;
  for (int axis = 0; axis < 3; packed *= array->extents[axis++]) {
    move.strides[axis] = array->strides && axis < rank ? array->strides[rank - 1 - axis] : packed;
    move.size[axis] = array->extents[axis];
  }
  if (array->side == SCOUT_DEVICE) return move_box(&move) ? SCOUT_OK : scout_device_failed(context, NULL);
  size_tiles(&move);
  scout_cpu_each(context->host, scout_divide_up(count_tiles(&move), TILES_PER_PIECE), move_piece, &move);
  return SCOUT_OK;
}

bool scout_is_like_a_plane(const ScoutArray *array) {
  const ScoutElement *element = array->field->type.element;
  return !array->strides && element->kind == SCOUT_SCALAR && element->type != SCOUT_BOOL;
}

int64_t scout_count_strides(const ScoutFieldType *type) {
  int64_t count = type->rank;
  const ScoutElement *part = type->element;
  for (; part->kind == SCOUT_ARRAY; part = part->parts) count++;
  return count + has_axis(part);
}

bool scout_size_array(ScoutArray *array, const ScoutWord *cells) {
  const ScoutFieldType *type = &array->field->type;
  array->bytes = array->elementBytes = scout_element_bytes(type->element);
  for (int axis = 0; axis < 3; axis++) {
    array->cells[axis] = axis < type->rank ? (int64_t)cells[axis] : 1;
    array->extents[axis] = array->cells[axis] + (type->stagger >> axis & 1);
    if (__builtin_mul_overflow(array->bytes, array->extents[axis], &array->bytes)) return false;
  }
  return true;
}

ScoutStatus scout_pack_array(ScoutContext *context, const ScoutArray *array, ScoutPlane *const *planes) {
  for (int64_t n = 0, count = scout_planes_in(array->field->type.element); n < count && array->bytes > 0;
       n++) {
    SCOUT_TRY(scout_reserve(context, planes[n], array->side));
    scout_buffer_written(planes[n]->buffer, array->side);
  }
  return move_all(context, array, planes, true);
}

ScoutStatus scout_repack_array(ScoutContext *context, const ScoutArray *array, ScoutPlane *const *planes) {
  for (int64_t n = 0, count = scout_planes_in(array->field->type.element); n < count; n++)
    SCOUT_TRY(scout_clear(context, planes[n]));
  return scout_pack_array(context, array, planes);
}

ScoutStatus scout_unpack_array(ScoutContext *context, const ScoutArray *array, ScoutPlane *const *planes) {
  return move_all(context, array, planes, false);
}
