import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { readCommandLine } from "../../src/driver/command-line.ts";
import type { Level } from "../../src/driver/options.ts";
import type { WarpWidth } from "../../src/llvm/warps.ts";
import { programsUnder } from "../support/files.ts";
import { ALWAYS_WHOLE, build, DEVICES, type Outcome, tryCompile } from "../support/scout.ts";
import { type Case, type ExpectedError, readCase, type Run, wordsOf } from "./case.ts";

/** To keep `npm test` short, only these also run at -O0, and with host code that LLVM has optimised. */
const BASIC = /(^|\/)(core|errors|language|regressions)\/[^/]+$/;

/** Declares a test for each case, which compiles it once and runs it on both devices. */
export function testCases(level: Level, folder = import.meta.dirname, warp: WarpWidth = 32): void {
  for (const name of programsUnder(folder).filter((each) => level > 0 || ALWAYS_WHOLE || BASIC.test(each))) {
    const each = readCase(join(folder, name));
    if (each.runs.length > 0 || each.errors.length > 0) test(name, () => checkCase(each, level, warp));
  }
}

async function checkCase(each: Case, level: Level, warp: WarpWidth): Promise<void> {
  const options = { ...readCommandLine([each.file, ...each.flags])?.options, level, warp, verify: true };
  if (each.errors.length > 0) {
    const { product, messages } = await tryCompile(each, options);
    expect(product).toBeUndefined();
    for (const error of each.errors) expectError(each, messages, error);
    return;
  }
  const program = await build(each, { ...options, optimiseHost: level > 0 && BASIC.test(each.file) });
  for (const run of each.runs) {
    const [cpu, gpu] = await Promise.all(DEVICES.map((device) => program.run({ device, args: run.args })));
    expectOutcome(each, run, cpu, "cpu");
    expectOutcome(each, run, gpu, "gpu");
    expect(gpu.stdout, "both devices print the same, whatever the tolerance").toBe(cpu.stdout);
  }
}

function expectOutcome(each: Case, run: Run, { status, stdout, stderr }: Outcome, device: string): void {
  const where = `${device}, RUN: ${run.args.join(" ")}\n${stderr}`;
  expect(status, where).toBe(run.status);
  const expected = run.out.map(wordsOf);
  const printed = (stdout.match(/.*\n|.+/g) ?? []).map((line, row) =>
    wordsOf(line).map((word, column) => forgive(word, expected[row]?.[column], each.tolerance)),
  );
  expect(printed, where).toEqual(expected);
  if (run.error) expectError(each, stderr, run.error);
}

/** The expected word, in place of a floating number that is close enough to it. */
function forgive(word: string, expected: string | undefined, tolerance: number): string {
  if (tolerance === 0 || expected === undefined || [word, expected].every((w) => /^-?\d+$/.test(w)))
    return word;
  const [a, b] = [Number(word), Number(expected)];
  return Math.abs(a - b) <= tolerance * Math.max(Math.abs(a), Math.abs(b)) ? expected : word;
}

function expectError(each: Case, messages: string, { line, words }: ExpectedError): void {
  expect(messages).toMatch(new RegExp(`${literally(basename(each.file))}:${line}:\\d+: error`));
  // The excerpt shows the comment that names the words, so it must not count.
  const excerpt = each.lines[line - 1].trim();
  const prose = messages.split("\n").filter((text) => !text.includes(excerpt));
  for (const word of words)
    expect(prose.join("\n")).toMatch(new RegExp(`(?<![\\w.])${literally(word)}(?!\\w)`));
}

function literally(text: string): string {
  return text.replace(/[^\w\s]/g, "\\$&");
}
