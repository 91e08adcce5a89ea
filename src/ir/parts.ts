import type { AxisRange } from "./ir.ts";

export function isStrided(range: AxisRange | undefined): boolean {
  return range !== undefined && !(range.step.kind === "constant" && range.step.value === 1);
}
