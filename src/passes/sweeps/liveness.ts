/** Which planes may still be read after each statement. */
import type { Label, Plane, Procedure, Statement } from "../../ir/ir.ts";
import { planesUsedBy } from "../../ir/plane-uses.ts";
import { effectsOf } from "../../ir/sweep/sweep.ts";

type Live = ReadonlySet<Plane>;

function union(a: Live, b: Iterable<Plane>): Live {
  return new Set([...a, ...b]);
}

function without(live: Live, planes: readonly Plane[]): Live {
  return planes.length === 0 ? live : new Set([...live].filter((plane) => !planes.includes(plane)));
}

export function livePlanesAfter(procedure: Procedure): ReadonlyMap<Statement, Live> {
  const after = new Map<Statement, Live>();
  const atExit = new Map<Label, Live>();

  const throughBody = (body: readonly Statement[], live: Live, record: boolean): Live =>
    body.reduceRight((next, statement) => {
      if (record) after.set(statement, after.has(statement) ? union(next, after.get(statement)!) : next);
      return through(statement, next, record);
    }, live);

  const through = (statement: Statement, live: Live, record: boolean): Live => {
    switch (statement.kind) {
      case "if":
        return union(
          throughBody(statement.then, live, record),
          throughBody(statement.otherwise, live, record),
        );
      case "block":
        atExit.set(statement.label, live);
        return throughBody(statement.body, live, record);
      case "loop": {
        atExit.set(statement.label, live);
        // Going round again can only add what one turn reads, which is in this already.
        const atTop = throughBody(statement.body, new Set(), false);
        return record ? throughBody(statement.body, atTop, true) : atTop;
      }
      case "break":
        return atExit.get(statement.label)!;
      case "upload":
        return live;
      case "create":
      case "release":
        return without(live, [statement.plane]);
      case "readFile":
        return without(live, statement.planes);
      case "launch":
      case "share":
      case "clear": {
        const { reads, replaces } = effectsOf(statement);
        return union(without(live, replaces), reads);
      }
      default: {
        const used = planesUsedBy(statement);
        return used.length === 0 ? live : union(live, used);
      }
    }
  };

  throughBody(
    procedure.body,
    new Set(procedure.parameters.filter((parameter) => parameter.kind === "plane")),
    true,
  );
  return after;
}
