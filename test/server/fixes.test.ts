// Each quick fix makes the text that is listed here, and that text has no error or warning left.
import { describe, expect, test } from "vitest";
import type { Fix } from "../../src/diagnostics/diagnostic.ts";
import { safeFixes } from "../../src/editor/fixes.ts";
import { FILES, STATEMENTS } from "../parser/mistakes.ts";
import { inMain as inBareMain, parseText } from "../parser/support.ts";
import { checkText, inMain, rendered } from "../sema/checking.ts";

/** A mistake, and what each of its fixes makes of it. */
type Case = readonly [string, ...string[]];

const SYNTAX: readonly Case[] = [
  ["a = 1\n  b = 2;", "a = 1;\n  b = 2;"],
  ["a = max(a, b;", "a = max(a, b);"],
  ["a = max(a b);", "a = max(a, b);"],
  ["a = 1 b = 2;", "a = 1; b = 2;"],
  ["a = 1, b = 2;", "a = 1; b = 2;"],
  ["if (ok) a = 1, b = 2;", "if (ok) { a = 1; b = 2; }"],
  ["forall cells in G heat = 1, spare = 2;", "forall cells in G { heat = 1; spare = 2; }"],
  ["a, b = b, a;"],
  ["for (int k = 0, float m = 0; k < 2; k++) a = m;"],
  ["a = 1,5;", "a = 1.5;"],
  ["a = 1,500;", "a = 1500;", "a = 1.500;"],
  ["a = (a + b));", "a = (a + b);"],
  ["a = 2(a + b);", "a = 2 * (a + b);"],
  ["a = -b ** 2;", "a = -pow(b, 2);"],
  ["a = c * (a + b) ** -v.x / 2;", "a = c * pow(a + b, -v.x) / 2;"],
  ["a = sin(a)**list[1];", "a = pow(sin(a), list[1]);"],
  ["a = a ** b ** c;"],
  ["a = b /* metres */ ** 2;"],
  ["a = (b /* metres */ + c) ** 2;", "a = pow(b /* metres */ + c, 2);"],
  ["a = (b // metres\n) ** 2;"],
  ["a = 1e3f ** 2;", "a = pow(1e3f, 2);"],
  ["a = v.x² + 1;", "a = pow(v.x, 2) + 1;"],
  ["a = a − b;", "a = a - b;"],
  ["a =\u00a0b;", "a = b;"],
  ["a = b \\\n + c;", "a = b\n + c;"],
  ["a := 1;", "a = 1;"],
  ["if (a => b) a = 1;", "if (a >= b) a = 1;"],
  ["if (a <> b) a = 1;", "if (a != b) a = 1;"],
  ["if (a = b) a = 1;", "if (a == b) a = 1;"],
  ["if (ok and a > b) a = 1;", "if (ok && a > b) a = 1;"],
  ["if (not ok) a = 1;", "if (!ok) a = 1;"],
  ["if (not a == b) a = 1;", "if (!(a == b)) a = 1;"],
  ["if (a .gt. 0) a = 1;", "if (a > 0) a = 1;"],
  ["if (.not. ok) a = 1;", "if (!ok) a = 1;"],
  ["if a > 0 { a = 1; }", "if (a > 0) { a = 1; }"],
  ["if (ok) { } elif (n) { a = 1; }", "if (ok) { } else if (n) { a = 1; }"],
  ["if (ok) { }; else a = 1;", "if (ok) { } else a = 1;"],
  ["whlie (ok) { a = 1; }", "while (ok) { a = 1; }"],
  ["for i in range(n) { a = 1; }", "for (int i = 0; i < n; i++) { a = 1; }"],
  ["for i in range(1, n - 1) { a = 1; }", "for (int i = 1; i < n - 1; i++) { a = 1; }"],
  ["for i in range(0, n, 2) { a = 1; }"],
  ["call exit(1);", "exit(1);"],
  ["for cells in G heat = 1;", "forall cells in G heat = 1;"],
  ["foreach cells in G heat = 1;", "forall cells in G heat = 1;"],
  ["forall cell in G heat = 1;", "forall cells in G heat = 1;"],
  ["forall (i, j) in G heat = i;", "forall cells (i, j) in G heat = i;"],
  ["forall cells G heat = 1;", "forall cells in G heat = 1;"],
  ["forall cells i, j in G heat = i;", "forall cells (i, j) in G heat = i;"],
  ["forall cells (int i, int j) in G heat = i;", "forall cells (i, j) in G heat = i;"],
  ["forall cells in G:\n    heat = 1;", "forall cells in G\n    heat = 1;"],
  [
    "forall cells in G:\n    heat = 1;\n    spare = 2; // two\n  a = 1;",
    "forall cells in G {\n    heat = 1;\n    spare = 2; // two\n  }\n  a = 1;",
  ],
  ["grid K[n];", "uniform grid K[n];"],
  ["uniform K[n];", "uniform grid K[n];"],
  ["uniform grid K(n, n);", "uniform grid K[n, n];"],
  ["uniform grid K[n][n][n];", "uniform grid K[n, n, n];"],
  ["unsigned char k;", "byte k;"],
  ["static const float k = 1;", "const float k = 1;"],
  ["static int calls = 0;"],
  ["float const k = 1;", "const float k = 1;"],
  ["int k, float m;", "int k; float m;"],
  ["double complex z;", "cdouble z;"],
  ["std::complex<float> z;", "cfloat z;"],
  ["struct P p;", "P p;"],
  ["float k[] = {1, max(a, b), 3};", "float k[3] = {1, max(a, b), 3};"],
  ["float k[2] = [1, list[0]];", "float k[2] = {1, list[0]};"],
  ["float k[3] = {};", "float k[3];"],
  ["float k[3, 3];", "float k[3][3];"],
  ["float[3] k;", "float k[3];"],
  ["a = v->x;", "a = v.x;"],
  ["bump(&n);", "bump(n);"],
  ["a = np.sqrt(b);", "a = sqrt(b);"],
  ["a = heat.sum();", "a = sum(heat);"],
  ["cfloat z; a = z.imag();", "cfloat z; a = z.im;"],
  ["n = 010;", "n = 10;", "n = 8;"],
  ["n = 09;", "n = 9;"],
  ["n = 07;", "n = 7;"],
  ["n = 0b11;", "n = 3;"],
  ["n = 1_000;", "n = 1000;"],
  ["l = 10LL;", "l = 10l;"],
  ["d = 1.0d-3;", "d = 1.0e-3;"],
  ["d = 1.0_dp;", "d = 1.0;"],
  ["a = 2b;", "a = 2 * b;"],
  ["int i; cdouble z = 2i;", "int i; cdouble z = cdouble(0, 2);", "int i; cdouble z = 2 * i;"],
  ["printf(“hi”);", 'printf("hi");'],
  ["printf('\"hi\"');", 'printf("\\"hi\\"");'],
  ['printf("5\\%");', 'printf("5%%");'],
  ["a = 1; # set a", "a = 1; // set a"],
  ["a = 1;\n#pragma omp parallel for\n  b = 1;", "a = 1;\n  b = 1;"],
  ["if (ok) {\n    a = 1; // one\n  b = 2;", "if (ok) {\n    a = 1; // one\n  }\n  b = 2;"],
];

