/** In a kernel: reductions into outer variables, and scatters to other elements and to outer arrays. */
import { highest, lowest } from "../../numeric/arithmetic.ts";
import { BYTES, isFloating, type ScalarType } from "../../numeric/scalar.ts";
import type * as typed from "../../sema/program.ts";
import { selection } from "../../sema/rules/nodes.ts";
import { binary, constant, convert, int, not, scalarTypeOf, set, unary } from "../build.ts";
import type { AtomicOperator, Expression, LocalArray, Plane, Reduction, Variable } from "../ir.ts";
import { storeWhole } from "./claims.ts";
import type { Code } from "./code.ts";
import { create, kernelOf, type Context } from "./context.ts";
import { refusingNaN } from "./debug.ts";
import { lowerExpression, lowerPlace } from "./expressions.ts";
import { convertPlane } from "./fields.ts";
import type { KernelBuilder } from "./kernel.ts";
import { extremeWith, keyOf, keyType, quickKeyOf, valueOfKey } from "./keys.ts";
import { leavesOf } from "./leaves.ts";
import { layerOf, newArray, readScalar, repeat, writeScalar, type Scalars, type Store } from "./places.ts";

type Operator = Exclude<typed.UpdateOperator, "-">;

export function lowerUpdate(context: Context, node: Extract<typed.Statement, { kind: "update" }>): void {
  const place = lowerPlace(context, node.target, "write");
  const value = lowerExpression(context, node.value);
  const operator = node.operator === "-" ? "+" : node.operator;
  const scatters = selection(node.target).indices.length > 0;
  const update = (): void =>
    leavesOf(place.type).forEach((leaf, which) =>
      repeat(context.code, leaf.count, node.span, (n) => {
        const store = place.stores[which];
        const given = refusingNaN(context, store, place.span, readScalar(context, value[which], n));
        const term = node.operator === "-" ? unary("negate", given) : given;
        const target = store.kind === "scalars" && store.scalars[0];
        if (operator !== "=" && !scatters && target && target.kind === "variable") {
          reduce(context, target, operator, term);
        } else scatter(context, store, layerOf(place, leaf, n), operator, term);
      }),
    );
  if (operator === "=") storeWhole(context, place, update);
  else if (!kernelOf(context).isTrial) update();
}

/** Converts a term of `min` or `max` without changing its order. */
function saturate(type: ScalarType, value: Expression): Expression {
  const from = scalarTypeOf(value);
  if (isFloating(type) || BYTES[from] <= BYTES[type]) return convert(type, value);
  const limit = (bound: typeof lowest): Expression => convert(from, constant(type, bound(type)));
  return convert(type, binary("max", binary("min", value, limit(highest)), limit(lowest)));
}

/** How a kernel's reduction stands for an update of a variable. */
interface Reducing {
  readonly operator: Reduction["operator"];
  term(value: Expression, code: Code): Expression;
  conclude(result: Expression, code: Code): Expression;
}

function reducing(target: Variable, operator: Operator): Reducing {
  const type = scalarTypeOf(target);
  if (operator === "min" || operator === "max") {
    return {
      operator: "max",
      term: (value, code) => quickKeyOf(code, operator, saturate(type, value)),
      conclude: (result, code) => extremeWith(code, operator, target, result),
    };
  }
  if (isFloating(type)) {
    return {
      operator: "sum",
      term: (value) => convert("double", value),
      conclude: (result) => convert(type, binary("+", convert("double", target), result)),
    };
  }
  // `&` gathers the bits that some cell clears.
  const flip = (value: Expression): Expression => (operator === "&" ? not(value) : value);
  return {
    operator: operator === "+" ? "add" : "or",
    term: (value) => convert("long", flip(convert(type, value))),
    conclude: (result) => binary(operator, target, flip(convert(type, result))),
  };
}

