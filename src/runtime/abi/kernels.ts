/** What the compiler tells the runtime about a kernel, and what the runtime passes to one. */
import { address, array, AXIS_BITS, BOOL, code, enumeration, flags, list, LONG } from "./types.ts";
import { pointer, struct, TEXT, WORD, XYZ } from "./types.ts";

/** The columns of the rows into which a line is folded: see sum_order.h. */
export const SCOUT_FOLD = 4096;
/** Every row of a plane starts at a multiple of this many elements, and has room up to the next. */
export const SCOUT_ROW_ALIGNMENT = 4;
export const SCOUT_FAILURE_VALUES = 12;
/** The instruction sets that CPU code is compiled for. */
export const SCOUT_CPU_LEVELS = 3;
/** In bytes. A CPU kernel that stores past the caches relies on the runtime to check this alignment. */
export const SCOUT_CACHE_LINE = 64;
export const SCOUT_MAX_TILE_SHAPES = 2;

/** Where kernels report. It lies in the memory of the device that runs them, and starts as zeros. */
export const ScoutReport = struct({
  failedSite: WORD, // 1 + an index into the program's sites. The first cell to set it fills in the rest
  failedCell: XYZ,
  failedValues: array(WORD, SCOUT_FAILURE_VALUES),
  logUsed: WORD, // a print adds its length, and writes its site's index and its values only if they fit
  logCapacity: WORD,
  logAddress: WORD,
});

/** Element (x, y, z) of a layer is at address + x + y * pitch + z * slice + layer * layerStride elements. */
export const ScoutView = struct({ address: WORD, pitch: LONG, slice: LONG, layerStride: LONG });

/** A grid and a part of it. A missing axis has one cell, and the part 0, 1, 1. */
export const ScoutRegion = struct({ cells: XYZ, low: XYZ, high: XYZ, step: XYZ });

/**
 * A kernel's arguments are this, then its views, then a word per scalar. The part is never empty. The target sets
 * where reductions go, how sums are cut (sum_order.h), and how a GPU's threads share the part (src/ptx/plain/threads.ts).
 */
export const ScoutLaunchHeader = struct(
  {
    report: WORD,
    results: WORD,
    leaves: WORD,
    leafCount: LONG,
    bandRows: LONG,
    threads: XYZ,
    firstBlock: XYZ,
  },
  ScoutRegion.members,
);

/**
 * A plane that is read has a view of its old values, and then one that is written has a view to write to. The two
 * are the same buffer unless it is shared or read around.
 */
export const ScoutPlaneUse = flags({
  reads: "SCOUT_READS",
  writes: "SCOUT_WRITES",
  readsAround: "SCOUT_READS_AROUND", // at other elements than the own
  overwrites: "SCOUT_OVERWRITES", // every layer of every element in the part is stored, and no other element
  unreadMargin: "SCOUT_UNREAD_MARGIN", // nothing reads the elements outside the part afterwards
  zeroMargin: "SCOUT_ZERO_MARGIN", // those are zero, and the plane may not have been uploaded
});

/** The result of a sum is a double's bits. The others are longs, and the maximum of no terms is the lowest. */
export const ScoutReduction = enumeration({
  sum: "SCOUT_SUM",
  add: "SCOUT_ADD",
  or: "SCOUT_OR",
  max: "SCOUT_MAX",
});

export const ScoutKernelFlag = flags({
  canFail: "SCOUT_CAN_FAIL",
  prints: "SCOUT_PRINTS",
  givesFutures: "SCOUT_GIVES_FUTURES", // its results stay on the device
  scalarKernel: "SCOUT_SCALAR_KERNEL", // it stands for host code, so no upload comes before it
});

/** A GPU kernel in which each block of threads takes one tile of cells. */
export const ScoutTileShape = struct({ name: TEXT, cells: array(LONG, 2), threads: LONG, sharedBytes: LONG });

export const ScoutGpuTiling = struct({
  applies: code("int32_t", "const ScoutWord *arguments"), // whether the loops can be counted, and are long enough
  axes: XYZ, // the tile's two, and then the other
  shapes: list(ScoutTileShape, "shapeCount"), // the largest first
});

/** Of a line on a GPU: one is being loaded, one is in the recurrence, and one is being stored. */
export const SCOUT_CHUNKS_IN_FLIGHT = 3;

/** A march along x on a CPU moves its box's `ahead` on so many times for each column. */
export const SCOUT_PREFETCHES_PER_COLUMN = 2;

export const ScoutStagePlace = enumeration({
  all: "SCOUT_SPANS_LINE",
  low: "SCOUT_AT_LOW_END",
  high: "SCOUT_AT_HIGH_END",
});

export const ScoutChainStage = struct({
  cpu: address("const ScoutCpuKernel *"),
  marches: BOOL,
  low: LONG, // the words of the arguments that hold its part along the lines
  high: LONG,
  leg: LONG,
  place: ScoutStagePlace,
});

/** A plane whose values matter neither before a chain nor after it. `view` is the word of the arguments that starts its view. */
export const ScoutChainTemporary = struct({ view: LONG, elementBytes: LONG });

/** Cells along a line. */
export const ScoutStretch = struct({ low: LONG, high: LONG });

