/** Plants one bug at a time in the compiler, and counts the random programs that it takes to catch it. */
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { program } from "commander";
import { type Bug, BUGS } from "./bugs.ts";

const options = program
  .argument("[names...]", `of ${Object.keys(BUGS).join(", ")}`)
  .option("--count <n>", "how many programs to try on each", "500")
  .parse()
  .opts<{ count: string }>();
for (const name of program.args) if (!(name in BUGS)) program.error(`error: there is no bug ${name}`);

/** A module that registers the loader. It must come before tsx, to see the source as it is written. */
function planting({ file, right, wrong }: Bug): string {
  const data = { url: new URL(`../../../${file}`, import.meta.url).href, right, wrong };
  const loader = new URL("loader.js", import.meta.url).href;
  const code = `import { register } from "node:module"; register(...${JSON.stringify([loader, { data }])});`;
  return `data:text/javascript,${encodeURIComponent(code)}`;
}

function hunt(flags: readonly string[], bug?: Bug): { seed?: string; difference?: string } {
  const imports = [...(bug ? ["--import", planting(bug)] : []), "--import", import.meta.resolve("tsx")];
  const script = join(import.meta.dirname, "../hunt.ts");
  const fixed = ["--first", "--shrink=0", "--full=0", "--mpi=0", "--faults=dist/planted"];
  const { stdout, stderr } = spawnSync(process.execPath, [...imports, script, ...fixed, ...flags], {
    encoding: "utf8",
  });
  if (!/^Of \d+ programs/m.test(stdout)) throw new Error(`the hunt did not finish:\n${stderr}`);
  return { seed: /^seed (\d+): faulty/m.exec(stdout)?.[1], difference: /Error: (.*)/.exec(stderr)?.[1] };
}

/** Says which program first shows the bug, and how. */
function catchOf(bug: Bug): string | undefined {
  const { seed, difference } = hunt(["--count", options.count], bug);
  if (seed === undefined) return undefined;
  if (hunt(["--seed", seed, "--count=1"]).seed) throw new Error(`program ${seed} fails without the bug too`);
  return `caught by program ${seed}: ${difference}`;
}

for (const name of program.args.length > 0 ? program.args : Object.keys(BUGS)) {
  const caught = catchOf(BUGS[name]);
  console.log(`${name}: ${caught ?? `NOT caught by ${options.count} programs`}`);
  if (!caught) process.exitCode = 1;
}
