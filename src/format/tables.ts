/** Divides the items of `{1, 2, 3}` into rows, and lines up the columns of a matrix. */
import { fullLines, type Run, writtenBreaks } from "./breaks.ts";
import {
  type Line,
  LINE_WIDTH,
  NO_GAP,
  onOneLine,
  type Shape,
  type Table,
  type TableItem,
  text,
  words,
} from "./shapes.ts";

/** Lists wider than this are the rows of a matrix. Narrower ones are pairs and the like, which share lines. */
const WIDEST_TUPLE = 24;

/** The lines of a table whose items start at `column`. */
export function tableLines({ open, items, close, hasRows }: Table, column: number): Line[] {
  const run: Run = { links: items, tail: 0, columnOf: () => column };
  const isMatrix = items.some(({ value }) => value.kind === "table" && value.width > WIDEST_TUPLE);
  const breaks = (hasRows && writtenBreaks(run)) || fullLines(run, isMatrix ? 0 : LINE_WIDTH);
  const rows: TableItem[][] = [];
  items.forEach((item, index) => (breaks[index] ? rows.push([item]) : rows[rows.length - 1].push(item)));
  const shapes =
    inColumns(rows, LINE_WIDTH - column) ?? rows.map((row) => words(row.map(({ shape }) => shape)));
  return [
    { gap: NO_GAP, shape: open, level: "outer" },
    ...shapes.map((shape, index): Line => ({ gap: rows[index][0].gap, shape, level: "inner" })),
    { ...close, level: "closer" },
  ];
}

/** Rows of equally many numbers, bare or each in braces, with the numbers flush right. */
function inColumns(rows: readonly (readonly TableItem[])[], room: number): Shape[] | undefined {
  const inner = rows.map(([{ value }, second]) => (value.kind === "table" && !second ? value : undefined));
  const cells = rows.map((row, index) => inner[index]?.items ?? row);
  const isRegular = cells.every(
    (row, index) =>
      row.length === cells[0].length &&
      row.every(({ isNumber }) => isNumber) &&
      !inner[index] === !inner[0] &&
      onOneLine(rows[index].map(({ shape }) => shape)).width < room,
  );
  if (!isRegular || cells[0].length < 2) return undefined;
  const widths = cells[0].map((_, at) => cells.reduce((most, row) => Math.max(most, row[at].value.width), 0));
  const shapes = cells.map((row, index) => {
    const numbers = row
      .map(({ value, shape }, at) => " ".repeat(widths[at] - value.width) + shape.flat)
      .join(" ");
    const list = inner[index];
    if (!list) return text(numbers);
    const comma = rows[index][0].shape.flat.slice(list.flat.length);
    return text(list.open.flat + numbers + list.close.shape.flat + comma);
  });
  return shapes.every(({ width }) => width <= room) ? shapes : undefined;
}
