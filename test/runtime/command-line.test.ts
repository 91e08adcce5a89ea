import { expect, test } from "vitest";
import { buildProgram } from "./programs.ts";

const program = await buildProgram("options", { simulate: false });

test.concurrent.each([
  ["3", "3 0.1 0 run -1 7 100 1e-09"],
  ["-3 -.5 true x", "-3 -0.5 1 x -1 7 100 1e-09"],
  ["1e6 --scale -inf --loud", "1000000 -inf 1 run -1 7 100 1e-09"],
  ["--loud 5 --name=a=b --steps 4294967295", "5 0.1 1 a=b -1 7 4294967295 1e-09"],
  ["--loud false --count=0x10 2", "16 2 0 run -1 7 100 1e-09"],
  ["1 --big=9223372036854775807 --small 255", "1 0.1 0 run 9223372036854775807 255 100 1e-09"],
  ["-0x10 --big=9.007199254740993e15 --small=250e-1", "-16 0.1 0 run 9007199254740993 25 100 1e-09"],
  ["1 2 0 -- --help", "1 2 0 --help -1 7 100 1e-09"],
])("reads %s", async (line, values) => {
  expect(await program.run({ args: line.split(" ") })).toEqual({
    status: 0,
    stdout: `${values}\n`,
    stderr: "",
  });
});

const INT = "a whole number from -2147483648 to 2147483647";

test.concurrent.each([
  ["--loud", `\`count\` is missing: give ${INT}`],
  ["1.5", `\`count\` must be ${INT}, not \`1.5\``],
  ["2147483648", `\`count\` must be ${INT}, not \`2147483648\``],
  ...["1.00000000000000000001", "1d2", "ax", "0x80000000"].map((value) => [
    value,
    `\`count\` must be ${INT}, not \`${value}\``,
  ]),
  ["nan", `\`count\` must be ${INT}, not \`nan\``],
  ["--count=", `\`count\` must be ${INT}, not \`\``],
  ["1 --steps=-1", "`steps` must be a whole number from 0 to 4294967295, not `-1`"],
  ...["1e39", "-1e-50"].map((value) => [
    `1 ${value}`,
    `\`scale\` must be a number of at most 3.4e38 either way (and 0 or at least 1.4e-45), not \`${value}\``,
  ]),
  ["1 --loud=maybe", "`loud` must be true or false, not `maybe`"],
  ["1 --count 2", "`count` is given twice"],
  ["1 --name --loud", "`--name` needs a value"],
  ["1 --stepz=2", "there is no parameter `--stepz`"],
  ["1 1 1 1 1 1 1 1 9", "too many arguments: no parameter is left for `9`"],
])("refuses %s", async (line, message) => {
  const { path } = program;
  const usage = `usage: ${path} count [scale] [loud] [name] [big] [small] [steps] [tolerance]`;
  expect(await program.run({ args: line.split(" ") })).toEqual({
    status: 2,
    stdout: "",
    stderr: `${path}: error: ${message}\n${usage}\n\`${path} --help\` says more.\n`,
  });
});

test("--help gives the comment and the defaults", async () => {
  const { status, stdout } = await program.run({ args: ["--help"] });
  expect(status).toBe(0);
  expect(stdout).toContain(`

Prints what it is given.

parameters, in this order or as --name=value:
  --count      int       required
  --scale      float     default: 0.1
  --loud       bool      default: false
  --name       string    default: "run"
  --big        long      default: -1
  --small      byte      default: 7
  --steps      unsigned  default: 100
  --tolerance  double    default: 1e-09
`);
  expect(stdout).toContain("auto (the default), cpu, gpu, gpu:N, opencl or opencl:N\n");
});

test.concurrent.each([
  ["SCOUT_DEVICE", "tpu", "`auto`, `cpu`, `gpu`, `gpu:N`, `opencl` or `opencl:N`"],
  ["SCOUT_DEVICE", "gpu:-1", "`auto`, `cpu`, `gpu`, `gpu:N`, `opencl` or `opencl:N`"],
  ["SCOUT_THREADS", "0", "a whole number from 1 to 4096"],
  ["SCOUT_THREADS", "2x", "a whole number from 1 to 4096"],
  ["SCOUT_STATS", "yes", "0, 1 or a path ending in .json"],
])("refuses %s=%s", async (name, value, demand) => {
  expect(await program.run({ args: ["1"], env: { [name]: value } })).toEqual({
    status: 2,
    stdout: "",
    stderr: `${program.path}: error: ${name} is \`${value}\`, but must be ${demand}\n`,
  });
});
