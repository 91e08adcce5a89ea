/** A launch: its part, planes and scalars go to the runtime as words, and its reductions come back. */
import type { Launch, Variable } from "../ir/ir.ts";
import type { Value } from "../llvm/unit.ts";
import { lowest } from "../numeric/arithmetic.ts";
import type { Frame } from "./frame.ts";
import { AXES, cellsOf } from "./planes.ts";
import { loadWord, wordAddress, wordOf } from "./runtime.ts";

/** The words of a ScoutRegion. */
function regionOf({ unit, body }: Frame, { kernel, part }: Launch): Value[] {
  const cells = cellsOf(body, kernel.grid);
  const ranges = AXES.map((axis) => {
    const range = part.at(axis);
    if (range) return [range.low, range.high, range.step].map((bound) => wordOf(body, bound));
    const extent = kernel.stagger.at(axis) ? unit.builder.CreateAdd(cells[axis], unit.int64(1)) : cells[axis];
    return [unit.int64(0), extent, unit.int64(1)];
  });
  return [...cells, ...[0, 1, 2].flatMap((bound) => ranges.map((range) => range[bound]))];
}

export function setResult({ body }: Frame, result: Variable, word: Value): void {
  const { arithmetic } = body;
  // The maximum of no terms comes as the lowest `long`, whatever their type.
  const inRange =
    result.type === "int"
      ? arithmetic.binary("max", "long", word, arithmetic.constant("long", lowest("int")))
      : word;
  body.set(result, arithmetic.fromWord(result.type, inRange));
}

export function emitLaunch(frame: Frame, launch: Launch): void {
  const { unit, body, runtime, planes } = frame;
  const layout = frame.layout.kernels.get(launch.kernel)!;
  const region = regionOf(frame, launch);
  const handles = layout.planes.map(({ plane }) =>
    unit.builder.CreatePtrToInt(planes.handle(plane), unit.i64),
  );
  const scalars = [...layout.scalars.keys()].map((variable) => wordOf(body, variable));
  const inputs = [...region, ...handles, ...scalars];
  const words = runtime.scratch(inputs, inputs.length + launch.results.length);
  const starts = [0, region.length, region.length + handles.length, inputs.length];
  runtime.call(
    "launch",
    frame.kernels.get(launch.kernel)!,
    ...starts.map((n) => wordAddress(unit, words, n)),
  );
  launch.results.forEach((result, n) => setResult(frame, result, loadWord(unit, words, inputs.length + n)));
}
