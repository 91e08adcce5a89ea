// The language server, as a process that finds no LLVM.
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import type * as lsp from "vscode-languageserver";
import { CancellationTokenSource } from "vscode-languageserver";
import { newGuard } from "../../src/driver/server/guard.ts";
import { ROOT, SCOUTC } from "../support/files.ts";
import { emit, execute } from "../support/scout.ts";
import { Client, edited, eventually } from "./client.ts";
import { askWhileHalfTyped } from "./half-typed.ts";

let client: Client;

beforeAll(() => {
  client = new Client(["--stdio", `--clientProcessId=${process.pid}`]);
  return client.start({
    workspace: { codeLens: { refreshSupport: true } },
    textDocument: { documentSymbol: { hierarchicalDocumentSymbolSupport: true } },
  });
});
afterEach(async () => {
  await client.closeAll();
  await eventually(() =>
    expect([...client.published.values()].flatMap(({ diagnostics }) => diagnostics)).toEqual([]),
  );
  expect(client.complaints).toEqual([]);
});
afterAll(async () => expect(await client.stop()).toBe(0));

function shows(name: string, ...messages: string[]): Promise<void> {
  return eventually(async () => expect(await client.messages(name)).toEqual(messages));
}

function range(line: number, from: number, to: number): lsp.Range {
  return { start: { line, character: from }, end: { line, character: to } };
}

describe("diagnostics", () => {
  test("come and go, with their notes and help", async () => {
    await client.type("untitled:Untitled-1", "void f() {\n  int a;\n  int a;\n}");
    expect(await client.diagnostics("untitled:Untitled-1")).toEqual([
      {
        range: range(2, 6, 7),
        severity: 1,
        source: "scoutc",
        message: "`a` is declared twice\nhelp: give one of them another name",
        relatedInformation: [
          {
            location: { uri: "untitled:Untitled-1", range: range(1, 6, 7) },
            message: "the first declaration is here",
          },
        ],
      },
    ]);
    await client.type("untitled:Untitled-1", "void f(int a) { a == 1; }");
    expect(await client.diagnostics("untitled:Untitled-1")).toMatchObject([{ severity: 2 }]);
    await client.type("untitled:Untitled-1", "export void f() {}");
    expect(await client.diagnostics("untitled:Untitled-1")).toEqual([]);
  });

  test.each([
    ["\ufeffconst 𝜌₁ = 1, b = c;", range(0, 20, 21)],
    ["// 🌊\r\n\r\nconst 𝜌₁ = 1, b = c;\r\n", range(2, 19, 20)],
  ])("count in UTF-16: %j", async (text, place) => {
    await client.type("wide.scout", text);
    expect(await client.diagnostics("wide.scout")).toMatchObject([{ range: place }]);
  });

  test("follow an imported file on the disk, in the editor, and back", async () => {
    const missing = "cannot import `deep/lib.scout`: no such file or directory";
    await client.type("user.scout", 'import "deep/lib.scout";\nconst B = A;');
    await shows("user.scout", missing);
    client.save("deep/lib.scout", "\ufeffconst A = 1;");
    await shows("user.scout");
    await client.type("deep/lib.scout", "const Other = 1;");
    await shows("user.scout", "`A` is not declared");
    await client.close("deep/lib.scout");
    await shows("user.scout");
    rmSync(join(client.folder, "deep/lib.scout"));
    await shows("user.scout", missing);
    await client.type("deep/lib.scout", "const A = 2;");
    await shows("user.scout");
  });

  test("show an imported file's error in both files", async () => {
    client.save("middle.scout", 'import "inner.scout";');
    client.save("inner.scout", "\nconst A = oops;");
    await client.type("outer.scout", '// one\nimport "middle.scout";');
    expect(await client.diagnostics("outer.scout")).toMatchObject([
      {
        range: { start: { line: 1 } },
        message: "in inner.scout, line 2: `oops` is not declared",
        relatedInformation: [{ location: { uri: client.uri("inner.scout"), range: range(1, 10, 14) } }],
      },
    ]);
    await shows("inner.scout", "`oops` is not declared");
    await client.type("inner.scout", "\nconst A = oops;");
    await shows("inner.scout", "`oops` is not declared");
    await client.type("inner.scout", "const A = 1;");
    await shows("outer.scout");
  });

  test("see unsaved text through a link and through a circle of imports, and never read a pipe", async () => {
    client.save("real/shared.scout", "");
    symlinkSync("real", join(client.folder, "link"));
    execFileSync("mkfifo", [join(client.folder, "pipe.scout")]);
    await client.type("link/shared.scout", 'import "../circle.scout";\nconst A = 1;');
    await client.type("circle.scout", 'import "real/shared.scout";\nconst B = A;');
    await shows("circle.scout");
    await shows("link/shared.scout");
    await client.type("piped.scout", 'import "pipe.scout";');
    await shows("piped.scout", "cannot import `pipe.scout`: it is a pipe");
  });

  test("move to the editor's spelling of a URI, the old one being cleared first", async () => {
    client.save("a+b.scout", "const A = oops;");
    await client.type("plus.scout", 'import "a+b.scout";');
    await shows("a+b.scout", "`oops` is not declared");
    const spelt = client.uri("a+b.scout").replace("+", "%2B");
    await client.type(spelt, "const A = oops;");
    await shows(spelt, "`oops` is not declared");
    expect(client.published.get(client.uri("a+b.scout"))?.diagnostics).toEqual([]);
  });

  test("include those of lowering", async () => {
    const doubling = Array.from(
      { length: 20 },
      (_, n) => `float f${n + 1}(float x) { return f${n}(x) * f${n}(x + 1); }`,
    );
    const text = `float f0(float x) { return x; }\n${doubling.join("\n")}\nexport void g(float@cell G[n] u) { u = f20(u); }`;
    await client.type("large.scout", text);
    await eventually(async () =>
      expect(await client.messages("large.scout")).toEqual([
        expect.stringContaining("makes its forall too large"),
      ]),
    );
  });
});

