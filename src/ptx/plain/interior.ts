/**
 * In a wide stencil, the tests for reads beyond a border along y or z are a third of the instructions, and a sponge may
 * be as much. So such a kernel has its run twice, once without them. Along x the tests stay, since many warps meet an
 * end of a row.
 */
import type { Kernel, Statement } from "../../ir/ir.ts";
import { FIRST, LAST, withoutSponges, type WithoutSponges } from "../../ir/sweep/sponges.ts";
import { forEachExpression, someStatement } from "../../ir/walk.ts";
import { Body } from "../../llvm/body.ts";
import { capturedValue, cellsAlong, type KernelFrame } from "../../llvm/frame.ts";
import type { Value } from "../../llvm/unit.ts";
import type { Device } from "../device.ts";

/** With fewer, a second run is not worth the time that it takes to compile. */
const FEWEST_TESTS = 6;

export interface Interior {
  /** Whether the run is far from those borders, and from the sponges. */
  readonly holds: Value;
  readonly body: readonly Statement[];
}

/** For the run at `first`, if the kernel should ask. */
export function interiorOf(
  device: Device,
  frame: KernelFrame,
  first: readonly Value[],
): Interior | undefined {
  const { kernel, threadCells } = frame.layout;
  if (threadCells.walks || threadCells.run === 1) return undefined;
  const offsets = first.map(() => new Set([0]));
  const tests = new Set<string>();
  forEachExpression(kernel.body, (part) => {
    if (part.kind === "neighbour") part.offsets.forEach((offset, axis) => offsets[axis].add(offset));
    if (part.kind !== "outside" || part.axis === 0) return;
    offsets[part.axis].add(part.offset);
    tests.add([part.axis, part.offset].join());
  });
  const shorter = shorterBodyOf(kernel);
  if (tests.size < FEWEST_TESTS && !shorter) return undefined;
  const { builder, int } = device.unit;
  const isFromBorders = [...first.entries()]
    .slice(1)
    .flatMap(([axis, index]) => [
      int.atMost(-Math.min(...offsets[axis]), index),
      int.less(index, int.subtract(cellsAlong(frame, axis), Math.max(...offsets[axis]))),
    ]);
  const all = [...isFromBorders, ...(shorter ? [isClear(device, frame, first, shorter)] : [])];
  return { holds: all.reduce((a, b) => builder.CreateAnd(a, b)), body: shorter?.body ?? kernel.body };
}

/** A check is known by its place among the others, so none may be folded away. */
function shorterBodyOf(kernel: Kernel): WithoutSponges | undefined {
  const mayLoseCheck = kernel.body.some(
    (statement) => statement.kind !== "check" && someStatement([statement], ({ kind }) => kind === "check"),
  );
  return mayLoseCheck ? undefined : withoutSponges(kernel);
}

/** It asks for the warp's whole stretch of the row, since a warp whose lanes disagree runs both bodies. */
function isClear(
  device: Device,
  frame: KernelFrame,
  first: readonly Value[],
  { holds }: WithoutSponges,
): Value {
  const { int } = device.unit;
  const { run } = frame.layout.threadCells;
  const start = int.subtract(
    first[0],
    int.multiply(int.and(device.index("thread", 0), device.lanes - 1), run),
  );
  const end = int.add(start, int.multiply(int.min(device.index("blockSize", 0), device.lanes), run), -1);
  const body = new Body(frame.library, [], { capture: (name) => capturedValue(frame, name) });
  FIRST.forEach((corner, axis) => body.bind(corner, first.with(0, start)[axis] ?? int.of(0)));
  LAST.forEach((corner, axis) => body.bind(corner, first.with(0, end)[axis] ?? int.of(0)));
  return body.value(holds);
}
