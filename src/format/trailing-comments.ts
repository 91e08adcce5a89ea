/** Lines up the comments at the ends of neighbouring lines, once the code has been laid out. */
import type { Piece } from "./pieces.ts";
import { LINE_WIDTH, widthOf } from "./shapes.ts";

const LEAST_SPACE = 2;
/** The eye loses a comment that is further from its code. */
const MOST_SPACE = 40;

export interface Text {
  readonly text: string;
  readonly pieces: readonly Piece[];
}

interface Trailing {
  /** Among the pieces. */
  readonly index: number;
  readonly codeWidth: number;
  readonly commentWidth: number;
}

/** Both texts have the same pieces. A comment that the author continued on the next lines is moved as a whole. */
export function alignTrailingComments(written: Text, printed: Text): string {
  const { text, pieces } = printed;
  let result = "";
  let copied = 0;
  const putSpaceBefore = (index: number, space: string): void => {
    result += text.slice(copied, pieces[index - 1].end) + space;
    copied = pieces[index].start;
  };
  for (const { run, column } of findRuns(printed)) {
    for (const { index, codeWidth } of run) {
      putSpaceBefore(index, " ".repeat(column - codeWidth));
      const writtenColumn = widthBefore(written, written.pieces[index].start);
      const continues = (next: Piece | undefined): boolean =>
        next?.text.startsWith("//") === true &&
        next.breaksBefore === 1 &&
        widthBefore(written, next.start) === writtenColumn;
      for (let next = index + 1; continues(written.pieces[next]); next++)
        putSpaceBefore(next, `\n${" ".repeat(column)}`);
    }
  }
  return result + text.slice(copied);
}

/** The comments that share a column, which have no other code between their lines. */
function findRuns(printed: Text): { run: Trailing[]; column: number }[] {
  const { pieces } = printed;
  const runs: { run: Trailing[]; column: number; shortest: number; longestComment: number }[] = [];
  let linesOfCode = Infinity;
  pieces.forEach(({ text, isComment, breaksBefore }, index) => {
    if (!isComment || breaksBefore > 1) linesOfCode += breaksBefore;
    if (index === 0 || breaksBefore > 0 || !text.startsWith("//") || pieces[index - 1].isComment) return;
    const comment = {
      index,
      codeWidth: widthBefore(printed, pieces[index - 1].end),
      commentWidth: widthOf(text),
    };
    const alone = {
      column: comment.codeWidth + LEAST_SPACE,
      shortest: comment.codeWidth,
      longestComment: comment.commentWidth,
    };
    const last = linesOfCode <= 1 ? runs.at(-1) : undefined;
    const joined = last && {
      column: Math.max(last.column, alone.column),
      shortest: Math.min(last.shortest, alone.shortest),
      longestComment: Math.max(last.longestComment, alone.longestComment),
    };
    if (
      joined &&
      joined.column - joined.shortest <= MOST_SPACE &&
      joined.column + joined.longestComment <= LINE_WIDTH
    )
      Object.assign(last, joined).run.push(comment);
    else runs.push({ run: [comment], ...alone });
    // What follows an opening bracket is a heading, and not the first of the comments inside.
    linesOfCode = "([{".includes(pieces[index - 1].text) ? Infinity : 0;
  });
  return runs;
}

function widthBefore({ text }: Text, offset: number): number {
  let start = offset;
  while (start > 0 && !"\r\n".includes(text[start - 1])) start--;
  return widthOf(text.slice(start, offset));
}