test("a quick fix applies to the text that the editor has", async () => {
  const text = "\ufeffvoid f(float@cell G[n] 𝑢, float@cell G v) {\r\n  v = east(𝑢);\r\n}\r\n";
  await client.type("fix.scout", text);
  const actions = await client.ask<lsp.CodeAction[]>("codeAction", "fix.scout", "v = ");
  expect(actions.map(({ title }) => title)).toEqual(
    ["0", "circular", "clamp", "mirror", "symmetric"].map((rule) => `Write \`east(𝑢, ${rule})\``),
  );
  expect(edited(text, actions[2].edit!.changes![client.uri("fix.scout")])).toBe(
    text.replace("(𝑢)", "(𝑢, clamp)"),
  );
  expect(
    await client.ask("codeAction", "fix.scout", "v = ", { context: { diagnostics: [], only: ["source"] } }),
  ).toEqual([]);
});

test("changes to parts of a text add up", async () => {
  await client.type("parts.scout", "// 🌊\r\nconst 𝜌 = 1;\r\nconst B = 𝜌;\r\n");
  await client.connection.sendNotification("textDocument/didChange", {
    textDocument: { uri: client.uri("parts.scout"), version: 1_000_000 },
    contentChanges: [
      { range: range(1, 11, 12), text: "2,\r\n  C = 3" },
      { range: range(3, 12, 12), text: " * C" },
    ],
  });
  expect(await client.ask("hover", "parts.scout", 0, { position: { line: 3, character: 6 } })).toMatchObject({
    contents: { value: expect.stringContaining("const B = 6") },
  });
});

