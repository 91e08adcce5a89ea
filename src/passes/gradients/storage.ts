/** What holds values, and which of it a statement reads and writes. */
import { variablesReadBy } from "../../ir/analysis/variables.ts";
import { set } from "../../ir/build.ts";
import type { Expression, LocalArray, Plane, Procedure, Statement, Variable } from "../../ir/ir.ts";
import { planesUsedBy, planesWrittenBy } from "../../ir/plane-uses.ts";
import { addressOf, forEachStatement, variablesSetBy } from "../../ir/walk.ts";
import type { Span } from "../../diagnostics/span.ts";
import { Code } from "../../ir/code.ts";

export type Storage = Variable | Plane | LocalArray;

export function isReference(item: Expression | Plane | LocalArray): item is Plane | LocalArray {
  return item.kind === "plane" || item.kind === "array";
}

function arraysOf(statement: Statement): readonly LocalArray[] {
  if (statement.kind === "call") return statement.arguments.filter((each) => each.kind === "array");
  const address = addressOf(statement);
  return address?.kind === "entry" ? [address.array] : "array" in statement ? [statement.array] : [];
}

/** Slices ask often, and a statement never changes. */
const knownUses = new WeakMap<Statement, readonly Storage[]>();

/** By the statement itself, or by its kernel. What it overwrites counts too, unless that is a variable. */
export function usedBy(statement: Statement): readonly Storage[] {
  if (!knownUses.has(statement))
    knownUses.set(statement, [
      ...variablesReadBy(statement),
      ...planesUsedBy(statement),
      ...arraysOf(statement),
    ]);
  return knownUses.get(statement)!;
}

export function usedIn(body: readonly Statement[]): Set<Storage> {
  const used = new Set<Storage>();
  forEachStatement(body, (statement) => usedBy(statement).forEach((each) => used.add(each)));
  return used;
}

export function createdIn(body: readonly Statement[]): Set<Storage> {
  const created = new Set<Storage>();
  forEachStatement(body, (statement) => statement.kind === "create" && created.add(statement.plane));
  return created;
}

/** Knows which of its planes and arrays each procedure may change. */
export class Writes {
  private readonly places = new Map<string, Set<number>>();

  constructor(procedures: readonly Procedure[]) {
    for (const { name } of procedures) this.places.set(name, new Set());
    for (let grew = true; grew;) {
      grew = false;
      for (const { name, parameters, body } of procedures) {
        const written = this.in(body);
        const places = [...parameters.keys()].filter((n) => written.has(parameters[n]));
        grew ||= places.length > this.places.get(name)!.size;
        this.declare(name, places);
      }
    }
  }

  declare(procedure: string, places: Iterable<number>): void {
    this.places.set(procedure, new Set(places));
  }

  placesOf(procedure: string): ReadonlySet<number> {
    return this.places.get(procedure)!;
  }

  /** By the statement itself, or by its kernel. */
  by(statement: Statement): readonly Storage[] {
    const variables = variablesSetBy(statement);
    switch (statement.kind) {
      case "call": {
        const places = this.placesOf(statement.callee);
        return [...variables, ...statement.arguments.filter((_, n) => places.has(n)).filter(isReference)];
      }
      case "store":
        return [statement.to.kind === "entry" ? statement.to.array : statement.to.plane];
      case "planeToArray":
        return [statement.array];
      case "create":
        return [statement.plane];
      default:
        return [...variables, ...planesWrittenBy(statement)];
    }
  }

  in(body: readonly Statement[]): Set<Storage> {
    const written = new Set<Storage>();
    forEachStatement(body, (statement) => this.by(statement).forEach((each) => written.add(each)));
    return written;
  }
}

/** Arrays that hold nothing of the program's own: derivatives, and copies that are filled before they are read. */
const scratchArrays = new WeakSet<Storage>();

export function scratchArray({ name, type, length }: Omit<LocalArray, "kind">): LocalArray {
  const array: LocalArray = { kind: "array", name, type, length };
  scratchArrays.add(array);
  return array;
}

export function isScratchArray(storage: Storage): boolean {
  return scratchArrays.has(storage);
}

/** Always a loop, since the indices of an unrolled one would make no array vanish. */
export function forEachEntry(
  length: number,
  span: Span,
  emit: (code: Code, index: Variable) => void,
): Statement[] {
  const code = new Code();
  code.repeatInLoop(length, span, (index) => emit(code, index));
  return [...code.body];
}

export function entry(
  array: LocalArray,
  index: Expression,
): { kind: "entry"; array: LocalArray; index: Expression } {
  return { kind: "entry", array, index };
}

export function another(storage: Storage): Storage {
  return storage.kind === "array" ? scratchArray(storage) : { ...storage };
}

/** Makes `to`, which `another` gave, with the values of `from` if that is given. */
export function initialise(to: Storage, from: Storage | undefined, span: Span): Statement[] {
  if (to.kind === "plane") {
    const create: Statement = { kind: "create", plane: to, span };
    return from?.kind === "plane" ? [create, { kind: "share", to, from }] : [create];
  }
  if (to.kind === "variable") return from?.kind === "variable" ? [set(to, from)] : [];
  if (from?.kind !== "array") return [];
  return forEachEntry(to.length, span, (code, n) =>
    code.add({ kind: "store", to: entry(to, n), value: code.load(from.name, entry(from, n)) }),
  );
}
