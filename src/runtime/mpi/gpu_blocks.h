// A GPU's memory for planes of which a rank holds a part. A large block has addresses for the whole plane,
// but memory only where it has been backed. All its other chunks are one and the same, which a kernel may
// read in vain.
#ifndef SCOUT_MPI_GPU_BLOCKS_H
#define SCOUT_MPI_GPU_BLOCKS_H

#include "slabs.h"

// False without memory. With one rank, or a driver that cannot map memory, blocks are allocated whole.
bool scout_open_gpu_blocks(ScoutContext *context);

ScoutWord scout_allocate_gpu_block(ScoutContext *context, size_t bytes);
void scout_free_gpu_block(ScoutContext *context, ScoutWord address);

// These must come before a write, and are false without memory. The second backs whatever a kernel may write.
bool scout_back_stretch(ScoutContext *context, ScoutWord address, ScoutStretch stretch);
bool scout_back_slab(ScoutContext *context, const ScoutPlane *plane, ScoutWord address);

#endif
