import type { MachineName } from "../llvm/machines/index.ts";

/** Where this copy of scoutc and its tools are. `scripts/installation.js` makes one. */
export interface Installation {
  readonly root: string;
  readonly tools: Tools;
  /** In a release, which has a C compiler of its own: the machine's, if it has one. */
  readonly machineCc?: string;
  /** Those of `scoutc run`. */
  readonly executables: Cache;
  /** Changes whenever the compiler, its runtime or its tools do. */
  readonly stamp: () => string;
  /** The path of `libscout.a`, which is built first if it is missing or stale. */
  readonly runtimeLibrary: () => Promise<string>;
  /** The machine's. Open MPI is installed first if it has none. */
  readonly mpi: () => Promise<Mpi>;
  /** What takes the place of the above for another kind of machine. The tools are fetched first if need be. */
  readonly cross: (machine: MachineName) => Promise<Pick<Installation, "tools" | "runtimeLibrary">>;
}

/** Files that are known by a name and by all that went into them. Both functions give the file's path. */
export interface Cache {
  find(name: string, inputs: readonly unknown[]): string | undefined;
  keep(name: string, inputs: readonly unknown[], make: (path: string) => Promise<void>): Promise<string>;
}

export interface Mpi {
  /** For the linker, before `libscout.a`. */
  readonly linkWords: readonly string[];
}

export interface Tools {
  /** The folder of `opt` and `llc`. */
  readonly llvm: string;
  readonly cc: string;
  /** The native part of llvm-bindings. */
  readonly addon: string;
  readonly libraries: StaticLibraries;
  readonly sharedLibraries: SharedLibraries;
}

/** netCDF-C, HDF5 and libzip. */
export interface SharedLibraries {
  /** With which the C compiler builds the code that opens them. */
  readonly flags: readonly string[];
  /** Where a program looks for them if the system's loader does not find them. */
  readonly folder: string;
}

export interface StaticLibraries {
  /** With which the C compiler finds their headers. */
  readonly flags: readonly string[];
  /** Of libpng, zlib, giflib and libstdc++, in that order. */
  readonly archives: readonly string[];
}
