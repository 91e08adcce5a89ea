/**
 * Keeps a cell's large arrays in memory that the runtime allocates for the threads that it launches. For arrays on the
 * stack, the driver would reserve room for every thread that the GPU can hold: 65 GB for 240 KB on an H100.
 */
import { scalarTypeOf } from "../ir/build.ts";
import type { LocalArray } from "../ir/ir.ts";
import { bytesOf, localArraysOf } from "../ir/local-arrays.ts";
import type { KernelLayout } from "../llvm/abi.ts";
import type { Value } from "../llvm/unit.ts";
import type { Device } from "./device.ts";

/** Gives the pointer to an entry. The lanes of a warp keep each entry side by side, as they do on the stack. */
export function workspaceEntries(
  device: Device,
  { kernel, workspaceBytes }: KernelLayout,
  workspace: Value,
): (array: LocalArray, index: Value) => Value {
  const { int, long } = device.unit;
  const block = [2, 1, 0].reduce(
    (outer, axis) =>
      int.add(int.multiply(outer, device.index("gridSize", axis)), device.index("block", axis)),
    int.of(0),
  );
  const firstOfWarp = int.subtract(device.thread(), device.lane());
  const threadsBefore = int.add(int.multiply(block, device.blockThreads()), firstOfWarp);
  const start = long.add(workspace, long.multiply(long.widen(threadsBefore), workspaceBytes));
  const arrays = localArraysOf(kernel.body);
  return (array, index) => {
    const before = device.lanes * bytesOf(arrays.slice(0, arrays.indexOf(array)));
    const entry = int.add(int.multiply(index, device.lanes), device.lane());
    return device.global.pointer(scalarTypeOf(array), long.add(start, before), long.widen(entry));
  };
}
