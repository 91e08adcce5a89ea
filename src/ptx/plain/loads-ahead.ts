/**
 * A cell's loop over consecutive elements, such as the particles of a bin, would check an index, work out addresses and
 * wait for memory in every turn. So a copy of it goes first, which does all that once for several turns:
 *
 *     loop {                              loop {
 *       if %e >= %end { break }             if %e >= %end { break out of both }
 *       check %e >= 0 & %e < %n             if not(%e >= 0 & %e + 3 < %n) { break }
 *       %m = load @mass[%e]        ⇒        %m0, …, %m3 = load @mass[%e], …, @mass[%e + 3]
 *       …                                   the turn with %m0, the test, the turn with %m1, and so on
 *       %e = %e + 1                       }
 *     }                                   the loop as it was, for the last elements and for a check that fails
 */
import {
  allOf,
  binary,
  compare,
  conjunctsOf,
  int,
  isConstant,
  select,
  set,
  variable,
} from "../../ir/build.ts";
import type { Address, Expression, If, Kernel, Label, Statement, Variable } from "../../ir/ir.ts";
import type { Gather } from "../../ir/plane-uses.ts";
import { workPerCell } from "../../ir/sweep/work.ts";
import {
  countSets,
  expressionsOf,
  forEachStatement,
  mentions,
  rewriteStatements,
  someStatement,
  someVariable,
  variablesSetBy,
} from "../../ir/walk.ts";
import type { Body, PlaneAddress } from "../../llvm/body.ts";
import { PlainCell } from "../../llvm/plain-cell.ts";
import type { Value } from "../../llvm/unit.ts";

type Loop = Extract<Statement, { kind: "loop" }>;

const TURNS = 4;
/** Of a turn. More would gain little, and take registers and time to compile. */
const MOST = { work: 120, loads: 8 };

/** A loop that only computes, and adds 1 to its counter until that reaches `end`. */
interface Counted {
  /** What comes before the test, and gives the same in every turn. */
  readonly start: readonly Statement[];
  readonly test: If;
  readonly turn: readonly Statement[];
  readonly counter: Variable;
  readonly end: Expression;
  readonly isFixed: (value: Expression) => boolean;
}

export class CellWithLoops extends PlainCell {
  /** How many elements further along x these addresses point than their indices say. The distance then costs nothing. */
  private readonly ahead = new Map<Address, number>();

  override statements(): readonly Statement[] {
    const { kernel } = this.frame.layout;
    return rewriteStatements(kernel.body, (statement) => {
      const counted = statement.kind === "loop" && countedOf(statement, kernel);
      return (counted && this.withLoadsAhead(statement, counted)) || statement;
    });
  }

  /** LLVM would move each load down to the turn that uses it. */
  override load(from: PlaneAddress, body: Body): Value {
    const value = super.load(from, body);
    if (this.ahead.has(from)) this.unit.call("gpu.keepLoads");
    return value;
  }

  protected override address(address: PlaneAddress, writing: boolean, body: Body): Value {
    const pointer = super.address(address, writing, body);
    return this.frame.memory.advance(address.plane.type, pointer, this.ahead.get(address) ?? 0);
  }

  private withLoadsAhead(loop: Loop, counted: Counted): readonly Statement[] | undefined {
    const { start, test, turn, counter, end } = counted;
    const { checks, loads } = leadOf(counted);
    if (loads.length === 0 || loads.length > MOST.loads) return undefined;
    const [whole, quick]: Label[] = [{ name: "turns" }, { name: "ahead" }];
    const leave = (condition: Expression, label: Label): Statement => ({
      ...test,
      condition,
      then: [{ kind: "break", label }],
    });
    const [limit, left] = [variable("limit", "int"), variable("left", "int")];
    const early = Array.from({ length: TURNS }, (_, n) =>
      loads.map((load) => {
        const from = { ...load.from };
        this.ahead.set(from, n);
        return { ...load, from, target: variable(load.target.name, load.target.type) };
      }),
    );
    const turns = early.flatMap((loaded, n) => [
      ...(n > 0 ? [leave(compare("<=", left, int(n)), whole)] : []),
      ...turn.flatMap((statement) => {
        const at = loads.findIndex((load) => load === statement);
        return at >= 0
          ? set(loads[at].target, loaded[at].target)
          : checks.includes(statement)
            ? []
            : statement;
      }),
    ]);
    const body = [
      leave(test.condition, whole),
      leave(compare(">=", counter, limit), quick),
      set(left, binary("-", end, counter)),
      ...early.flat(),
      ...turns,
    ];
    return [
      ...start,
      set(limit, limitOf(counted, checks, loads)),
      {
        kind: "block",
        label: whole,
        body: [
          { ...loop, label: quick, body },
          { ...loop, body: [test, ...turn] },
        ],
      },
    ];
  }
}

