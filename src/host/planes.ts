/** Host code knows a plane by a handle from the runtime. This keeps the handles, and reads and writes elements. */
import { describeSpan, type Span } from "../diagnostics/span.ts";
import type { Element, Grid, Plane } from "../ir/ir.ts";
import type { Body } from "../llvm/body.ts";
import { describe } from "../llvm/descriptors.ts";
import { Memory } from "../llvm/memory.ts";
import type { Unit, Value } from "../llvm/unit.ts";
import { BYTES } from "../numeric/scalar.ts";
import { ScoutPlaneHead, ScoutPlaneType } from "../runtime/abi/program.ts";
import type { Of } from "../runtime/abi/types.ts";
import { loadWord, wordOf, WORDS, type Runtime } from "./runtime.ts";

const PLANE = ScoutPlaneHead.offsets;

export const AXES = [0, 1, 2] as const;

/** Three words: 1 on a missing axis. */
export function cellsOf(body: Body, grid: Grid): Value[] {
  return AXES.map((axis) => (axis < grid.size.length ? wordOf(body, grid.size[axis]) : body.unit.int64(1)));
}

export function planeTypeOf({ name, grid, type, layers }: Plane, span: Span): Of<typeof ScoutPlaneType> {
  return { where: describeSpan(span), name, rank: grid.size.length, elementBytes: BYTES[type], layers };
}

export class Planes {
  private readonly unit: Unit;
  private readonly memory: Memory;
  private readonly slots = new Map<Plane, Value>();

  constructor(private readonly runtime: Runtime) {
    this.unit = runtime.unit;
    this.memory = new Memory(this.unit, 0);
  }

  handle(plane: Plane): Value {
    return this.unit.builder.CreateLoad(this.unit.type(WORDS), this.slot(plane));
  }

  /** The handle as an `i64`. */
  word(plane: Plane): Value {
    return this.unit.builder.CreatePtrToInt(this.handle(plane), this.unit.i64);
  }

  bind(plane: Plane, handle: Value): void {
    this.unit.builder.CreateStore(handle, this.slot(plane));
  }

  create(plane: Plane, span: Span, body: Body): void {
    const cells = this.runtime.scratch(cellsOf(body, plane.grid));
    const type = describe(this.unit, "plane", ScoutPlaneType, planeTypeOf(plane, span));
    this.runtime.call("create", type, cells, this.slot(plane));
  }

  load(element: Element, body: Body): Value {
    const { unit, memory, runtime } = this;
    const { type } = element.plane;
    const result = unit.alloca(body.arithmetic.type(type));
    const keep = (pointer: Value): void => void unit.builder.CreateStore(memory.load(type, pointer), result);
    this.reach(element, PLANE.readable, body, keep, (handle, offset) => {
      const place = this.scratchElement(element);
      runtime.call("load", handle, offset, place);
      keep(place);
    });
    return unit.builder.CreateLoad(body.arithmetic.type(type), result);
  }

  store(element: Element, value: Value, body: Body): void {
    const put = (pointer: Value): void => this.memory.store(element.plane.type, pointer, value);
    this.reach(element, PLANE.writable, body, put, (handle, offset) => {
      const place = this.scratchElement(element);
      put(place);
      this.runtime.call("store", handle, offset, place);
    });
  }

  /** Directly if the plane's address at `word` allows it, and otherwise through the runtime. */
  private reach(
    element: Element,
    word: number,
    body: Body,
    directly: (pointer: Value) => void,
    otherwise: (handle: Value, offset: Value) => void,
  ): void {
    const { unit } = this;
    const handle = this.handle(element.plane);
    const offset = this.offset(element, handle, body);
    const address = loadWord(unit, handle, word);
    unit.when(
      unit.builder.CreateICmpNE(address, unit.int64(0)),
      () => directly(this.memory.pointer(element.plane.type, address, offset)),
      () => otherwise(handle, offset),
    );
  }

  private offset({ plane, indices, layer }: Element, handle: Value, body: Body): Value {
    const { builder } = this.unit;
    const [x, ...others] = indices;
    const terms = others.map((index, n) => ({ index, stride: [PLANE.pitch, PLANE.slice][n] }));
    if (plane.layers > 1) terms.push({ index: layer, stride: PLANE.layerStride });
    return terms.reduce(
      (sum, { index, stride }) =>
        builder.CreateAdd(sum, builder.CreateMul(wordOf(body, index), loadWord(this.unit, handle, stride))),
      wordOf(body, x),
    );
  }

  private scratchElement({ plane }: Element): Value {
    const address = this.unit.builder.CreatePtrToInt(this.runtime.scratch([], 1), this.unit.i64);
    return this.memory.pointer(plane.type, address);
  }

  private slot(plane: Plane): Value {
    if (!this.slots.has(plane)) this.slots.set(plane, this.unit.alloca(this.unit.type(WORDS), plane.name));
    return this.slots.get(plane)!;
  }
}
