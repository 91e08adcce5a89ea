/** Who calls whom. A function holds whole-field work if any that it calls does. */
import type { Instance } from "./context.ts";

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
