// Prints LLVM IR that was written for the purpose as OpenCL C, and runs that on a real driver.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { RUNTIME } from "../../scripts/c-library.js";
import { schemaFolder } from "../../scripts/schema-header.js";
import { LIBRARIES } from "../../src/driver/toolchain/linking.ts";
import { printOpenCl } from "../../src/opencl/print.ts";
import { NVPTX } from "../../src/ptx/nvptx.ts";
import { OPERANDS } from "../ptx/program.ts";
import { ROOT } from "../support/files.ts";
import { execute, installation, scratchFolder } from "../support/scout.ts";
import { PIECES, TABLES } from "./instructions.ts";
import { USES } from "./primitives.ts";
import { ON_DRIVER } from "./support.ts";

/** As launch.c has them. */
const [BLOCK_THREADS, THREADS] = [64, 768];
/** A piece's or a use's result, and then its own bytes, which are aligned to 16. */
const WORDS_EACH = 6;

const cwd = scratchFolder();
const part = (file: string): string => readFileSync(join(ROOT, "src/opencl", file), "utf8");
const print = (llvm: string): string =>
  printOpenCl(llvm, 32, { prelude: part("prelude.cl"), ownKernels: part("own-kernels.cl") });

async function outputOf(command: readonly string[], env = {}): Promise<string> {
  const { stdout, ...rest } = await execute(command, { cwd, env });
  expect(rest).toEqual({ status: 0, stderr: "" });
  return stdout;
}

/** The function `name` calls each of `bodies` with `given`, and keeps the results. */
function calling(name: string, type: string, given: string, bodies: readonly string[], start = ""): string {
  const each = bodies.map(
    (body, n) => `define internal ${type} @${name}${n}(${given}, i8 addrspace(1)* %p) alwaysinline {
      ${body}
      ret ${type} %r
    }`,
  );
  const calls = bodies.map(
    (_, n) => `%own${n} = getelementptr i64, i64 addrspace(1)* %words, i64 ${WORDS_EACH * n + 2}
      %p${n} = bitcast i64 addrspace(1)* %own${n} to i8 addrspace(1)*
      %r${n} = call ${type} @${name}${n}(${given}, i8 addrspace(1)* %p${n})
      %word${n} = getelementptr i64, i64 addrspace(1)* %words, i64 ${WORDS_EACH * n}
      %result${n} = bitcast i64 addrspace(1)* %word${n} to ${type} addrspace(1)*
      store ${type} %r${n}, ${type} addrspace(1)* %result${n}`,
  );
  return `${each.join("\n")}
    define void @${name}(i64 addrspace(1)* %words, i32 %thread) alwaysinline {
      ${[start, ...calls].join("\n")}
      ret void
    }`;
}

function kernelCalling(name: string, count: number): string {
  return `define void @run_${name}([1 x i64] %given) {
    ${["thread.x", "thread.y", "block.x", "block.y", "block.z"].map((each) => `%${each} = call i32 @gpu.${each}()`).join("\n")}
    %layers = mul i32 %block.z, 2
    %row = add i32 %layers, %block.y
    %rows = mul i32 %row, 3
    %block = add i32 %rows, %block.x
    %blocks = mul i32 %block, 4
    %line = add i32 %blocks, %thread.y
    %lines = mul i32 %line, 16
    %thread = add i32 %lines, %thread.x
    %address = extractvalue [1 x i64] %given, 0
    %all = inttoptr i64 %address to [${WORDS_EACH * count} x i64] addrspace(1)*
    %words = getelementptr [${WORDS_EACH * count} x i64], [${WORDS_EACH * count} x i64] addrspace(1)* %all, i32 %thread, i32 0
    call void @${name}(i64 addrspace(1)* %words, i32 %thread)
    ret void
  }`;
}

/** A declaration for each of LLVM's intrinsics that the text calls. */
function declarationsFor(llvm: string): string {
  const calls = [...llvm.matchAll(/call (.*) (@llvm\.[\w.]+)\((.*)\)/g)].map(([, result, name, operands]) => {
    const types = operands.replace(/\(.*\)/, "").split(", ");
    return `declare ${result} ${name}(${types.map((each) => each.split(" ")[0]).join(", ")})`;
  });
  return [...new Set(calls)].join("\n");
}

