/**
 * The pairwise tree over the leaves of a sum. A warp joins one aligned run of SCOUT_TREE_RUN values, and the
 * runtime launches the kernel again on the results until one is left. Block y works on the y-th sum.
 */
import type { Value } from "../llvm/unit.ts";
import type { WarpWidth } from "../llvm/warps.ts";
import { SCOUT_TREE_RUN, ScoutTreeArguments } from "../runtime/abi/gpu.ts";
import type { Device, GpuKernel, Words } from "./device.ts";

const WORD = ScoutTreeArguments.offsets;

export function pairwise(values: readonly Value[], add: (a: Value, b: Value) => Value): Value {
  const half = values.length / 2;
  return half < 1 ? values[0] : add(pairwise(values.slice(0, half), add), pairwise(values.slice(half), add));
}

function joinRun(device: Device, word: Words): void {
  const { unit, global, arithmetic } = device;
  const { builder, long } = unit;
  const perLane = SCOUT_TREE_RUN / device.lanes;
  const add = (a: Value, b: Value): Value => builder.CreateFAdd(a, b);
  const indices = [device.index("block", 0), device.index("block", 1), device.index("thread", 0)];
  const [run, sum, lane] = indices.map((index) => long.widen(index));
  const count = word(WORD.count);
  const leaves = global.pointer("double", word(WORD.from), long.multiply(sum, count));
  const first = long.multiply(long.add(long.multiply(run, device.lanes), lane), perLane);
  const values = Array.from({ length: perLane }, (_, n) => {
    const index = long.add(first, n);
    const present = long.below(index, count);
    const leaf = global.load("double", global.advance("double", leaves, long.choose(present, index, 0)));
    return arithmetic.select(present, builder.CreateFNeg(leaf), arithmetic.constant("double", -0));
  });
  const total = device.acrossLanes("double", pairwise(values, add), device.lanes, add);
  unit.when(long.equal(lane, 0), () =>
    device.storeLeaf(word(WORD.to), long.add(long.multiply(sum, word(WORD.toStride)), run), total),
  );
}

export function sumTreeKernel(warp: WarpWidth): GpuKernel {
  return { name: "sum_tree", words: WORD.words, cooperative: true, threads: warp, emit: joinRun };
}
