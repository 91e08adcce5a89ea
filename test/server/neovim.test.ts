// A real editor, set up as docs/editors.md says, drives the language server.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { ensureNeovim } from "../../scripts/setup/neovim.js";
import { ROOT } from "../support/files.ts";
import { execute, scratchFolder } from "../support/scout.ts";

const ROD = `import "constants.scout";

void main(int n, int steps) {
  uniform grid Rod[n];
  float@cell Rod heat;
  for (int t = 0; t < steps; t++) {
    /* 𝜕ₜ */ heat = haet+rate*(west(heat, 1) - 2 * heat + east(heat, 0));
  }
  printf("%g\\n", heat[1]);
}
`;

/** The page has one block for Neovim 0.12 and later, and then one for those before it. */
async function documentedSetUp(neovim: string): Promise<string> {
  const page = readFileSync(join(ROOT, "docs/editors.md"), "utf8");
  const [current, older] = Array.from(page.matchAll(/^```lua\n([^]*?)^```/gm), ([, lines]) => lines);
  const { stdout } = await execute([neovim, "--version"]);
  return /^NVIM v0\.(\d|10|11)\./.test(stdout) ? older : current;
}

test("Neovim shows an error, fixes it, looks names up, renames, formats, and shows the loop's line", async () => {
  const neovim = ensureNeovim();
  const home = scratchFolder();
  const cwd = join(home, "my rod");
  mkdirSync(cwd);
  writeFileSync(join(home, "init.lua"), await documentedSetUp(neovim));
  writeFileSync(join(cwd, "rod.scout"), ROD);
  writeFileSync(join(cwd, "constants.scout"), "const rate = 0.25;\n");
  const env = {
    ...Object.fromEntries(["CONFIG", "DATA", "STATE", "CACHE"].map((kind) => [`XDG_${kind}_HOME`, home])),
    PATH: [join(ROOT, "bin"), process.env.PATH].join(delimiter),
    SCOUT_LLVM: "/nowhere",
    SCRIPT: join(import.meta.dirname, "neovim.lua"),
  };
  const words = ["--headless", "-n", "-i", "NONE", "-u", join(home, "init.lua"), "rod.scout"];
  const { status, stdout, stderr } = await execute([neovim, ...words, "-c", "lua dofile(vim.env.SCRIPT)"], {
    cwd,
    env,
  });

  expect(status, stderr).toBe(0);
  expect(JSON.parse(stdout)).toEqual({
    diagnostic: { message: "`haet` is not declared\nhelp: did you mean `heat`?", marked: "haet" },
    hover: expect.stringContaining("float@cell Rod"),
    completions: expect.arrayContaining(["heat", "steps", "rate", "west"]),
    lens: {
      line: "  for (int t = 0; t < steps; t++) {",
      title: expect.stringMatching(/\d+ steps a pass · .* bytes? a cell/),
    },
    definition: { file: "constants.scout", word: "kappa" },
  });
  expect(readFileSync(join(cwd, "rod.scout"), "utf8")).toBe(ROD.replace("haet+rate*(", "heat + kappa * ("));
  expect(readFileSync(join(cwd, "constants.scout"), "utf8")).toBe("const kappa = 0.25;\n");
  expect(stderr).not.toMatch(/error/i);
});
