// What the kernels below ask of a device. The runtime defines SHUFFLES, WAVEFRONT and MOST_WORDS for the one at hand.
#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#define IN_MEMORY 0
#define IN_PTX 1
#define IN_WAVEFRONTS 2
#define IN_SUB_GROUPS 3

#if !defined(SHUFFLES) && defined(__AMDGCN__)
#define SHUFFLES IN_WAVEFRONTS
#elif !defined(SHUFFLES)
#define SHUFFLES IN_MEMORY
#endif
#ifndef WAVEFRONT
#define WAVEFRONT 64
#endif
#ifndef MOST_WORDS
#define MOST_WORDS 120
#endif

#define INLINE static inline __attribute__((always_inline))

// ---- Memory. The same bytes are used as several types, which C allows only with `may_alias`.

typedef global uchar *GlobalBytes;
typedef local uchar *LocalBytes;
typedef private uchar *PrivateBytes;
typedef constant uchar *ConstantBytes;

#define ACCESSES(type) \
  typedef type __attribute__((may_alias)) aligned_##type; \
  typedef type __attribute__((may_alias, aligned(1))) unaligned_##type;
#define ALL_WIDTHS(type) ACCESSES(type) ACCESSES(type##2) ACCESSES(type##4) ACCESSES(type##8) ACCESSES(type##16)
ALL_WIDTHS(uchar)
ALL_WIDTHS(ushort)
ALL_WIDTHS(uint)
ALL_WIDTHS(ulong)
ALL_WIDTHS(float)
ALL_WIDTHS(double)

#define AT(type, space, address) (*(space aligned_##type *)(address))
#define UNALIGNED(type, space, address) (*(space unaligned_##type *)(address))
#define CHANGING(type, space, address) (*(volatile space aligned_##type *)(address))
#define ATOMIC(type, space, address) ((volatile space type *)(address))

INLINE double add_atomically(GlobalBytes address, double term) {
  for (ulong old = CHANGING(ulong, global, address);;) {
    ulong found = atom_cmpxchg(ATOMIC(ulong, global, address), old, as_ulong(as_double(old) + term));
    if (found == old) return as_double(old);
    old = found;
  }
}

// ---- Integers of up to 128 bits, with the low half first.

INLINE ulong2 wide_add(ulong2 a, ulong2 b) { return (ulong2)(a.x + b.x, a.y + b.y + (a.x + b.x < a.x)); }

INLINE ulong2 wide_multiply(ulong2 a, ulong2 b) {
  return (ulong2)(a.x * b.x, mul_hi(a.x, b.x) + a.x * b.y + a.y * b.x);
}

INLINE ulong2 wide_shift_right(ulong2 a, ulong2 count) {
  if (count.x >= 64) return (ulong2)(a.y >> count.x, 0ul);
  return (ulong2)(a.x >> count.x | a.y << 1 << ~count.x, a.y >> count.x);
}

// ---- Kernels. A work-group has one dimension, since a sub-group need not reach across its rows. A block's rows lie in it
// one after another. A kernel with more than MOST_WORDS arguments gets their address.

#if SHUFFLES == IN_WAVEFRONTS
#define BOUNDS(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))
#elif SHUFFLES == IN_SUB_GROUPS
#define BOUNDS(threads) __attribute__((intel_reqd_sub_group_size(WARP)))
#else
#define BOUNDS(threads)
#endif

#define KERNEL(name, count, threads) \
  typedef struct { \
    ulong at[count > MOST_WORDS ? 1 : count]; \
  } name##_words; \
  kernel BOUNDS(threads) void name(const name##_words words, const uint widthBits, local uint4 *dynamic)

#define START(count) \
  enum { IS_DIRECT = count <= MOST_WORDS }; \
  const LocalBytes shared = (LocalBytes)dynamic

#define WORD(n) (IS_DIRECT ? words.at[IS_DIRECT ? n : 0] : ((global const ulong *)words.at[0])[n])

// The mask also hides a fault of Intel's driver for CPUs. Where a kernel ends in `if (get_local_id(0) == 0)`, that runs
// no other thread at all, though the first may shuffle with them before.
#define THREAD ((uint)get_local_id(0))
#define THREAD_X (THREAD & ((1u << widthBits) - 1))
#define THREAD_Y (THREAD >> widthBits)
#define BLOCK_WIDTH min((uint)get_local_size(0), 1u << widthBits)
#define BLOCK_HEIGHT ((((uint)get_local_size(0) - 1) >> widthBits) + 1)

#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#if SHUFFLES == IN_PTX

// ---- NVIDIA's OpenCL has no sub-groups, but takes PTX.

INLINE uint shuffle_lanes(uint value, uint lane) {
  __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, 31, -1;" : "=r"(value) : "r"(value), "r"(lane));
  return value;
}

INLINE uint ballot_of(uint vote) {
  __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, -1; }" : "=r"(vote) : "r"(vote));
  return vote;
}

