/** `--explain`: what became of each loop of foralls, and why. */
import { counted, listed } from "../../diagnostics/phrases.ts";
import { spanText, type Span } from "../../diagnostics/span.ts";
import { reachedFrom, repeatedProcedures } from "../../ir/analysis/calls.ts";
import { asOnGpu } from "../../ir/devices.ts";
import type { Kernel, Launch, Loop, Module, Procedure } from "../../ir/ir.ts";
import { planesUsedBy } from "../../ir/plane-uses.ts";
import { SPARE_TURNS } from "../../ir/spare-turns.ts";
import { forEachStatement, mapProcedureBodies } from "../../ir/walk.ts";
import type { ProgramLayout } from "../../llvm/abi.ts";
import { tileLength, type Tiling } from "../../llvm/tiled-abi.ts";
import type { Level } from "../options.ts";
import { endsBatch, loopsToShow, noteOn } from "./batches.ts";
import { explainCopies, explainWaits } from "./host.ts";
import { explainLayers } from "./layers.ts";
import { kernelsOf, membersOf, runsKernels } from "./members.ts";
import { MergedLoops } from "./merged-loops.ts";
import { Frame } from "./traffic.ts";
import { Turn, type Setting } from "./turn.ts";
import { indented, linesOf, placeOf } from "./words.ts";

interface Paragraph {
  readonly heading: string;
  /** The options under which this copy of a loop runs. */
  readonly options?: string;
  readonly lines: readonly string[];
  /** Only of a loop on the host: which, and the phrases of `lines` that matter most. */
  readonly gist?: { readonly loop: Span; readonly turns?: string; readonly phrases: readonly string[] };
}

/** One line about a loop. */
export interface Headline {
  readonly loop: Span;
  readonly text: string;
}

const BETWEEN_PHRASES = " · ";

const CAVEAT = `Passes and bytes are for a large grid on a GPU. A run takes another schedule if it times that as faster, or if
the driver cannot fit this one in registers. SCOUT_STATS=1 shows which ran.
`;

/** `written` is the program before any pass. */
export function explain(written: Module, optimised: Module, layout: ProgramLayout, level: Level): string {
  const { paragraphs, copied } = survey(written, optimised, layout, level);
  const tilings = [...layout.kernels.values()].flatMap(({ kernel, tiling }) =>
    tiling ? explainTiling(kernel, tiling) : [],
  );
  const texts = textsOf([...paragraphs, ...tilings]);
  for (const span of copied)
    texts.push(`${placeOf(span)}: a CPU runs its own copy of this loop, which fuses or blocks more\n`);
  if (level === 2 && layout.sweeps.some(({ gpu }) => gpu.length > 0) && texts.length > 0) texts.push(CAVEAT);
  return texts.length > 0 ? texts.join("\n") : "No loop holds a forall.\n";
}

/** Of a loop whose copies fare differently, it tells of the first that usually runs. */
export function headlines(
  written: Module,
  optimised: Module,
  layout: ProgramLayout,
  level: Level,
): Headline[] {
  const isSpare = ({ gist }: Paragraph): number =>
    Number(Object.values<string | undefined>(SPARE_TURNS).includes(gist?.turns));
  const { paragraphs } = survey(written, optimised, layout, level);
  const versions = new Map<Span, Map<string, readonly (string | undefined)[]>>();
  for (const { gist, options } of paragraphs.toSorted((a, b) => isSpare(a) - isSpare(b))) {
    if (!gist) continue;
    const known = versions.get(gist.loop) ?? new Map<string, readonly (string | undefined)[]>();
    const text = gist.phrases.join(BETWEEN_PHRASES);
    if (!known.has(text)) versions.set(gist.loop, known.set(text, [gist.turns, options]));
  }
  return [...versions].map(([loop, [[text, [turns, options]], ...others]]) => {
    const phrases =
      others.length === 0
        ? [turns, text]
        : [
            turns,
            options && `where ${options}`,
            text,
            `--explain has ${counted(others.length, "more version")}`,
          ];
    return { loop, text: phrases.filter(Boolean).join(BETWEEN_PHRASES) };
  });
}

/** `copied` has the loops of which a CPU runs its own copy. */
function survey(
  written: Module,
  optimised: Module,
  layout: ProgramLayout,
  level: Level,
): { paragraphs: readonly Paragraph[]; copied: ReadonlySet<Span> } {
  const copied = new Set<Span>();
  const module = mapProcedureBodies(optimised, (body) =>
    asOnGpu(body, (omitted) =>
      forEachStatement(omitted, (loop) => loop.kind === "loop" && copied.add(loop.span)),
    ),
  );
  const procedures = module.procedures.filter(({ builtIn }) => !builtIn);
  const setting = {
    module,
    layout,
    level,
    working: workingFunctions(module),
    merged: new MergedLoops(written),
  };
  const declared = planeNamesIn(written);
  const repeated = repeatedProcedures(module);
  const paragraphs = procedures.flatMap((procedure) =>
    paragraphsOf(setting, procedure, repeated.has(procedure.name), declared),
  );
  return { paragraphs, copied };
}

