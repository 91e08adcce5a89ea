/** The kernels with which an MPI rank loads and stores single elements, wherever its planes are. */
import type { Span } from "../../diagnostics/span.ts";
import { binary, compare, convert, long, position } from "../../ir/build.ts";
import { Code } from "../../ir/code.ts";
import { SCOUT_COURIER_ROW_BITS, type Couriers } from "../../ir/indexed.ts";
import type { Element, Kernel } from "../../ir/ir.ts";
import { BYTES } from "../../numeric/scalar.ts";
import { elementAt, providedPlane } from "./lists.ts";

export function couriersAt(span: Span): Couriers {
  const [places, bits] = [providedPlane("places", "long"), providedPlane("bits", "long")];
  const memories = (["byte", "unsigned", "long"] as const).map((type) => providedPlane("memory", type, 2));
  const courier = (move: (code: Code, element: Element, entry: Element) => void): Kernel => {
    const code = new Code();
    const place = code.load("place", elementAt(places, position(0)));
    const number = code.bind(binary(">>", place, long(2)), "number");
    const x = convert("int", binary("&", number, long(2 ** SCOUT_COURIER_ROW_BITS - 1)));
    const y = convert("int", binary(">>", number, long(SCOUT_COURIER_ROW_BITS)));
    for (const memory of memories)
      code.when(compare("==", binary("&", place, long(3)), long(Math.log2(BYTES[memory.type]))), () =>
        move(code, elementAt(memory, x, y), elementAt(bits, position(0))),
      );
    const { grid, stagger } = places;
    return { span, grid, stagger, body: code.body, outputs: [], reductions: [], companion: true };
  };
  const copy = (code: Code, to: Element, from: Element): void =>
    code.add({ kind: "store", to, value: convert(to.plane.type, code.load("bits", from)) });
  return {
    loader: courier((code, element, entry) => copy(code, entry, element)),
    storer: courier(copy),
    planes: [places, bits, ...memories],
  };
}