#define WARP_BARRIER() __asm__ volatile("bar.warp.sync -1;" ::: "memory")
#define MEET(n) __asm__ volatile("barrier.sync 1;" ::: "memory")
#define MEETINGS(resumptions)
#define LEAVE_MEETINGS return
#define KEEP_LOADS() __asm__ volatile("" ::: "memory")
#define PREFETCH(address) __asm__ volatile("prefetch.global.L2 [%0];" ::"l"(address))

#define STORE_IF(instruction, ...) \
  __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %0, 0; @p " instruction "; }" ::"r"(wanted), "l"(address), __VA_ARGS__)

INLINE void store_1_if(uint wanted, GlobalBytes address, uint a) { STORE_IF("st.global.b32 [%1], %2", "r"(a)); }

INLINE void store_2_if(uint wanted, GlobalBytes address, uint a, uint b) {
  STORE_IF("st.global.v2.b32 [%1], {%2, %3}", "r"(a), "r"(b));
}

INLINE void store_4_if(uint wanted, GlobalBytes address, uint a, uint b, uint c, uint d) {
  STORE_IF("st.global.v4.b32 [%1], {%2, %3, %4, %5}", "r"(a), "r"(b), "r"(c), "r"(d));
}

#define LOAD_1(type, name, result) \
  INLINE type load_fixed_##type(GlobalBytes address) { \
    type a; \
    __asm__("ld.global.nc." name " %0, [%1];" : result(a) : "l"(address)); \
    return a; \
  }
#define LOAD_2(type, name, result) \
  INLINE type##2 load_fixed_##type##2(GlobalBytes address) { \
    type a, b; \
    __asm__("ld.global.nc.v2." name " {%0, %1}, [%2];" : result(a), result(b) : "l"(address)); \
    return (type##2)(a, b); \
  }
#define LOAD_4(type, name, result) \
  INLINE type##4 load_fixed_##type##4(GlobalBytes address) { \
    type a, b, c, d; \
    __asm__("ld.global.nc.v4." name " {%0, %1, %2, %3}, [%4];" \
            : result(a), result(b), result(c), result(d) \
            : "l"(address)); \
    return (type##4)(a, b, c, d); \
  }

INLINE GlobalBytes advance(GlobalBytes address, uint count, uint bytes) {
  __asm__("mad.wide.s32 %0, %2, %3, %1;" : "=l"(address) : "l"(address), "r"(count), "r"(bytes));
  return address;
}

INLINE uint opaque(uint value) {
  __asm__ volatile("mov.b32 %0, %1;" : "=r"(value) : "r"(value));
  return value;
}

// The assembler turns a choice of `float`s between -0 and 1 into +0 or 1.
INLINE float choose_bits(uint condition, float a, float b) {
  __asm__("{ .reg .pred p; setp.ne.u32 p, %3, 0; selp.b32 %0, %1, %2, p; }" : "=f"(a) : "f"(a), "f"(b), "r"(condition));
  return a;
}

// It also takes `fabs(x) >= 0` to hold for a NaN.
INLINE float magnitude(float x) {
  __asm__("and.b32 %0, %1, 0x7fffffff;" : "=f"(x) : "f"(x));
  return x;
}

