/** Line breaks with their comments, and the choice of where a run of links breaks. */
import { builders } from "prettier/doc";
import { type Gap, hasComments, LINE_WIDTH, type Link } from "./shapes.ts";

export type Doc = builders.Doc;
const { align, dedentToRoot, hardline, lineSuffix } = builders;

/** The lines that start within `doc` start at this column. */
export function atColumn(column: number, doc: Doc): Doc {
  return dedentToRoot(align(column, doc));
}

export interface BreakStyle {
  /** Where lines of comments start, if not where the code does. */
  readonly commentColumn?: number;
  /** Whether a blank line is kept directly after the code before, and directly before the code after. */
  readonly blankFirst?: boolean;
  readonly blankLast?: boolean;
}

/** Ends the line, writes the gap's comments, and goes on at `column`. */
export function lineBreak(gap: Gap, column: number, style: BreakStyle = {}): Doc {
  const { commentColumn = column, blankFirst = false, blankLast = hasComments(gap) } = style;
  const newLine = (at: number, blank: boolean): Doc => atColumn(at, blank ? [hardline, hardline] : hardline);
  const { trailing, commentLines, endsInBlankLine } = gap;
  return [
    trailing === undefined ? "" : lineSuffix(`  ${trailing}`),
    commentLines.map(({ text, afterBlankLine }, index) => [
      newLine(commentColumn, afterBlankLine && (blankFirst || index > 0)),
      text,
    ]),
    newLine(column, endsInBlankLine && blankLast && (blankFirst || commentLines.length > 0)),
  ];
}

/** Links to be put on lines, with a space between those that share one. */
export interface Run {
  readonly links: readonly Link[];
  /** The width of what follows the last link. */
  readonly tail: number;
  /** The column of a link that starts a line. */
  readonly columnOf: (index: number) => number;
}

/** For each link, whether it starts a line. */
export type Breaks = readonly boolean[];

function widthAt({ links, tail }: Run, index: number): number {
  return links[index].shape.width + (index === links.length - 1 ? tail : 0);
}

/** The author's breaks, if they will do. */
export function writtenBreaks(run: Run): Breaks | undefined {
  return ifShortEnough(
    run,
    run.links.map(({ gap }, index) => index === 0 || gap.hasBreak),
  );
}

/** A text gets a line to itself where the values for it then share one, as in a `printf`. */
export function afterText(run: Run): Breaks | undefined {
  if (!run.links[0].shape.flat.startsWith('"')) return undefined;
  return ifShortEnough(
    run,
    run.links.map(({ gap }, index) => index <= 1 || hasComments(gap)),
  );
}

/** A link that is alone on its line may be of any length, since it can break in turn. */
function ifShortEnough(run: Run, breaks: Breaks): Breaks | undefined {
  let column = 0;
  for (const [index, starts] of breaks.entries()) {
    column = (starts ? run.columnOf(index) : column + 1) + widthAt(run, index);
    if (!starts && column > LINE_WIDTH) return undefined;
  }
  return breaks;
}

export function fullLines(run: Run, limit = LINE_WIDTH): Breaks {
  let column = Infinity;
  return run.links.map(({ gap }, index) => {
    const width = widthAt(run, index);
    const starts = hasComments(gap) || column + 1 + width > limit;
    column = (starts ? run.columnOf(index) : column + 1) + width;
    return starts;
  });
}

/** As few lines as can be, and the longest as short as can be. */
export function evenLines(run: Run): Breaks {
  const count = (limit: number): number => fullLines(run, limit).filter(Boolean).length;
  const fewest = count(LINE_WIDTH);
  let [low, high] = [0, LINE_WIDTH];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (count(middle) > fewest) low = middle + 1;
    else high = middle;
  }
  return fullLines(run, low);
}
