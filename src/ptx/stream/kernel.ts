/** Several steps of a sweep as one GPU kernel. Each turn loads a row, takes every step a row on, and stores a row. */
import { memoryPassWords } from "../../llvm/sweep-abi.ts";
import type { Value } from "../../llvm/unit.ts";
import { ScoutPartArguments } from "../../runtime/abi/sweeps.ts";
import type { GpuKernel } from "../device.ts";
import { Doubts } from "./doubts.ts";
import { History } from "./history.ts";
import { Places } from "./places.ts";
import type { Tiling } from "./shape.ts";
import { Results } from "./results.ts";
import { Tile } from "./tile.ts";
import { Turn } from "./turn.ts";
import { Windows } from "./windows.ts";

export function streamKernel(name: string, tiling: Tiling, inSlab = false): GpuKernel {
  const words = memoryPassWords(tiling.plan);
  const futures = tiling.plan.sweep.parameters.filter(({ variable }) => variable.future);
  const { lanes, warps, residentBlocks } = tiling.shape;
  // Some GPUs hold only 16 blocks, and would ignore a bound of more. Fewer and larger ones bound the registers alike.
  const grouped = residentBlocks > 16 ? 4 : 1;
  return {
    name,
    words: words.count + (inSlab ? ScoutPartArguments.words : 0),
    futures: futures.map(({ variable }) => words.argument(variable, 0)), // such a sweep does not repeat
    cooperative: true,
    threads: lanes * warps * grouped,
    residentBlocks: residentBlocks / grouped,
    emit(device, word) {
      const tile = new Tile(device, tiling, word, inSlab);
      device.unit.when(tile.int.less(tile.begin, tile.end), () => {
        const results = new Results(tile);
        emitLoops(tile, results);
        results.finish();
      });
    },
  };
}

function emitLoops(tile: Tile, results: Results): void {
  const { unit } = tile.device;
  const { unroll, edgeUnroll, division } = tile.tiling.shape;
  const atEdge = (): void => emitLoop(new Places(tile, false), results, edgeUnroll);
  const inside = (doubts?: Doubts): void => emitLoop(new Places(tile, true), results, unroll, doubts);
  if (division !== "optimistic") return unit.when(tile.isInterior(), inside, atEdge);
  const remains = unit.slot(unit.builder.getTrue());
  unit.when(tile.isInterior(), () => {
    const doubts = new Doubts(tile);
    inside(doubts);
    unit.builder.CreateStore(doubts.any(), remains);
  });
  unit.when(unit.read(remains), () => {
    results.reset();
    atEdge();
  });
}

/** The last trip may run past the band, which is harmless: only owned rows are stored. */
function emitLoop(places: Places, results: Results, unroll: number, doubts?: Doubts): void {
  const { tile } = places;
  const { int } = tile;
  const { unit } = tile.device;
  const { builder } = unit;
  const first = int.add(tile.begin, tile.tiling.stream.low);
  const limit = int.add(tile.end, tile.tiling.stream.high);
  const [preheader, header, body, done] = [
    unit.here,
    unit.block("stream"),
    unit.block("turns"),
    unit.block("endstream"),
  ];
  unit.enter(header);
  const trip = builder.CreatePHI(unit.i32, 2);
  trip.addIncoming(first, preheader);

  let turn: Value = trip;
  const history = new History(unit, preheader, header);
  const windows = new Windows(places, history, first, () => turn);
  unit.enter(body);
  for (let n = 1; n <= unroll; n++) {
    new Turn(places, windows, results, turn, doubts).emit();
    turn = int.add(trip, n);
  }
  history.close();
  trip.addIncoming(turn, unit.here);
  builder.CreateCondBr(int.less(turn, limit), header, done);

  unit.enter(preheader);
  unit.continueAt(header);
  builder.CreateBr(body);
  unit.enter(done);
}
