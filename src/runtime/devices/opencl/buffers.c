// NVIDIA's shared virtual memory takes most of a second for each gigabyte. Its ordinary buffers do not, and
// they stay at one address, which a kernel can tell. OpenCL does not promise that, so the self-test reaches
// its memory in this way too.
#include "opencl.h"

typedef struct {
  void *buffer; // null on the host
  size_t offset;
} Place;

static Place place_of(ScoutClGpu *cl, ScoutWord address) {
  Place place = {NULL, 0};
  pthread_mutex_lock(&cl->allocations.lock);
  for (size_t n = 0; n < cl->allocations.count && !place.buffer; n++) {
    ScoutClBlock block = cl->allocations.blocks[n];
    if (address - block.address < block.bytes) place = (Place){block.buffer, address - block.address};
  }
  pthread_mutex_unlock(&cl->allocations.lock);
  return place;
}

int scout_cl_create_buffer(ScoutClGpu *cl, void *addressOf, ScoutClBlock *block) {
  int answer;
  size_t one = 1, bytes = block->bytes > sizeof(ScoutWord) ? block->bytes : sizeof(ScoutWord);
  if (!(block->buffer = scoutCl.createBuffer(cl->context, CL_MEM_READ_WRITE, bytes, NULL, &answer)))
    return answer;
  if ((answer = scoutCl.setArgument(addressOf, 0, sizeof block->buffer, &block->buffer)) ||
      (answer = scoutCl.launch(cl->queue, addressOf, 1, NULL, &one, &one, 0, NULL, NULL)) ||
      (answer = scoutCl.readBuffer(cl->queue, block->buffer, true, 0, sizeof(ScoutWord), &block->address, 0,
                                   NULL, NULL)))
    scoutCl.releaseBuffer(block->buffer);
  return answer;
}

int scout_cl_fill_buffer(ScoutClGpu *cl, ScoutWord address, const void *pattern, size_t unit, size_t bytes) {
  Place place = place_of(cl, address);
  return scoutCl.fillBuffer(cl->queue, place.buffer, pattern, unit, place.offset, bytes, 0, NULL, NULL);
}

int scout_cl_copy_buffers(ScoutClGpu *cl, void *queue, bool waits, ScoutWord to, ScoutWord from,
                          size_t bytes) {
  Place target = place_of(cl, to), source = place_of(cl, from);
  if (!target.buffer)
    return scoutCl.readBuffer(queue, source.buffer, waits, source.offset, bytes, (void *)to, 0, NULL, NULL);
  if (!source.buffer)
    return scoutCl.writeBuffer(queue, target.buffer, waits, target.offset, bytes, (void *)from, 0, NULL,
                               NULL);
  return scoutCl.copyBuffer(queue, source.buffer, target.buffer, source.offset, target.offset, bytes, 0, NULL,
                            NULL);
}
