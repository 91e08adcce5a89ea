/** Turns shapes into a document for Prettier's printer. What does not fit on its line goes on below its own start. */
import { builders } from "prettier/doc";
import { atColumn, type Breaks, type Doc, evenLines, lineBreak, type Run, writtenBreaks } from "./breaks.ts";
import { type Gap, hasComments, type Line, LINE_WIDTH, type Link, NOTHING, onOneLine } from "./shapes.ts";
import { type OneLine, type Shape, SPACE, words } from "./shapes.ts";
import { tableLines } from "./tables.ts";

const { fill, group, line } = builders;

const INDENT = 2;
/** For the rest of a statement that cannot be lined up. */
const CONTINUATION = 4;
/** Nothing is lined up to the right of this column, where too little room is left. */
const LAST_ALIGNMENT = 72;
/** The most that may stand before and after a bracket for the break to go inside it, as in `a * (b + c) / 2`. */
const SHORT_START = 32;
const SHORT_END = 16;

type Series = Extract<Shape, { kind: "series" }>;

interface Place {
  readonly column: number;
  /** The column at which this line starts. */
  readonly indent: number;
  /** What must follow on the shape's last line. */
  readonly tail: OneLine;
  /** The shape is one of several, so its further lines are indented to tell them from its neighbours. */
  readonly isItem?: boolean;
}

export function layOutFile(items: readonly Link[], end: Gap): Doc {
  const last: Line = { gap: { ...end, endsInBlankLine: false }, shape: NOTHING, level: "outer" };
  return [...items, last].map(({ gap, shape }) => [
    lineBreak(gap, 0, { blankFirst: true, blankLast: true }),
    layOut(shape, { column: 0, indent: 0, tail: NOTHING }),
  ]);
}

function fits(shape: Shape, { column, tail }: Place): boolean {
  return !shape.spread && column + shape.width + tail.width <= LINE_WIDTH;
}

/** The shape and then the place's tail. */
function layOut(shape: Shape, place: Place): Doc {
  if (shape.kind === "text" || fits(shape, place)) return shape.flat + place.tail.flat;
  switch (shape.kind) {
    case "interruption": {
      const commentColumn = place.indent + CONTINUATION;
      return [lineBreak(shape.gap, shape.beforeBracket ? place.indent : commentColumn, { commentColumn }), place.tail.flat];
    }
    case "row":
      return layOutRow(shape.parts, place);
    case "series":
      return layOutSeries(shape, place);
    case "lines":
      return layOutLines(shape.lines, place);
    case "table":
      return layOutLines(tableLines(shape, place.indent + INDENT), place, true);
  }
}

