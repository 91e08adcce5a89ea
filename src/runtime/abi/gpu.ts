/** The sizes of GPU launches, and the arguments of the kernels that are the same in every program. */
import { address, array, BOOL, LONG, struct, WORD, XYZ } from "./types.ts";

/** The most in a block of a plain kernel, or of a strided copy. */
export const SCOUT_BLOCK_THREADS = 256;
/** The driver passes 4096 bytes; a kernel with more arguments gets their address. */
export const SCOUT_MAX_WORDS = 512;

/** The values that one block of src/ptx/sum-tree.ts joins. */
export const SCOUT_TREE_RUN = 512;
export const ScoutTreeArguments = struct({ from: WORD, to: WORD, count: LONG, toStride: LONG });

/** Scalar (x, y, z) of a box is at address + x * strides[0] + y * strides[1] + z * strides[2] bytes. */
export const ScoutStrided = struct({ address: WORD, strides: XYZ });

/** For src/ptx/strided-copy.ts. With `isBool`, any byte but 0 becomes 1. */
export const ScoutStridedCopy = struct({
  to: ScoutStrided,
  from: ScoutStrided,
  size: XYZ,
  scalarBytes: LONG,
  isBool: BOOL,
});

/** The values of a digit, as in library/sort.scout, and the keys that one block of src/ptx/sort.ts takes. */
export const SCOUT_SORT_RADIX = 256;
export const SCOUT_SORT_TILE = 8 * SCOUT_SORT_RADIX;

/** One round of a stable radix sort of at least one key, by the digit from `bit` up of their distances from `least`. */
export const ScoutSortRound = struct({
  from: array(WORD, 2), // the keys, which are longs, and the ints that move with them
  to: array(WORD, 2),
  count: LONG,
  least: WORD,
  bit: LONG,
});
export const ScoutSortArguments = struct({ round: ScoutSortRound, tallies: WORD, tiles: LONG });

const PLANE = address("ScoutPlane *");

/** The parameters of `sort_by_digit` of library/sort.scout, which the runtime does in its stead. */
export const ScoutSortByDigit = struct({
  nx: LONG,
  keys: PLANE,
  order: PLANE,
  moved_keys: PLANE,
  moved_order: PLANE,
  least: WORD,
  lowest_bit: LONG,
});
