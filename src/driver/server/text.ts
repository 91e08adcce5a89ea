/** One version of a file, which converts between the compiler's offsets and the protocol's positions. */
import type { Location, Position, Range, TextEdit } from "vscode-languageserver";
import { TextDocument } from "vscode-languageserver-textdocument";
import type { SourceFile, Span } from "../../diagnostics/span.ts";

const BYTE_ORDER_MARK = "\ufeff";

type Stretch = Pick<Span, "start" | "end">;

export class Text {
  readonly file: SourceFile;
  private readonly document: TextDocument;
  /** Some editors leave a byte-order mark in the text, and count it. */
  private readonly skipped: number;

  constructor(
    readonly uri: string,
    /** The same by whatever links the file is reached. */
    readonly identity: string,
    path: string,
    contents: string,
    /** Only of a text that an editor has open. */
    readonly version?: number,
  ) {
    this.skipped = Number(contents.startsWith(BYTE_ORDER_MARK));
    this.file = { path, text: contents.slice(this.skipped) };
    this.document = TextDocument.create(uri, "scout", version ?? 0, contents);
  }

  offsetAt(position: Position): number {
    return Math.max(0, this.document.offsetAt(position) - this.skipped);
  }

  rangeOf({ start, end }: Stretch): Range {
    const [from, to] = [start, end].map((offset) => this.document.positionAt(offset + this.skipped));
    return { start: from, end: to };
  }

  locationOf(stretch: Stretch): Location {
    return { uri: this.uri, range: this.rangeOf(stretch) };
  }

  /** Leaves the equal lines at both ends alone, and with them an editor's marks and cursor. */
  editsToBecome(text: string): TextEdit[] {
    if (text === this.file.text) return [];
    const [old, wanted] = [this.file.text, text].map((each) => each.split(/(?<=\n)/));
    const { head, tail } = sharedEnds(old, wanted);
    const start = old.slice(0, head).join("").length;
    const end = old.slice(0, old.length - tail).join("").length;
    return [
      { range: this.rangeOf({ start, end }), newText: wanted.slice(head, wanted.length - tail).join("") },
    ];
  }
}

/** How many items two lists have in common at their starts and, of the rest, at their ends. */
export function sharedEnds(a: ArrayLike<string>, b: ArrayLike<string>): { head: number; tail: number } {
  const most = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < most && a[head] === b[head]) head++;
  while (head + tail < most && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  return { head, tail };
}
