/** Which of the compiler's fixes an editor may offer. */
import type { Diagnostic, Edit, Fix } from "../diagnostics/diagnostic.ts";
import { spanText } from "../diagnostics/span.ts";
import { parseOnce } from "../parser/parse.ts";

/** Many fixes write an expression anew from its parts, and know nothing of the comments between them. */
export function safeFixes({ fixes = [] }: Diagnostic): Fix[] {
  return fixes.filter(({ edits }) => !edits.some(harmsComment));
}

function harmsComment({ span: { file, start, end }, text }: Edit): boolean {
  return (parseOnce(file).lexed?.allComments ?? []).some((comment) => {
    const written = spanText(comment);
    const endsLine = !written.startsWith("/*");
    if (end <= comment.start || start > comment.end) return false;
    if (start === comment.end) return endsLine && !/^([\r\n]|$)/.test(text);
    const after = text.indexOf(written) + written.length;
    return !text.includes(written) || (endsLine && !/^[\r\n]/.test(text.slice(after)));
  });
}
