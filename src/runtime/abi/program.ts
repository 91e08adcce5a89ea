/** How a program or a library describes itself to the runtime, with its planes, its files and its MPI slabs. */
import { ScoutReach } from "./sweeps.ts";
import {
  address,
  AXIS_BITS,
  BOOL,
  code,
  enumeration,
  list,
  LONG,
  pointer,
  struct,
  TEXT,
  WORD,
} from "./types.ts";

/** Anything but `ok` is passed straight up. Nothing is released on the way: the context owns it all. */
export const ScoutStatus = enumeration({
  ok: "SCOUT_OK",
  failed: "SCOUT_FAILED",
  badUsage: "SCOUT_BAD_USAGE",
  exited: "SCOUT_EXITED",
});

export const ScoutType = enumeration({
  bool: "SCOUT_BOOL",
  byte: "SCOUT_BYTE",
  int: "SCOUT_INT",
  unsigned: "SCOUT_UNSIGNED",
  long: "SCOUT_LONG",
  float: "SCOUT_FLOAT",
  double: "SCOUT_DOUBLE",
  string: "SCOUT_STRING",
});

/** The start of a ScoutContext. No frame may reach below this address. */
export const ScoutContextHead = struct({ stackLimit: WORD });

/** The start of a ScoutPlane. Generated code reaches elements directly through a pointer that is not null. */
export const ScoutPlaneHead = struct({
  readable: TEXT,
  writable: address("char *"),
  pitch: LONG, // in elements, and the same for all planes of a grid, as are the next two
  slice: LONG,
  layerStride: LONG,
});

/** What is known of a plane at compile time. */
export const ScoutPlaneType = struct({
  where: TEXT,
  name: TEXT,
  rank: LONG,
  elementBytes: LONG,
  layers: LONG,
});

/** A place in a kernel that prints or fails. Its format takes one word per conversion: a long or a double. */
export const ScoutSite = struct({ where: TEXT, format: TEXT, valueCount: LONG });

/** A parameter of `main`. For a path, `file` says in words what its file is for. */
export const ScoutOption = struct({
  name: TEXT,
  type: ScoutType,
  hasDefault: BOOL,
  defaultValue: WORD,
  file: TEXT,
});

const ENTRY = code("ScoutStatus", "ScoutContext *context, const ScoutWord *arguments, ScoutWord *result");

export const ScoutProgram = struct({
  ptx: address("const char *"),
  opencl: address("const char *"),
  warp: LONG, // the width for which the GPU's kernels were made
  kernels: list(address("const ScoutKernel *"), "kernelCount"),
  transforms: list(TEXT, "transformCount"), // the places of its `fft`s and `ifft`s
  sweeps: list(address("const ScoutSweep *"), "sweepCount"),
  sites: list(ScoutSite),
  siteRanks: list(LONG), // of the kernel that holds each site; 0 if that is a scalar kernel
  frameBytes: LONG, // of all host functions together
  stagger: AXIS_BITS, // some plane or kernel is staggered along the axis
  options: list(ScoutOption, "optionCount"),
  // Those that its paths may name, and those that they do name. Each list ends with a null.
  formats: list(address("const ScoutFormat *")),
  namedFormats: list(address("const ScoutFormat *")),
  listens: BOOL, // `main` may call `interrupted`
  comment: TEXT,
  main: ENTRY,
});

export const ScoutElementKind = enumeration({
  scalar: "SCOUT_SCALAR",
  vector: "SCOUT_VECTOR",
  array: "SCOUT_ARRAY",
  struct: "SCOUT_STRUCT",
});

/** The type of a field's element, as a tree. */
export const ScoutElement = struct({
  kind: ScoutElementKind,
  type: ScoutType, // of a scalar or of a vector's components; a struct's is floating only if it is a complex number
  count: LONG, // of components, entries or members
  parts: address("const ScoutElement *"), // an array's one entry type, or a struct's members in a row
  name: TEXT, // where this is a member
});

export const ScoutFieldType = struct({
  name: TEXT,
  gridName: TEXT,
  rank: LONG, // 0 for a variable, which is in planes of one cell
  stagger: AXIS_BITS,
  element: pointer(ScoutElement),
});

/** What is known of a file statement at compile time. */
export const ScoutFileSpot = struct({
  where: TEXT,
  formats: list(address("const ScoutFormat *")), // ends with a null
  fields: list(ScoutFieldType, "fieldCount"),
});

export const ScoutParameterKind = enumeration({
  scalar: "SCOUT_SCALAR_PARAMETER",
  size: "SCOUT_SIZE_PARAMETER",
  field: "SCOUT_FIELD_PARAMETER",
});

/** The cells along an axis of the grid of `field`. Unless -1, they must be `fixed`, or as parameter `sameAs`. */
export const ScoutSizeParameter = struct({ field: TEXT, axis: LONG, fixed: LONG, sameAs: LONG });

export const ScoutFieldParameter = struct({
  type: ScoutFieldType,
  firstSize: LONG, // the parameter that gives its grid's cells along x; the other axes follow
  written: BOOL,
  placed: BOOL, // the entry takes its grid's spacing and origin
  planes: list(pointer(ScoutPlaneType)),
});

/** Of an exported function. `kind` says which of the last three members counts. */
export const ScoutParameter = struct({
  kind: ScoutParameterKind,
  name: TEXT,
  scalar: ScoutType,
  size: pointer(ScoutSizeParameter),
  field: pointer(ScoutFieldParameter),
});

/** What lets a call work in the caller's arrays: see src/ir/analysis/borrowing.ts. */
export const ScoutBorrowing = struct({
  gathers: BOOL,
  reach: LONG,
  lastKernels: list(address("const ScoutKernel *"), "lastKernelCount"),
});

export const ScoutExport = struct({
  name: TEXT,
  entry: ENTRY, // takes a word per scalar and size, a word per plane of each field, and then six for each that is placed
  result: LONG, // a ScoutType, or -1
  parameters: list(ScoutParameter, "parameterCount"),
  listens: BOOL, // it may call `interrupted`
  borrowing: pointer(ScoutBorrowing), // null if it needs padding
});

/** Calls a C function with a word per parameter. Gives null, or why it has failed. */
const THUNK = code("const char *", "const ScoutWord *arguments, ScoutWord *result");

/** What was linked for an `extern` function. `gpu` is null if it has no twin. */
export const ScoutExternalCode = struct({ host: THUNK, gpu: THUNK });

export const ScoutExternal = struct({
  where: TEXT,
  name: TEXT,
  code: address("const ScoutExternalCode *"),
  parameters: list(ScoutParameter, "parameterCount"),
});

export const ScoutLibrary = struct({ program: address("const ScoutProgram *"), exports: list(ScoutExport) });

/** What the compiler knows of how kernels reach across the parts of MPI ranks. */
export const ScoutSlabPlan = struct({
  indexed: address("const ScoutIndexPlan *"),
  neighbours: list(list(ScoutReach)), // per kernel and plane
  needsSlabs: list(BOOL), // per kernel: it needs the whole of its lines along y
  wantsSlabs: BOOL, // some work would move its fields to slabs and back
  racing: BOOL, // scatters land in any order
});
