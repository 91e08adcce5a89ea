/**
 * Code as the layout sees it: texts, and the places between them where a line may or must end. A shape is measured as
 * it is built, so that the layout can line up what follows a bracket. Prettier's own documents cannot refer to a column.
 */
import stringWidth from "string-width-8";

export const LINE_WIDTH = 120;

/** What the author wrote between two tokens, but for comments on the line of the second. */
export interface Gap {
  /** The comments that end the line of the first token. */
  readonly trailing?: string;
  /** Lines that hold only comments. */
  readonly commentLines: readonly { readonly text: string; readonly afterBlankLine: boolean }[];
  readonly endsInBlankLine: boolean;
  readonly hasBreak: boolean;
}

export const NO_GAP: Gap = { commentLines: [], endsInBlankLine: false, hasBreak: false };

/** Such a gap has to end a line. */
export function hasComments(gap: Gap): boolean {
  return gap.trailing !== undefined || gap.commentLines.length > 0;
}

export interface OneLine {
  readonly flat: string;
  /** Infinite for what cannot stand on one line. */
  readonly width: number;
}

/** A shape, and the place before it where a line may end. */
export interface Link {
  readonly gap: Gap;
  readonly shape: Shape;
  /** The columns that an operator and its space take at the shape's start. */
  readonly lead?: number;
}

/** A `closer` is not indented, but the comments above it are. */
export interface Line extends Link {
  readonly level: "outer" | "inner" | "closer";
}

/**
 * How a series breaks if it is too long:
 * - `filled`: where the author broke it, or else with as much on each line as fits;
 * - `even`: where the author broke it, or else into lines of about one length;
 * - `stacked`: before each link;
 * - `choice`: before the `:` of `a ? b : c`, and before the `?` too if need be.
 */
export type SeriesStyle = "filled" | "even" | "stacked" | "choice";

export type Shape = OneLine & {
  /** It takes several lines even where one would hold it. */
  readonly spread?: boolean;
} & (
    | { readonly kind: "text" }
    /** Comments that end a line where the style would not. */
    | { readonly kind: "interruption"; readonly gap: Gap; readonly beforeBracket: boolean }
    | { readonly kind: "row"; readonly parts: readonly Shape[] }
    | { readonly kind: "series"; readonly style: SeriesStyle; readonly links: readonly Link[] }
    | { readonly kind: "lines"; readonly lines: readonly Line[] }
    | Table
  );

/** `{1, 2, 3}`. `hasRows` says that the author's line breaks mean something. */
export interface Table {
  readonly kind: "table";
  readonly open: Shape;
  readonly items: readonly TableItem[];
  readonly close: Link;
  readonly hasRows: boolean;
}

export interface TableItem extends Link {
  /** The item without its comma. */
  readonly value: Shape;
  readonly isNumber: boolean;
}

/** Counting the columns of Unicode text is slow, and pointless for a text that no line can hold. */
export function widthOf(text: string): number {
  return text.length > 8 * LINE_WIDTH || /^[ -~]*$/.test(text) ? text.length : stringWidth(text);
}

export function text(flat: string): Shape {
  return { kind: "text", flat, width: widthOf(flat) };
}

export const NOTHING = text("");
export const SPACE = text(" ");

export function onOneLine(parts: readonly OneLine[], separator = ""): OneLine {
  let [flat, width] = ["", 0];
  parts.forEach((part, index) => {
    flat += index > 0 ? separator + part.flat : part.flat;
    width += index > 0 ? separator.length + part.width : part.width;
  });
  return { flat, width };
}

/** Parts with no place to break between them. */
export function row(parts: readonly Shape[]): Shape {
  if (parts.length === 1) return parts[0];
  if (parts.every(({ kind }) => kind === "text")) return { kind: "text", ...onOneLine(parts) };
  return { kind: "row", parts, ...onOneLine(parts), spread: parts.some(({ spread }) => spread) };
}

export function words(parts: readonly Shape[]): Shape {
  return row(parts.flatMap((part, index) => (index > 0 ? [SPACE, part] : [part])));
}

function measure(links: readonly Link[]): OneLine {
  const shapes = links.map(({ shape }) => shape);
  const { flat, width } = onOneLine(shapes, " ");
  return { flat, width: links.some(({ gap }) => hasComments(gap)) ? Infinity : width };
}

export function series(style: SeriesStyle, links: readonly Link[]): Shape {
  return { kind: "series", style, links, ...measure(links) };
}

export function lines(all: readonly Line[], spread: boolean): Shape {
  return {
    kind: "lines",
    lines: all,
    ...measure(all),
    spread: spread || all.some(({ shape }) => shape.spread),
  };
}

export function table(open: Shape, items: readonly TableItem[], close: Link): Shape {
  const breaks = items.slice(1).filter(({ gap }) => gap.hasBreak).length;
  const commented = [...items, close].some(({ gap }) => hasComments(gap));
  const isColumnOfNumbers = breaks === items.length - 1 && items.every(({ isNumber }) => isNumber);
  const hasRows = commented || (breaks > 0 && !isColumnOfNumbers);
  const { flat, width } = onOneLine([open, measure(items), close.shape]);
  return { kind: "table", open, items, close, hasRows, flat, width: hasRows ? Infinity : width };
}
