/** The documentation of the built-in types, constants, sites, border rules and keywords. */
import { SITE_OF_ELEMENTS } from "../../parser/ast.ts";
import { AXES } from "../../sema/types.ts";
import type { NameKind } from "../answers.ts";
import { type BuiltIn, type Catalogue, catalogue } from "./entry.ts";

/** For each name: its forms, where that is more than the name, and then what it means. */
type Rows = Readonly<Record<string, readonly [...forms: string[], documentation: string]>>;

function words(kind: NameKind, rows: Rows): Catalogue {
  return catalogue(
    Object.entries(rows).map(([name, row]) => ({
      name,
      kind,
      forms: row.length > 1 ? row.slice(0, -1) : [name],
      documentation: row[row.length - 1],
    })),
  );
}

function vectorRow(scalar: string, size: number): [string, Rows[string]] {
  const [name, components] = [`${scalar}${size}`, AXES.slice(0, size)];
  const parts = components.map((component) => `${scalar} ${component}`).join(", ");
  const documentation = `A vector of ${size} \`${scalar}\`s. Arithmetic and math functions work on each component, and a scalar stands for all of them.`;
  return [name, [`${name}(${parts})`, `${name}(value)`, documentation]];
}

export const TYPES = words("type", {
  bool: ["`false` or `true`."],
  byte: ["An integer from 0 to 255."],
  int: ["An integer from −2³¹ to 2³¹−1. Overflow wraps around."],
  unsigned: ["An integer from 0 to 2³²−1. Overflow wraps around."],
  long: ["An integer from −2⁶³ to 2⁶³−1. Overflow wraps around."],
  float: ["An IEEE 754 number of 32 bits."],
  double: ["An IEEE 754 number of 64 bits."],
  ...Object.fromEntries(
    ["int", "float", "double"].flatMap((scalar) => [2, 3, 4].map((size) => vectorRow(scalar, size))),
  ),
  cfloat: ["cfloat(float re, float im)", "cfloat(value)", "A complex number of two `float`s."],
  cdouble: ["cdouble(double re, double im)", "cdouble(value)", "A complex number of two `double`s."],
  string: [
    "Text. It is compared with `==` and `!=`, built with `format`, and kept out of `forall`s and fields.",
  ],
  void: ["The result of a function that gives no value."],
});

export const MEMBERS = words("member", {
  x: ["A vector's first component."],
  y: ["A vector's second component."],
  z: ["A vector's third component."],
  w: ["A vector's fourth component."],
  re: ["The real part."],
  im: ["The imaginary part."],
});

export const CONSTANTS = words("constant", {
  pi: [`const pi = ${Math.PI}`, "Untyped: it takes the floating type that it meets."],
  inf: ["const inf", "Infinity. Untyped: it takes the floating type that it meets."],
  nan: ["const nan", "Not a number. Untyped: it takes the floating type that it meets."],
});

export const COLOR: BuiltIn = {
  name: "color",
  kind: "variable",
  forms: ["float3 color"],
  documentation: "The red, green and blue of this cell's pixel, each from 0 to 1. It starts black.",
};

export const RULES = words("border rule", {
  circular: ["A border rule: the grid repeats, as in `3 4 | 1 2 3 4 | 1 2`."],
  clamp: ["A border rule: the last element goes on, as in `1 1 | 1 2 3 4 | 4 4`."],
  mirror: ["A border rule: a reflection in the last element, as in `3 2 | 1 2 3 4 | 3 2`."],
  symmetric: ["A border rule: a reflection that repeats the last element, as in `2 1 | 1 2 3 4 | 4 3`."],
});

function offsetAlong(axes: string): string {
  return `Along ${axes}, element \`i\` lies half a cell before cell \`i\`, and there is one element more than there are cells.`;
}

export const SITES = words("site", {
  cell: ["@cell", "One element at the centre of each cell."],
  xface: ["@xface", `The faces between cells along x. ${offsetAlong("x")}`],
  yface: ["@yface", `The faces between cells along y. ${offsetAlong("y")}`],
  zface: ["@zface", `The faces between cells along z. ${offsetAlong("z")}`],
  xedge: ["@xedge", `The edges that run along x. ${offsetAlong("y and z")}`],
  yedge: ["@yedge", `The edges that run along y. ${offsetAlong("x and z")}`],
  zedge: ["@zedge", `The edges that run along z. ${offsetAlong("x and y")}`],
  vertex: ["@vertex", `The corners of the cells. ${offsetAlong("every axis")}`],
});

/** What a `forall` runs over. */
export const ELEMENTS = words(
  "site",
  Object.fromEntries(
    [...SITE_OF_ELEMENTS].map(([name, site]) => [
      name,
      [`forall ${name} in G`, `Runs over the \`@${site}\` site. ${SITES.get(site)?.documentation}`],
    ]),
  ),
);

export const AXIS_NAMES = words("keyword", {
  x: ["The grid's first axis, which runs east."],
  y: ["The grid's second axis, which runs north."],
  z: ["The grid's third axis, which runs up."],
});

export const RESERVED_WORDS = words("keyword", {
  const: ["Makes a variable or a field read-only. A constant's type may be left out."],
  struct: ["struct Name { members };", "Declares a type with named members."],
  typedef: ["typedef type name;", "Gives a type another name."],
  import: [
    'import "path";',
    "Brings in all of a file but its `main`. The path starts from this file's folder.",
  ],
  export: ["Puts a function in the file's library, for other languages to call."],
  uniform: ["uniform grid G[nx, ny];", "Declares a grid of one to three axes."],
  forall: [
    "forall cells (i, j) in G statement",
    "Runs a statement for all cells in parallel. In it, a field of the grid stands for the cell's own element.",
  ],
  renderall: [
    "renderall cells (i, j) in G to path statement",
    "Draws a picture: the statement sets `color` for each cell.",
  ],
  if: ["if (condition) statement", "Runs a statement if the condition, a `bool` or an integer, holds."],
  else: ["What runs if the condition of the `if` does not hold."],
  for: ["for (start; condition; step) statement", "A loop whose turns run one after another."],
  while: ["while (condition) statement", "Repeats a statement for as long as the condition holds."],
  do: ["do statement while (condition);", "A loop that tests its condition after each turn."],
  break: ["Leaves the innermost loop. It cannot leave a `forall`."],
  continue: ["Ends the turn of the innermost loop or, in a `forall`, the work of this cell."],
  return: ["Leaves the function, with its result if it has one."],
  true: ["The `bool` that counts as 1."],
  false: ["The `bool` that counts as 0."],
});

/** They have their meaning only in their place, and are names elsewhere. */
export const CONTEXTUAL_WORDS = words("keyword", {
  extern: ["extern double f(double x);", "Declares a function that is written in C."],
  grid: ["uniform grid G[nx, ny];", "Declares a grid of one to three axes."],
  spacing: [
    "spacing (dx, dy)",
    "The size of a cell, with a positive `double` for each axis. Indices still count cells.",
  ],
  origin: ["origin (x, y)", "The place of the grid's first vertex, with a `double` for each axis."],
  in: ["in G[a:b, :]", "The grid to run over. A subscript limits the loop to a part of it."],
  along: [
    "along x",
    "along -x",
    "Takes the layers across an axis one after another, so a cell finds new values in the earlier ones.",
  ],
  out: ["A parameter that is copied back when the function returns. A field of `main` is saved then."],
  to: ["to path", "The picture's file: `.png`, `.ppm` or `.pgm`, or `.gif` for a film."],
});