const MEANING: readonly Case[] = [
  ["haet = 1;", "heat = 1;"],
  ["a = M_PI;", "a = pi;"],
  ["ok = True;", "ok = true;"],
  ["flaot k;", "float k;"],
  ["size_t k;", "long k;"],
  ["float@cells G k;", "float@cell G k;"],
  ["float@cell Lime k;", "float@cell Line k;"],
  ["forall cells in heat heat = 1;", "forall cells in G heat = 1;"],
  ["swap(haet, spare);", "swap(heat, spare);"],
  ['save("a.npy", haet);', 'save("a.npy", heat);'],
  ["P p; a = p.mas;", "P p; a = p.mass;"],
  ["a = sqr(b);", "a = sqrt(b);"],
  ["a = sqrtf(b);", "a = sqrt(b);"],
  ["a = ln(b);", "a = log(b);"],
  ["a = 2 * expm1(b + c);", "a = 2 * (exp(b + c) - 1);"],
  ["a = where(a > 0, b, c);", "a = ((a > 0) ? b : c);"],
  ["a = where(a > 0, // why\n b, c);"],
  ["heat = east(spare // why\n);"],
  ["cfloat z; a = cimag(z * z);", "cfloat z; a = (z * z).im;"],
  ["cfloat z; a = z.real;", "cfloat z; a = z.re;"],
  ["cfloat z; a = z;", "cfloat z; a = z.re;", "cfloat z; a = z.im;", "cfloat z; a = abs(z);"],
  ["a = (heat(1, 2));", "a = (heat[1, 2]);"],
  ["a = b(c + 1);", "a = b * (c + 1);"],
  ["a = heat[1][2];", "a = heat[1, 2];"],
  ["float k[2][2]; a = k[0, 1];", "float k[2][2]; a = k[0][1];"],
  [
    "heat = east(spare);",
    ...["0", "circular", "clamp", "mirror", "symmetric"].map((rule) => `heat = east(spare, ${rule});`),
  ],
  [
    "heat = (shift(spare, 1, (1)));",
    ...["0", "circular", "clamp", "mirror", "symmetric"].map(
      (rule) => `heat = (shift(spare, 1, (1), ${rule}));`,
    ),
  ],
  ["heat = east(spare, periodic);", "heat = east(spare, circular);"],
  ['heat = east(spare, "wrap");', "heat = east(spare, circular);"],
  ["heat = flux;", "heat = west(flux);", "heat = east(flux);"],
  [
    "forall cells (i, j) in G heat = east(spare * i, 0);",
    "forall cells (i, j) in G heat = east(spare * position().x, 0);",
  ],
  ["n = a * 2;", "n = int(a * 2);"],
  ["n = (a * 2);", "n = int(a * 2);"],
  ["y = 300;", "y = byte(300);"],
  ["a = list[b];", "a = list[int(b)];"],
  ["ok = 1;", "ok = true;"],
  ["ok = n;", "ok = bool(n);"],
  ["name = a;", 'name = format("%g", a);'],
  ["if (a - b) n = 1;", "if (a - b != 0) n = 1;"],
  ["if (!a) n = 1;", "if (!(a != 0)) n = 1;"],
  ["a = 1 / n;", "a = 1.0 / n;", "a = float(1 / n);"],
  ["a = n / 2;", "a = float(n) / 2;", "a = float(n / 2);"],
  ["uniform grid K[n] spacing (1 / 2);", "uniform grid K[n] spacing (1.0 / 2);"],
  ["uniform grid K[n] origin (1) origin (2);", "uniform grid K[n] origin (1);"],
  ["heat = heat * d;", "heat = heat * float(d);"],
  ["l = 5000000000u;", "l = 5000000000;"],
  ["a = 2 * b % c;", "a = mod(2 * b, c);", "a = fmod(2 * b, c);"],
  ["a = b ^ 2;", "a = pow(b, 2);"],
  ["a = 2 * b ^ 2;"],
  ["ok = ~ok;", "ok = !ok;"],
  ["ok = 0 < a < 1;", "ok = 0 < a && a < 1;"],
  ["a == 1;", "a = 1;"],
  ['printf("%d %5d", n, a);', 'printf("%d %5g", n, a);'],
  ["const float k = 1; k = 2;", "float k = 1; k = 2;"],
  ["const k = 1; k = 2;"],
  ["forall cells in G; heat = 1;", "forall cells in G heat = 1;"],
  ["forall cells in Line[:-1] row = 1;", "forall cells in Line[:width(Line) - 1] row = 1;"],
  ["forall xfaces in G[:-1, :] flux = 1;", "forall xfaces in G[:width(G), :] flux = 1;"],
  ["forall xfaces in G[-2, :] flux = 1;", "forall xfaces in G[width(G) - 1, :] flux = 1;"],
  ["forall cells in G if (heat > 0) break;", "forall cells in G if (heat > 0) continue;"],
  ["forall cells in G if (heat > 0) return;", "forall cells in G if (heat > 0) continue;"],
  ["break;", "return;"],
  ["return 0;", "return;"],
];

