/** Puts the answers of src/editor into the protocol's forms, as far as the editor understands them. */
import * as lsp from "vscode-languageserver";
import type { SourceFile } from "../../diagnostics/span.ts";
import type { Analysis } from "../../editor/analysis.ts";
import type { NameKind, OutlineItem } from "../../editor/answers.ts";
import type { Program } from "./programs.ts";

/** A place in one of a program's files. */
export interface Cursor {
  readonly program: Program;
  readonly analysis: Analysis;
  readonly file: SourceFile;
  readonly offset: number;
}

type Abilities = lsp.TextDocumentClientCapabilities;

const { CompletionItemKind: Item, SymbolKind: Sign } = lsp;

const KINDS: Readonly<Record<NameKind, readonly [lsp.CompletionItemKind, lsp.SymbolKind]>> = {
  variable: [Item.Variable, Sign.Variable],
  parameter: [Item.Variable, Sign.Variable],
  constant: [Item.Constant, Sign.Constant],
  index: [Item.Variable, Sign.Variable],
  field: [Item.Variable, Sign.Array],
  grid: [Item.Module, Sign.Namespace],
  function: [Item.Function, Sign.Function],
  struct: [Item.Struct, Sign.Struct],
  type: [Item.Class, Sign.Class],
  member: [Item.Field, Sign.Field],
  site: [Item.EnumMember, Sign.EnumMember],
  "border rule": [Item.EnumMember, Sign.EnumMember],
  keyword: [Item.Keyword, Sign.Key],
};

function markup(value: string, formats: readonly lsp.MarkupKind[] = []): lsp.MarkupContent | string {
  return formats.includes(lsp.MarkupKind.Markdown) ? { kind: lsp.MarkupKind.Markdown, value } : value;
}

export function hover(
  { program, analysis, file, offset }: Cursor,
  abilities: Abilities,
): lsp.Hover | undefined {
  const found = analysis.hover(file, offset);
  if (!found) return undefined;
  const isPlain = abilities.hover?.contentFormat?.includes(lsp.MarkupKind.Markdown) === false;
  const code = isPlain ? found.code : `\`\`\`scout\n${found.code}\n\`\`\``;
  return {
    range: program.entry.rangeOf(found.span),
    contents: {
      kind: isPlain ? lsp.MarkupKind.PlainText : lsp.MarkupKind.Markdown,
      value: `${code}\n\n${found.documentation}`.trimEnd(),
    },
  };
}

export function definition({ program, analysis, file, offset }: Cursor): lsp.Location | undefined {
  const span = analysis.definition(file, offset);
  return span && program.locationOf(span);
}

export function completion({ analysis, file, offset }: Cursor, abilities: Abilities): lsp.CompletionItem[] {
  const formats = abilities.completion?.completionItem?.documentationFormat;
  return analysis.completion(file, offset).map(({ label, kind, detail, documentation }, rank, all) => ({
    label,
    kind: KINDS[kind][0],
    detail,
    documentation: documentation ? markup(documentation, formats) : undefined,
    sortText: String(rank).padStart(String(all.length).length, "0"),
  }));
}

export function signatureHelp(
  { analysis, file, offset }: Cursor,
  abilities: Abilities,
): lsp.SignatureHelp | undefined {
  const found = analysis.signatureHelp(file, offset);
  if (!found) return undefined;
  const { documentationFormat, parameterInformation } = abilities.signatureHelp?.signatureInformation ?? {};
  const signatures = found.signatures.map(({ label, parameters, activeParameter, documentation }) => ({
    label,
    documentation: documentation ? markup(documentation, documentationFormat) : undefined,
    parameters: parameters.map(([start, end]): lsp.ParameterInformation => ({
      label: parameterInformation?.labelOffsetSupport ? [start, end] : label.slice(start, end),
    })),
    activeParameter: activeParameter ?? parameters.length,
  }));
  const { activeSignature } = found;
  return { signatures, activeSignature, activeParameter: signatures[activeSignature]?.activeParameter };
}

export function outline(
  { entry, analysis }: Program,
  abilities: Abilities,
): lsp.DocumentSymbol[] | lsp.SymbolInformation[] {
  const nested = ({ name, kind, detail, span, nameSpan, children }: OutlineItem): lsp.DocumentSymbol => ({
    name,
    kind: KINDS[kind][1],
    detail,
    range: entry.rangeOf(span),
    selectionRange: entry.rangeOf(nameSpan),
    children: children.map(nested),
  });
  const flat = (
    { name, kind, span, children }: OutlineItem,
    containerName?: string,
  ): lsp.SymbolInformation[] => [
    { name, kind: KINDS[kind][1], location: entry.locationOf(span), containerName },
    ...children.flatMap((child) => flat(child, name)),
  ];
  const items = analysis?.outline(entry.file) ?? [];
  return abilities.documentSymbol?.hierarchicalDocumentSymbolSupport
    ? items.map(nested)
    : items.flatMap((item) => flat(item));
}
