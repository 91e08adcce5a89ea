/** The way into the formatter: from a file to its text in Scout's one style. Only white space changes. */
import { printer } from "prettier/doc";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import type { SourceFile } from "../diagnostics/span.ts";
import { LONGEST_FILE, SPLIT_THE_FILE } from "../parser/limits.ts";
import { parse } from "../parser/parse.ts";
import { layOutFile } from "./layout.ts";
import { type Piece, splitIntoPieces } from "./pieces.ts";
import { Reader } from "./reader.ts";
import { LINE_WIDTH } from "./shapes.ts";
import { wholeFile } from "./statements.ts";
import { alignTrailingComments } from "./trailing-comments.ts";

/** There is no text after a syntax error. Lines end as the file's first does. */
export function format(file: SourceFile): { text?: string; diagnostics: readonly Diagnostic[] } {
  const { tree, diagnostics } = parse(file);
  if (diagnostics.length > 0) return { diagnostics };
  const pieces = splitIntoPieces(file);
  const { links, end } = wholeFile(new Reader(pieces), tree.items);
  const options = { printWidth: LINE_WIDTH, tabWidth: 2, useTabs: false };
  const printed = printer.printDocToString(layOutFile(links, end), options).formatted.trimStart();
  const aligned = alignTrailingComments(
    { text: file.text, pieces },
    { text: printed, pieces: checkPieces(pieces, { ...file, text: printed }) },
  );
  const text = /^[^\r\n]*\r\n/.test(file.text) ? aligned.replaceAll("\n", "\r\n") : aligned;
  if (text.length > LONGEST_FILE) {
    const message = `once formatted, this file would have more than ${LONGEST_FILE} characters`;
    return {
      diagnostics: [{ severity: "error", span: { file, start: 0, end: 0 }, message, help: SPLIT_THE_FILE }],
    };
  }
  if (text !== printed) checkPieces(pieces, { ...file, text });
  return { text, diagnostics };
}

/** Gives the pieces of `output`. That they are not the expected ones is a fault of the formatter. */
export function checkPieces(expected: readonly Piece[], output: SourceFile): Piece[] {
  const found = splitIntoPieces(output);
  const differs = expected.findIndex(({ text }, index) => text !== found[index]?.text);
  if (differs < 0 && found.length === expected.length) return found;
  const what = differs < 0 ? "add to the end" : `change ${JSON.stringify(expected[differs].text)}`;
  throw new Error(`formatting would ${what} of '${output.path}'`);
}
