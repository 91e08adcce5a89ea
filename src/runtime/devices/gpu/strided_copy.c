// Launches the copy between boxes of any strides (src/ptx/strided-copy.ts).
#include "gpu.h"

static bool is_aligned(const ScoutStrided *box, int64_t bytes) {
  return ((int64_t)box->address | box->strides[0] | box->strides[1] | box->strides[2]) % bytes == 0;
}

ScoutGpuShape scout_gpu_shape_for_box(const int64_t size[3]) {
  enum { PER_THREAD = 4 };
  ScoutGpuShape shape = {.block = {SCOUT_BLOCK_THREADS, 1}};
  while (shape.block[0] / 2 >= size[0]) shape.block[0] /= 2;
  shape.block[1] = SCOUT_BLOCK_THREADS / shape.block[0];
  for (int axis = 0; axis < 3; axis++) {
    int64_t perBlock = axis == 0 ? PER_THREAD * shape.block[0] : axis == 1 ? shape.block[1] : 1;
    shape.grid[axis] = scout_least(scout_divide_up(size[axis], perBlock), SCOUT_MAX_GRID_YZ);
  }
  return shape;
}

bool scout_gpu_copy_strided(ScoutDevice *device, const ScoutStridedCopy *wanted) {
  ScoutGpu *gpu = (ScoutGpu *)device;
  if (!gpu->stridedCopy && !gpu->driver->find(gpu, "strided_copy", &gpu->stridedCopy)) return false;
  ScoutStridedCopy copy = *wanted;
  // The members of a packed struct may be unaligned, and then go byte by byte.
  if (!is_aligned(&copy.to, copy.scalarBytes) || !is_aligned(&copy.from, copy.scalarBytes))
    copy.scalarBytes = 1;
  for (int64_t done = 0; done < wanted->scalarBytes; done += copy.scalarBytes) {
    if (!scout_gpu_start(gpu, gpu->stridedCopy, scout_gpu_shape_for_box(copy.size), &copy,
                         sizeof copy / sizeof(ScoutWord)))
      return false;
    copy.to.address++;
    copy.from.address++;
  }
  return true;
}
