// Copies to the host that run beside the kernels, so that a save does not hold up the program.
#include "cuda.h"
#include <string.h>

// Only pinned memory is filled without holding up other work. One half is emptied while the other fills.
enum { STAGE_BYTES = 4 << 20 };

bool scout_cuda_prepare_fetches(ScoutDevice *device) {
  ScoutCudaGpu *cuda = (ScoutCudaGpu *)device;
  return cuda->fetchStream ||
         (scout_cuda_ok(device, scoutCuda.allocatePinned(&cuda->staging, 2 * STAGE_BYTES),
                        "pin host memory") &&
          scout_cuda_ok(device, scoutCuda.createStream(&cuda->fetchStream, CUDA_STREAM_NON_BLOCKING),
                        "make a stream"));
}

static char *stage_of(const ScoutCudaGpu *cuda, size_t offset) {
  return (char *)cuda->staging + offset / STAGE_BYTES % 2 * STAGE_BYTES;
}

static size_t piece_at(size_t offset, size_t bytes) {
  return bytes - offset < STAGE_BYTES ? bytes - offset : STAGE_BYTES;
}

static int start_piece(ScoutCudaGpu *cuda, ScoutWord from, size_t offset, size_t bytes) {
  if (offset >= bytes) return CUDA_OK;
  return scoutCuda.startDownload(stage_of(cuda, offset), from + offset, piece_at(offset, bytes),
                                 cuda->fetchStream);
}

static int fetch(ScoutCudaGpu *cuda, ScoutMark *after, char *to, ScoutWord from, size_t bytes) {
  int answer;
  if ((answer = scoutCuda.setContext(cuda->context)) || (answer = scoutCuda.awaitEvent(after)) ||
      (answer = start_piece(cuda, from, 0, bytes)))
    return answer;
  for (size_t offset = 0; offset < bytes; offset += STAGE_BYTES) {
    if ((answer = scoutCuda.awaitStream(cuda->fetchStream)) ||
        (answer = start_piece(cuda, from, offset + STAGE_BYTES, bytes)))
      return answer;
    memcpy(to + offset, stage_of(cuda, offset), piece_at(offset, bytes));
  }
  return CUDA_OK;
}

const char *scout_cuda_fetch(ScoutDevice *device, ScoutMark *after, void *to, ScoutWord from, size_t bytes) {
  int answer = fetch((ScoutCudaGpu *)device, after, to, from, bytes);
  if (answer == CUDA_OK) return NULL;
  const char *text = NULL;
  scoutCuda.errorString(answer, &text);
  return text ? text : "unknown error";
}