function piecesModule(): string {
  const table = `[${OPERANDS.length} x [2 x i64]]`;
  const start = ["a", "b"].map(
    (name, n) => `%at.${name} = getelementptr ${table}, ${table}* @operands, i32 0, i32 %pair, i32 ${n}
      %${name} = load i64, i64* %at.${name}`,
  );
  const bodies = PIECES.map(({ body }) => body);
  return `${TABLES}
    @operands = private constant ${table} [${OPERANDS.map(([a, b]) => `[2 x i64] [i64 ${a}, i64 ${b}]`).join(", ")}]
    ${declarationsFor(bodies.join("\n"))}
    ${calling("on_host", "i64", "i64 %a, i64 %b", bodies, [`%pair = urem i32 %thread, ${OPERANDS.length}`, ...start].join("\n"))}`;
}

beforeAll(async () => {
  const pieces = piecesModule();
  const bodies = USES.map(({ body }) => body);
  const kernels = ["run_on_host", "run_uses"].map((name) => ({
    name,
    words: 1,
    cooperative: true,
    threads: BLOCK_THREADS,
  }));
  const gpu = [
    NVPTX.prelude(32),
    NVPTX.declareKernels(kernels).replace(/^declare.*/gm, ""),
    // As functions, the pieces reach the printer as they are written.
    pieces.replaceAll(" alwaysinline", ""),
    calling(
      "uses",
      "i32",
      "i32 %thread, i32 %inBlock",
      bodies,
      `%inBlock = urem i32 %thread, ${BLOCK_THREADS}`,
    ).replace("define void", "define internal void"),
    kernelCalling("on_host", PIECES.length),
    kernelCalling("uses", USES.length),
  ];
  writeFileSync(join(cwd, "gpu.ll"), gpu.join("\n"));
  writeFileSync(join(cwd, "host.ll"), pieces);
  const { llvm, cc } = installation.tools;
  const inlined = await outputOf([join(llvm, "opt"), "-passes=always-inline,globaldce", "-S", "gpu.ll"]);
  writeFileSync(join(cwd, "gpu.cl"), print(inlined));
  await outputOf([join(llvm, "llc"), "-O0", "-relocation-model=pic", "-filetype=obj", "host.ll"]);
  const flags = ["-D_GNU_SOURCE", `-iquote${RUNTIME}`, `-iquote${await schemaFolder()}`];
  const inputs = [join(import.meta.dirname, "launch.c"), "host.o", await installation.runtimeLibrary()];
  await outputOf([cc, ...flags, ...inputs, ...LIBRARIES, "-o", "launch"]);
});

/** For each thread, its `count` results. */
async function resultsOf(file: string, kernel: string, count: number): Promise<string[][]> {
  const output = await outputOf(["./launch", file, kernel, `${WORDS_EACH * count}`], ON_DRIVER);
  const threads = output.trim().split("\n");
  expect(threads).toHaveLength(THREADS);
  return threads.map((line) => line.split(" ").filter((_, n) => n % WORDS_EACH === 0));
}

test("rare instructions give what LLVM makes of them for this machine", async () => {
  const expected = await resultsOf("", "", PIECES.length);
  const found = await resultsOf("gpu.cl", "run_on_host", PIECES.length);
  const wrong = PIECES.flatMap(({ name }, n) => {
    const at = OPERANDS.findIndex((_, thread) => found[thread][n] !== expected[thread][n]);
    return at < 0 ? [] : [`${name} at ${OPERANDS[at].join(", ")} is ${found[at][n]}, not ${expected[at][n]}`];
  });
  expect(wrong).toEqual([]);
});

test("each primitive does what platform.ts says", async () => {
  const found = await resultsOf("gpu.cl", "run_uses", USES.length);
  const places = found.map((_, thread) => ({
    thread,
    inBlock: thread % BLOCK_THREADS,
    block: Math.floor(thread / BLOCK_THREADS),
  }));
  for (const [n, use] of USES.entries())
    expect(
      found.map((results) => Number(results[n])),
      use.name,
    ).toEqual(places.map((place) => use.expected(place)));
});

test("no primitive is left out above", () => {
  const defined = [...NVPTX.prelude(32).matchAll(/^define .* (@gpu\.[\w.]+\()/gm)].map(([, name]) => name);
  const unused = defined.filter((name) => !USES.some(({ body }) => body.includes(name)));
  // A block has no third axis.
  expect(unused).toEqual(["@gpu.thread.z(", "@gpu.blockSize.z("]);
});

test.each([
  ["%r = frem float 1.0, 2.0", "`frem`"],
  ["%r = udiv i128 7, 3", "`udiv` of 128 bits"],
  ["%r = sitofp i65 7 to float", "`sitofp` of more than 64 bits"],
  ["%r = inttoptr i64 8 to i8*", "a number as an array's address"],
])("what has no OpenCL C becomes an error for the driver: %s", (line, subject) => {
  expect(print(`define void @f() {\n  ${line}\n  ret void\n}`)).toContain(
    `#error scoutc has no OpenCL for ${subject};`,
  );
});
