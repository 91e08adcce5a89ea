/**
 * Checks a function's body: once for calls outside a `forall` and, where its meaning depends on the calling `forall`,
 * once for each kind of domain that calls it.
 */
import { hasErrors, type Note } from "../../diagnostics/diagnostic.ts";
import type { Span } from "../../diagnostics/span.ts";
import { newCells, warnOfDoubles } from "../cells.ts";
import { topLevelContext, type Cells, type Context, type FunctionEntry, type Instance } from "../context.ts";
import { report } from "../faults.ts";
import { canFinish } from "../statements/flow.ts";
import { block } from "../nodes.ts";
import type { Domain, FunctionDefinition, Grid } from "../program.ts";
import { checkSignature } from "./signatures.ts";
import { sitesOfRank } from "../sites.ts";
import { checkStatements } from "../statements/statements.ts";
import { reachableFrom } from "./callers.ts";
import { noteScope } from "../survey.ts";
import { aType } from "../types.ts";

/** Ends the check of a plain version that turns out to be an element function. */
class NeedsCells extends Error {}

/** The version for calls outside a `forall`; undefined for an element function. */
export function plainVersion(entry: FunctionEntry, caller?: Instance): Instance | undefined {
  if (entry.plain || entry.elementReason) return entry.plain;
  const gridless = entry.syntax.parameters.find(({ placement }) => placement && !placement.grid);
  if (gridless && !isEntryPoint(entry)) {
    entry.elementReason = elementNote(
      entry,
      gridless.span,
      `\`${gridless.declarator.name.text}\` names no grid`,
    );
    return undefined;
  }
  const context = startInstance(entry, undefined, new Set());
  entry.plain = context.instance;
  // Linked now, since a recursive call may ask whether the caller holds whole-field work before this is done.
  if (caller) context.instance.callers.add(caller);
  try {
    checkBody(context);
  } catch (error) {
    if (!(error instanceof NeedsCells)) throw error;
    entry.plain = undefined;
  }
  return entry.plain;
}

function isEntryPoint({ syntax }: FunctionEntry): boolean {
  return syntax.exported || syntax.external || syntax.name.text === "main";
}

function elementNote({ syntax }: FunctionEntry, span: Span, why: string): Note {
  return { span, message: `\`${syntax.name.text}\` is an element function, because ${why}` };
}

/** Called where code outside any cells needs one. Returns only if its function cannot be an element function. */
export function becomeElementFunction({ instance }: Context, span: Span, why: string): void {
  if (!instance || isEntryPoint(instance.entry) || instance.holdsWholeFieldWork) return;
  const isRecursive = [...instance.callers].some((caller) => caller.callees.has(instance));
  if (isRecursive) return;
  instance.entry.elementReason = elementNote(instance.entry, span, why);
  throw new NeedsCells();
}

export interface CallFromCells {
  readonly domain: Domain;
  /** The parameters, by position, whose arguments are fields of the domain's grid. */
  readonly onOwnGrid: ReadonlySet<number>;
  readonly origin: readonly Note[];
}

export function cellVersion(entry: FunctionEntry, { domain, onOwnGrid, origin }: CallFromCells): Instance {
  const key = `${domain.site.join()} ${[...onOwnGrid].join()}`;
  const known = entry.versions.get(key);
  if (known) return known;
  const standIn: Domain = { grid: { ...domain.grid }, site: domain.site };
  const cells = newCells(entry.plain ? "called function" : "element function", standIn, origin);
  const context = startInstance(entry, cells, onOwnGrid);
  entry.versions.set(key, context.instance);
  checkBody(context);
  warnOfDoubles(context, cells);
  return context.instance;
}

/** An element function that nothing calls is sound if some domain suits it. Otherwise it has the errors of the best. */
export function trialVersion(entry: FunctionEntry): Instance {
  const { span } = entry.syntax.name;
  const onOwnGrid = new Set(entry.syntax.parameters.keys());
  const trials: Instance[] = [];
  for (const rank of [2, 3, 1]) {
    const grid: Grid = { kind: "grid", name: "the caller's grid", rank, span };
    for (const site of sitesOfRank(rank).values()) {
      const trial = cellVersion(entry, { domain: { grid, site }, onOwnGrid, origin: [] });
      if (!reachableFrom([trial]).some(({ diagnostics }) => hasErrors(diagnostics))) return trial;
      trials.push(trial);
    }
  }
  const badness = ({ callable, diagnostics }: Instance): number => (callable ? diagnostics.length : Infinity);
  return trials.reduce((best, trial) => (badness(trial) < badness(best) ? trial : best));
}

type FunctionContext = Context & { readonly instance: Instance };

function startInstance(
  entry: FunctionEntry,
  cells: Cells | undefined,
  onOwnGrid: ReadonlySet<number>,
): FunctionContext {
  const { syntax, namespace } = entry;
  const context: Context = { ...topLevelContext(namespace), diagnostics: [], cells };
  noteScope(context, syntax.span);
  const { parameters, result, callable } = checkSignature(context, syntax);
  parameters.forEach((parameter, index) => {
    if (
      parameter.kind === "field" &&
      onOwnGrid.has(index) &&
      parameter.field.grid.rank === cells?.domain?.grid.rank
    )
      cells.grids.add(parameter.field.grid);
  });
  const definition: FunctionDefinition = {
    name: syntax.name.text,
    span: syntax.name.span,
    parameters,
    result,
    body: block([], syntax.body.span),
    isElementFunction: cells?.kind === "element function",
    exported: syntax.exported,
    external: syntax.external,
    library: !namespace.library,
    comment: syntax.comment,
  };
  const { diagnostics } = context;
  const links = { callers: new Set<Instance>(), callees: new Set<Instance>() };
  return {
    ...context,
    instance: { entry, definition, callable, diagnostics, ...links, holdsWholeFieldWork: false },
  };
}

function checkBody(context: FunctionContext): void {
  const { definition, entry } = context.instance;
  const { body, span } = entry.syntax.body;
  definition.body = block(checkStatements(context, body), span);
  if (definition.external || definition.result.kind === "void" || !canFinish(definition.body)) return;
  report(
    context,
    definition.span,
    `\`${definition.name}\` does not return ${aType(definition.result)} on every path`,
    {
      help: "add a `return` at its end",
      notes: [{ span: { ...span, start: span.end - 1 }, message: "its end can be reached here" }],
    },
  );
}
