// `--target=aarch64-linux`. The slow suite `arm` runs every case.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { canFetchCrossTools } from "../../scripts/setup/cross-tools.js";
import { readCommandLine } from "../../src/driver/command-line.ts";
import { ROOT } from "../support/files.ts";
import { emit, execute, installation, scratchFolder } from "../support/scout.ts";
import { ARM, buildForArm, emulate, expectCaseSameOnArm, expectSameOnArm } from "./support.ts";

const HERE = import.meta.dirname;

test("a stencil is vector code, with nothing of x86", async () => {
  const assembly = await emit({ file: join(ROOT, "samples/heat2d.scout") }, { goal: "asm", machine: ARM });
  expect(assembly).toMatch(/\bfmla\s+v\d+\.4s/);
  expect(assembly).not.toMatch(/x86|avx/);
});

test.each([
  [["run", `--target=${ARM}`, "p.scout"], "cannot run a program for aarch64-linux"],
  [["--mpi", `--target=${ARM}`, "p.scout"], "--mpi links the MPI of the machine that compiles"],
  [["--target=arm", "p.scout"], "x86_64-linux, aarch64-linux"],
])("%j is refused", (words, message) => {
  expect(() => readCommandLine(words)).toThrow(message);
});

describe.skipIf(!canFetchCrossTools())("with the cross tools", () => {
  test("zeros, NaNs, conversions and C code are as on x86", async () => {
    const link = [join(HERE, "corners.c")];
    expect(await expectSameOnArm({ file: join(HERE, "corners.scout") }, [{}], { link, quick: true })).toEqual(
      [
        {
          status: 0,
          stdout: "-0 -0 nan\n2147483647 0 1.11254e-308\n-56\n-inf 71\n16777218 -16777218\n0\n",
          stderr: "",
          files: ["turns.csv", "u.npy"],
        },
      ],
    );
  });

  test.each(["speed/heat2d", "errors/late_failure"])("%s gives x86's bits", (name) =>
    expectCaseSameOnArm(join(ROOT, `test/cases/${name}.scout`), [{ SCOUT_CPU_TILES: "4" }], { quick: true }),
  );

  test("a longdouble, which may be x86's, is refused", async () => {
    const path = join(scratchFolder(), "long.npy");
    const header = "{'descr': '<f16', 'fortran_order': False, 'shape': (1,), }".padEnd(117) + "\n";
    writeFileSync(path, `\x93NUMPY\x01\0\x76\0${header}${"\0".repeat(16)}`, "latin1");
    const source = `void main() { uniform grid G[1]; double@cell G u; load(u, "${path}"); }`;
    const { status, stderr } = await emulate([await buildForArm(source, { quick: true })]);
    expect(status).toBe(1);
    expect(stderr).toContain("'<f16' is a longdouble");
  });

  test("code for another machine is not linked", async () => {
    const [object, cuda] = ["x86.o", "kernel.cu"].map((name) => join(scratchFolder(), name));
    await execute([installation.tools.cc, "-c", join(HERE, "corners.c"), "-o", object]);
    writeFileSync(cuda, "");
    const linking = (path: string): Promise<unknown> =>
      buildForArm("void main() {}", { link: [path], quick: true });
    await expect(linking(object)).rejects.toThrow(
      "compiled for x86_64-linux, and the target is aarch64-linux",
    );
    await expect(linking(cuda)).rejects.toThrow("CUDA code needs the toolkit of aarch64-linux");
  });
});