/** A kernel's loads of elements see the planes as they were, so only their indices matter. */
function onlyComputes(statement: Statement): boolean {
  return statement.kind === "set" || (statement.kind === "load" && statement.from.kind === "element");
}

function countedOf({ label, body }: Loop, kernel: Kernel): Counted | undefined {
  const changing = countSets(body);
  const isFixed = (value: Expression): boolean => !someVariable(value, (name) => changing.has(name));
  const at = body.findIndex((statement) => !onlyComputes(statement) && statement.kind !== "check");
  if (at < 0) return undefined;
  const [start, test, turn] = [body.slice(0, at), body[at], body.slice(at + 1)];
  for (const statement of start) {
    const targets = variablesSetBy(statement);
    if (!expressionsOf(statement).every(isFixed) || targets.some((target) => changing.get(target) !== 1))
      return undefined;
    for (const target of targets) changing.delete(target);
  }

  if (test.kind !== "if" || test.otherwise.length > 0 || test.condition.kind !== "compare") return undefined;
  const [exit] = test.then;
  const { operator, left: counter, right: end } = test.condition;
  if (exit?.kind !== "break" || exit.label !== label || operator !== ">=" || !isFixed(end)) return undefined;
  if (counter.kind !== "variable" || counter.type !== "int" || changing.get(counter) !== 1) return undefined;
  const isShort = (): boolean =>
    workPerCell({ ...kernel, body: turn, outputs: [], reductions: [] }) <= MOST.work;
  if (!countsUp(turn.at(-1), counter) || !runsThrough(turn) || !isShort()) return undefined;
  return { start, test, turn, counter, end, isFixed };
}

function countsUp(statement: Statement | undefined, counter: Variable): boolean {
  if (statement?.kind !== "set" || statement.target !== counter) return false;
  const { value } = statement;
  return (
    value.kind === "binary" && value.operator === "+" && value.left === counter && isConstant(value.right, 1)
  );
}

/** It has no loop, no effect and no way out but a failure. */
function runsThrough(turn: readonly Statement[]): boolean {
  const inner = new Set<Label>();
  forEachStatement(turn, (statement) => statement.kind === "block" && inner.add(statement.label));
  return !someStatement(turn, (statement) =>
    statement.kind === "break"
      ? !inner.has(statement.label)
      : ["loop", "store", "print"].includes(statement.kind),
  );
}

/** The checks of the counter and the loads at it with which a turn starts. Any other check may be what makes a load safe. */
function leadOf({ turn, counter, isFixed }: Counted): {
  checks: readonly Statement[];
  loads: readonly Gather[];
} {
  const isBound = (claim: Expression): boolean =>
    claim.kind === "compare" &&
    claim.left === counter &&
    ["<", ">="].includes(claim.operator) &&
    isFixed(claim.right);
  const isIndexCheck = (statement: Statement): boolean =>
    statement.kind === "check" &&
    !mentions(statement.condition, mayDivideByZero) &&
    conjunctsOf(statement.condition).every((claim) => isFixed(claim) || isBound(claim));
  const isAtCounter = (statement: Statement): statement is Gather =>
    statement.kind === "load" &&
    statement.from.kind === "element" &&
    statement.from.indices[0] === counter &&
    [statement.from.layer, ...statement.from.indices.slice(1)].every(isFixed);
  const other = turn.findIndex((statement) => !onlyComputes(statement) && !isIndexCheck(statement));
  const lead = turn.slice(0, other);
  return { checks: lead.filter(isIndexCheck), loads: lead.filter(isAtCounter) };
}

/** An earlier check would have guarded it. */
function mayDivideByZero(part: Expression): boolean {
  return part.kind === "binary" && ["/", "%"].includes(part.operator) && part.right.kind !== "constant";
}

/** Below this value of the counter, the checks hold for all `TURNS`, and the elements exist. */
function limitOf(
  { counter, end, isFixed }: Counted,
  checks: readonly Statement[],
  loads: readonly Gather[],
): Expression {
  const claims = checks.flatMap((check) => (check.kind === "check" ? conjunctsOf(check.condition) : []));
  const boundOf = (claim: Expression): readonly Expression[] =>
    claim.kind === "compare" && claim.operator === "<" && !isFixed(claim) ? [claim.right] : [];
  const bounds = claims.flatMap(boundOf);
  // Where a check was proved, the proof may count on the loop's own end.
  const mayPassEnd = loads.every(({ from }) => bounds.includes(from.plane.grid.size[0]));
  const least = [...bounds, ...(mayPassEnd ? [] : [end])].reduce((a, b) => binary("min", a, b));
  const limit = binary("-", binary("max", least, int(0)), int(TURNS - 1));
  const holds = allOf([
    compare(">=", counter, int(0)),
    ...claims.filter((claim) => boundOf(claim).length === 0),
  ]);
  return select(holds, limit, counter);
}