/** The widest part that can break does so, and any after it that is too long to be part of its tail. */
function layOutRow(parts: readonly Shape[], place: Place): Doc {
  const widthOf = (part: Shape): number => (part.kind === "text" ? -1 : part.spread || part.kind === "table" ? Infinity : part.width);
  const widest = parts.reduce((most, part) => Math.max(most, widthOf(part)), 0);
  const last = parts.map(widthOf).reduce((found, width, index) => (width >= Math.min(widest, SHORT_START) ? index : found), 0);
  const docs: Doc[] = [];
  let { column } = place;
  for (let index = 0; index <= last; index++) {
    const part = parts[index];
    const tail = index === last ? onOneLine([...parts.slice(last + 1), place.tail]) : NOTHING;
    const here = { ...place, column, tail, isItem: place.isItem && !/[([]$/.test(parts[index - 1]?.kind === "text" ? parts[index - 1].flat : "") };
    docs.push(layOut(part, here));
    // Where a broken part ends is the printer's business, so what follows is not lined up.
    column = part.kind === "text" || fits(part, here) ? column + part.width : place.indent + CONTINUATION;
  }
  return docs;
}

function layOutLines(lines: readonly Line[], place: Place, isTable = false): Doc {
  return lines.map(({ gap, shape, level }, index) => {
    const tail = index === lines.length - 1 ? place.tail : NOTHING;
    if (index === 0) return layOut(shape, { ...place, tail });
    const column = place.indent + (level === "inner" ? INDENT : 0);
    const style = {
      commentColumn: place.indent + (level === "outer" ? 0 : INDENT),
      blankFirst: index > 1 && (level !== "outer" || hasComments(gap)),
      blankLast: level === "inner",
    };
    return [lineBreak(gap, column, style), layOut(shape, { column, indent: column, tail, isItem: isTable })];
  });
}

function layOutSeries(shape: Series, place: Place): Doc {
  const { links, style } = shape;
  if (style === "even" && breaksInside(shape)) {
    const written = writtenBreaks(runOf(shape, place));
    if (written) return layOutLinks(shape, place, written);
    return layOutRow(links.flatMap(({ shape }, index) => (index > 0 ? [SPACE, shape] : [shape])), place);
  }
  const below = Math.min(place.indent + CONTINUATION, LAST_ALIGNMENT);
  if (!hasComments(links[0].gap) && !lacksRoom(links, place, below)) return layOutAligned(shape, place);
  const moved = { ...place, column: below, indent: below };
  return [lineBreak(links[0].gap, below), fits(shape, moved) ? layOut(shape, moved) : layOutAligned(shape, moved)];
}

/** Whether the links are better off starting on a new line, at the column `below`. */
function lacksRoom(links: readonly Link[], { column, indent, tail }: Place, below: number): boolean {
  if (column <= indent + 3 * CONTINUATION) return false;
  const overflows = ({ shape }: Link, index: number, start: number): boolean =>
    start + shape.width + (index === links.length - 1 ? tail.width : 0) > LINE_WIDTH;
  const gains = (link: Link, index: number): boolean =>
    link.shape.kind === "text" && overflows(link, index, column) && !overflows(link, index, below);
  return column > LAST_ALIGNMENT || links.some(gains);
}

/** Whether an operation is one long bracket with little around it. */
function breaksInside({ links }: Series): boolean {
  if (links.some(({ gap }, index) => hasComments(gap) || (index > 0 && !links[index].lead))) return false;
  const widths = links.map(({ shape }) => shape.width + 1);
  const widest = widths.reduce((best, width, index) => (width > widths[best] ? index : best), 0);
  const sum = (some: number[]): number => some.reduce((total, width) => total + width, 0);
  if (sum(widths.slice(0, widest)) > SHORT_START || sum(widths.slice(widest + 1)) > SHORT_END) return false;
  const { shape, lead } = links[widest];
  const operand = lead && shape.kind === "row" ? shape.parts[shape.parts.length - 1] : shape;
  return operand.kind === "series" ? operand.style === "even" && breaksInside(operand) : operand.kind === "row";
}

/** Operators stand out to the left where there is room, so that the operands line up. */
function runOf({ links }: Series, { column, indent, tail, isItem }: Place): Run {
  const columnOf = (index: number): number => {
    const { lead } = links[index];
    if (index === 0) return column;
    const start = Math.min(column, Math.max(indent + 3 * CONTINUATION, LAST_ALIGNMENT), LINE_WIDTH);
    if (!lead) return start;
    return isItem || start === indent ? start + INDENT : start - lead >= indent + INDENT ? start - lead : start;
  };
  return { links, tail: tail.width, columnOf };
}

function layOutAligned(shape: Series, place: Place): Doc {
  const run = runOf(shape, place);
  const each = shape.links.map(() => true);
  switch (shape.style) {
    case "filled":
      return layOutFilled(shape, place, run.columnOf(shape.links.length - 1));
    case "even":
      return layOutLinks(shape, place, writtenBreaks(run) ?? evenLines(run));
    case "stacked":
      return layOutLinks(shape, place, each);
    case "choice":
      return colonUnderQuestionMark(shape.links, place) ?? layOutLinks(shape, place, each);
  }
}

function layOutLinks(shape: Series, place: Place, breaks: Breaks): Doc {
  const { links, style } = shape;
  const { columnOf } = runOf(shape, place);
  return links.map(({ gap, shape, lead }, index) => {
    const tail = index === links.length - 1 ? place.tail : NOTHING;
    if (!breaks[index]) return [" ", shape.flat, tail.flat];
    const column = columnOf(index);
    const isItem = style === "stacked" || !(lead ?? links[1]?.lead) || (index === 0 && place.isItem) || style === "even";
    const doc = layOut(shape, { column, indent: index === 0 ? place.indent : column, tail, isItem });
    return index === 0 ? doc : [lineBreak(gap, column), doc];
  });
}

function layOutFilled({ links }: Series, place: Place, column: number): Doc {
  const parts = links.flatMap(({ shape }, index) => {
    const tail = index === links.length - 1 ? place.tail : NOTHING;
    const here = index === 0 ? { ...place, tail, isItem: true } : { column, indent: column, tail, isItem: true };
    const doc = group(layOut(shape, here), { shouldBreak: !fits(shape, here) });
    return index === 0 ? [doc] : [atColumn(column, line), doc];
  });
  return fill(parts);
}

function colonUnderQuestionMark(links: readonly Link[], place: Place): Doc | undefined {
  if (links.length < 3 || hasComments(links[1].gap) || !links[2].lead) return undefined;
  const [condition, then, otherwise] = links;
  const column = place.column + condition.shape.width + 1;
  if (!fits(then.shape, { ...place, column, tail: NOTHING }) || !fits(otherwise.shape, { ...place, column })) return undefined;
  return [words([condition.shape, then.shape]).flat, lineBreak(otherwise.gap, column), otherwise.shape.flat, place.tail.flat];
}