INLINE float estimate_inverse_root(float x) {
  __asm__("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(x));
  return x;
}

INLINE float estimate_reciprocal(float x) {
  __asm__("rcp.approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(x));
  return x;
}

INLINE double estimate_double_reciprocal(double x) {
  __asm__("rcp.approx.ftz.f64 %0, %1;" : "=d"(x) : "d"(x));
  return x;
}

#else

// ---- Every other device.

#define WARP_BARRIER() BARRIER()

// A work-group's threads must all wait at the same barrier. So each notes its place, goes there, and comes back. They
// also start and end there, which makes it the head of a plain loop. PoCL can compile no other with a barrier in it.
#define MEET(n) \
  place = n; \
  goto meeting; \
  after_meeting_##n:
#define MEETINGS(resumptions) \
  int place = -1; \
  meeting: \
  BARRIER(); \
  if (place == -2) return; \
  switch (place) { resumptions }
#define RESUME(n) \
  case n: goto after_meeting_##n
#define LEAVE_MEETINGS \
  place = -2; \
  goto meeting

#define KEEP_LOADS()
#define PREFETCH(address)

INLINE void store_1_if(bool wanted, GlobalBytes address, uint a) {
  if (wanted) AT(uint, global, address) = a;
}

INLINE void store_2_if(bool wanted, GlobalBytes address, uint a, uint b) {
  if (wanted) AT(uint2, global, address) = (uint2)(a, b);
}

INLINE void store_4_if(bool wanted, GlobalBytes address, uint a, uint b, uint c, uint d) {
  if (wanted) AT(uint4, global, address) = (uint4)(a, b, c, d);
}

#define LOAD_1(type, name, result) \
  INLINE type load_fixed_##type(GlobalBytes address) { return AT(type, global, address); }
#define LOAD_2(type, name, result) LOAD_1(type##2, name, result)
#define LOAD_4(type, name, result) LOAD_1(type##4, name, result)

INLINE GlobalBytes advance(GlobalBytes address, uint count, uint bytes) {
  return address + (long)(int)count * (int)bytes;
}

INLINE uint opaque(uint value) { return value; }
INLINE float magnitude(float x) { return fabs(x); }
INLINE float choose_bits(bool condition, float a, float b) { return condition ? a : b; }

// Steps of Newton's follow these. They are exact, since nothing is known of the device's own estimates. A subnormal must
// lead to a NaN, as it does on NVIDIA's.
INLINE float estimate_inverse_root(float x) { return 1 / sqrt(x); }
INLINE float estimate_reciprocal(float x) { return fabs(x) < FLT_MIN ? INFINITY : 1 / x; }
INLINE double estimate_double_reciprocal(double x) { return 1 / x; }

#endif

// For memory that the kernel does not write.
LOAD_1(uint, "u32", "=r")
LOAD_2(uint, "u32", "=r")
LOAD_4(uint, "u32", "=r")
LOAD_1(float, "f32", "=f")
LOAD_2(float, "f32", "=f")
LOAD_4(float, "f32", "=f")
LOAD_1(ulong, "u64", "=l")
LOAD_2(ulong, "u64", "=l")
LOAD_1(double, "f64", "=d")
LOAD_2(double, "f64", "=d")

// ---- Shuffles. A wavefront may hold two warps.

#define FIRST_OF_WARP (THREAD & ~(WARP - 1u))
#define PARTNER(lane) (FIRST_OF_WARP | ((lane) & (WARP - 1u)))

#if SHUFFLES == IN_MEMORY

// Exchanges take turns in two halves, so one barrier serves for each. Unless they are volatile, the optimiser of
// PoCL 7.1 spoils a sort.
#define EXCHANGES(threads) \
  volatile local uint exchanges[2][threads]; \
  uint turn = 0
#define SHUFFLE(value, lane) shuffle_lanes(exchanges[turn ^= 1], value, lane)
#define BALLOT(vote) ballot_of(exchanges[turn ^= 1], vote)

INLINE uint shuffle_lanes(volatile local uint *slots, uint value, uint lane) {
  slots[THREAD] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  return slots[PARTNER(lane)];
}

INLINE ulong ballot_of(volatile local uint *slots, bool vote) {
  ulong votes = shuffle_lanes(slots, vote, 0);
  for (uint lane = 1; lane < WARP; lane++) votes |= (ulong)slots[PARTNER(lane)] << lane;
  return votes;
}

#else

#define EXCHANGES(threads)
#define SHUFFLE shuffle_lanes
#define BALLOT ballot_of

#endif

#if SHUFFLES == IN_WAVEFRONTS

// The instruction wraps its index round the wavefront.
INLINE uint shuffle_lanes(uint value, uint lane) { return __builtin_amdgcn_ds_bpermute(4 * PARTNER(lane), value); }

INLINE ulong ballot_of(bool vote) {
  enum { NOT_EQUAL = 33 };
  return __builtin_amdgcn_uicmp(vote, 0, NOT_EQUAL) >> FIRST_OF_WARP % WAVEFRONT;
}

#elif SHUFFLES == IN_SUB_GROUPS

INLINE uint shuffle_lanes(uint value, uint lane) { return intel_sub_group_shuffle(value, lane & (WARP - 1u)); }
INLINE ulong ballot_of(bool vote) { return sub_group_reduce_add((ulong)vote << get_sub_group_local_id()); }

#endif
