/** The ScoutGpuTiling of kernel.h. */
import { convert } from "../ir/build.ts";
import type { Expression } from "../ir/ir.ts";
import type { KernelLayout } from "../llvm/abi.ts";
import { Arithmetic } from "../llvm/arithmetic.ts";
import { emitOperation, type Operation } from "../llvm/body.ts";
import { launchAxes, threadCount, tiledName, tileLength, type Tiling } from "../llvm/tiled-abi.ts";
import type { Unit, Value } from "../llvm/unit.ts";

function defineApplies(unit: Unit, { name, scalars }: KernelLayout, { applies }: Tiling): Value {
  const { builder, i64 } = unit;
  const arithmetic = new Arithmetic(unit);
  const defined = unit.declare(`${name}.applies`, "i32", ["i64*"], true);
  unit.define(defined, ([words]) => {
    const value = (part: Expression): Value => {
      if (part.kind === "constant") return arithmetic.constant(part.type, part.value);
      if (part.kind !== "variable") return emitOperation(arithmetic, part as Operation, value);
      return arithmetic.fromWord(
        part.type,
        unit.read(builder.CreateGEP(i64, words, unit.int32(scalars.get(part)!))),
      );
    };
    builder.CreateRet(value(convert("int", applies)));
  });
  return defined;
}

export function tilingFields(unit: Unit, layout: KernelLayout, tiling: Tiling): (number | string | Value)[] {
  const shapes = tiling.shapes.flatMap((shape) => [
    tiledName(layout.name, shape),
    tileLength(shape, 0),
    tileLength(shape, 1),
    threadCount(shape),
    shape.sharedBytes,
  ]);
  return [defineApplies(unit, layout, tiling), ...launchAxes(tiling), tiling.shapes.length, ...shapes];
}
