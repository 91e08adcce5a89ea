// Completion, signature help and the outline, mostly in unfinished text.
import { describe, expect, test } from "vitest";
import type { OutlineItem } from "../../src/editor/answers.ts";
import { inMain, open } from "./editing.ts";

function offered(marked: string): string[] {
  const { analysis, file, offset } = open(marked);
  return analysis.completion(file, offset).map(({ label }) => label);
}

/** What can follow the cursor. */
const ENDINGS = ["", "\n}", "\n  State later;\n}\nvoid other() { int = ; }"];

test("a struct's members start with a type", () => {
  const labels = offered("struct A { int a; }; struct B { int b; ‸ };");
  expect(labels).toEqual(expect.arrayContaining(["A", "float"]));
  expect(labels).not.toContain("import");
});

describe("completion offers just", () => {
  test.each([
    ["s.‸", "rho m"],
    ["s.m.‸", "x y"],
    ["s.r‸", "rho m"],
    ["u.‸", ""],
    ["q.‸", "rho m"],
    ["u = 1 + q[1, ].‸", "rho m"],
    ["u = many[2].‸", "x y z"],
    ["u = north(wind, clamp).‸", "x y z"],
    ["u = north(wind.‸", "x y z"],
    ["u = position().‸", "x y z"],
    ["int k = argmax(u).‸", "x y z"],
    ["cdouble z; if (z.‸", "re im"],
    ["forall cells (i, j) in G { State t = q; u = twice(t.‸", "rho m"],
    ["float@‸", "cell xface yface zface xedge yedge zedge vertex"],
    ["float@cell ‸", "Cube G"],
    ["float@cell G ‸", ""],
    ["float ‸", ""],
    ["State na‸", ""],
    ["forall ‸", "cells xfaces yfaces zfaces xedges yedges zedges vertices"],
    ["forall cells (i, j) ‸", "in"],
    ["forall cells (i, ‸", ""],
    ["forall cells in ‸", "Cube G"],
    ["if (true) forall cells (i, j) in C‸", "Cube G"],
    ["forall cells in G along -‸", "x y z"],
    ["renderall cells in G[:, 1:] ‸", "to"],
    ["uniform ‸", "grid"],
    ["uniform grid H[2] ‸", "spacing origin"],
    ["fft(u, ‸", "x y z"],
    ["// u‸", ""],
    ["/* u‸ */", ""],
    ["/* u‸", ""],
    ['printf("u‸");', ""],
    ['printf("u‸', ""],
    ["u = 1.‸", ""],
  ])("%s", (statements, expected) => {
    for (const end of ENDINGS) expect(offered(inMain(statements, end)).join(" "), end).toBe(expected);
  });
});

describe("completion offers, and leaves out", () => {
  test.each([
    ["‸", "u s G N twice forall float3 State sin", "circular later x main"],
    ["/* a */‸", "u", ""],
    ["u = ‸", "u pi true north", "forall circular"],
    ["u = north(u, ‸", "circular mirror u", ""],
    ["u = north(‸", "u", "circular"],
    ["u = north(u, twice(1, ‸", "u", "circular"],
    ["u = u[1, 2, ‸", "circular", ""],
    ["forall cells (i, j) in G u = ‸", "i j", ""],
    ["forall cells (i, j) in G ‸", "i j along", ""],
    ["forall cells (i, j) in G[1:‸", "N", "i"],
    ["forall cells (i, j) in G u = 1;\n  ‸", "u", "i"],
    ["for (int t = 0; t < ‸", "t", ""],
    ["{ int gone; } int here = 1 int own = ‸", "here", "gone own"],
    ["float a = nope(; Nope b; if (a > ) { int c; ‸", "a b c", ""],
    ['renderall cells in G to "a.png" ‸', "color", ""],
  ])("%s", (statements, present, absent) => {
    for (const end of ENDINGS) {
      const labels = offered(inMain(statements, end));
      expect(labels, end).toEqual(expect.arrayContaining(present.split(" ")));
      expect(
        labels.filter((label) => absent.split(" ").includes(label)),
        end,
      ).toEqual([]);
    }
  });

  test("at the top level and among parameters", () => {
    expect(offered("const A = 1;\n‸")).toEqual(expect.arrayContaining(["struct", "import", "void"]));
    expect(offered("const A = 1;\n‸")).not.toContain("sin");
    expect(offered("const A = 1;\nconst B = ‸")).toEqual(expect.arrayContaining(["A", "sin"]));
    expect(offered("void f(float@cell G[n] u, ‸")).toEqual(expect.arrayContaining(["out", "float"]));
    expect(offered("void f(float@cell G[n] u, float@cell ‸")).toEqual(["G"]);
  });

  test("the nearest declaration, with its type", () => {
    const { analysis, file, offset } = open(inMain("{ int u; ‸ }"));
    expect(analysis.completion(file, offset).filter(({ label }) => label === "u")).toMatchObject([
      { kind: "variable", detail: "int u" },
    ]);
  });
});

describe("signature help", () => {
  test.each([
    ["u = twice(‸", "float twice(«float x», int times = 2)"],
    ["u = twice(u[1, 2], ‸", "float twice(float x, «int times = 2»)"],
    ["u = twice(1, 2, ‸", "float twice(float x, int times = 2)"],
    ["u = twice(max(1, 2), (3 + u[1, ‸", "float twice(float x, «int times = 2»)"],
    ["u = twice(north(u, ‸", "north(f, «rule»)"],
    ["u = twice(north(u‸), 1);", "north(«f»)"],
    ["box = shift(box, 1, 2, ‸", "shift(f, dx, dy, «dz», rule…)"],
    ['printf("a, b", 1, 2, ‸', "void printf(format, «values…»)"],
    ["s = State(1, ‸", "State(double rho, «float2 m»)"],
    ["s.m = float2(1, ‸", "float2(float x, «float y»)"],
    ["u = twice(1)‸", undefined],
    ["if (‸", undefined],
    ["uniform grid H[2] spacing (‸", undefined],
  ])("%s", (statements, expected) => {
    for (const end of ENDINGS) {
      const { analysis, file, offset } = open(inMain(statements, end));
      const help = analysis.signatureHelp(file, offset);
      const { label, parameters, activeParameter } = help?.signatures[help.activeSignature] ?? {};
      const range = parameters?.[activeParameter ?? -1];
      const shown =
        label && range
          ? `${label.slice(0, range[0])}«${label.slice(...range)}»${label.slice(range[1])}`
          : label;
      expect(shown, end).toBe(expected);
    }
  });
});

test("the outline survives a missing brace", () => {
  const { analysis, file } = open(
    inMain("if (true) { u = ", "\n}\nconst K = 1;\ntypedef float real;\nvoid f(real@cell H[n] v) {"),
  );
  const show = ({ kind, name, children }: OutlineItem): string =>
    `${kind} ${name}` + (children.length > 0 ? ` (${children.map(show).join(", ")})` : "");
  expect(analysis.outline(file).map(show)).toEqual([
    "struct State (member rho, member m)",
    "constant N",
    "function twice",
    "function main (grid G, grid Cube)",
    "constant K",
    "type real",
    "function f (grid H)",
  ]);
});

test("a syntax error brings no errors after it", () => {
  const { diagnostics } = open(inMain("u = north(u, ;\n  u = nope;")).analysis.result;
  expect(diagnostics).toHaveLength(1);
});
