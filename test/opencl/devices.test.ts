// Which device a program takes, and why it refuses one.
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { RUNTIME } from "../../scripts/c-library.js";
import { SCOUTC } from "../support/files.ts";
import { type Environment, type Executable, execute, installation, scratchFolder } from "../support/scout.ts";
import { buildForOpenCl, ON_DRIVER } from "./support.ts";

/** Questions to a device, and bits of their answers, as CL/cl.h numbers them. */
const [SINGLE, DOUBLE, WORK_GROUP, ADDRESS_BITS, EXTENSIONS, SVM] = [
  0x101b, 0x1032, 0x1004, 0x100d, 0x1030, 0x1053,
];
const [SUBNORMALS, INFINITIES, NEAREST, FMA, EXACT_DIVISION, ALL] = [1, 2, 4, 32, 128, -1];

const folder = scratchFolder();
let program: Executable;

/** The variables that put the loader in one of `folder`'s folders first. */
const loaderIn = (name: string): Environment => ({
  LD_LIBRARY_PATH: [join(folder, name), ON_DRIVER.LD_LIBRARY_PATH].filter(Boolean).join(delimiter),
});

const run = (env: Environment) =>
  execute([program.path], { env: { ...ON_DRIVER, ...loaderIn("mock"), ...env } });

async function expectRefusal(env: Environment, reason: string | RegExp): Promise<void> {
  const { status, stdout, stderr } = await run(env);
  expect(stderr).toMatch(/: error: SCOUT_DEVICE is `opencl.*`, but there is no usable OpenCL device: /);
  expect(stderr).toMatch(reason);
  expect({ status, stdout }).toEqual({ status: 1, stdout: "" });
}

beforeAll(async () => {
  program = await buildForOpenCl('void main() { printf("started\\n"); }');
  for (const name of ["mock", "old", "broken", "vendors"]) mkdirSync(join(folder, name));
  writeFileSync(join(folder, "broken/libOpenCL.so.1"), "");
  const { stderr } = await execute([program.path], {
    env: { ...ON_DRIVER, OCL_ICD_VENDORS: join(folder, "vendors"), LD_DEBUG: "libs" },
  });
  const [, real] = /calling init: (.*libOpenCL\.so\.1)/.exec(stderr)!;
  // The two loaders have one name, so the mock is linked with a library that bears the real one's whole path.
  for (const words of [
    ["-xc", "/dev/null", `-Wl,-soname,${real}`, "-o", "old/libOpenCL.so.1"],
    [
      `-iquote${RUNTIME}`,
      join(import.meta.dirname, "loader.c"),
      "-Wl,--no-as-needed",
      "old/libOpenCL.so.1",
      "-ldl",
      "-o",
      "mock/libOpenCL.so.1",
    ],
  ])
    expect(
      await execute([installation.tools.cc, "-D_GNU_SOURCE", "-shared", "-fPIC", ...words], { cwd: folder }),
    ).toMatchObject({ status: 0 });
});

test.each([
  ["`double`", DOUBLE, ALL],
  ["subnormal numbers", SINGLE, SUBNORMALS],
  ["subnormal numbers", DOUBLE, SUBNORMALS],
  ["infinities and NaNs", SINGLE, INFINITIES],
  ["rounding to the nearest number", DOUBLE, NEAREST],
  ["correctly rounded division and square roots", SINGLE, EXACT_DIVISION],
  ["fused multiply-adds (fma)", DOUBLE, FMA],
  ["64-bit addresses", ADDRESS_BITS, ALL],
  ["64-bit atomic operations", EXTENSIONS, ALL],
  ["shared virtual memory", SVM, ALL],
  ["work-groups of 256 threads", WORK_GROUP, ALL],
])("a device without %s is refused by name", (lack, question, bits) => {
  // A CPU is not asked about these, since the self-test decides.
  const MOCK_GPU = bits === EXACT_DIVISION ? "1" : undefined;
  return expectRefusal({ MOCK_CLEARS: `${question} ${bits}`, MOCK_GPU }, ` lacks ${lack}, which Scout needs`);
});

test("a loader that is missing, old or without drivers is named", async () => {
  await expectRefusal(loaderIn("broken"), "no OpenCL loader was found (libOpenCL.so.1)");
  await expectRefusal(loaderIn("old"), "is older than OpenCL 2.0");
  await expectRefusal({ OCL_ICD_VENDORS: join(folder, "vendors") }, "finds no driver that has a device");
});

test("a number that no device has gets the list of those that there are", () =>
  expectRefusal({ SCOUT_DEVICE: "opencl:64" }, /no OpenCL device number 64, only\n +opencl:0 +\S/));

test.each(["opencl:", "opencl:-1", "opencl:one", "opencl0"])(
  "SCOUT_DEVICE=%s is bad usage",
  async (SCOUT_DEVICE) => {
    const { status, stderr } = await run({ SCOUT_DEVICE });
    expect(stderr).toContain("`opencl` or `opencl:N`");
    expect(status).toBe(2);
  },
);

test("a driver that fails the self-test is refused each time, and a pass holds for one version", async () => {
  const XDG_CACHE_HOME = scratchFolder();
  const env = { XDG_CACHE_HOME };
  const faulty = { ...env, MOCK_MISREADS: "1" };
  const failure = /failed Scout's test of its driver: for .* it gives the bits \w+, and the CPU \w+/;
  await expectRefusal(faulty, failure);
  await expectRefusal(faulty, failure);
  expect(await run(env)).toEqual({ status: 0, stdout: "started\n", stderr: "" });
  expect(readdirSync(join(XDG_CACHE_HOME, "scoutc/opencl"))).toHaveLength(1);
  expect(await run(faulty)).toMatchObject({ status: 0 });
  await expectRefusal({ ...faulty, MOCK_VERSION: "the next" }, failure);
});

test("a driver that cannot compile has its say", () =>
  expectRefusal(
    { MOCK_VERSION: "another", MOCK_OPTIONS: "-DMOST_WORDS=no_such_number" },
    /could not compile the kernels[^]*no_such_number/,
  ));

test("a driver that has compiled does not keep a signal from the program", async () => {
  expect(await run({ MOCK_VERSION: "untried", MOCK_SIGNALS: "1" })).toMatchObject({ status: "SIGUSR1" });
});

test("doctor lists the devices, and a refused one is no fault", async () => {
  // Set-up may keep its tools there.
  const { XDG_CACHE_HOME } = process.env;
  const doctor = async (env: Environment): Promise<string> => {
    const { status, stdout } = await execute([SCOUTC, "doctor"], {
      env: { ...ON_DRIVER, ...loaderIn("mock"), XDG_CACHE_HOME, ...env },
    });
    expect(status).toBe(0);
    return stdout;
  };
  expect(await doctor({})).toMatch(/^ok +OpenCL device opencl:0: \S.* \(.+\)$/m);
  expect(await doctor({ MOCK_CLEARS: `${DOUBLE} ${ALL}` })).toMatch(
    /^refused OpenCL device opencl:0:\n.*\n.* lacks `double`/m,
  );
});