/** Copies of a loop that fare alike share a paragraph. */
function textsOf(paragraphs: readonly Paragraph[]): string[] {
  const alike = new Map<string, Paragraph[]>();
  for (const paragraph of paragraphs) {
    const key = [paragraph.heading, ...paragraph.lines].join("\n");
    alike.set(key, [...(alike.get(key) ?? []), paragraph]);
  }
  return [...alike.values()].map((copies) => {
    const options = new Set(copies.map(({ options }) => options));
    const where = options.has(undefined) ? "" : `, where ${[...options].join(", or ")}`;
    return `${[copies[0].heading + where, ...indented(copies[0].lines)].join("\n")}\n`;
  });
}

function paragraphsOf(
  setting: Setting,
  procedure: Procedure,
  isRepeated: boolean,
  declared: ReadonlySet<string>,
): readonly Paragraph[] {
  const frame = new Frame(setting, procedure);
  const describe = (loop?: Loop, batched: readonly Kernel[] = []): Pick<Paragraph, "lines" | "gist"> => {
    const members = membersOf((loop ?? procedure).body, frame.sizes).filter(
      ({ statement }) => !endsBatch(statement, batched),
    );
    const turn = new Turn(setting, frame, loop, members);
    const work = turn.lines();
    if (work.length === 0) return { lines: [] };
    const layers = loop ? explainLayers(setting, loop) : [];
    return {
      lines: [
        ...noteOn(batched),
        ...layers,
        ...work,
        ...explainWaits(members),
        ...explainCopies(members, declared, setting.module),
      ],
      gist: loop && {
        loop: loop.span,
        turns: loop.label.turns,
        phrases: layers.length > 0 ? layers : turn.gist(),
      },
    };
  };
  const outside = membersOf(procedure.body, frame.sizes).flatMap(({ statement }) =>
    statement.kind === "launch"
      ? explainMergedLoop(statement, setting.merged.loopOf(statement, frame.sizes))
      : [],
  );
  const name = setting.working.get(procedure.name);
  return [
    ...(isRepeated
      ? [{ heading: `${placeOf(procedure.span)}: function \`${name}\``, ...describe() }]
      : outside),
    ...loopsToShow(procedure.body).map(({ loop, batched }) => ({
      heading: `${placeOf(loop.span)}: loop${loop.label.turns ? `, ${loop.label.turns}` : ""}`,
      options: loop.label.options,
      ...describe(loop, batched),
    })),
  ].filter(({ lines }) => lines.length > 0);
}

function explainMergedLoop(launch: Launch, loop: Span | undefined): readonly Paragraph[] {
  const { kernel } = launch;
  if (!loop) return [];
  const order = kernel.chain
    ? `, which takes the cells of each line along ${"xyz"[kernel.chain.axis]} in order`
    : "";
  const fate = `all its turns are one launch${order}`;
  return [
    {
      heading: `${placeOf(loop)}: loop`,
      lines: [`${linesOf(kernelsOf(launch))}: ${fate}`],
      gist: { loop, phrases: [fate] },
    },
  ];
}

/** A loop that a pass has added bears the span of its kernel, and is left out. */
function explainTiling(kernel: Kernel, { axes, loops, shapes }: Tiling): readonly Paragraph[] {
  const sizes = shapes.map((shape) => axes.map((_, side) => tileLength(shape, side)).join(" x "));
  const written = loops.filter(({ original }) => original.span !== kernel.span);
  return written.map(({ original: { span }, operands }) => {
    const names = listed(operands.map(({ from }) => `\`${from.plane.name}\``));
    return {
      heading: `${placeOf(span)}: loop in a forall`,
      lines: [`on a GPU: tiled, with ${names} in shared memory, in tiles of ${sizes.join(" or ")} cells`],
    };
  });
}

function planeNamesIn({ procedures }: Module): ReadonlySet<string> {
  const names = new Set<string>();
  for (const { body } of procedures.filter(({ builtIn }) => !builtIn))
    forEachStatement(body, (statement) => planesUsedBy(statement).forEach(({ name }) => names.add(name)));
  return names;
}

function workingFunctions({ procedures }: Module): ReadonlyMap<string, string> {
  const byName = new Map(procedures.map((procedure) => [procedure.name, procedure]));
  const own = procedures.filter(({ builtIn }) => !builtIn);
  const launching = new Set(own.filter(({ body }) => runsKernels(body)).map(({ name }) => name));
  const working = own.filter(({ name }) =>
    [...reachedFrom([name], byName)].some((each) => launching.has(each)),
  );
  return new Map(working.map(({ name, span }) => [name, spanText(span)]));
}
