/** Numbers the kernels, sweeps and reporting sites of a program, and places the arguments of each kernel. */
import { kernelsOf, type Listing } from "../ir/indexed.ts";
import type { Kernel, Launch, Module, Plane, Statement, Variable } from "../ir/ir.ts";
import { arrayBytesOf, MOST_STACK_BYTES } from "../ir/local-arrays.ts";
import { isStrided } from "../ir/parts.ts";
import { planeUsesOf, type PlaneUse } from "../ir/plane-uses.ts";
import type { RunStage, Stage, Sweep } from "../ir/sweep/sweep.ts";
import { capturesOf, forEachStatement, someStatement, variablesSetBy } from "../ir/walk.ts";
import { ScoutLaunchHeader, ScoutReport, ScoutView } from "../runtime/abi/kernels.ts";
import { shapeOf } from "./kernel-shapes.ts";
import { shapeOfChain, type ChainShape } from "./chain-abi.ts";
import type { CpuSchedule, Demand, GpuSchedule } from "./sweep-abi.ts";
import { threadCellsOf, type ThreadCells } from "./thread-cells.ts";
import type { Tiling } from "./tiled-abi.ts";
import type { WarpWidth } from "./warps.ts";

export const HEADER = ScoutLaunchHeader.offsets;
export const VIEW = ScoutView.offsets;
export const REPORT = ScoutReport.offsets;
/** The words of a view that hold its strides along y and z. */
export const STRIDES = [VIEW.pitch, VIEW.slice];

function workspaceBytesOf({ body }: Kernel): number {
  const bytes = arrayBytesOf(body);
  return bytes > MOST_STACK_BYTES ? bytes : 0;
}

export type Site = Extract<Statement, { kind: "check" | "print" }>;

export interface KernelLayout {
  readonly kernel: Kernel;
  readonly name: string;
  /** The name of the kernel whose code it runs: its own, or that of an earlier one that is just like it. */
  readonly code: string;
  readonly index: number;
  /** In the order of ScoutKernel's planeUses. */
  readonly planes: readonly PlaneUse[];
  /** The word at which each view starts. */
  readonly readViews: ReadonlyMap<Plane, number>;
  readonly writeViews: ReadonlyMap<Plane, number>;
  /** The word of each captured variable, in order. */
  readonly scalars: ReadonlyMap<Variable, number>;
  readonly words: number;
  /** Per GPU thread, for arrays too large for its stack. If any, one more argument has the workspace's address. */
  readonly workspaceBytes: number;
  /** Per axis: whether its part may have a step other than 1. */
  readonly strided: readonly boolean[];
  readonly threadCells: ThreadCells;
  readonly canFail: boolean;
  readonly prints: boolean;
  /** Whether its results are futures. */
  readonly givesFutures: boolean;
  /** If a GPU has tiled kernels for it, besides the plain one. */
  readonly tiling: Tiling | undefined;
  /** On a GPU, a chain's arguments end with a ScoutChainCut. */
  readonly chain: ChainShape | undefined;
}

export interface SweepLayout<Gpu extends GpuSchedule = GpuSchedule> {
  readonly sweep: Sweep;
  readonly index: number;
  readonly gpu: readonly Gpu[];
  /** Of each launch, where a GPU runs the stages one by one. */
  readonly plain: readonly Demand[];
  readonly cpu: readonly CpuSchedule[];
  /** The stages that the CPU's memory passes run in place of several of the sweep's. */
  readonly joined: readonly RunStage[];
}

/** Each target's ways to run a sweep, and the GPU's to run a kernel's loops. */
export interface Schedulers<Gpu extends GpuSchedule> {
  readonly warp: WarpWidth;
  gpu(sweep: Sweep): readonly Gpu[];
  plain(sweep: Sweep): readonly Demand[];
  cpu(sweep: Sweep): readonly CpuSchedule[];
  tiling(kernel: Kernel): Tiling | undefined;
}

export interface ProgramLayout<Gpu extends GpuSchedule = GpuSchedule> {
  /** The lanes of a warp, in all of the GPU's kernels. */
  readonly warp: WarpWidth;
  /** In the order of their indices. */
  readonly sweeps: readonly SweepLayout<Gpu>[];
  /** In the order of their indices. */
  readonly kernels: ReadonlyMap<Kernel, KernelLayout>;
  /** Those, and after them the kernels of joined stages. */
  readonly cpuKernels: ReadonlyMap<Kernel, KernelLayout>;
  /** The index of each check and print in a kernel, in order. */
  readonly sites: ReadonlyMap<Site, number>;
  /** Whether the program runs as MPI ranks, each on a slab of every grid. */
  readonly mpi?: boolean;
  /** Only then. Its kernels are among the others. */
  readonly listing?: Listing;
}

