// Allocating, filling and copying an OpenCL device's memory. It is shared virtual memory, the one kind whose
// addresses the host may compute with. The host never maps it.
#include "opencl.h"
#include <stdio.h>
#include <stdlib.h>

enum { ALIGNMENT = 128 };

static bool make_room(ScoutClGpu *cl) {
  if (cl->allocations.count < cl->allocations.room) return true;
  size_t room = 2 * cl->allocations.room + 16;
  void **addresses = reallocarray(cl->allocations.addresses, room, sizeof *addresses);
  if (addresses) cl->allocations.addresses = addresses;
  size_t *sizes = reallocarray(cl->allocations.sizes, room, sizeof *sizes);
  if (sizes) cl->allocations.sizes = sizes;
  if (addresses && sizes) cl->allocations.room = room;
  return addresses && sizes;
}

// OpenCL does not tell how much is free, and may hand out more than there is. A part is left for the driver.
size_t scout_cl_free_bytes(ScoutDevice *device) {
  const ScoutClGpu *cl = (ScoutClGpu *)device;
  return cl->allocations.mostBytes - cl->allocations.mostBytes / 16 - cl->allocations.usedBytes;
}

ScoutWord scout_cl_allocate(ScoutGpu *gpu, size_t bytes) {
  ScoutClGpu *cl = (ScoutClGpu *)gpu;
  bool fits =
      bytes <= cl->allocations.largestBytes && bytes <= scout_cl_free_bytes(&gpu->device) && make_room(cl);
  void *address = fits ? scoutCl.allocate(cl->context, CL_MEM_READ_WRITE, bytes, ALIGNMENT) : NULL;
  if (!address) return scout_cl_ok(cl, CL_MEM_OBJECT_ALLOCATION_FAILURE, "allocate memory");
  cl->allocations.addresses[cl->allocations.count] = address;
  cl->allocations.sizes[cl->allocations.count++] = bytes;
  cl->allocations.usedBytes += bytes;
  cl->allocations.changes++;
  return (ScoutWord)address;
}

void scout_cl_free(ScoutDevice *device, ScoutWord address) {
  ScoutClGpu *cl = (ScoutClGpu *)device;
  for (size_t n = 0; n < cl->allocations.count; n++) {
    if (cl->allocations.addresses[n] != (void *)address) continue;
    scoutCl.finish(cl->queue); // freeing does not wait for the kernels that use it
    scoutCl.free(cl->context, (void *)address);
    cl->allocations.usedBytes -= cl->allocations.sizes[n];
    cl->allocations.addresses[n] = cl->allocations.addresses[--cl->allocations.count];
    cl->allocations.sizes[n] = cl->allocations.sizes[cl->allocations.count];
    cl->allocations.changes++;
    return;
  }
}

bool scout_cl_zero(ScoutDevice *device, ScoutWord address, size_t bytes) {
  static const uint32_t ZERO = 0;
  ScoutClGpu *cl = (ScoutClGpu *)device;
  size_t unit = (address | bytes) % sizeof ZERO ? 1 : sizeof ZERO;
  return bytes == 0 ||
         scout_cl_ok(cl, scoutCl.fill(cl->queue, (void *)address, &ZERO, unit, bytes, 0, NULL, NULL),
                     "clear memory");
}

static int copy(void *queue, bool waits, ScoutWord to, ScoutWord from, size_t bytes) {
  return bytes == 0 ? CL_SUCCESS : scoutCl.copy(queue, waits, (void *)to, (void *)from, bytes, 0, NULL, NULL);
}

bool scout_cl_copy(ScoutDevice *device, ScoutWord to, ScoutWord from, size_t bytes) {
  ScoutClGpu *cl = (ScoutClGpu *)device;
  return scout_cl_ok(cl, copy(cl->queue, false, to, from, bytes), "copy on the device");
}

bool scout_cl_transfer(ScoutDevice *device, ScoutWord to, ScoutWord from, size_t bytes) {
  ScoutClGpu *cl = (ScoutClGpu *)device;
  return scout_cl_ok(cl, copy(cl->queue, true, to, from, bytes), "copy between the host and the device");
}

bool scout_cl_copy_box(ScoutDevice *device, ScoutWord to, ScoutWord from, const int64_t size[3],
                       int64_t pitch, int64_t slice) {
  ScoutClGpu *cl = (ScoutClGpu *)device;
  if (size[0] == 0 || size[1] == 0 || size[2] == 0) return true;
  if (!cl->copyBox && !scoutClDriver.find(&cl->gpu, "copy_box", &cl->copyBox)) return false;
  int64_t unit = ((int64_t)(to | from) | size[0] | pitch | slice) % 4 ? 1 : 4;
  int64_t words[] = {(int64_t)to, (int64_t)from, size[0] / unit, size[1], size[2], pitch, slice, unit};
  return scout_gpu_start(&cl->gpu, cl->copyBox, scout_gpu_shape_for_box(words + 2), words,
                         sizeof words / sizeof *words);
}

bool scout_cl_prepare_fetches(ScoutDevice *device) {
  ScoutClGpu *cl = (ScoutClGpu *)device;
  int answer = CL_SUCCESS;
  if (!cl->fetchQueue) cl->fetchQueue = scoutCl.createQueue(cl->context, cl->id, 0, &answer);
  return scout_cl_ok(cl, answer, "make a queue");
}

const char *scout_cl_fetch(ScoutDevice *device, ScoutMark *after, void *to, ScoutWord from, size_t bytes) {
  ScoutClGpu *cl = (ScoutClGpu *)device;
  int answer = scoutCl.awaitEvents(1, (void **)&after);
  if (answer == CL_SUCCESS) answer = copy(cl->fetchQueue, true, (ScoutWord)to, from, bytes);
  if (answer == CL_SUCCESS) return NULL;
  snprintf(cl->fetchError, sizeof cl->fetchError, "OpenCL's error %d", answer);
  return cl->fetchError;
}
