/**
 * Kenneth Moreland's cool-to-warm map. Each half runs straight from its end to a light grey in Msh, which is
 * CIELAB in polar coordinates: magnitude, angle from the grey axis, and hue.
 */
export type Triple = readonly [number, number, number];

const COOL: Triple = [59, 76, 192];
const WARM: Triple = [180, 4, 38];
const GREY_MAGNITUDE = 88;

const RGB_TO_XYZ: readonly Triple[] = [
  [0.4124564, 0.3575761, 0.1804375],
  [0.2126729, 0.7151522, 0.072175],
  [0.0193339, 0.119192, 0.9503041],
];
const XYZ_TO_RGB: readonly Triple[] = [
  [3.2404542, -1.5371385, -0.4985314],
  [-0.969266, 1.8760108, 0.041556],
  [0.0556434, -0.2040259, 1.0572252],
];
const WHITE = multiply(RGB_TO_XYZ, [1, 1, 1]);

function each(values: Triple, change: (value: number, index: number) => number): Triple {
  return [change(values[0], 0), change(values[1], 1), change(values[2], 2)];
}

function multiply(matrix: readonly Triple[], vector: Triple): Triple {
  return each(vector, (_, row) => matrix[row].reduce((sum, entry, index) => sum + entry * vector[index], 0));
}

// No colour of this map is dark enough for the linear piece of CIELAB's cube root.
function toMsh(color: Triple): Triple {
  const linear = each(color, (v) => (v > 10 ? ((v / 255 + 0.055) / 1.055) ** 2.4 : v / 255 / 12.92));
  const [x, y, z] = each(multiply(RGB_TO_XYZ, linear), (value, index) => Math.cbrt(value / WHITE[index]));
  const [lightness, a, b] = [116 * y - 16, 500 * (x - y), 200 * (y - z)];
  const magnitude = Math.hypot(lightness, a, b);
  return [magnitude, Math.acos(lightness / magnitude), Math.atan2(b, a)];
}

function fromMsh([magnitude, angle, hue]: Triple): Triple {
  const y = (magnitude * Math.cos(angle) + 16) / 116;
  const chroma = magnitude * Math.sin(angle);
  const roots: Triple = [y + (chroma * Math.cos(hue)) / 500, y, y - (chroma * Math.sin(hue)) / 200];
  const xyz = each(roots, (root, index) => root ** 3 * WHITE[index]);
  return each(multiply(XYZ_TO_RGB, xyz), (v) =>
    Math.round(255 * (v > 0.0031308 ? 1.055 * v ** (1 / 2.4) - 0.055 : 12.92 * v)),
  );
}

/** The hue turns on the way to grey, which keeps the rate of change even. */
function greyFor([magnitude, angle, hue]: Triple): Triple {
  const turn = (angle * Math.sqrt(GREY_MAGNITUDE ** 2 - magnitude ** 2)) / (magnitude * Math.sin(angle));
  return [GREY_MAGNITUDE, 0, hue > -Math.PI / 3 ? hue + turn : hue - turn];
}

/** 8-bit sRGB, for t from 0 to 1. */
export function coolwarm(t: number): Triple {
  const end = toMsh(t < 0.5 ? COOL : WARM);
  const distance = Math.abs(2 * t - 1);
  return fromMsh(each(greyFor(end), (grey, index) => grey + distance * (end[index] - grey)));
}
