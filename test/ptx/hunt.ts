/** Tries many random expressions: `npx tsx test/ptx/hunt.ts --help`. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { program } from "commander";
import { wrongSelections } from "./compare.ts";
import { randomExpressions } from "./expressions.ts";

const PER_SEED = 250;

const { seed, count } = program
  .description(
    `Interprets the PTX of random expressions, ${PER_SEED} for each seed, and compares with the CPU.`,
  )
  .option("--seed <n>", "the first seed; the others follow it", Number, 1)
  .option("--count <n>", "how many seeds", Number, 10)
  .parse()
  .opts<{ seed: number; count: number }>();

const folder = mkdtempSync(join(tmpdir(), "scout-ptx-"));
try {
  for (let n = seed; n < seed + count; n++) {
    const wrong = await wrongSelections(randomExpressions(n, PER_SEED), folder);
    console.log([`seed ${n}: ${wrong.length} of ${PER_SEED} are wrong`, ...wrong].join("\n  "));
    if (wrong.length > 0) process.exitCode = 1;
  }
} finally {
  rmSync(folder, { recursive: true });
}
