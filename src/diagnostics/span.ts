export interface SourceFile {
  /** As the user wrote it, or joined to the importing file's folder. */
  readonly path: string;
  /** Without its byte-order mark. */
  readonly text: string;
}

/** A stretch of a file, in UTF-16 offsets; `end` is excluded. */
export interface Span {
  readonly file: SourceFile;
  readonly start: number;
  readonly end: number;
}

/** Both count from 1; a column counts code points. */
export interface LineAndColumn {
  readonly line: number;
  readonly column: number;
}

const lineStartsOfFile = new WeakMap<SourceFile, number[]>();

function lineStarts(file: SourceFile): number[] {
  let starts = lineStartsOfFile.get(file);
  if (!starts) {
    starts = [0, ...Array.from(file.text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length)];
    lineStartsOfFile.set(file, starts);
  }
  return starts;
}

export function locate(file: SourceFile, offset: number): LineAndColumn {
  const starts = lineStarts(file);
  let low = 0;
  let high = starts.length;
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (starts[middle] <= offset) low = middle;
    else high = middle;
  }
  return { line: low + 1, column: [...file.text.slice(starts[low], offset)].length + 1 };
}

/** Without its line ending. */
export function lineText(file: SourceFile, line: number): string {
  const starts = lineStarts(file);
  return file.text.slice(starts[line - 1], starts[line]).replace(/[\r\n]+$/, "");
}

/** `file:line:column` */
export function describeSpan(span: Span): string {
  const { line, column } = locate(span.file, span.start);
  return `${span.file.path}:${line}:${column}`;
}

export function spanText(span: Span): string {
  return span.file.text.slice(span.start, span.end);
}

export function joinSpans(first: Span, last: Span): Span {
  return { file: first.file, start: first.start, end: last.end };
}