/** How a GPU divides the lines of one launch of a chain. It follows the scalars. */
export const ScoutChainCut = struct({
  middles: array(ScoutStretch, 2), // of each leg: where all the stages that span the line run, and no other
  inner: ScoutStretch, // only middles touch these cells
  kept: ScoutStretch, // those of them whose values stay in shared memory between the legs
  keptChunks: LONG, // the length of the ring that holds them
  bundlesInRow: LONG, // along the first axis that crosses the lines
});

/** Foralls over the same lines, as one kernel that writes in place. All after `direction` is for a GPU: see ChainShape. */
export const ScoutChain = struct({
  axis: LONG,
  stages: list(ScoutChainStage, "stageCount"),
  temporaries: list(ScoutChainTemporary, "temporaryCount"),
  direction: LONG, // of the first leg
  clearances: array(ScoutStretch, 2), // each leg's middle lies between `low`, and the grid's cells less `high`
  reach: LONG,
  bundle: XYZ,
  isAligned: BOOL, // a bundle starts at a multiple of its width along x
  chunk: LONG,
  threads: LONG,
  residentBlocks: LONG, // on a multiprocessor, as far as registers allow
  sharedBytes: LONG,
  keptBytes: LONG, // and so many more for each kept chunk
  cycles: LONG, // that a line's thread takes for a cell
  leastBytes: LONG, // moved for a cell that is kept, and for one that is not
  mostBytes: LONG,
});

export const ScoutKernel = struct({
  where: TEXT,
  name: TEXT, // of its entry in the PTX and in the OpenCL C
  index: LONG, // among the program's kernels
  rank: LONG,
  stagger: AXIS_BITS, // the axis has one more element than cells
  flags: ScoutKernelFlag,
  planeUses: list(ScoutPlaneUse, "planeCount"),
  scalarCount: LONG,
  reductions: list(ScoutReduction, "reductionCount"),
  cpu: address("const ScoutCpuKernel *"), // the symbol `NAME_cpu`, which the CPU target defines; a chain has none
  tiling: pointer(ScoutGpuTiling),
  threadCells: LONG, // per GPU thread, along x
  walks: BOOL, // a GPU thread takes those in each row of a band along the last axis
  chain: pointer(ScoutChain),
  workspaceBytes: LONG, // per GPU thread. If any, the workspace's address follows the scalars
});

/**
 * Where the rows of one layer are, as a CPU reads neighbours from it or stores an output to it. With `last` for the
 * index along the grid's last axis (0 in 1-D), column 0 of a row is at the address
 * starts[last & mask] + last * stride, plus y * pitch in 3-D.
 */
export const ScoutCpuStream = struct({ starts: list(WORD), mask: LONG, stride: LONG, pitch: LONG });

/** Where the rows of a box's own streams are. */
export const ScoutCpuTraffic = enumeration({
  cached: "SCOUT_IN_CACHE",
  memory: "SCOUT_IN_MEMORY", // so the kernel may prefetch along them
  bypass: "SCOUT_PAST_CACHES", // and write past the caches. Every row of an output starts a cache line
});

/** Memory to prefetch while a box runs. The address moves on by `pitch` bytes a row, and `step` bytes a vector. */
export const ScoutCpuAhead = struct({
  address: WORD,
  pitch: LONG,
  step: LONG,
  others: list(WORD), // how far from that address more is to be prefetched
  otherCount: LONG,
  traffic: ScoutCpuTraffic,
  lead: LONG, // unless that is cached: how many elements ahead to prefetch along the box's own streams
});

/** The cells of one call of a CPU kernel: from `low` by the launch's step while below `high`. It is never empty. */
export const ScoutCpuBox = struct({
  low: XYZ,
  high: XYZ,
  totals: address("ScoutWord *"), // a running value per reduction, into which the kernel combines all but the sums
  // The kernel's n-th sum adds cell (x, y, z) to the double at `leaves` with the index
  //   n * sumStride + x / 4                                                in 1-D,
  //   n * sumStride + x / 4 + (y >> leafShift) * leafPitch                 in 2-D,
  //   n * sumStride + x / 4 + y * leafPitch + (z >> leafShift) * leafSlice in 3-D.
  leaves: WORD, // no pointer, because index 0 may lie far outside the buffer
  sumStride: LONG,
  leafShift: LONG,
  leafPitch: LONG,
  leafSlice: LONG,
  // Vector code reaches cell (x, y, z) in its streams at those indices plus `shift`. A circular read that passes an
  // edge goes on by `period` from where it lands, so with a period of 0 it reads the other end of the stream.
  streams: list(ScoutCpuStream),
  shift: XYZ,
  period: XYZ,
  ahead: ScoutCpuAhead,
});

export const ScoutCpuVersion = struct({
  code: code("void", "const ScoutLaunchHeader *arguments, const ScoutCpuBox *box"),
  lanes: LONG, // cells along x that it computes at once
});

/** What a stream is in a plain launch. `view` is the word of the arguments at which its view starts. */
export const ScoutCpuLayer = struct({
  view: LONG,
  layer: LONG,
  elementBytes: LONG,
  lookAhead: LONG, // the greatest offset along z at which it is read
});

export const ScoutCpuKernel = struct({
  versions: array(ScoutCpuVersion, SCOUT_CPU_LEVELS),
  cost: LONG, // a rough count of operations per cell
  rows: LONG, // that its vector code computes together
  inStrips: BOOL, // cells of one column read the same memory, so boxes should be narrow
  layers: list(ScoutCpuLayer, "streamCount"),
  outputCount: LONG, // the last of the streams
});
