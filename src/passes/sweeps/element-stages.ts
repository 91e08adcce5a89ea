/** Launches over one element. */
import type { Span } from "../../diagnostics/span.ts";
import { binary, fromBits, int, ownElement, set, toBits, variable } from "../../ir/build.ts";
import type { Address, Element, Kernel, Launch, Statement, Variable } from "../../ir/ir.ts";

export type FixedElement = Element & {
  readonly layer: { readonly kind: "constant" };
};

export function isFixedElement(address: Address): address is FixedElement {
  return address.kind === "element" && address.layer.kind === "constant";
}

export function layerOf({ layer }: FixedElement): number {
  return Number(layer.value);
}

export function launchAt(
  { plane, indices }: FixedElement,
  kernel: Pick<Kernel, "span" | "body" | "outputs" | "reductions">,
  results: readonly Variable[] = [],
): Launch {
  const part = indices.map((low) => ({ low, high: binary("+", low, int(1)), step: int(1) }));
  return { kind: "launch", kernel: { ...kernel, grid: plane.grid, stagger: plane.stagger }, part, results };
}

/** A host load as a reduction over that one element, and the statement that decodes its result. */
export function probeOf(
  target: Variable,
  from: FixedElement,
  span: Span,
): { launch: Launch; decode: Statement } {
  const [term, bits] = [variable("bits", "long"), variable("bits", "long")];
  const body = [set(term, toBits(ownElement(from.plane, layerOf(from))))];
  return {
    launch: launchAt(from, { span, body, outputs: [], reductions: [{ operator: "or", term }] }, [bits]),
    decode: set(target, fromBits(from.plane.type, bits)),
  };
}
