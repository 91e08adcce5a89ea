/**
 * How a memory pass is laid over a GPU. A warp owns a strip of columns and streams along another axis, with every window
 * in registers. In 3-D the warps of a block lie next to each other along the third axis, the side. A line is folded into rows.
 */
import { confinedIn } from "../../ir/sweep/confined.ts";
import { withoutSponges, type WithoutSponges } from "../../ir/sweep/sponges.ts";
import { planGhosts, type Ghosts } from "../../ir/sweep/ghosts.ts";
import {
  haloOf,
  planMemoryPass,
  readsOf,
  streamReach,
  type Plan,
  type PlannedRead,
  type PlanNode,
  type Reach,
  type Signal,
} from "../../ir/sweep/plan.ts";
import { hasSum, reductionsOf, type Sweep } from "../../ir/sweep/sweep.ts";
import { fewestSeamsOf } from "../../ir/sweep/torus.ts";
import type { WarpWidth } from "../../llvm/warps.ts";
import { BYTES } from "../../numeric/scalar.ts";
import { loadsOf, type Load } from "./loads.ts";
import { codeOf, type NodeCode } from "./partials.ts";
import { usesOf, type Uses } from "./uses.ts";

/** A leaf of a sum is this many columns wide. */
export const LEAF_COLUMNS = 4;

/** A row of at least so many cells takes up a multiple of them. */
export const WIDE_ROW = 16;

const SECTOR_BYTES = 32;

/** How values reach the cells that read them. */
export interface Supply {
  /** The axis along which a tile moves. */
  readonly stream: number;
  /**
   * A lane loads all the inputs that it reads, so the tile needs no halo for them. Otherwise it loads only its own
   * cells, and gets the rest from other lanes.
   */
  readonly direct: boolean;
  /** With `direct`: an input that would wait unread for more turns than this is loaded again. */
  readonly longestWait: number;
  /** Rows from another warp come in the turn that makes them, which shortens windows but takes more barriers. */
  readonly prompt: boolean;
}

export interface Shape extends Supply {
  /** Of a warp. */
  readonly lanes: WarpWidth;
  /** A lane's cells: along x and, in 3-D, along the side. */
  readonly columns: number;
  readonly rows: number;
  /** Of a block; 1 unless 3-D. */
  readonly warps: number;
  /** Turns of the stream per trip of the interior loop and of the edge loop. */
  readonly unroll: number;
  readonly edgeUnroll: number;
  /** How many turns before its use a row is loaded into registers, and (unless 0) asked into the cache. */
  readonly loadAhead: number;
  readonly cacheAhead: number;
  /** The edge loop branches around a thin stage. Otherwise all its cells compute it, and select. */
  readonly skipsThin: boolean;
  /**
   * NVIDIA's own takes the fewest registers, but is slow on zeros. An optimistic interior loop divides without a branch,
   * and a tile that meets a rare operand there runs again in the edge loop.
   */
  readonly division: "native" | "guarded" | "optimistic";
  /** The edge loop is so much slower that a tile which takes it is cut into pieces, or all would wait for it. */
  readonly splitsEdges: boolean;
  /** Of a multiprocessor, which bounds the registers. */
  readonly residentBlocks: number;
}

/** The cells before those that the tile owns, those it owns, and all. */
export interface Across {
  readonly axis: number;
  readonly before: number;
  readonly owned: number;
  readonly size: number;
}

/** A shape, and all that follows from it. */
export interface Tiling {
  readonly shape: Shape;
  readonly plan: Plan;
  readonly ghosts: Ghosts;
  /** The nodes whose body is shorter in the interior, which then keeps clear of their sponges. */
  readonly sponges: ReadonlyMap<PlanNode, WithoutSponges>;
  readonly code: ReadonlyMap<PlanNode, NodeCode>;
  /** Along x, and in 3-D along the side. */
  readonly across: readonly Across[];
  readonly stream: Reach;
  /** Of every row that the stream's turn t touches, relative to t. */
  readonly touched: Reach;
  /** Of a turn of the interior loop. */
  readonly uses: Uses;
  readonly loads: readonly Load[];
  /** Where each row that warps pass to one another lies in one of the two halves of shared memory. */
  readonly exchanges: ReadonlyMap<Signal, Exchange>;
  readonly exchangeBytes: number;
}

/** The rows beyond a lane's own that are read, as far as the next warp's go. Warps further off pass on the same. */
export interface Exchange extends Reach {
  readonly start: number;
  /** At which they arrive: 0 or 1. */
  readonly age: number;
}

/** Of a 3-D tile. */
export function sideOf({ stream }: Pick<Supply, "stream">): number {
  return 3 - stream;
}

export function isLoaded({ direct }: Supply, { source }: Signal): boolean {
  return direct && source.kind === "input";
}

function crossesWarps(supply: Supply, { signal, reach }: PlannedRead): boolean {
  if (reach.length < 3 || signal.source.kind === "zero" || isLoaded(supply, signal)) return false;
  const { low, high } = reach[sideOf(supply)];
  return low !== 0 || high !== 0;
}

