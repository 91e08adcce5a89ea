// No source gives a stack trace, a hang or a flood.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { programsUnder, ROOT, SCOUTC } from "../support/files.ts";
import { build, DEVICES, execute, scratchFolder, tryCompile } from "../support/scout.ts";

const CASES = join(ROOT, "test/cases");
const MUTANTS = Number(process.env.SCOUT_MUTANTS ?? 150);

const PIECE = /\/\/.*|"(?:\\.|[^"\n])*"|[\w.]+|[-+*/%&|^<>=!]+|\S/g;
const ODD_PIECES = ["0", "-1", "2147483648", "1e999", "0.0", '""', '"%"', "\0", "😀", "/*", '"', "[]", "()"];

const programs = ["core", "language", "loops"].flatMap((folder) =>
  programsUnder(join(CASES, folder)).map((name) => {
    const pieces = readFileSync(join(CASES, folder, name), "utf8").match(PIECE) ?? [];
    return pieces.filter((piece) => !piece.startsWith("//"));
  }),
);

const CHANGES = ["drop", "repeat", "replace", "odd", "alike", "alike", "alike"] as const;

interface Mutation {
  readonly change: (typeof CHANGES)[number];
  readonly at: number;
  readonly pick: number;
}

/** Names, numbers, or signs: a change within a class often still parses, and so reaches the later stages. */
function classOf(piece: string): string {
  return /^\d/.test(piece) ? "number" : /^\w/.test(piece) ? "name" : "sign";
}

function mutate(pieces: readonly string[], { change, at, pick }: Mutation): string[] {
  const place = at % pieces.length;
  const one = (choices: readonly string[]): string[] => [choices[pick % choices.length]];
  const replacement = {
    drop: [],
    repeat: [pieces[place], pieces[place]],
    replace: one(pieces),
    odd: one(ODD_PIECES),
    alike: one(pieces.filter((piece) => classOf(piece) === classOf(pieces[place]))),
  }[change];
  return pieces.toSpliced(place, 1, ...replacement);
}

test("a mutated program is compiled, or refused at a line", { timeout: MUTANTS * 1000 }, async () => {
  const spread = fc.noBias(fc.nat(1_000_000));
  const mutation = fc.record({ change: fc.constantFrom(...CHANGES), at: spread, pick: spread });
  const mutants = fc
    .tuple(spread, fc.array(mutation, { minLength: 1, maxLength: 2 }))
    .map(([which, mutations]) => mutations.reduce(mutate, programs[which % programs.length]).join(" "));
  let compiled = 0;
  const property = fc.asyncProperty(mutants, async (text) => {
    const { product, messages } = await tryCompile(text, { goal: "ir" });
    if (product === undefined) expect(messages).toMatch(/^test\.scout:\d+:\d+: error: /m);
    else compiled++;
  });
  await fc.assert(property, {
    seed: Number(process.env.SCOUT_SEED ?? 1),
    numRuns: MUTANTS,
    endOnFailure: true,
  });
  expect(compiled).toBeGreaterThan(0);
});

test("a file of too many tokens is refused before it is parsed", async () => {
  const { messages } = await tryCompile(`void main(int a) { a = a${"+a".repeat(250_000)}; }`, {
    goal: "check",
  });
  expect(messages).toContain(
    "test.scout:1:1: error: this file has more than 500000 names, numbers and signs",
  );
});

test("a flood of errors is cut short", async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "p.scout"), `void main() { ${"y = 1;".repeat(5000)} }`);
  const { status, stderr } = await execute([SCOUTC, "--check", "p.scout"], { cwd });
  expect(status).toBe(1);
  expect(stderr.match(/: error: /g)).toHaveLength(1000);
  expect(stderr).toMatch(/more than 1000 messages; the rest are not shown\n$/);
});

test("a path and strings that look like formats or code stay text", async () => {
  const text = `%n %s "q" \\22 \\ '$(x)' */ é`;
  const file = join(scratchFolder(), `${text.replace("/", "")}.scout`);
  const literal = JSON.stringify(text);
  writeFileSync(
    file,
    `void main(string word = ${literal}) {
      uniform grid G[1];
      printf("%s\\n", word);
      forall cells (i) in G printf(${JSON.stringify(`${text.replaceAll("%", "%%")}\n`)});
      forall cells (i) in G assert(i % 2 == 1, ${literal});
    }`,
  );
  const program = await build({ file });
  for (const device of DEVICES) {
    const stderr = `${file}:5:29: error: assertion failed: ${text}, in cell (0)\n`;
    expect(await program.run({ device })).toEqual({ status: 1, stdout: `${text}\n${text}\n`, stderr });
  }
});
