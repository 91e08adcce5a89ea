import { chmodSync, chownSync, lstatSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { SCOUTC } from "../support/files.ts";
import { quoted } from "../support/processes.ts";
import { execute, scratchFolder } from "../support/scout.ts";

const UNTIDY = 'import "missing.scout";const A=unknown;';
const TIDY = 'import "missing.scout";\nconst A = unknown;\n';

function folderWith(files: Record<string, string | Buffer>) {
  const cwd = scratchFolder();
  const path = (name: string): string => join(cwd, name);
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), contents);
  }
  return {
    path,
    read: (name: string) => readFileSync(path(name), "utf8"),
    fmt: (words: string) => execute(["sh", "-c", `${quoted(SCOUTC)} fmt ${words}`], { cwd }),
  };
}

test("files are replaced, and keep their mode, owner, links and byte-order mark", async () => {
  const skipped = ["in/notes.txt", "in/.git/a.scout", "in/node_modules/a.scout", "outside.scout"];
  const { path, read, fmt } = folderWith({
    ...Object.fromEntries(
      ["script", "real.scout", "in/deep/a.scout", ...skipped].map((name) => [name, UNTIDY]),
    ),
    "in/marked.scout": `\ufeff${UNTIDY}`,
    "in/tidy.scout": TIDY,
  });
  symlinkSync("real.scout", path("link.scout"));
  symlinkSync("../outside.scout", path("in/link.scout"));
  chmodSync(path("script"), 0o775);
  if (process.getuid?.() === 0) chownSync(path("script"), 12, 34);
  const [{ mode, uid, gid }, { ino, mtimeMs }] = ["script", "in/tidy.scout"].map((name) =>
    statSync(path(name)),
  );

  expect(await fmt("script link.scout in")).toEqual({ status: 0, stdout: "", stderr: "" });
  expect(["script", "real.scout", "in/deep/a.scout"].map(read)).toEqual([TIDY, TIDY, TIDY]);
  expect(read("in/marked.scout")).toBe(`\ufeff${TIDY}`);
  expect(skipped.map(read)).toEqual(skipped.map(() => UNTIDY));
  expect(statSync(path("script"))).toMatchObject({ mode, uid, gid });
  expect(statSync(path("in/tidy.scout"))).toMatchObject({ ino, mtimeMs });
  expect(lstatSync(path("link.scout")).isSymbolicLink()).toBe(true);
  expect(readdirSync(path("in/deep"))).toEqual(["a.scout"]);
});

test("--check names the files that would change, and writes nothing", async () => {
  const { read, fmt } = folderWith({
    "a.scout": UNTIDY,
    "b.scout": TIDY,
    "c.scout": TIDY.replaceAll("\n", "\r\n"),
  });
  expect(await fmt("--check . - < a.scout")).toEqual({
    status: 1,
    stdout: "./a.scout\n<stdin>\n",
    stderr: "",
  });
  expect(read("a.scout")).toBe(UNTIDY);
});

test("a faulty file is left as it was, and the others are done", async () => {
  const latin = Buffer.from("const A=1; // é", "latin1");
  const { path, read, fmt } = folderWith({
    "a.scout": "const A=;",
    "b.scout": latin,
    "c.scout": UNTIDY,
    input: UNTIDY,
  });
  const { status, stdout, stderr } = await fmt("a.scout b.scout c.scout - < input");
  expect({ status, stdout }).toEqual({ status: 1, stdout: TIDY });
  expect(stderr).toMatch(/a\.scout:1:\d+: error: [^]*b\.scout:1:15: error: the byte 0xe9 is not valid UTF-8/);
  expect([read("a.scout"), readFileSync(path("b.scout")), read("c.scout")]).toEqual([
    "const A=;",
    latin,
    TIDY,
  ]);
});

test("what cannot be read or written is named, and the others are done", async () => {
  const { path, read, fmt } = folderWith({
    "locked.scout": UNTIDY,
    "empty/notes.txt": "",
    "a.scout": UNTIDY,
  });
  chmodSync(path("locked.scout"), 0o444);
  const { status, stderr } = await fmt("missing.scout empty /dev/null locked.scout a.scout");
  expect(status).toBe(2);
  expect(stderr.trimEnd().split("\n")).toEqual([
    "scoutc: error: cannot read 'missing.scout': no such file or directory",
    "scoutc: error: there is no .scout file under 'empty'",
    "scoutc: error: '/dev/null' is not an ordinary file; give - to format stdin",
    "scoutc: error: cannot write 'locked.scout': it is read-only",
  ]);
  expect(["locked.scout", "a.scout"].map(read)).toEqual([UNTIDY, TIDY]);
});

test("with no file, it says what it needs", async () => {
  const { status, stderr } = await folderWith({}).fmt("");
  expect(status).toBe(2);
  expect(stderr).toContain("missing required argument 'file'");
});