describe("names", () => {
  const LIBRARY = "// Doubles it.\nfloat twice(float x) { return 2 * x; }\n";
  const USER = 'import "lib.scout";\nvoid main() { float a = twice(1); }\n';
  const CLOSED = '\ufeffimport "../user.scout"; const B = 1; float g() { return twice(B); }\n';

  test("hover, definition, completion, signatures and the outline", async () => {
    client.save("ask/lib.scout", LIBRARY);
    await client.type("ask/user.scout", USER);
    const ask = <Answer>(method: string, at?: string): Promise<Answer> =>
      client.ask(method, "ask/user.scout", at);
    expect(await ask("hover", "twice")).toMatchObject({
      range: range(1, 24, 29),
      contents: {
        kind: "markdown",
        value: expect.stringMatching(/^```scout\nfloat twice\(float x\)[^]*Doubles it/),
      },
    });
    expect(await ask("definition", "twice")).toEqual({
      uri: client.uri("ask/lib.scout"),
      range: range(1, 6, 11),
    });
    expect(await ask("completion", "ice(")).toContainEqual(
      expect.objectContaining({ label: "twice", kind: 3 }),
    );
    expect(await ask("signatureHelp", "1)")).toMatchObject({
      activeParameter: 0,
      signatures: [{ parameters: [{ label: "float x" }] }],
    });
    expect(await ask("documentSymbol")).toMatchObject([{ name: "main", selectionRange: range(1, 5, 9) }]);
    expect(await ask("prepareRename", "twice")).toEqual(range(1, 24, 29));
    await expect(ask("prepareRename", "float")).rejects.toThrow("cannot be renamed");
  });

  test("references and rename reach importers that are open, and those that are not", async () => {
    client.save("all/lib.scout", LIBRARY);
    client.save("all/user.scout", "");
    client.save("all/below/closed.scout", CLOSED);
    client.save("all/stranger.scout", LIBRARY);
    await client.type("all/user.scout", USER);
    await client.type("all/lib.scout", LIBRARY);
    expect(await client.ask("references", "all/lib.scout", "twice")).toHaveLength(3);
    const { changes } = await client.ask<lsp.WorkspaceEdit>("rename", "all/lib.scout", "twice", {
      newName: "doubled",
    });
    expect(changes).toEqual({
      [client.uri("all/lib.scout")]: [{ range: range(1, 6, 11), newText: "doubled" }],
      [client.uri("all/user.scout")]: [{ range: range(1, 24, 29), newText: "doubled" }],
      [client.uri("all/below/closed.scout")]: [{ range: range(0, 56, 61), newText: "doubled" }],
    });
    await expect(client.ask("rename", "all/user.scout", "twice", { newName: "g" })).rejects.toThrow(
      /^in closed.scout: `twice` cannot be renamed/,
    );
  });

  test("rename minds programs that give a file's names another meaning", async () => {
    client.save("flat/step.scout", "float step(float x) { return RATE * x; }");
    client.save("flat/slow.scout", 'import "step.scout"; const RATE = 1;');
    await client.type("flat/fast.scout", 'import "step.scout"; const RATE = 2;');
    await expect(client.ask("rename", "flat/fast.scout", "RATE", { newName: "K" })).rejects.toThrow(
      /^in slow.scout, the name at .*step.scout:1:30 means something else/,
    );
    expect(await client.ask("references", "flat/fast.scout", "RATE")).toHaveLength(2);

    client.save("flat/sized.scout", 'import "fill.scout"\nconst N = 4;');
    await client.type("flat/fill.scout", "void fill(float@cell G[nx] u) { u = nx; }");
    await expect(client.ask("rename", "flat/fill.scout", "nx", { newName: "N" })).rejects.toThrow(
      /^in sized.scout: .* would then mean the constant/,
    );
    expect(await client.ask("rename", "flat/fill.scout", "nx", { newName: "M" })).toEqual({
      changes: {
        [client.uri("flat/fill.scout")]: [range(0, 23, 25), range(0, 36, 38)].map((range) => ({
          range,
          newText: "M",
        })),
      },
    });
  });

  test("a text that is not open gets no answer", async () => {
    for (const method of ["hover", "rename", "formatting", "documentSymbol", "codeAction"])
      expect(await client.ask(method, "absent.scout")).toBeNull();
  });
});

test("formatting changes only the lines that need it, and none after a syntax error", async () => {
  await client.type("tidy.scout", "const A = 1;\nconst  B=2;\nconst C = 3;\n");
  expect(await client.ask("formatting", "tidy.scout")).toEqual([
    {
      range: { start: { line: 1, character: 0 }, end: { line: 2, character: 0 } },
      newText: "const B = 2;\n",
    },
  ]);
  await client.type("tidy.scout", "const  B=");
  expect(await client.ask("formatting", "tidy.scout")).toBeNull();
});

describe("the line above a time loop", () => {
  const relax = (
    prefix: string,
    extra = "",
  ): string => `${prefix}void relax(float@cell G[nx, ny] u, int steps) {
  float@cell G v;
  for (int t = 0; t < steps; t++) {
    v = 0.25 * (west(u, 0) + east(u, 0) + north(u, 0) + south(u, 0));
    ${extra}
    u = v;
  }
}`;

  async function lensesOf(name: string): Promise<(readonly [number, string | undefined])[]> {
    const lenses = await client.ask<lsp.CodeLens[]>("codeLens", name);
    return lenses.map(({ range, command }) => [range.start.line, command?.title] as const);
  }

  async function expectExplained(text: string, pattern: RegExp): Promise<string> {
    await client.type("loop.scout", text);
    const title = await eventually(async () => {
      const lenses = await lensesOf("loop.scout");
      expect(lenses).toEqual([[2, expect.stringMatching(pattern)]]);
      return lenses[0][1]!;
    });
    const explanation = await emit(text, { goal: "explain", library: true });
    for (const phrase of title.split(" · ")) expect(explanation).toContain(phrase);
    return title;
  }

  test("has the words of --explain, and follows its loop through an error", async () => {
    const refreshes = client.refreshes;
    await expectExplained(
      relax("export ", "v /= max(v);"),
      /2 passes .* the statement to change: line 5 · it needs a value/,
    );
    const title = await expectExplained(
      relax("export "),
      /^on a GPU: \d+ steps a pass · a step takes .* bytes? a cell$/,
    );
    expect(client.refreshes).toBeGreaterThan(refreshes);
    expect(await client.ask("hover", "loop.scout", "or (int")).toMatchObject({ contents: { value: title } });
    await client.type("loop.scout", `oops\n${relax("export ")}`);
    await eventually(async () =>
      expect(await lensesOf("loop.scout")).toEqual([[3, `before the error: ${title}`]]),
    );
  });

  test("tells of the version that usually runs", async () => {
    await client.type("cycle.scout", relax("export ", "if (t % 2 == 0) v = west(u, 1);"));
    expect(await lensesOf("cycle.scout")).toEqual([
      [2, expect.stringMatching(/^in cycles of 2 turns.* steps a pass .* 1 more version$/)],
    ]);
  });

  test("is worked out for the latest text, while other requests are answered", async () => {
    const [lenses, hover] = await client.allAtOnce(() => {
      void client.type("busy.scout", relax("export ", "v /= max(v);"));
      return [lensesOf("busy.scout"), client.ask("hover", "busy.scout", "west")] as const;
    });
    expect(await Promise.race([lenses, hover])).toHaveProperty("contents");
    await client.type("busy.scout", `\n${relax("export ")}`);
    expect(await lensesOf("busy.scout")).toEqual([[3, expect.stringContaining("steps a pass")]]);
    expect(await lenses).toHaveLength(1);
  });

  test("is not waited for once its request is cancelled", async () => {
    const source = new CancellationTokenSource();
    const [lenses] = await client.allAtOnce(() => {
      void client.type("cancel.scout", relax("export "));
      const request = { textDocument: { uri: client.uri("cancel.scout") } };
      const answer = client.connection.sendRequest("textDocument/codeLens", request, source.token);
      source.cancel();
      return [answer];
    });
    expect(await lenses).toEqual([]);
  });

  test("comes from an importer, where the file runs nothing itself", async () => {
    await client.type("relax.scout", relax(""));
    await client.type(
      "caller.scout",
      'import "relax.scout";\nexport void f(float@cell G[m, n] u, int k) { relax(u, k); }',
    );
    await eventually(async () =>
      expect(await lensesOf("relax.scout")).toEqual([[2, expect.stringContaining("steps a pass")]]),
    );
    expect(await lensesOf("caller.scout")).toEqual([]);
  });
});

test("half-typed text is answered", () =>
  askWhileHalfTyped(client, readFileSync(join(ROOT, "samples/heat2d.scout"), "utf8"), 23, 15));

test("requests from a pipe that then closes are answered, with nothing else on stdout", async () => {
  const request = JSON.stringify({
    jsonrpc: "2.0",
    id: 1,
    method: "initialize",
    params: { capabilities: {} },
  });
  const message = `Content-Length: ${request.length}\r\n\r\n${request}`;
  const { stdout, stderr } = await execute(["sh", "-c", 'printf %s "$1" | "$0" lsp', SCOUTC, message]);
  const [header, body] = stdout.split("\r\n\r\n");
  expect([header, stderr]).toEqual([`Content-Length: ${body.length}`, ""]);
  expect(JSON.parse(body)).toMatchObject({ id: 1, result: { serverInfo: { name: "scoutc" } } });
});

test("every request is answered before an `exit` that does not wait for them", async () => {
  const hasty = new Client();
  await hasty.start();
  const status = new Promise((settle) => hasty.process.on("close", settle));
  const answered: string[] = [];
  await hasty.allAtOnce(() => {
    void hasty.type("a.scout", "export void f() {}");
    void hasty.ask("codeLens", "a.scout").then(() => answered.push("codeLens"));
    void hasty.connection.sendRequest("shutdown").then(() => answered.push("shutdown"));
    void hasty.connection.sendNotification("exit");
  });
  expect(await status).toBe(0);
  await eventually(() => expect(answered.sort()).toEqual(["codeLens", "shutdown"]));
});

test("work that throws or never ends is logged", () => {
  const log: string[] = [];
  const guard = newGuard((message) => log.push(message), 20);
  const spin = (): void => {
    for (;;);
  };
  expect([
    guard("spinning", spin),
    newGuard((message) => log.push(message))("parsing", () => JSON.parse("{")),
  ]).toEqual([undefined, undefined]);
  expect(log).toEqual([
    expect.stringMatching(/while spinning[^]*timed out/),
    expect.stringMatching(/while parsing[^]*SyntaxError/),
  ]);
});