const WHOLE_FILES: readonly Case[] = [
  ["main() {}", "void main() {}"],
  ["void main() {}\n}", "void main() {}\n"],
  ["void main() {\r\n  int k;\r\n", "void main() {\r\n  int k;\r\n}\r\n"],
  ["#include <math.h>\r\nconst N = 1;", "const N = 1;"],
  ["#include <math.h> // for sqrt\n", "// for sqrt\n"],
  ["#define N 64 / 2 // cells\n", "const N = 64 / 2; // cells\n"],
  ["float x = 1;", "const float x = 1;"],
  ["constexpr int N = 1;", "const int N = 1;"],
  ["export const N = 1;", "const N = 1;"],
  ["const float g() { return 1; }", "float g() { return 1; }"],
  ["float g(float x);\n", "", "extern float g(float x);\n"],
  ['extern "C" float g(float x);', "extern float g(float x);"],
  ["typedef struct { float x; } P;", "struct P { float x; };"],
  ["void g(float &x) { x = 1; }", "void g(out float x) { x = 1; }"],
  ["void g(float w[2]) { w[0] = 1; }", "void g(out float w[2]) { w[0] = 1; }"],
  ["void g(const float@cell G[m, n] u) { u = 1; }", "void g(float@cell G[m, n] u) { u = 1; }"],
  ["void g(float@cell G[n] u, float@cell G[n] v) {}", "void g(float@cell G[n] u, float@cell G v) {}"],
  [
    "void g(float@cell G[n] u) {}\nvoid h(const float@cell G[n] v) { g(v); }",
    "void g(const float@cell G[n] u) {}\nvoid h(const float@cell G[n] v) { g(v); }",
  ],
  [
    "float g(const float@cell u) { return west(u); }\nvoid h(float@cell G[n] a, float@cell G b) { a = g(b); }",
    ...["0", "circular", "clamp", "mirror", "symmetric"].map(
      (rule) =>
        `float g(const float@cell u) { return west(u, ${rule}); }\nvoid h(float@cell G[n] a, float@cell G b) { a = g(b); }`,
    ),
  ],
];