/** The kernels that need code of their own. */
export function distinctKernels(kernels: ProgramLayout["kernels"]): readonly KernelLayout[] {
  return [...kernels.values()].filter(({ name, code }) => name === code);
}

function layOutKernel(
  launch: Launch | RunStage,
  warp: WarpWidth,
  given: Pick<KernelLayout, "index" | "givesFutures" | "tiling">,
): KernelLayout {
  const { kernel, part } = launch;
  const planes = planeUsesOf(kernel);
  const readViews = new Map<Plane, number>();
  const writeViews = new Map<Plane, number>();
  const nextView = (): number => HEADER.words + VIEW.words * (readViews.size + writeViews.size);
  for (const { plane, reads, writes } of planes) {
    if (reads) readViews.set(plane, nextView());
    if (writes) writeViews.set(plane, nextView());
  }
  const name = `forall${given.index}`;
  const scalars = new Map(capturesOf(kernel).map((variable, n) => [variable, nextView() + n]));
  return {
    kernel,
    ...given,
    name,
    code: name,
    planes,
    // A chain reads what it has written.
    readViews: kernel.chain ? new Map([...readViews, ...writeViews]) : readViews,
    writeViews,
    chain: kernel.chain && shapeOfChain(kernel.chain, part.length, warp),
    scalars,
    words: nextView() + scalars.size,
    workspaceBytes: workspaceBytesOf(kernel),
    strided: part.map(isStrided),
    threadCells: threadCellsOf(launch),
    canFail: someStatement(kernel.body, (statement) => statement.kind === "check"),
    prints: someStatement(kernel.body, (statement) => statement.kind === "print"),
  };
}

export function layOut<Gpu extends GpuSchedule>(
  module: Module,
  schedulers: Schedulers<Gpu>,
  listing?: Listing,
): ProgramLayout<Gpu> {
  const { warp } = schedulers;
  const sweeps: SweepLayout<Gpu>[] = [];
  const kernels = new Map<Kernel, KernelLayout>();
  const firstOfShape = new Map<string, string>();
  const sites = new Map<Site, number>();
  const sharingCode = (own: KernelLayout, shape: string): KernelLayout => {
    if (!firstOfShape.has(shape)) firstOfShape.set(shape, own.name);
    return { ...own, code: firstOfShape.get(shape)! };
  };
  const visit = (statement: Statement | Stage, results: readonly Variable[]): void => {
    if (statement.kind === "step") {
      const { sweep } = statement;
      const cpu = schedulers.cpu(sweep);
      const planned = new Set(cpu.flatMap(({ plan }) => plan.nodes.map(({ stage }) => stage)));
      const joined = [...planned].filter((stage) => !sweep.stages.includes(stage));
      const [gpu, plain] = [schedulers.gpu(sweep), schedulers.plain(sweep)];
      sweeps.push({ sweep, index: sweeps.length, gpu, plain, cpu, joined });
      for (const stage of sweep.stages) visit(stage, results);
    }
    if (statement.kind !== "launch") return;
    const { kernel } = statement;
    const givesFutures = kernel.reductions.length > 0 && results.some(({ future }) => future);
    if (kernels.get(kernel)?.givesFutures === !givesFutures)
      throw new Error("a kernel gives both futures and values");
    if (kernels.has(kernel)) return;
    const tiling =
      workspaceBytesOf(kernel) > 0 || kernel.chain || kernel.companion
        ? undefined
        : schedulers.tiling(kernel);
    const own = layOutKernel(statement, warp, { index: kernels.size, givesFutures, tiling });
    // Tiled kernels are named after their own, and a debugger needs each kernel's lines.
    kernels.set(kernel, sharingCode(own, tiling || module.debug ? own.name : shapeOf(own)));
    forEachStatement(kernel.body, (site) => {
      if ((site.kind === "check" || site.kind === "print") && !sites.has(site)) sites.set(site, sites.size);
    });
    const companions = listing?.companions.get(kernel);
    for (const companion of companions ? kernelsOf(companions) : [])
      visit({ ...statement, kernel: companion }, []);
  };
  for (const procedure of module.procedures)
    forEachStatement(procedure.body, (statement) => visit(statement, variablesSetBy(statement)));
  for (const kernel of listing?.couriers ? [listing.couriers.loader, listing.couriers.storer] : [])
    visit({ kind: "launch", kernel, part: [undefined], results: [] }, []);
  const cpuKernels = new Map(kernels);
  for (const stage of sweeps.flatMap(({ joined }) => joined)) {
    const own = layOutKernel(stage, warp, { index: cpuKernels.size, givesFutures: false, tiling: undefined });
    cpuKernels.set(stage.kernel, sharingCode(own, shapeOf(own)));
  }
  return { warp, sweeps, kernels, cpuKernels, sites, listing };
}
