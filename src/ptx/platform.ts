import type { WarpWidth } from "../llvm/warps.ts";

/** What differs between a real GPU and a simulated one: the rest of a kernel's LLVM IR is the same on both. */
export interface GpuPlatform {
  /**
   * LLVM IR with the target's triple and layout, and these functions:
   * - `i32 @gpu.thread.x()`, and `.y`; likewise `gpu.blockSize`, and with `.z` too, `gpu.block` and `gpu.gridSize`
   * - `i32 @gpu.shuffle(i32 value, i32 lane)`: the value of that lane, modulo the warp's width
   * - `i32 @gpu.ballot(i1)`, or `i64` for a warp of 64: a bit for each lane that passed true
   * - `void @gpu.warpBarrier()`: orders the accesses of a warp's lanes to memory
   * - `void @gpu.barrier()`: waits for the block's threads, and orders their accesses to memory
   * - `void @gpu.meet(i32 threads)`: the same, but each of the block's warps may call it from a place of its own
   * - `i8 addrspace(3)* @gpu.shared()`: the block's dynamic shared memory, aligned to 16
   * - `void @gpu.storeIf.N(i1, i8 addrspace(1)*, i32, …)`: one aligned store of N = 1, 2 or 4 words, if the condition holds
   * - `i8 addrspace(1)* @gpu.advance(i8 addrspace(1)*, i32, i32)`: by the product of two signed numbers, in bytes
   * - `void @gpu.keepLoads()`: no instruction, but LLVM moves no earlier load past it, as into the branch that uses it
   * - `i32 @gpu.opaque(i32)`: the same value, which LLVM cannot move out of a loop
   * - `void @gpu.prefetch(i8 addrspace(1)*)`: a hint, for an address that may be read
   * - `float @gpu.sqrt(float)`, `@gpu.reciprocal(float)` and `@gpu.divide(float, float)`: correctly rounded if the
   *   operands are ORDINARY, and otherwise any value; for a reciprocal, a NaN or a magnitude below 2^-125
   * - `double @gpu.reciprocal.double(double)`: of an ORDINARY_DOUBLE, as near as division.ts needs it; otherwise any value
   *
   * A device without shuffles makes them of shared memory and barriers. So the whole block calls `gpu.shuffle`,
   * `gpu.ballot`, `gpu.warpBarrier` and `gpu.barrier`, from the same place in the code, and no thread leaves the kernel
   * while others have such a call ahead. Every thread calls `gpu.meet` equally often, and code that only some warps
   * run has none of the other four. The simulated GPU fails a kernel that breaks these rules.
   */
  prelude(warp: WarpWidth): string;
  /** LLVM IR that declares each `void @NAME([words x i64])`, whose body comes later, as a kernel. */
  declareKernels(kernels: readonly KernelDeclaration[]): string;
}

/** Magnitudes from 2^from to below 2^to, with which no step of the operation overflows or loses bits to underflow. */
export const ORDINARY = {
  sqrt: { from: -101, to: 128, signed: false },
  reciprocal: { from: -126, to: 126, signed: true },
  divide: { from: -60, to: 60, signed: true },
} as const;

export const ORDINARY_DOUBLE = { from: -1000, to: 1000 } as const;

export type Shortcut = keyof typeof ORDINARY;

export interface KernelDeclaration {
  readonly name: string;
  readonly words: number;
  /** Whether it shuffles or has barriers. */
  readonly cooperative: boolean;
  /** The most threads in a block. */
  readonly threads: number;
  /** How many such blocks must fit on a multiprocessor, which bounds the registers. "any" leaves it to the assembler. */
  readonly residentBlocks?: number | "any";
}
