// Hover, definition, references and rename.
import { describe, expect, test } from "vitest";
import { applied, inMain, open, placeOf } from "./editing.ts";

function hovered(marked: string): string {
  const { analysis, file, offset } = open(marked);
  const found = analysis.hover(file, offset);
  return found ? `${found.code} | ${found.documentation}` : "nothing";
}

function renamed(marked: string, name: string, others?: Record<string, string>): string {
  const { analysis, file, offset } = open(marked, others);
  const edits = analysis.rename(file, offset, name);
  return "problem" in edits
    ? edits.problem
    : analysis.files.map((each) => applied(each, edits)).join("\n--\n");
}

describe("hover", () => {
  test.each([
    [inMain("u[0, 0] = ‸N;"), "const N = 8 | Untyped integer"],
    ["const float A = 0.1, ‸B = A * 2;", "const float B = 0.2 |"],
    ["const ‸V = float2(1, 0.1);", "const float2 V = float2(1.0, 0.1) |"],
    ["const ‸ON = 1 < 2; // Whether.", "const bool ON = true | Whether."],
    ["const int ‸T[2] = {1, 2};", "const int T[2] = {1, 2} |"],
    ["void f(float x) { const y = x; x = y‸; }", "const float y |"],
    [
      inMain("forall cells in G u = ‸u + 1;"),
      "float@cell G u | Here it is the cell's own element, a `float`.",
    ],
    [inMain("u = ‸wind.x;"), "float3@cell G wind | Here it is the cell's own element, a `float3`."],
    [inMain("u = wind.‸y;"), "float y | A vector's second"],
    [inMain("u = q.‸rho;"), "double rho | A member of `State`."],
    [inMain("‸State t;"), "struct State {\n  double rho;\n  float2 m;\n} |"],
    [inMain("u = ‸twice(u);"), "float twice(float x, int times = 2) | Twice the value."],
    [inMain("forall cells (i, j) in G u = ‸j;"), "const int j | The index along y in `G`."],
    [inMain("forall cells in ‸G u = 1;"), "uniform grid G[N, N] |"],
    [
      inMain("u = ‸north(u, clamp);"),
      "north(f)\nnorth(f, rule) | What the field or expression `f` held at y + 1",
    ],
    [inMain("u = north(u, ‸clamp);"), "clamp | A border rule"],
    [inMain("u = ‸clamp(u, 0, 1);"), "clamp(x, low, high) |"],
    [inMain("float@‸xface G v;"), "@xface | The faces"],
    [inMain("int x; cfloat@cell G c; fft(c, ‸x);"), "x | The grid's first axis"],
    [inMain('renderall cells in G to "a.png" ‸color = 1;'), "float3 color |"],
    ["void f(const float@xface G[nx, ny] a) { float x = ‸a[nx, 0]; }", "const float@xface G a |"],
    [
      "void f(const float@xface G[nx, ny] a) { float x = a[‸nx, 0]; }",
      "const int nx | The size of `G` along x.",
    ],
    ["void f(out int low) { ‸low = 1; }", "out int low |"],
    ["float sin(float x) { return x; } float f() { return ‸sin(1); }", "float sin(float x) |"],
    ["void f() {\n  /* How warm. */\n  float t;\n  ‸t = 1;\n}", "float t | How warm."],
    [inMain("// ‸u"), "nothing"],
    [inMain("u = nope(1, 2, q.‸m"), "float2 m |"],
    [inMain("float half = ;\n  u = ‸half", ""), "float half |"],
    [inMain("Nope t; ‸t = 1;"), "Nope t |"],
    [inMain("forall cells in G forall cells (a, b) in G u = ‸a;"), "const int a |"],
  ])("%#", (text, expected) => expect(hovered(text).slice(0, expected.length)).toBe(expected));

  test("a whole field is not called an element", () => {
    expect(hovered(inMain("forall cells in G u = width(‸wind);"))).toBe("float3@cell G wind | ");
  });
});

