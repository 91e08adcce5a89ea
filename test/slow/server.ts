// The language server on every half-typed sample, and its speed on a long file.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Client } from "../server/client.ts";
import { askWhileHalfTyped } from "../server/half-typed.ts";
import { programsUnder, ROOT } from "../support/files.ts";

const STRIDE = Number(process.env.SCOUT_STRIDE ?? 1);

async function withServer(use: (client: Client) => Promise<void>): Promise<void> {
  const client = new Client();
  await client.start();
  try {
    await use(client);
  } finally {
    await client.stop();
  }
}

test.each(programsUnder(join(ROOT, "samples")))("half-typed %s", (name) =>
  withServer((client) =>
    askWhileHalfTyped(
      client,
      readFileSync(join(ROOT, "samples", name), "utf8"),
      STRIDE,
      Math.ceil(200 / STRIDE),
    ),
  ),
);

/** Five solvers in one file, each with a suffix on its top-level names. */
function longProgram(): string {
  const solvers = ["miniweather", "euler_weno5", "fdtd_cpml", "lbm_d3q19", "tealeaf_cg"];
  return solvers
    .map((solver, n) => {
      const text = readFileSync(join(ROOT, `bench/solvers/${solver}.scout`), "utf8");
      const declarations = text.match(/^(?:const [^;]*;|\w[^(={;\n]*[({;])/gm) ?? [];
      const names = declarations.flatMap((each) =>
        each.startsWith("const")
          ? (each.match(/\w+(?=(\[\w+\])* =)/g) ?? [])
          : (each.match(/\w+(?= ?[({;]$)/) ?? []),
      );
      return n === 0 ? text : text.replace(new RegExp(`(?<![.\\w])(${names.join("|")})\\b`, "g"), `$1_${n}`);
    })
    .join("\n");
}

test("an edit of a 500-line file is answered within 100 ms", () =>
  withServer(async (client) => {
    // The time for which the server's own thread has run, which a busy machine does not add to.
    const spent = (): number =>
      Number(readFileSync(`/proc/${client.process.pid}/schedstat`, "utf8").split(" ")[0]) / 1e6;
    const text = longProgram();
    expect(text.split("\n").length).toBeGreaterThan(500);
    const opening = spent();
    await client.type("long.scout", text);
    expect(await client.messages("long.scout")).toEqual([]);
    console.log(`opening: ${(spent() - opening).toFixed(0)} ms`);
    const at = text.lastIndexOf("\n}") + 1;
    for (const request of ["diagnostics", "hover", "completion"]) {
      const times = [];
      for (let turn = 0; turn < 21; turn++) {
        const typed = turn % 2 === 0 ? `  float a${turn} = sqrt(` : `  float a${turn} = sqrt(2.0);`;
        const before = spent();
        await client.type("long.scout", `${text.slice(0, at)}${typed}\n${text.slice(at)}`);
        if (request === "diagnostics") await client.diagnostics("long.scout");
        else expect(await client.ask(request, "long.scout", at + typed.indexOf("qrt"))).toBeTruthy();
        times.push(spent() - before);
      }
      times.sort((a, b) => a - b);
      console.log(`${request}: ${times[10].toFixed(0)} ms, at worst ${times[20].toFixed(0)} ms`);
      expect(times[10]).toBeLessThan(100);
    }
  }));
