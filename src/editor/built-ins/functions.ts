/** The documentation of the built-in functions. A test holds it to the checker's table and to docs/language.md. */
import { COMPASS, SIZE_NAMES } from "../../sema/sites.ts";
import { AXES } from "../../sema/types.ts";
import { catalogue } from "./entry.ts";

/** The forms of one function, and then what it does. */
type Row = readonly [...forms: string[], documentation: string];

const NUMBERS: readonly Row[] = [
  ["abs(x)", "The magnitude of an integer, a floating value or a complex number."],
  ["fabs(x)", "The magnitude, as a floating value."],
  ["sign(x)", "−1, 0 or 1. Either zero gives +0."],
  ["clamp(x, low, high)", "`x`, limited to the range from `low` to `high`. For integers too."],
  ["mod(x, L)", "Wraps `x` into the range from 0 to `L`, without `L` itself. For integers too."],
  ["fmod(x, y)", "The remainder of `x / y`, with the sign of `x`, as in C. To wrap a value, use `mod`."],
  ["fmin(a, b)", "The lesser value. Unlike `min`, it ignores a NaN."],
  ["fmax(a, b)", "The greater value. Unlike `max`, it ignores a NaN."],
  ["floor(x)", "Rounds down to a whole number, which stays floating."],
  ["ceil(x)", "Rounds up to a whole number, which stays floating."],
  ["trunc(x)", "Rounds towards zero to a whole number, which stays floating."],
  ["round(x)", "Rounds to the nearest whole number, and a half away from zero. The result stays floating."],
  ["sqrt(x)", "The square root, of a complex number too."],
  ["cbrt(x)", "The cube root."],
  ["hypot(x, y)", "The root of `x * x + y * y`, without overflow on the way."],
  ["pow(x, y)", "`x` to the power `y`. `pow(x, 2)` is the rounded square, and is never fused."],
  ["exp(x)", "e to the power `x`, of a complex number too."],
  ["exp2(x)", "2 to the power `x`."],
  ["log(x)", "The natural logarithm, of a complex number too."],
  ["log2(x)", "The logarithm to base 2."],
  ["log10(x)", "The logarithm to base 10."],
  ["erf(x)", "The error function."],
  ["sin(x)", "The sine of an angle in radians."],
  ["cos(x)", "The cosine of an angle in radians."],
  ["tan(x)", "The tangent of an angle in radians."],
  ["asin(x)", "The angle whose sine is `x`, from −π/2 to π/2."],
  ["acos(x)", "The angle whose cosine is `x`, from 0 to π."],
  ["atan(x)", "The angle whose tangent is `x`, from −π/2 to π/2."],
  ["atan2(y, x)", "The angle of the point (`x`, `y`), from −π to π."],
  ["sinh(x)", "The hyperbolic sine."],
  ["cosh(x)", "The hyperbolic cosine."],
  ["tanh(x)", "The hyperbolic tangent."],
  ["fma(a, b, c)", "`a * b + c` with one rounding."],
  ["lerp(a, b, t)", "`a + t * (b - a)`."],
  ["bool isnan(x)", "Whether a scalar is NaN."],
  ["bool isinf(x)", "Whether a scalar is infinite, with either sign."],
  ["bool isfinite(x)", "Whether a scalar is neither infinite nor NaN."],
  ["unsigned float_bits(float x)", "The bits of a `float`."],
  ["long double_bits(double x)", "The bits of a `double`."],
  ["float bits_float(unsigned bits)", "The `float` that has these bits."],
  ["double bits_double(long bits)", "The `double` that has these bits."],
  ["conj(z)", "The complex conjugate."],
  ["arg(z)", "The angle of a complex number: `atan2(z.im, z.re)`."],
  ["dot(a, b)", "The scalar product of two vectors."],
  ["cross(a, b)", "The cross product of two vectors of 3 components."],
  ["length(a)", "The Euclidean length of a vector."],
  ["normalize(a)", "A vector divided by its length."],
  [
    "float random(i, more…)",
    "Hashes one to six integers to a number that is at least 0 and below 1. It has no state: for a new number, change an argument, such as the cell's indices or the time step.",
  ],
  [
    "float random_normal(i, more…)",
    "Hashes one to six integers to a normally distributed number, with mean 0 and variance 1. It is independent of `random` with the same arguments.",
  ],
];

const COLOURS: readonly Row[] = [
  ["float3 viridis(float t)", "A colour from dark purple at 0, through green, to yellow at 1."],
  ["float3 inferno(float t)", "A colour from black at 0, through red, to pale yellow at 1."],
  ["float3 coolwarm(float t)", "A colour from blue at 0, through light grey, to red at 1."],
  ["float3 gray(float t)", "A grey from black at 0 to white at 1."],
  [
    "float3 hsv(float h, float s, float v)",
    "The colour with this hue, saturation and value, each from 0 to 1. The hue wraps around.",
  ],
];

const BEYOND = "Beyond the edge, `rule` decides: `circular`, `clamp`, `mirror`, `symmetric` or a value.";

