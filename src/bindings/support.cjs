/* eslint-disable @typescript-eslint/no-require-imports, no-restricted-globals -- this runs in the caller */
/** The loader knows a library by its path for ever, so each build of the file is loaded by a spelling of its own. */
function _load() {
  const own = require("node:os").machine();
  // The loader would say that there is no such file.
  if (own !== _PROCESSOR)
    throw new Error(`${_FILE} is for ${_PROCESSOR}, and this machine needs --target=${own}-linux`);
  const { ino } = require("node:fs").statSync(`${__dirname}/${_FILE}`, { bigint: true });
  const detour = ino.toString(2).replace(/./g, (bit) => (bit === "1" ? "/." : "/"));
  const addon = { exports: {} };
  process.dlopen(addon, `${__dirname}${detour}/${_FILE}`);
  return addon.exports;
}

const _addon = _load();

const _INTEGERS = {
  byte: [0, 2 ** 8 - 1],
  int: [-(2 ** 31), 2 ** 31 - 1],
  unsigned: [0, 2 ** 32 - 1],
  long: [-(2n ** 63n), 2n ** 63n - 1n],
};

function _kindOf(value) {
  return (
    value?.[Symbol.toStringTag] ?? (Array.isArray(value) ? "Array" : value === null ? "null" : typeof value)
  );
}

function _product(lengths) {
  return lengths.reduce((a, b) => a * b, 1);
}

function _shown(shape) {
  return `[${shape.join(", ")}]`;
}

/** `at` starts each message. */
function _scalar({ type }, value, at) {
  const wanted = type === "bool" ? "boolean" : "number";
  if (typeof value !== wanted && !(type === "long" && typeof value === "bigint"))
    throw new TypeError(`${at} must be a ${wanted}, not ${_kindOf(value)}`);
  if (!(type in _INTEGERS)) return Number(value);
  const [lowest, highest] = _INTEGERS[type];
  if (typeof value === "number" && Number.isInteger(value) && !Number.isSafeInteger(value) && type === "long")
    throw new RangeError(`${at} is too large to be exact as a number; pass a bigint`);
  if ((typeof value === "number" && !Number.isInteger(value)) || value < lowest || value > highest)
    throw new RangeError(`${at} must be an integer from ${lowest} to ${highest}, not ${value}`);
  return type === "long" ? BigInt(value) : value;
}

function _shapeOn({ stagger, tail }, cells) {
  return [...cells.map((length, axis) => length + stagger[axis]), ...tail];
}

/** The shape of a bare typed array follows from an earlier field on its grid, or from its length in 1-D. */
function _impliedShape(field, data, grid, at) {
  if (grid) return _shapeOn(field, grid.cells);
  if (field.stagger.length > 1)
    throw new TypeError(`${at} needs a shape: pass { data, shape: ${field.shape} }`);
  return [Math.floor(data.length / (_product(field.tail) * field.entry)), ...field.tail];
}

function _checkShape(field, shape, at) {
  const rank = field.stagger.length;
  const fits = (length, axis) =>
    axis < rank ? Number.isInteger(length) && length >= 0 : length === field.tail[axis - rank];
  if (shape.length !== rank + field.tail.length || !shape.every(fits))
    throw new RangeError(`${at} must have shape ${field.shape}, not ${_shown(shape)}`);
}

/** Array packages describe views by these two. */
function _checkContiguous({ stride, offset }, shape, at) {
  const skips = (step, axis) => shape[axis] > 1 && step !== _product(shape.slice(axis + 1));
  if (offset || (Array.isArray(stride) && stride.some(skips)))
    throw new RangeError(`${at} must be contiguous, but its strides skip or reorder elements; pass a copy`);
}

/** Gives the grid's sizes, if this is the first field on it, and the typed array. */
function _field(field, value, grids, at) {
  const isBare = ArrayBuffer.isView(value);
  const data = isBare ? value : (value?.data ?? value);
  if (!ArrayBuffer.isView(data) || _kindOf(data) !== field.array)
    throw new TypeError(`${at} must be held in a ${field.array}, not ${_kindOf(data)}`);
  const grid = grids.get(field.grid);
  const shape = isBare || !value.shape ? _impliedShape(field, data, grid, at) : Array.from(value.shape);
  _checkShape(field, shape, at);
  if (!isBare) _checkContiguous(value, shape, at);
  const cells = field.stagger.map((extra, axis) => shape[axis] - extra);
  if (grid && cells.some((length, axis) => length !== grid.cells[axis])) {
    const wanted = _shown(_shapeOn(field, grid.cells));
    throw new RangeError(
      `${at} must have shape ${wanted} to share the grid of \`${grid.first}\`, not ${_shown(shape)}`,
    );
  }
  const length = _product(shape) * field.entry;
  if (data.length !== length)
    throw new RangeError(`${at} has ${data.length} entries, but the shape ${_shown(shape)} needs ${length}`);
  if (grid) return [data];
  grids.set(field.grid, { cells, first: field.name });
  return [...cells.toReversed(), data];
}

function _call(index, given) {
  const { name, parameters } = _FUNCTIONS[index];
  const grids = new Map();
  const values = [];
  parameters.forEach((parameter, n) => {
    const at = `${name}: error: \`${parameter.name}\``;
    if (parameter.array) values.push(..._field(parameter, given[n], grids, at));
    else values.push(_scalar(parameter, given[n], at));
  });
  return _addon.call(index, values);
}

exports.freeResources = _addon.freeResources;
