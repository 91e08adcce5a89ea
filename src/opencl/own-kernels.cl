// kernel copy_box: 256 threads, 0 blocks
// OpenCL has no such copy for shared virtual memory. devices/opencl/memory.c gives the arguments.
KERNEL(copy_box, 8, 256) {
  START(8);
  const ulong unit = WORD(7);
  for (ulong z = get_group_id(2); z < WORD(4); z += get_num_groups(2))
    for (ulong y = get_group_id(1) * BLOCK_HEIGHT + THREAD_Y; y < WORD(3); y += get_num_groups(1) * BLOCK_HEIGHT)
      for (ulong x = get_group_id(0) * BLOCK_WIDTH + THREAD_X; x < WORD(2); x += get_num_groups(0) * BLOCK_WIDTH) {
        ulong offset = x * unit + y * WORD(5) + z * WORD(6);
        if (unit == 4) AT(uint, global, WORD(0) + offset) = AT(uint, global, WORD(1) + offset);
        else AT(uchar, global, WORD(0) + offset) = AT(uchar, global, WORD(1) + offset);
      }
}

// kernel address_of: 1 threads, 0 blocks
kernel void address_of(global ulong *buffer) { *buffer = (ulong)buffer; }

// kernel self_test: 128 threads, 0 blocks
// devices/opencl/self_test.c gives each thread three doubles and three floats, and does the same with them.
KERNEL(self_test, 3, 128) {
  START(3);
  EXCHANGES(128);
  const ulong trial = get_global_id(0);
  global const ulong *given = (global const ulong *)WORD(0) + 6 * trial;
  global ulong *found = (global ulong *)WORD(1) + 16 * trial;
  const double a = as_double(given[0]), b = as_double(given[1]), c = as_double(given[2]);
  const float x = as_float((uint)given[3]), y = as_float((uint)given[4]), z = as_float((uint)given[5]);
  found[0] = as_ulong(a * b + c);
  found[1] = as_ulong(fma(a, b, c));
  found[2] = as_ulong(a / b);
  found[3] = as_ulong(sqrt(fabs(a)));
  found[4] = as_ulong((double)(long)given[0]);
  found[5] = as_uint(x * y + z);
  found[6] = as_uint(fma(x, y, z));
  found[7] = as_uint(x / y);
  found[8] = as_uint(sqrt(fabs(x)));
  found[9] = as_uint((float)(long)given[0]);
  found[10] = as_uint((float)a);
  found[11] = as_uint(x < y ? x : y);
  found[12] = SHUFFLE((uint)given[0], (uint)given[1]);
  found[13] = BALLOT(given[2] & 1) & (-1ul >> (64 - WARP));
  AT(ulong, local, shared + 8 * THREAD) = given[0];
  BARRIER();
  found[14] = AT(ulong, local, shared + 8 * (127 - THREAD));
  found[15] = THREAD_X + 1000 * THREAD_Y;
  atom_add(ATOMIC(ulong, global, WORD(2)), given[0]);
  atom_max(ATOMIC(ulong, global, WORD(2) + 8), given[1]);
}
