import { expect, test } from "vitest";
import { int, ownElement, position, set, TRUE, variable } from "../../src/ir/build.ts";
import type { Kernel, Plane, Statement } from "../../src/ir/ir.ts";
import { verifyModule } from "../../src/ir/verify.ts";

const span = { file: { path: "test.scout", text: "" }, start: 0, end: 0 };
const grid = { name: "G", size: [int(4)] };
const plane: Plane = { kind: "plane", name: "u", type: "int", layers: 1, grid, stagger: [false] };
const [a, b, status] = ["a", "b", "status"].map((name) => variable(name, "int"));
const label = { name: "end" };
const leave: Statement = { kind: "break", label };

function problemsOf(...statements: Statement[]): string[] {
  const body = [...statements, set(status, int(0))];
  const procedures = [{ name: "main", span, parameters: [], results: [status], body }];
  return verifyModule({ procedures, library: [], main: { procedure: "main", options: [], comment: "" } });
}

function when(then: Statement[], otherwise: Statement[] = []): Statement {
  return { kind: "if", condition: TRUE, then, otherwise };
}

function launch(body: Statement[], outputs: Kernel["outputs"] = []): Statement {
  const kernel = { span, grid, stagger: [false], body, outputs, reductions: [] };
  return { kind: "launch", kernel, part: [undefined], results: [] };
}

test("sound IR has no problems", () => {
  expect(
    problemsOf(
      { kind: "create", plane, span },
      when([set(a, int(1))], [set(a, int(2))]),
      launch([set(b, a)], [{ plane, layer: 0, value: b }]),
      { kind: "release", plane },
    ),
  ).toEqual([]);
});

test.each<[string, Statement[]]>([
  ["%a may be read before it is set", [when([set(a, int(1))]), set(b, a)]],
  [
    "%a may be read before it is set",
    [{ kind: "loop", label, span, body: [when([leave]), set(a, int(1))] }, set(b, a)],
  ],
  ["a malformed set", [set(a, TRUE)]],
  ["a malformed or misplaced int position() in a set", [set(a, position(0))]],
  ["a break is outside its label, end", [{ kind: "block", label, body: [launch([leave])] }]],
  ["exit stands in a kernel", [launch([{ kind: "exit", code: int(1) }])]],
  ["a kernel sets the host's %a", [set(a, int(1)), launch([set(a, int(2))])]],
  ["@u is used where it does not exist", [launch([set(a, ownElement(plane, 0))])]],
  ["@u is not created and released alike on all paths to the end", [{ kind: "create", plane, span }]],
])("reports: %s", (problem, body) => {
  expect(problemsOf(...body)).toEqual([`in main: ${problem}`]);
});
