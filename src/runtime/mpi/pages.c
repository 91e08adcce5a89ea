#include "pages.h"
#include "division.h"
#include "os/machine.h"
#include <sys/mman.h>

// Each stretch of huge pages is a mapping to Linux, and a process may have some 65,000.
enum { MOST_HUGE_STRETCHES = 256 };

// Huge pages may reach beyond either end of a stretch by this share of it.
enum { BYTES_PER_WASTED = 32 };

// Small chunks of a GPU's memory waste less at a stretch's ends, and large ones are mapped sooner.
enum { CHUNKS_PER_STRETCH = 32, MOST_CHUNKS = 1 << 18 };

// The pool hands a block to any plane of its size, so any of them will do.
static const ScoutPlane *plane_of_size(const ScoutContext *context, size_t bytes) {
  const ScoutPlane *plane = LIST_FIRST(&context->planes);
  while (plane && plane->bytes != bytes) plane = LIST_NEXT(plane, link);
  return plane;
}

static void advise(ScoutWord first, ScoutWord end, int advice) {
  if (first < end) madvise((void *)first, end - first, advice);
}

// Only a huge page that is nearly all this rank's is worth its memory. Allocating has touched the first
// already.
static void choose_pages(const ScoutPlane *plane, ScoutPart own, ScoutWord block) {
  // A huge page stands for one page of 8-byte entries.
  ScoutWord page = (ScoutWord)scout_page_bytes(), huge = page / 8 * page;
  ScoutWord first = (block + page - 1) & -page, end = (block + plane->bytes) & -page;
  advise(block & -page, end + page, MADV_NOHUGEPAGE);
  advise(first, end, MADV_DONTNEED);
  for (int64_t layer = 0; layer < plane->type->layers; layer++) {
    ScoutStretches stretches = scout_stretches(plane, layer, own);
    if (stretches.bytes < huge || stretches.count * plane->type->layers > MOST_HUGE_STRETCHES) return;
    ScoutWord start = block + stretches.offset;
    size_t slack = (size_t)scout_least((int64_t)stretches.bytes / BYTES_PER_WASTED, (int64_t)huge / 2);
    for (int64_t n = 0; n < stretches.count; n++, start += stretches.stride) {
      ScoutWord low = (start - slack + huge - 1) & -huge;
      ScoutWord high = (start + stretches.bytes + slack) & -huge;
      advise(low < first ? first : low, high > end ? end : high, MADV_HUGEPAGE);
    }
  }
}

ScoutWord scout_allocate_for_part(ScoutContext *context, ScoutSide side, size_t bytes, bool *zeroed) {
  const ScoutWorld *world = scout_world(context);
  const ScoutPlane *plane = world->size > 1 ? plane_of_size(context, bytes) : NULL;
  ScoutDevice *device = scout_device_on(context, side);
  if (!plane) return SCOUT_CALL(device, allocateField, bytes, zeroed);
  ScoutDivision division = scout_division_of(context, plane, SCOUT_EVEN);
  if (side == SCOUT_DEVICE) {
    size_t stretch = scout_stretches(plane, 0, scout_part(&division, division.ranks - 1)).bytes;
    *zeroed = false;
    return SCOUT_CALL(
        device, allocateSparse, bytes,
        (size_t)scout_most((int64_t)(stretch / CHUNKS_PER_STRETCH), (int64_t)(bytes / MOST_CHUNKS)));
  }
  ScoutWord block = SCOUT_CALL(device, allocateField, bytes, zeroed);
  if (block && *zeroed) choose_pages(plane, scout_part(&division, world->rank), block);
  return block;
}
