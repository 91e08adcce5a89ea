/** What a loop's turn waits for, and what crosses the bus in it. */
import { listed } from "../../diagnostics/phrases.ts";
import type { Module, Plane, Statement } from "../../ir/ir.ts";
import { isExternal } from "../../ir/analysis/calls.ts";
import { planesUsedBy } from "../../ir/plane-uses.ts";
import { addressOf, bodiesOf, variablesSetBy } from "../../ir/walk.ts";
import { kernelsOf, runsKernels, type Member } from "./members.ts";
import { linesOf } from "./words.ts";

export function explainWaits(members: readonly Member[]): readonly string[] {
  const always = members.filter(({ conditional }) => !conditional).map(({ statement }) => statement);
  const runs = always
    .filter(
      (statement) => statement.kind === "launch" || (statement.kind === "step" && !statement.sweep.repeats),
    )
    .map((run) => ({ kernels: kernelsOf(run), results: variablesSetBy(run) }));
  const resultLines = (onDevice: boolean): string => {
    const kernels = runs
      .filter(({ results }) => results.some(({ future }) => (future ?? false) === onDevice))
      .flatMap(({ kernels }) => kernels.filter(({ reductions, scalar }) => reductions.length > 0 && !scalar));
    return kernels.length > 0 ? linesOf(kernels) : "";
  };
  const [kept, awaited] = [resultLines(true), resultLines(false)];
  const scalarKernels = runs.some(({ kernels }) => kernels[0].scalar);
  return [
    ...(kept ? [`results that stay on the device: ${kept}`] : []),
    ...(scalarKernels ? ["scalar code between its kernels runs on the device"] : []),
    ...(awaited ? [`results that the host waits for every turn: ${awaited}`] : []),
    ...(always.some(({ kind }) => kind === "await")
      ? ["the host waits every turn for a value from the device"]
      : []),
  ];
}

/** `declared` has the names of the program's own planes, and none that a pass made. */
export function explainCopies(
  members: readonly Member[],
  declared: ReadonlySet<string>,
  { procedures }: Module,
): readonly string[] {
  const nameOf = ({ name }: Plane): string => (declared.has(name) ? `\`${name}\`` : "working storage");
  const moved = (...kinds: readonly Statement["kind"][]): Plane[] =>
    members.flatMap(({ statement }) =>
      kinds.includes(statement.kind) && "plane" in statement ? statement.plane : [],
    );
  const carriers = new Set(members.flatMap(({ statement }) => carriersOfVariables(statement)));
  const reached = members.flatMap(({ statement, conditional }) => {
    const isLoop = statement.kind === "loop";
    const inner = isLoop && !runsKernels(statement.body) ? statementsIn(statement.body) : [statement];
    return inner
      .map(addressOf)
      .flatMap((address) =>
        address?.kind === "element" && !carriers.has(address.plane)
          ? { plane: address.plane, conditional }
          : [],
      );
  });
  // An upload finds nothing to copy unless the host has had the plane since the turn before.
  const read = members.flatMap(({ statement }) => (statement.kind === "readFile" ? statement.planes : []));
  const onHost = new Set([...moved("download"), ...read, ...reached.map(({ plane }) => plane)]);
  const arrays = members.flatMap(({ statement }) =>
    statement.kind === "arrayToPlane" || statement.kind === "planeToArray"
      ? `\`${statement.array.name}\``
      : [],
  );
  const externals = new Set(procedures.filter(isExternal).map(({ name }) => name));
  const lent = members.flatMap(({ statement }) =>
    statement.kind === "call" && externals.has(statement.callee) ? planesUsedBy(statement) : [],
  );
  const lines = [
    [moved("download").map(nameOf), "copied to the host"],
    [
      moved("upload")
        .filter((plane) => onHost.has(plane))
        .map(nameOf),
      "copied to the device, unless there already",
    ],
    [arrays, "host arrays copied for a kernel"],
    [lent.map(nameOf), "copied for an `extern` function, to the host unless that has a `_gpu` twin"],
    [
      reached.map(({ plane, conditional }) => nameOf(plane) + (conditional ? " (on some turns)" : "")),
      "single elements that the host reaches",
    ],
  ] as const;
  const found = lines
    .filter(([names]) => names.length > 0)
    .map(([names, what]) => `${what}: ${listed(names)}`);
  return found.length > 0 ? found : ["no field is copied between host and device"];
}

/** A variable passes to or from a file through planes of one cell, which never leave the host. */
function carriersOfVariables(statement: Statement): readonly Plane[] {
  if (statement.kind !== "readFile" && statement.kind !== "writeFile") return [];
  const grids = statement.fields
    .filter(({ stagger }) => stagger.length === 0)
    .map(({ gridName }) => gridName);
  return statement.planes.filter(({ grid }) => grids.includes(grid.name));
}

function statementsIn(body: readonly Statement[]): readonly Statement[] {
  return body.flatMap((statement) => [statement, ...bodiesOf(statement).flatMap(statementsIn)]);
}
