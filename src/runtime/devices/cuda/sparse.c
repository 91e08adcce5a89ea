// Fields of which an MPI rank holds a part. A large one has addresses for all of it, cut into chunks, but
// memory only where it has been backed. Its other chunks all map one stand-in, which a kernel may read in
// vain.
#include "cuda.h"
#include <stdlib.h>

enum { FEWEST_GRANULES = 16 };

typedef enum { UNMAPPED, STAND_IN, BACKED } ChunkState;

typedef struct ScoutSparseField {
  LIST_ENTRY(ScoutSparseField) link;
  ScoutWord address;
  size_t chunkBytes, chunkCount;
  ChunkState chunks[];
} Field;

static CudaProperties memory_of(const ScoutCudaGpu *cuda) {
  return (CudaProperties){CUDA_PINNED, 0, CUDA_ON_DEVICE, cuda->handle, {0}};
}

// Of mapped memory; 0 if the driver cannot map any.
static size_t granule_of(const ScoutCudaGpu *cuda) {
  CudaProperties properties = memory_of(cuda);
  size_t granule;
#define AND_FOUND(member, ...) &&scoutCuda.member
  bool able = true SCOUT_CUDA_MAPPING_FUNCTIONS(AND_FOUND);
  return able && scoutCuda.granularity(&granule, &properties, 0) == CUDA_OK ? granule : 0;
}

// Null for one that was allocated whole.
static Field *field_at(const ScoutDevice *device, ScoutWord address) {
  Field *field = LIST_FIRST(&((const ScoutCudaGpu *)device)->sparseFields);
  while (field && field->address != address) field = LIST_NEXT(field, link);
  return field;
}

static void unmap_chunk(Field *field, size_t chunk) {
  if (field->chunks[chunk] != UNMAPPED)
    scoutCuda.unmap(field->address + chunk * field->chunkBytes, field->chunkBytes);
  field->chunks[chunk] = UNMAPPED;
}

// Maps one new piece of memory at each of these chunks. It lives for as long as it is mapped.
static bool map_chunks(const ScoutCudaGpu *cuda, Field *field, size_t first, size_t end, ChunkState state) {
  size_t bytes = field->chunkBytes, chunk = first;
  uint64_t memory;
  CudaProperties properties = memory_of(cuda);
  if (scoutCuda.create(&memory, bytes, &properties, 0) != CUDA_OK) return false;
  CudaAccess access = {CUDA_ON_DEVICE, cuda->handle, CUDA_READ_WRITE};
  for (; chunk < end; chunk++) {
    ScoutWord address = field->address + chunk * bytes;
    unmap_chunk(field, chunk);
    if (scoutCuda.map(address, bytes, 0, memory, 0) != CUDA_OK) break;
    field->chunks[chunk] = STAND_IN;
    if (scoutCuda.setAccess(address, bytes, &access, 1) != CUDA_OK) break;
    field->chunks[chunk] = state;
  }
  scoutCuda.release(memory);
  return chunk == end;
}

static void free_field(Field *field) {
  scoutCuda.synchronize(); // unmapping does not wait for kernels
  for (size_t chunk = 0; chunk < field->chunkCount; chunk++) unmap_chunk(field, chunk);
  if (field->address) scoutCuda.unreserve(field->address, field->chunkCount * field->chunkBytes);
  LIST_REMOVE(field, link);
  free(field);
}

static ScoutWord allocate_in_chunks(ScoutCudaGpu *cuda, int64_t bytes, int64_t chunkBytes) {
  size_t count = (size_t)scout_divide_up(bytes, chunkBytes);
  Field *field = calloc(1, sizeof *field + count * sizeof *field->chunks);
  if (!field) return 0;
  *field = (Field){.chunkBytes = (size_t)chunkBytes, .chunkCount = count};
  LIST_INSERT_HEAD(&cuda->sparseFields, field, link);
  if (scoutCuda.reserve(&field->address, count * field->chunkBytes, 0, 0, 0) == CUDA_OK &&
      map_chunks(cuda, field, 0, count, STAND_IN))
    return field->address;
  free_field(field);
  return 0;
}

ScoutWord scout_cuda_allocate_sparse(ScoutDevice *device, size_t bytes, size_t chunkBytes) {
  ScoutCudaGpu *cuda = (ScoutCudaGpu *)device;
  size_t granule = granule_of(cuda);
  ScoutWord address = 0;
  if (granule > 0 && bytes >= FEWEST_GRANULES * granule)
    address =
        allocate_in_chunks(cuda, (int64_t)bytes, scout_round_up((int64_t)chunkBytes + 1, (int64_t)granule));
  return address ? address : scout_gpu_allocate(device, bytes);
}

void scout_cuda_free(ScoutDevice *device, ScoutWord address) {
  Field *field = field_at(device, address);
  if (field) free_field(field);
  else if (address) scoutCuda.free(address);
}

// The first chunk under these bytes that is not backed, or SIZE_MAX.
static size_t first_unbacked(const Field *field, size_t offset, size_t bytes) {
  if (!field || bytes == 0) return SIZE_MAX;
  for (size_t chunk = offset / field->chunkBytes; chunk * field->chunkBytes < offset + bytes; chunk++)
    if (field->chunks[chunk] != BACKED) return chunk;
  return SIZE_MAX;
}

bool scout_cuda_is_backed(ScoutDevice *device, ScoutWord address, size_t offset, size_t bytes) {
  return first_unbacked(field_at(device, address), offset, bytes) == SIZE_MAX;
}

bool scout_cuda_back(ScoutDevice *device, ScoutWord address, size_t offset, size_t bytes) {
  Field *field = field_at(device, address);
  for (size_t chunk; (chunk = first_unbacked(field, offset, bytes)) != SIZE_MAX;) {
    scoutCuda.synchronize(); // a kernel may be reading the stand-in
    if (!map_chunks((ScoutCudaGpu *)device, field, chunk, chunk + 1, BACKED)) return false;
  }
  return true;
}
