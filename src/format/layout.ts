/** Turns shapes into a document for Prettier's printer. What does not fit on its line goes on below its own start. */
import { builders } from "prettier/doc";
import {
  afterText,
  atColumn,
  type Breaks,
  type Doc,
  evenLines,
  lineBreak,
  type Run,
  writtenBreaks,
} from "./breaks.ts";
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
/** Less of an operation than this does not deserve a line. */
const SHORTEST_LINE = 8;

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

function fits(
  shape: Pick<Shape, "width" | "spread">,
  { column, tail }: Pick<Place, "column" | "tail">,
): boolean {
  return !shape.spread && column + shape.width + tail.width <= LINE_WIDTH;
}

/** The shape and then the place's tail. */
function layOut(shape: Shape, place: Place): Doc {
  if (shape.kind === "text" || fits(shape, place)) return shape.flat + place.tail.flat;
  switch (shape.kind) {
    case "interruption": {
      const commentColumn = place.indent + CONTINUATION;
      return [
        lineBreak(shape.gap, shape.beforeBracket ? place.indent : commentColumn, { commentColumn }),
        place.tail.flat,
      ];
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

/** The widest part breaks, or else the last long one. What follows that is its tail. */
function layOutRow(parts: readonly Shape[], place: Place): Doc {
  const widths = parts.map(({ kind, spread, width }) =>
    kind === "text" ? -1 : spread || kind === "table" ? Infinity : width,
  );
  const long = Math.min(
    SHORT_START,
    widths.reduce((most, width) => Math.max(most, width)),
  );
  const last = widths.findLastIndex((width) => width >= long);
  const docs: Doc[] = [];
  let { column, isItem } = place;
  for (const [index, part] of parts.slice(0, last + 1).entries()) {
    const tail = index === last ? onOneLine([...parts.slice(last + 1), place.tail]) : NOTHING;
    const here = { ...place, column, tail, isItem };
    docs.push(layOut(part, here));
    // Where a broken part ends is the printer's business, so what follows is not lined up.
    column = part.kind === "text" || fits(part, here) ? column + part.width : place.indent + CONTINUATION;
    // Within a bracket or after a `=`, it is plain where the lines belong.
    if (part.kind === "text" && /[([=]$/.test(part.flat)) isItem = false;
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
  const { gap } = shape.links[0];
  const below = Math.min(place.indent + CONTINUATION, LAST_ALIGNMENT);
  if (!hasComments(gap) && !lacksRoom(shape, place, below)) return layOutAligned(shape, place);
  const moved = { ...place, column: below, indent: below };
  return [lineBreak(gap, below), fits(shape, moved) ? layOut(shape, moved) : layOutAligned(shape, moved)];
}

/** Whether a series is better off starting on a new line, at the column `below`. */
function lacksRoom({ links }: Series, place: Place, below: number): boolean {
  const { column, indent } = place;
  if (column <= indent + CONTINUATION) return false;
  const fitsOnlyBelow = ({ shape }: Link, index: number): boolean => {
    const tail = index === links.length - 1 ? place.tail : NOTHING;
    return shape.kind === "text" && !fits(shape, { column, tail }) && fits(shape, { column: below, tail });
  };
  return column > LAST_ALIGNMENT || links.some(fitsOnlyBelow);
}

/** The parts of an operation that is one long bracket with little around it, and the link that holds the bracket. */
function aroundBracket({
  links,
  style,
}: Series): { parts: Shape[]; index: number; start: number } | undefined {
  if (style !== "even" || links.some(({ gap }) => hasComments(gap))) return undefined;
  const widths = links.map(({ shape }) => shape.width + 1);
  const index = widths.reduce((best, width, at) => (width > widths[best] ? at : best), 0);
  const sum = (some: number[]): number => some.reduce((total, width) => total + width, 0);
  const start = sum(widths.slice(0, index));
  if (start > SHORT_START || sum(widths.slice(index + 1)) > SHORT_END) return undefined;

  const { shape, lead } = links[index];
  const own = lead && shape.kind === "row" ? shape.parts : [shape];
  const operand = own[own.length - 1];
  const inner =
    operand.kind === "series" ? aroundBracket(operand)?.parts : operand.kind === "row" && [operand];
  if (!inner) return undefined;
  const parts = links.flatMap((link, at) => [
    SPACE,
    ...(at === index ? [...own.slice(0, -1), ...inner] : [link.shape]),
  ]);
  return { parts: parts.slice(1), index, start };
}

function breakingInBracket(shape: Series, place: Place, { columnOf }: Run): Doc | undefined {
  const found = aroundBracket(shape);
  if (!found) return undefined;
  const { parts, index, start } = found;
  const rest = onOneLine(
    shape.links.slice(index).map((link) => link.shape),
    " ",
  );
  const needsNoBreak = start > SHORTEST_LINE && fits(rest, { column: columnOf(index), tail: place.tail });
  return needsNoBreak ? undefined : layOutRow(parts, place);
}

/** Operators stand out to the left where there is room, so that the operands line up. */
function runOf({ links }: Series, { column, indent, tail, isItem }: Place): Run {
  const columnOf = (index: number): number => {
    const { lead } = links[index];
    if (index === 0 || !lead) return column;
    if (isItem || column === indent) return column + INDENT;
    return column - lead >= indent + INDENT ? column - lead : column;
  };
  return { links, tail: tail.width, columnOf };
}

function layOutAligned(shape: Series, place: Place): Doc {
  const run = runOf(shape, place);
  const each = shape.links.map(() => true);
  switch (shape.style) {
    case "filled":
      return layOutLinks(shape, place, writtenBreaks(run) ?? afterText(run));
    case "even": {
      const written = writtenBreaks(run);
      if (written) return layOutLinks(shape, place, written);
      return breakingInBracket(shape, place, run) ?? layOutLinks(shape, place, evenLines(run));
    }
    case "stacked":
      return layOutLinks(shape, place, each);
    case "choice":
      return colonUnderQuestionMark(shape.links, place) ?? layOutLinks(shape, place, each);
  }
}

/** Without `breaks`, the printer fills the lines. */
function layOutLinks(whole: Series, place: Place, breaks: Breaks | undefined): Doc {
  const { links, style } = whole;
  const { columnOf } = runOf(whole, place);
  const parts = links.flatMap(({ gap, shape }, index) => {
    const column = columnOf(index);
    const here = {
      column,
      indent: index === 0 ? place.indent : column,
      tail: index === links.length - 1 ? place.tail : NOTHING,
      isItem: style !== "choice" && links.length > 1,
    };
    const doc = group(layOut(shape, here), { shouldBreak: !fits(shape, here) });
    if (index === 0) return [doc];
    if (breaks?.[index] || hasComments(gap)) return [lineBreak(gap, column), doc];
    return [breaks ? " " : atColumn(column, line), doc];
  });
  return breaks ? parts : fill(parts);
}

function colonUnderQuestionMark(links: readonly Link[], place: Place): Doc | undefined {
  if (links.length < 3 || hasComments(links[1].gap) || !links[2].lead) return undefined;
  const [condition, then, otherwise] = links;
  const column = place.column + condition.shape.width + 1;
  if (!fits(then.shape, { ...place, column, tail: NOTHING }) || !fits(otherwise.shape, { ...place, column }))
    return undefined;
  return [
    words([condition.shape, then.shape]).flat,
    lineBreak(otherwise.gap, column),
    otherwise.shape.flat,
    place.tail.flat,
  ];
}
