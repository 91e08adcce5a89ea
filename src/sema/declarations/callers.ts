/**
 * Tracks which functions call which while they are being checked. A whole-field statement must know whether a call
 * runs a `forall` of its own, however indirectly, since it then makes that call once and not in each cell.
 */
import { spanText } from "../../diagnostics/span.ts";
import type { FunctionEntry, Instance } from "../context.ts";

export function noteWholeFieldWork(instance: Instance | undefined): void {
  const pending = instance ? [instance] : [];
  for (const next of pending) {
    if (next.holdsWholeFieldWork) continue;
    next.holdsWholeFieldWork = true;
    for (const caller of next.callers) pending.push(caller);
  }
}

export function addCall(caller: Instance | undefined, callee: Instance): void {
  if (!caller) return;
  caller.callees.add(callee);
  callee.callers.add(caller);
  if (callee.holdsWholeFieldWork) noteWholeFieldWork(caller);
}

/** The instances and all that they call. */
export function reachableFrom(roots: readonly Instance[]): Instance[] {
  const reached = new Set(roots);
  for (const instance of reached) for (const callee of instance.callees) reached.add(callee);
  return [...reached];
}

const WORD = /[\p{L}\p{N}_]+/gu;

/**
 * Each function after those that its text mentions, cycles aside. A call checks its callee if that is not done yet,
 * so in this order a long chain of calls does not nest.
 */
export function mentionedFirst(functions: ReadonlyMap<string, FunctionEntry>): FunctionEntry[] {
  const order: FunctionEntry[] = [];
  const seen = new Set<FunctionEntry>();
  const path: { entry?: FunctionEntry; unvisited: string[] }[] = [{ unvisited: [...functions.keys()] }];
  for (let top = path.at(-1); top; top = path.at(-1)) {
    const name = top.unvisited.pop();
    const entry = name === undefined ? undefined : functions.get(name);
    if (name === undefined) {
      path.pop();
      if (top.entry) order.push(top.entry);
    } else if (entry && !seen.has(entry)) {
      seen.add(entry);
      path.push({ entry, unvisited: spanText(entry.syntax.body.span).match(WORD) ?? [] });
    }
  }
  return order;
}
