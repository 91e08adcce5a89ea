/** Launches, with a copy of every plane to the device before each and back after it. */
import type { Span } from "../../diagnostics/span.ts";
import { anyOf, binary, compare, extent, int, isConstant } from "../build.ts";
import type { Expression, Launch, Plane } from "../ir.ts";
import { planeUsesOf } from "../plane-uses.ts";
import type { Claims } from "./claims.ts";
import { create, scoped, type Context, type Domain } from "./context.ts";
import { KernelBuilder } from "./kernel.ts";
import { compareIntegers } from "./messages.ts";

/** Whether a part has no cells. */
export function isEmpty(domain: Domain, part: Launch["part"] = []): Expression {
  return anyOf(
    domain.stagger.map((_, axis) => {
      const range = part[axis];
      return range
        ? compareIntegers(">=", range.low, range.high)
        : compare("<=", extent(domain, axis), int(0));
    }),
  );
}

/** It means nothing if the part is empty. */
function lastCell(domain: Domain, part: Launch["part"]): Expression[] {
  return part.map((range, axis) => {
    const top = binary("-", range?.high ?? extent(domain, axis), int(1));
    if (!range || isConstant(range.step, 1)) return top;
    return binary("-", top, binary("%", binary("-", top, range.low), range.step));
  });
}

/** Over the whole domain unless a part is given. */
interface Region {
  readonly domain: Domain;
  readonly span: Span;
  readonly part?: Launch["part"];
}

/**
 * Launches the kernel that `emit` makes. `emit` runs again if the first run shows that a plane's own elements cannot
 * be variables, and again if the kernel needs a trial.
 */
export function launch<Result>(
  host: Context,
  { domain, span, part = domain.stagger.map(() => undefined) }: Region,
  emit: (context: Context, kernel: KernelBuilder) => Result,
): Result {
  const claims: Claims = new Map();
  const build = (addressed: ReadonlySet<Plane>, isTrial = false): [KernelBuilder, Result] => {
    const kernel = new KernelBuilder(domain, span, addressed, claims, isTrial);
    return [kernel, emit(cellContext(host, kernel), kernel)];
  };
  const first = build(new Set());
  const addressed = first[0].needingAddresses();
  const [kernel, result] = addressed.size > 0 ? build(addressed) : first;
  scoped(host, () => {
    for (const shapes of claims.values()) for (const plane of shapes.values()) create(host, plane, span);
    if (claims.size > 0) runTrial(host, build(addressed, true)[0], part, addressed);
    run(host, kernel, part);
  });
  return result;
}

function cellContext({ unit, frame, decided }: Context, kernel: KernelBuilder): Context {
  const growth = { inlined: 0, unrolled: 0 };
  return {
    unit,
    frame,
    code: kernel.code,
    kernel,
    side: "kernel",
    live: [],
    growth,
    inLoop: false,
    decided,
    copies: 1,
  };
}

/** A trial does write the planes that it reaches by address, so they are put back. */
function runTrial(
  host: Context,
  kernel: KernelBuilder,
  part: Launch["part"],
  addressed: ReadonlySet<Plane>,
): void {
  scoped(host, () => {
    const saved = [...addressed].map((from) => ({ from, to: create(host, { ...from }, kernel.span) }));
    for (const pair of saved) host.code.add({ kind: "share", ...pair });
    run(host, kernel, part);
    for (const { from, to } of saved) host.code.add({ kind: "swap", first: from, second: to });
  });
}

function run(host: Context, kernel: KernelBuilder, part: Launch["part"]): void {
  const { code } = host;
  const { domain, span } = kernel;
  for (const prepare of kernel.before) prepare(host);
  for (const demand of kernel.demands) {
    const holds = demand.condition(lastCell(domain, part));
    code.check(binary("|", isEmpty(domain, part), holds), demand.span, demand.message, []);
  }
  const statement = kernel.finish(part);
  const planes = planeUsesOf(statement.kernel).map((use) => use.plane);
  for (const plane of planes) code.add({ kind: "upload", plane, span });
  code.add(statement);
  for (const plane of planes) code.add({ kind: "download", plane, span });
  for (const conclude of kernel.after) conclude(host);
}