const NEIGHBOURS: readonly Row[] = [
  ...COMPASS.flatMap((names, axis) =>
    names.map((name, forward): Row => [
      `${name}(f)`,
      `${name}(f, rule)`,
      `What the field or expression \`f\` held at ${AXES[axis]} ${forward ? "+" : "−"} 1 when the \`forall\` began, or half a cell away if its site differs along ${AXES[axis]}. ${BEYOND}`,
    ]),
  ),
  [
    "shift(f, dx, dy, rule…)",
    "shift(f, dx, dy, dz, rule…)",
    "shift(f, dx, rule…)",
    "shift(f, offsets, rule…)",
    `What the field or expression \`f\` held at a distance when the \`forall\` began: one offset for each axis, or an \`int2\` or \`int3\`. ${BEYOND} Give one rule for all axes, or one for each.`,
  ],
  [
    "interpolate(f, p, rule…)",
    `The value of a field at the position \`p\`, which counts cells, linear along each axis. ${BEYOND}`,
  ],
  [
    "void deposit(f, p, amount)",
    "void deposit(f, p, amount, circular)",
    "Adds `amount` to the elements around the position `p`, with the weights of `interpolate`.",
  ],
];

const GRIDS: readonly Row[] = [
  ["int3 position()", "The running cell's indices, with 0 on an axis that the grid lacks."],
  ...SIZE_NAMES.map((name, axis): Row => [
    `int ${name}(G)`,
    `The number of a grid's cells, or of a field's elements, along ${AXES[axis]}. An axis that is not there has 1.`,
  ]),
  [
    "double3 spacing(G)",
    "The size of a cell of a grid, or of a field's grid. It is 1 where nothing was declared.",
  ],
  [
    "double3 origin(G)",
    "The place of the first vertex of a grid, or of a field's grid. It is 0 where nothing was declared.",
  ],
];

const WHOLE_FIELDS: readonly Row[] = [
  ["sum(e)", "The total of `e` over all cells. Integers and `bool`s add up in a `long`."],
  ["mean(e)", "The average of `e` over all cells. That of integers or `bool`s is a `double`."],
  [
    "min(e)",
    "min(a, b)",
    "The least value of `e` over all cells, or the lesser of two values. It passes a NaN on.",
  ],
  [
    "max(e)",
    "max(a, b)",
    "The greatest value of `e` over all cells, or the greater of two values. It passes a NaN on.",
  ],
  ["int3 argmin(e)", "The cell where `e` is least. Of equals, the lowest z wins, then y, then x."],
  ["int3 argmax(e)", "The cell where `e` is greatest. Of equals, the lowest z wins, then y, then x."],
  ["long count(e)", "In how many cells `e` is true."],
  ["bool any(e)", "Whether `e` is true in some cell."],
  ["bool all(e)", "Whether `e` is true in every cell."],
  ["scan(e)", "In a whole-field statement on a 1-D grid: the sum of `e` up to and including each cell."],
  ["void swap(a, b)", "Exchanges two fields of one type, grid and site."],
  [
    "void sort(keys, others…)",
    "On a 1-D grid, puts `keys` in rising order and rearranges the other fields to match. Equal keys keep their order.",
  ],
  [
    "void fft(f, axis…)",
    "Replaces a cell field of `cfloat` or `cdouble` by its spectrum, in NumPy's order: along all axes, or those named.",
  ],
  [
    "void ifft(f, axis…)",
    "The inverse of `fft`, with its division by the size: along all axes, or those named.",
  ],
  [
    "grad(call, x, dx, pairs…)",
    "Makes a call of a function that returns `float` or `double`, gives its result, and sets each `dx` to the derivative of that result by the argument `x`.",
  ],
];

const OUTSIDE: readonly Row[] = [
  [
    "void printf(format, values…)",
    "Prints, with C's conversions: `%d` for any integer, `%g` for any number, `%s` for a `string`.",
  ],
  [
    "void fprintf(string path, format, values…)",
    "Prints to a file. A run's first call empties the file, and later ones add to it.",
  ],
  ["string format(format, values…)", "The text that `printf` would print."],
  [
    "void load(f, string path)",
    "void load(f, others…, string path)",
    "Fills a field from a file, or several fields and variables, each by its name. A wrong shape is an error.",
  ],
  [
    "void save(string path, f, others…)",
    "Writes fields and variables to a file, whole or not at all. The extension picks the format.",
  ],
  [
    "void save_frame(string path, double time, f, others…)",
    "Adds one moment to a series in a `.nc` or `.pvd` file.",
  ],
  [
    "void append(string path)",
    "Has this run's `fprintf`s or frames continue the file, instead of starting it anew.",
  ],
  ["bool exists(string path)", "Whether there is such a file."],
  [
    "int3 shape(string path)",
    "The size of the scalar field that the file would fill, with 1 on a missing axis.",
  ],
  [
    "void assert(condition)",
    "void assert(condition, string reason)",
    "Stops the program with an error unless the condition holds.",
  ],
  ["void exit(int status)", "Ends the program at once."],
  [
    "double clock()",
    "The time in seconds. All work before it has finished, and none after it has begun, so a difference is a true timing.",
  ],
  [
    "bool interrupted()",
    "Whether SIGINT, SIGTERM or SIGUSR1 has arrived. A program that calls it is not ended by the first.",
  ],
];

export const FUNCTIONS = catalogue(
  [...NEIGHBOURS, ...GRIDS, ...WHOLE_FIELDS, ...NUMBERS, ...COLOURS, ...OUTSIDE].map((row) => ({
    name: /(\w+)\(/.exec(row[0])![1],
    kind: "function",
    forms: row.slice(0, -1),
    documentation: row[row.length - 1],
  })),
);