describe("rename changes each `§`, and no other name", () => {
  test.each([
    ["shadowing", "void f(int §) { { int a = § + 1; a++; } §++; }"],
    ["an initial value with an error", "void f(int §) { { int a = nope(§); a++; } }"],
    ["a size", "void f(float@cell G[§, §] u, float@cell H[§ + 1] v) { u = §; }"],
    ["a constant as a size", "const § = 2; void f(float@cell G[§] u) { u = §; }"],
    ["the same, in a faulty parameter", "const § = 2; void f(flot@cell G[§] u) { int k = §; }"],
    ["a grid", "void f(float@cell §[n] u, float@cell §:§ v) { forall cells in §:§ u = width(§); }"],
    ["an index", "void f(float@cell G[n] u, int a) { forall cells (§) in G[a:] u[§] = §; a++; }"],
    ["a reduction", "void f(float@cell G[n] u) { float §; forall cells in G § = max(§, u); }"],
    [
      "a member",
      "struct P { float §; }; struct Q { P a; }; void f(Q@cell G[n] q) { Q s; forall cells in G s.a.§ = s.a.§ + east(q.a, clamp).§; }",
    ],
    ["a struct", "struct § { int a; }; typedef § B[2]; § f(§ a) { return §(a.a); }"],
    [
      "a function beside a variable",
      "float §(float x) { return x; } void f() { float a = §(1), d; a = grad(§(a), a, d); }",
    ],
    ["an extern function's parameter", "extern double j0(double §); export double f() { return j0(1); }"],
    [
      "a field that is loaded alone",
      'void f(float@cell G[n] §, string p) { load(§, p); load(§, "x.nc:t"); }',
    ],
    ["the path of a load", "void f(float@cell G[n] u, float@cell G v, string §) { load(u, v, §); }"],
    [
      "an element function of two ranks",
      "float e(const float@cell §) { return § + east(§, 0); } void f(float@cell G[n] a, float@cell H[n, n] b) { a = e(a); b = e(b); }",
    ],
    ["one that is never called", "float e(float §) { float b = position().x; return § + b; }"],
    ["a branch that never runs", "void f(int §) { if (false) §++; int b = true ? 1 : §; }"],
    ["a function whose name is taken", "const § = 1; int f() { return §; } int f() { return §; }"],
    [
      "half-typed text",
      "void f(int §) {\n  int b = max(§, \n  if (§ > ) {\n    §++\n}\nvoid g(int a) { a++; }",
    ],
  ])("%s", (_, text) => {
    for (const { index } of text.matchAll(/§/g)) {
      const marked = `${text.slice(0, index)}‸${text.slice(index)}`.replaceAll("§", "a");
      expect(renamed(marked, "fresh")).toBe(text.replaceAll("§", "fresh"));
      // A name that is in use elsewhere has the result analysed.
      const other = "\nvoid other(int used) {}";
      expect(renamed(marked + other, "used")).toBe(text.replaceAll("§", "used") + other);
    }
  });

  test("a name that hides a built-in, but no axis", () => {
    const text =
      "void f(cfloat@cell G[n] c, int §) { fft(c, x); forall cells in G along x c.re = § + float2(1).x; }";
    expect(renamed(text.replace("§", "‸x").replace("§", "x"), "k")).toBe(text.replaceAll("§", "k"));
  });
});

describe("rename refuses", () => {
  test.each([
    [inMain("u = ‸sin(u);"), "a", "`sin` is built in"],
    [inMain("‸forall cells in G u = 1;"), "a", "`forall` is a keyword"],
    [inMain("u = ‸nope;"), "a", "`nope` has no declaration"],
    ["void ‸main() {}", "a", "where the program starts"],
    ["extern double ‸j0(double x);", "j1", "is the name of a function in C"],
    [inMain('load(‸u, wind, "in.npz");'), "v", "is the name that `load` seeks"],
    [inMain('load(‸u, "in.nc");'), "v", "is the name that `load` seeks"],
    [inMain('‸u = 1; printf("%g, u[0, 0]);'), "v", "an error hides the text at test.scout:12:17"],
    [inMain("s.‸rho = 1; u = ]] s.rho;"), "mass", "an error hides whose member"],
    ["void ‸f() {}", "main", "would start at"],
    [inMain("‸u = 1;"), "for", "`for` is a keyword"],
    [inMain("‸u = 1;"), "float", "`float` is a keyword"],
    [inMain("‸u = 1;"), "2u", "is not a name"],
    [inMain("‸u = 1;"), "", "is not a name"],
    [inMain("‸u = 1;"), "wind", "`wind` is declared twice"],
    [inMain("s.‸rho = nope().rho;"), "mass", "an error hides whose member is meant at test.scout:12:18"],
    [inMain("int ‸k; u = east(u, k);"), "mirror", "could be the border rule"],
    [inMain("s.‸rho = 1;"), "m", "`m` is declared twice"],
    [
      inMain("int ‸k = 1; u = N;"),
      "N",
      "`N` at test.scout:12:18 would then mean the variable declared at test.scout:12:7",
    ],
    [inMain("u = ‸twice(sin(u));"), "sin", "would then mean the function"],
    [inMain("int ‸k; u = east(u, mirror);"), "mirror", "would then mean the variable"],
    [inMain("forall cells in G { int ‸k; }"), "u", "hides a field"],
    ["const K = 1; void f(float@cell G[‸n] u) {}", "K", "would then mean the constant"],
    [inMain('float ‸k; renderall cells in G to "a.png" { float v = k; }'), "color", "the built-in variable"],
  ])("%#", (text, name, why) => expect(renamed(text, name)).toContain(why));
});

describe("across imports", () => {
  const others = {
    "lib.scout": "\nfloat half(float x) { return x / 2; }\nvoid main() { float y = half(1); }",
  };
  const text = 'import "lib.scout";\nvoid main() { float y = ‸half(3); }';

  test("definition and references", () => {
    const { analysis, file, offset } = open(text, others);
    expect(placeOf(analysis.definition(file, offset))).toBe("lib.scout:2");
    expect(placeOf(analysis.definition(file, 10))).toBe("lib.scout:1");
    expect(analysis.references(file, offset, false).map(placeOf)).toEqual(["test.scout:2", "lib.scout:3"]);
    expect(analysis.references(file, offset, true)).toHaveLength(3);
  });

  test("rename reaches the imported file's own main", () => {
    expect(renamed(text, "h", others)).toBe(`${text}\n--\n${others["lib.scout"]}`.replaceAll(/‸?half/g, "h"));
  });
});