function reduce(context: Context, target: Variable, operator: Operator, value: Expression): void {
  const kernel = kernelOf(context);
  const how = reducing(target, operator);
  const term = how.term(value, context.code);
  if (!kernel.terms.has(target)) {
    const reduction = kernel.reduction(how.operator, term.type, target.name);
    kernel.terms.set(target, reduction);
    kernel.after.push(({ code }) => code.add(set(target, how.conclude(kernel.resultOf(reduction), code))));
  }
  kernel.contribute(kernel.terms.get(target)!, term);
}

/** How an atomic operation on a plane of some type stands for an update of a plane of another. */
interface Scattering {
  readonly type: ScalarType;
  readonly atomic?: AtomicOperator;
  encode(value: Expression, code: Code): Expression;
  decode(value: Expression, code: Code): Expression;
}

function scattering(target: ScalarType, operator: Operator | "="): Scattering {
  const decode = (value: Expression): Expression => convert(target, value);
  if (operator === "=") return { type: target, encode: decode, decode };
  const type = isFloating(target) ? "double" : BYTES[target] < 4 ? "int" : target;
  if (operator !== "min" && operator !== "max") {
    return { type, atomic: operator, encode: (value) => convert(type, value), decode };
  }
  if (!isFloating(target)) {
    return { type, atomic: operator, encode: (value) => convert(type, saturate(target, value)), decode };
  }
  return {
    type: keyType(target),
    atomic: "max",
    encode: (value, code) => keyOf(code, operator, convert(target, value)),
    decode: (key, code) => valueOfKey(code, operator, target, key),
  };
}

function scatter(
  context: Context,
  store: Store,
  at: Expression,
  operator: Operator | "=",
  term: Expression,
): void {
  const { code } = context;
  const kernel = kernelOf(context);
  if (store.kind === "own" || store.kind === "computed")
    throw new Error("an own element is not scattered to");
  const how = scattering(scalarTypeOf(store.kind === "element" ? store.plane : sample(store)), operator);
  const key = store.kind === "element" ? store.plane : store;
  if (!kernel.accumulators.has(key)) kernel.accumulators.set(key, accumulator(context, key, how));
  const plane = kernel.accumulators.get(key)!;
  const where =
    store.kind === "element" ? { layer: at, indices: store.indices } : { layer: int(0), indices: [at] };
  const value = how.encode(term, code);
  code.add({ kind: "store", to: { kind: "element", plane, ...where }, value, atomic: how.atomic });
}

function sample(store: Scalars | LocalArray): Expression | LocalArray {
  return store.kind === "array" ? store : store.scalars[0];
}

/** The plane that the kernel updates. The host fills it from the target before, and empties it into it after. */
function accumulator(context: Context, target: Plane | LocalArray | Scalars, how: Scattering): Plane {
  const kernel = kernelOf(context);
  const { span } = kernel;
  const conclusions: ((host: Context) => void)[] = [];
  kernel.after.push((host) => conclusions.toReversed().forEach((conclude) => conclude(host)));
  let storage = target;
  if (storage.kind === "scalars") storage = spill(context, storage, conclusions);
  if (storage.kind === "array") {
    const [array, plane] = [storage, kernel.planeOf(storage)];
    conclusions.push(({ code }) => code.add({ kind: "planeToArray", array, plane, span }));
    storage = plane;
  }
  if (storage.type === how.type) return storage;
  const [narrow, wide] = [storage, { ...storage, name: `${storage.name}.wide`, type: how.type }];
  kernel.before.push((host) => convertPlane(host, create(host, wide, span), narrow, span, how.encode));
  conclusions.push((host) => convertPlane(host, narrow, wide, span, how.decode));
  return wide;
}

/** A host array with the values of variables. */
function spill(context: Context, variables: Scalars, conclusions: KernelBuilder["after"]): LocalArray {
  const kernel = kernelOf(context);
  const { length } = variables.scalars;
  const array = newArray({ ...context, kernel: undefined }, "entries", variables.scalars[0].type, length);
  const copy = (to: Store, from: Store) => (host: Context) =>
    repeat(host.code, length, kernel.span, (n) => writeScalar(host, to, n, readScalar(host, from, n)));
  kernel.before.push(copy(array, variables));
  conclusions.push(copy(variables, array));
  return array;
}