/** Unless they are prompt, rows from another warp arrive a turn late, so that one barrier a turn is enough. */
export function planFor(sweep: Sweep, steps: number, supply: Supply, inSlab: boolean): Plan {
  const delay = (read: PlannedRead): number => Number(!supply.prompt && crossesWarps(supply, read));
  return planMemoryPass(sweep, steps, {
    stream: supply.stream,
    delay,
    ...(!inSlab && { confined: confinedIn(sweep), seams: fewestSeamsOf(sweep) }),
  });
}

/** A row of a block in shared memory. Bytes travel as words. */
export function exchangeRowBytes(shape: Shape, signal: Signal): number {
  return shape.warps * shape.lanes * shape.columns * Math.max(4, BYTES[signal.type]);
}

function layOutExchanges(shape: Shape, plan: Plan): Pick<Tiling, "exchanges" | "exchangeBytes"> {
  const wanted = new Map<Signal, Omit<Exchange, "start">>();
  for (const node of plan.nodes) {
    for (const { signal, reach } of readsOf(node).filter((read) => crossesWarps(shape, read))) {
      const { low, high, age } = wanted.get(signal) ?? { low: 0, high: 0, age: 1 };
      const side = reach[sideOf(shape)];
      wanted.set(signal, {
        low: Math.max(Math.min(low, side.low), -shape.rows),
        high: Math.min(Math.max(high, side.high), shape.rows),
        age: Math.min(age, node.lag - signal.lag - reach[plan.stream].high),
      });
    }
  }
  const exchanges = new Map<Signal, Exchange>();
  let exchangeBytes = 0;
  for (const [signal, exchange] of wanted) {
    exchanges.set(signal, { ...exchange, start: exchangeBytes });
    exchangeBytes += (exchange.high - exchange.low) * exchangeRowBytes(shape, signal);
  }
  return { exchanges, exchangeBytes };
}

/** Where two tiles store halves of one sector of memory, it may have to be read first. */
function inWholeSectors(across: Across, { outputs }: Plan): Across {
  const cells = SECTOR_BYTES / Math.max(4, ...outputs.map(({ plane }) => BYTES[plane.type]));
  return { ...across, owned: across.owned - (across.owned % cells) };
}

/** The same for all shapes of a plan. */
const PREPARED = new WeakMap<Plan, Pick<Tiling, "ghosts" | "code">>();

function prepare(plan: Plan): Pick<Tiling, "ghosts" | "code"> {
  const ghosts = planGhosts(plan);
  const code = new Map(plan.nodes.map((node) => [node, codeOf(plan, node, ghosts.bodies.get(node)!)]));
  PREPARED.set(plan, { ghosts, code });
  return { ghosts, code };
}

export function tile(shape: Shape, plan: Plan): Tiling {
  const rank = plan.seams.length;
  // Windows of inputs that a lane loads itself are filled before the first turn.
  const streamed = shape.direct ? { ...plan, inputs: [] } : plan;
  const halo = haloOf([...streamed.inputs, ...plan.nodes], rank);
  const acrossOf = (axis: number, size: number, unit: number): Across => {
    const [before, after] = [-halo[axis].low, halo[axis].high].map((cells) => Math.ceil(cells / unit) * unit);
    return { axis, before, owned: size - before - after, size };
  };
  const columnsApart = hasSum(reductionsOf(plan.sweep.stages)) ? LEAF_COLUMNS : shape.columns;
  const across = [acrossOf(0, shape.lanes * shape.columns, columnsApart)];
  if (shape.direct && shape.warps > 1 && shape.columns > 1) across[0] = inWholeSectors(across[0], plan);
  if (rank === 3) across.push(acrossOf(sideOf(shape), shape.warps * shape.rows, 1));
  const lags = [0, ...[...plan.inputs, ...plan.nodes].map(({ lag }) => lag)];
  const ahead = Math.max(1, shape.loadAhead, shape.cacheAhead) + Math.max(shape.unroll, shape.edgeUnroll) - 1;
  const behind = shape.direct && rank > 1 ? plan.radius[plan.stream] : 0;
  const { ghosts, code } = PREPARED.get(plan) ?? prepare(plan);
  const uses = usesOf({ plan, shape, code }, true);
  const { low, high } = streamReach(streamed);
  const starts = plan.nodes.flatMap((node) =>
    [...code.get(node)!.partials.values()].map(({ lead }) => node.need[plan.stream].low + node.lag - lead),
  );
  const sponges = new Map(
    [...code].flatMap(([node, { body }]) => {
      const inner = !node.stage.thin && withoutSponges(node.stage.kernel, body);
      return inner ? [[node, inner] as const] : [];
    }),
  );
  return {
    shape,
    plan,
    ghosts,
    sponges,
    code,
    across,
    stream: { low: Math.min(low, ...starts), high },
    touched: { low: -Math.max(...lags) - behind, high: ahead - Math.min(...lags) },
    uses,
    loads: loadsOf(plan, shape, uses),
    ...layOutExchanges(shape, plan),
  };
}

/** On a smaller grid, positions would wrap more than once, or the two edges' rules would meet. */
export function fewestCells({ plan, stream, touched }: Tiling): number[] {
  const cells = plan.radius.map((radius) => 2 * radius + 3);
  cells[0] = Math.max(cells[0], WIDE_ROW); // narrower rows are not aligned for wide accesses
  if (cells.length > 1 && plan.wraps[plan.stream])
    cells[plan.stream] = Math.max(cells[plan.stream], -stream.low - touched.low, stream.high + touched.high);
  return cells;
}
