/**
 * A chain on a GPU. A block takes a bundle of lines. Its first warp has a thread for each line, which runs the
 * recurrences (recurrence.ts). Its other warps help: they do all else in the order that suits memory (helpers.ts).
 * They work on the chunks before and after the first warp's, and all meet at a barrier after each chunk.
 *
 * That is the middle of a leg. At the ends of a line, where only some stages run, the line's thread does all the work.
 * devices/gpu/lines.c launches the kernel.
 */
import type { LegPlan } from "../../ir/lines/plan.ts";
import type { KernelLayout, ProgramLayout } from "../../llvm/abi.ts";
import { stageLayoutsOf } from "../../llvm/chain-abi.ts";
import { emitPlainCell } from "../../llvm/plain-cell.ts";
import { ScoutChainCut } from "../../runtime/abi/kernels.ts";
import type { GpuKernel } from "../device.ts";
import { divideQuickly } from "../division.ts";
import { Bundle, type Chunk, type Stretch } from "./bundle.ts";
import { Helpers } from "./helpers.ts";
import { Recurrence } from "./recurrence.ts";

export function linesKernel(program: ProgramLayout, layout: KernelLayout): GpuKernel {
  const shape = layout.chain!;
  return {
    name: layout.name,
    words: layout.words + ScoutChainCut.words,
    futures: [...layout.scalars].filter(([{ future }]) => future).map(([, word]) => word),
    cooperative: shape.chunk > 0,
    threads: shape.threads,
    residentBlocks: shape.residentBlocks,
    emit: (device, word) => {
      const { library, global: memory } = device;
      const bundle = new Bundle(device, { library, memory, program, layout, word, operation: divideQuickly });
      if (shape.chunk === 0) return shape.legs.forEach((leg) => emitPlainly(bundle, leg, bundle.whole));
      // Each role has its own code from start to end, so neither holds registers for the other.
      const emitRole = (emitLeg: typeof emitHelp) => (): void =>
        shape.legs.forEach((leg, n) => {
          if (n > 0) meet(bundle);
          emitLeg(bundle, leg, bundle.middles[n]);
        });
      device.unit.when(bundle.helps, emitRole(emitHelp), emitRole(emitLines));
    },
  };
}

function meet({ unit, shape }: Bundle): void {
  unit.call("gpu.meet", unit.int32(shape.threads));
}

function emitLines(bundle: Bundle, leg: LegPlan, middle: Stretch): void {
  const { unit, whole, hasLine } = bundle;
  const ends = [
    { low: whole.low, high: middle.low },
    { low: middle.high, high: whole.high },
  ];
  const [start, finish] = leg.direction > 0 ? ends : ends.toReversed();
  const recurrence = new Recurrence(bundle, leg, middle);
  emitPlainly(bundle, leg, start);
  emitMiddle(
    bundle,
    leg,
    middle,
    () => unit.when(hasLine, () => recurrence.start()),
    (withChunk) => unit.when(hasLine, () => withChunk(0, (chunk) => recurrence.run(chunk))),
  );
  emitPlainly(bundle, leg, finish);
}

function emitHelp(bundle: Bundle, leg: LegPlan, middle: Stretch): void {
  const helpers = new Helpers(bundle, leg, middle);
  emitMiddle(
    bundle,
    leg,
    middle,
    (first) => {
      helpers.announce(first);
      helpers.fetchForBefore(first);
    },
    (withChunk) => {
      withChunk(2, (chunk) => helpers.announce(chunk));
      withChunk(1, (chunk) => helpers.before(chunk));
      withChunk(-1, (chunk) => helpers.after(chunk));
      withChunk(2, (chunk) => helpers.fetchForBefore(chunk));
      withChunk(0, (chunk) => helpers.fetchForAfter(chunk));
    },
  );
}

/** Each stage in turn, straight from and to memory. */
function emitPlainly(bundle: Bundle, { stages, direction }: LegPlan, stretch: Stretch): void {
  const { unit, frame, shape } = bundle;
  const { int } = unit;
  const { position, isInPart } = bundle.line(bundle.thread);
  const layouts = stageLayoutsOf(frame.layout);
  unit.when(unit.builder.CreateAnd(bundle.hasLine, isInPart), () => {
    for (const stage of stages) {
      const layout = layouts.find(({ kernel }) => kernel === stage.kernel)!;
      const own = bundle.stretchOf(stage);
      const [low, high] = [int.max(own.low, stretch.low), int.min(own.high, stretch.high)];
      bundle.repeat(low, high, (n) => {
        const index = direction > 0 ? n : int.subtract(int.add(low, high, -1), n);
        emitPlainCell({ ...frame, layout }, position.with(shape.axis, index), () => {});
      });
    }
  });
}

/** Emits work for the chunk so far ahead of the recurrence's, where there is one. */
type WithChunk = (ahead: number, emit: (chunk: Chunk) => void) => void;

/** The recurrence has no chunk in the first turn and the last. */
function emitMiddle(
  bundle: Bundle,
  { direction, awaitsStart }: LegPlan,
  middle: Stretch,
  emitStart: (first: Chunk) => void,
  emitTurn: (withChunk: WithChunk) => void,
): void {
  const { unit, shape } = bundle;
  const { int } = unit;
  unit.when(int.less(middle.low, middle.high), () => {
    const [lowest, highest] = [middle.low, int.subtract(middle.high, 1)].map((cell) =>
      int.divide(cell, shape.chunk),
    );
    const count = int.add(int.subtract(highest, lowest), 1);
    const first = bundle.chunkAt(direction > 0 ? lowest : highest);
    if (awaitsStart) meet(bundle);
    emitStart(first);
    const slots = bundle.chunkAfter(first, -direction).slots.map((slot) => unit.slot(slot));
    unit.count(int.of(-1), int.add(count, 1), int.of(1), (turn) => {
      const start = int.add(first.start, int.multiply(turn, direction * shape.chunk));
      const current = { start, slots: slots.map((slot) => unit.read(slot)) };
      bundle
        .chunkAfter(current, direction)
        .slots.forEach((next, n) => unit.builder.CreateStore(next, slots[n]));
      emitTurn((ahead, emit) =>
        unit.when(int.below(int.add(turn, ahead), count), () =>
          emit(bundle.chunkAfter(current, ahead * direction)),
        ),
      );
      meet(bundle);
    });
  });
}
