// Allocating, filling and copying an OpenCL device's memory. It is shared virtual memory, the one kind whose
// addresses the host may compute with, and the host never maps it. NVIDIA's is in buffers.c.
#include "opencl.h"
#include <stdio.h>
#include <stdlib.h>

enum { ALIGNMENT = 128 };

static bool make_room(ScoutClGpu *cl) {
  if (cl->allocations.count < cl->allocations.room) return true;
  size_t room = 2 * cl->allocations.room + 16;
  pthread_mutex_lock(&cl->allocations.lock);
  ScoutClBlock *blocks = reallocarray(cl->allocations.blocks, room, sizeof *blocks);
  if (blocks) cl->allocations.blocks = blocks, cl->allocations.room = room;
  pthread_mutex_unlock(&cl->allocations.lock);
  return blocks;
}

// OpenCL does not tell how much is free, and may hand out more than there is. A part is left for the driver.
size_t scout_cl_free_bytes(ScoutDevice *device) {
  const ScoutClGpu *cl = (ScoutClGpu *)device;
  return cl->allocations.mostBytes - cl->allocations.mostBytes / 16 - cl->allocations.usedBytes;
}

static bool take_block(ScoutClGpu *cl, ScoutClBlock *block) {
  bool fits = block->bytes <= cl->allocations.largestBytes &&
              block->bytes <= scout_cl_free_bytes(&cl->gpu.device) && make_room(cl);
  if (fits && cl->isNvidias) {
    ScoutClKernel *addressOf;
    return scoutClDriver.find(&cl->gpu, "address_of", (void **)&addressOf) &&
           scout_cl_ok(cl, scout_cl_create_buffer(cl, addressOf->kernel, block), "allocate memory");
  }
  if (fits)
    block->address = (ScoutWord)scoutCl.allocate(cl->context, CL_MEM_READ_WRITE, block->bytes, ALIGNMENT);
  return block->address || scout_cl_ok(cl, CL_MEM_OBJECT_ALLOCATION_FAILURE, "allocate memory");
}

ScoutWord scout_cl_allocate(ScoutGpu *gpu, size_t bytes) {
  ScoutClGpu *cl = (ScoutClGpu *)gpu;
  ScoutClBlock block = {.bytes = bytes};
  if (!take_block(cl, &block)) return 0;
  pthread_mutex_lock(&cl->allocations.lock);
  cl->allocations.blocks[cl->allocations.count++] = block;
  pthread_mutex_unlock(&cl->allocations.lock);
  cl->allocations.usedBytes += bytes;
  cl->allocations.changes++;
  return block.address;
}

void scout_cl_free(ScoutDevice *device, ScoutWord address) {
  ScoutClGpu *cl = (ScoutClGpu *)device;
  if (!address) return;
  ScoutClBlock *block = cl->allocations.blocks;
  while (block->address != address) block++;
  scoutCl.finish(cl->queue); // freeing does not wait for the kernels that use it
  if (block->buffer) scoutCl.releaseBuffer(block->buffer);
  else scoutCl.free(cl->context, (void *)address);
  cl->allocations.usedBytes -= block->bytes;
  cl->allocations.changes++;
  pthread_mutex_lock(&cl->allocations.lock);
  *block = cl->allocations.blocks[--cl->allocations.count];
  pthread_mutex_unlock(&cl->allocations.lock);
}

bool scout_cl_zero(ScoutDevice *device, ScoutWord address, size_t bytes) {
  static const uint32_t ZERO = 0;
  ScoutClGpu *cl = (ScoutClGpu *)device;
  size_t unit = (address | bytes) % sizeof ZERO ? 1 : sizeof ZERO;
  if (bytes == 0) return true;
  int answer = cl->isNvidias ? scout_cl_fill_buffer(cl, address, &ZERO, unit, bytes)
                             : scoutCl.fill(cl->queue, (void *)address, &ZERO, unit, bytes, 0, NULL, NULL);
  return scout_cl_ok(cl, answer, "clear memory");
}

static int copy(ScoutClGpu *cl, void *queue, bool waits, ScoutWord to, ScoutWord from, size_t bytes) {
  if (bytes == 0) return CL_SUCCESS;
  if (cl->isNvidias) return scout_cl_copy_buffers(cl, queue, waits, to, from, bytes);
  return scoutCl.copy(queue, waits, (void *)to, (void *)from, bytes, 0, NULL, NULL);
}

bool scout_cl_copy(ScoutDevice *device, ScoutWord to, ScoutWord from, size_t bytes) {
  ScoutClGpu *cl = (ScoutClGpu *)device;
  return scout_cl_ok(cl, copy(cl, cl->queue, false, to, from, bytes), "copy on the device");
}

bool scout_cl_transfer(ScoutDevice *device, ScoutWord to, ScoutWord from, size_t bytes) {
  ScoutClGpu *cl = (ScoutClGpu *)device;
  return scout_cl_ok(cl, copy(cl, cl->queue, true, to, from, bytes), "copy between the host and the device");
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
  if (answer == CL_SUCCESS) answer = copy(cl, cl->fetchQueue, true, (ScoutWord)to, from, bytes);
  if (answer == CL_SUCCESS) return NULL;
  snprintf(cl->fetchError, sizeof cl->fetchError, "OpenCL's error %d", answer);
  return cl->fetchError;
}