function applied(text: string, { edits }: Fix): string {
  return edits.reduceRight(
    (result, { span, text }) => result.slice(0, span.start) + text + result.slice(span.end),
    text,
  );
}

function checkCase([mistake, ...wanted]: Case, within: (text: string) => string): void {
  const { diagnostics } = checkText(within(mistake));
  expect(diagnostics).not.toEqual([]);
  const first = diagnostics.find(({ severity }) => severity === "error") ?? diagnostics[0];
  const results = safeFixes(first).map((fix) => applied(within(mistake), fix));
  expect(results).toEqual(wanted.map(within));
  for (const result of results) expect(rendered(checkText(result))).toBe("");
}

const TOP_LEVEL = "struct P { float mass; }; void bump(out int k) { k++; }";

describe("a fix removes its error", () => {
  test.each([...SYNTAX, ...MEANING].map((each) => [each[0], each] as const))("%j", (_, each) =>
    checkCase(each, (text) => inMain(text, TOP_LEVEL)),
  );
  test.each(WHOLE_FILES.map((each) => [each[0], each] as const))("%j", (_, each) =>
    checkCase(each, (text) => text),
  );
});

test.each([
  [inBareMain("a = 2b²;"), inBareMain("a = 2 * b²;")],
  [inBareMain("a = 2b ** 2;"), inBareMain("a = 2 * b ** 2;")],
  ['#include "lib.scout" // mine', 'import "lib.scout"; // mine'],
])("%j has one fix in all", (text, wanted) => {
  const fixes = parseText(text).diagnostics.flatMap(safeFixes);
  expect(fixes.map((fix) => applied(text, fix))).toEqual([wanted]);
});

test("every fix for the parser's list of mistakes takes its error away", () => {
  for (const text of [...STATEMENTS.map(inBareMain), ...FILES]) {
    const [{ fixes = [], message, span }] = parseText(text).diagnostics;
    for (const fix of fixes) {
      const left = parseText(applied(text, fix)).diagnostics;
      const same = left.filter((other) => other.message === message && other.span.start === span.start);
      expect(same, `${fix.title} in ${text}`).toEqual([]);
    }
  }
});
