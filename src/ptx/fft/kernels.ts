/** The kernels of `fft`, in the precisions that a program transforms. devices/gpu/fft.c launches them. */
import { transformsIn } from "../../ir/analysis/transforms.ts";
import type { Module } from "../../ir/ir.ts";
import type { Value } from "../../llvm/unit.ts";
import type { FloatingType } from "../../numeric/scalar.ts";
import { ScoutFftLoop, ScoutFftProduct } from "../../runtime/abi/fft.ts";
import { SCOUT_BLOCK_THREADS } from "../../runtime/abi/gpu.ts";
import type { GpuKernel } from "../device.ts";
import { Butterflies, type Point } from "./butterflies.ts";
import { passKernel } from "./pass.ts";

const PRODUCT = ScoutFftProduct.offsets;
const LOOP = ScoutFftLoop.offsets;

function productKernel(type: FloatingType): GpuKernel {
  return {
    name: `fft_product_${type}`,
    words: PRODUCT.words,
    cooperative: false,
    threads: SCOUT_BLOCK_THREADS,
    emit(device, word) {
      const { unit, global, arithmetic } = device;
      const { long } = unit;
      const ofLoop = (loop: number, member: number): Value =>
        word(PRODUCT.loops + loop * LOOP.words + member);
      const multiply = (indices: readonly Value[]): void => {
        const [from, to, entry] = [LOOP.from, LOOP.to, LOOP.table].map((member) =>
          long.add(0, ...indices.map((index, loop) => long.multiply(index, ofLoop(loop, member)))),
        );
        const load = (parts: number, index: Value): Point => [
          global.load(type, global.pointer(type, word(parts), index)),
          global.load(type, global.pointer(type, word(parts + 1), index)),
        ];
        const store = (point: Point): void =>
          point.forEach((value, part) =>
            global.store(type, global.pointer(type, word(PRODUCT.to + part), to), value),
          );
        const zero = arithmetic.constant(type, 0);
        unit.when(
          long.less(entry, word(PRODUCT.given)),
          () =>
            store(
              new Butterflies(arithmetic, type).product(
                load(PRODUCT.factors, entry),
                load(PRODUCT.from, from),
              ),
            ),
          () => store([zero, zero]),
        );
      };
      const ranges = [0, 1, 2].map((loop) => ({ from: long.of(0), to: ofLoop(loop, LOOP.count) }));
      device.stride(ranges, (active, indices) => unit.when(active, () => multiply(indices)));
    },
  };
}

export function fftKernels(module: Module): GpuKernel[] {
  const types = new Set(transformsIn(module).map(({ planes }) => planes[0].type as FloatingType));
  return [...types].flatMap((type) => [passKernel(type), productKernel(type)]);
}
