/** Asks everything about texts that are cut short or have holes. */
import fc from "fast-check";
import { expect } from "vitest";
import * as lsp from "vscode-languageserver";
import type { Client } from "./client.ts";

const REQUESTS =
  "hover definition completion signatureHelp documentHighlight documentSymbol codeAction formatting references prepareRename rename".split(
    " ",
  );

async function askEverything(client: Client, text: string, offset: number): Promise<void> {
  await client.type("half.scout", text);
  const refused = (error: lsp.ResponseError): void =>
    expect(error.code, text).toBe(lsp.LSPErrorCodes.RequestFailed);
  await Promise.all(
    REQUESTS.map((method) => client.ask(method, "half.scout", offset, { newName: "other" }).catch(refused)),
  );
  expect(client.complaints, text).toEqual([]);
}

/** Each prefix whose length is a multiple of `stride`, and so many random deletions. */
export async function askWhileHalfTyped(
  client: Client,
  text: string,
  stride: number,
  deletions: number,
): Promise<void> {
  for (let end = 0; end <= text.length; end += stride) await askEverything(client, text.slice(0, end), end);
  const holes = fc.tuple(fc.nat(text.length), fc.integer({ min: 1, max: 30 }));
  for (const [start, length] of fc.sample(holes, { seed: text.length, numRuns: deletions, unbiased: true }))
    await askEverything(client, text.slice(0, start) + text.slice(start + length), start);
}
