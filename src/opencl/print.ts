/**
 * Prints the GPU's optimised LLVM IR as OpenCL C. So OpenCL gets the very kernels that become PTX, for little compile
 * time. src/runtime/devices/opencl/kernels.c cuts the text at the lines that start with `// kernel`.
 */
import { floatOf } from "./arithmetic.ts";
import { Body } from "./blocks.ts";
import { identifierOf } from "./scope.ts";
import { Tokens } from "./tokens.ts";
import {
  bitsOf,
  bytesOf,
  membersOf,
  scalarOf,
  storedTypeOf,
  type Type,
  Unsupported,
  variableTypesOf,
} from "./types.ts";

/** The files of this folder that are written in OpenCL C. */
export interface OpenClParts {
  readonly prelude: string;
  readonly ownKernels: string;
}

const TABLE = /^(@\S+) = .*?\bconstant (.*)/gm;
const FUNCTION = /^define (?:internal |private )?([^@]*)(@"[^"]*"|@[-\w.$]+)(\(.*)\{\n([^]*?)^\}/gm;
const KERNEL = /(@[-\w.$]+), !"kernel", i32 1, !"maxntidx", i32 (\d+)(?:, !"minctasm", i32 (\d+))?/g;

/** Each entry as its bits. */
function entriesOf(type: Type, tokens: Tokens): bigint[] {
  const token = tokens.next();
  if (token.startsWith('c"'))
    return [...token.slice(2, -1).matchAll(/\\\\|\\(\w\w)|./g)].map(([character, hex]) =>
      BigInt(hex ? parseInt(hex, 16) : character.charCodeAt(0)),
    );
  if (token === "[") return tokens.list("]", () => entriesOf(tokens.type(), tokens)).flat();
  if (!/^-?\d/.test(token))
    return Array<bigint>(bytesOf(type) / bytesOf(scalarOf(type))).fill(BigInt(token === "true"));
  return [
    type.kind === "float" ? floatOf(token).bits(type.bits) : BigInt.asUintN(bitsOf(type), BigInt(token)),
  ];
}

function table(symbol: string, tokens: Tokens): string {
  const type = tokens.type();
  const entry = storedTypeOf({ kind: "int", bits: 8 * bytesOf(scalarOf(type)) });
  const entries = entriesOf(type, tokens).map((bits, n) => `${n % 8 ? "" : "\n  "}0x${bits.toString(16)}`);
  return `constant ${entry} table_${identifierOf(symbol)}[] __attribute__((aligned(16))) = {${entries.join(", ")}\n};`;
}

function parametersOf(text: string): { name: string; type: Type }[] {
  const tokens = Tokens.of(text);
  tokens.expect("(");
  return tokens.list(")", () => ({ type: tokens.type(), name: (tokens.skipAttributes(), tokens.next()) }));
}

function kernel(symbol: string, threads: string, signature: string, text: string): string {
  const [{ name, type }] = parametersOf(signature);
  const words = membersOf(type).map((_, n) => `WORD(${n})`);
  const body = new Body(text, new Map([[name, words]])).print();
  const exchanges = /\b(SHUFFLE|BALLOT)\(/.test(body) ? `  EXCHANGES(${threads});\n` : "";
  return `KERNEL(${identifierOf(symbol)}, ${words.length}, ${threads}) {\n  START(${words.length});\n${exchanges}${body}\n}`;
}

function ordinary(symbol: string, result: string, signature: string, text: string): [string, string] {
  const parameters = parametersOf(signature).map(({ name, type }, n) => {
    const types = variableTypesOf(type);
    return { name, types, parts: types.map((_, part) => `given${n}_${part}`) };
  });
  const list = parameters.flatMap(({ types, parts }) => parts.map((part, n) => `${types[n]} ${part}`));
  const [returned = "void"] = variableTypesOf(Tokens.of(result).type());
  const head = `__attribute__((noinline)) ${returned} function_${identifierOf(symbol)}(${list.join(", ")})`;
  return [
    `${head};`,
    `${head} {\n${new Body(text, new Map(parameters.map(({ name, parts }) => [name, parts]))).print()}\n}`,
  ];
}

/** What cannot be printed must not cost a program its other devices. So it fails only once OpenCL is asked for. */
function orError(print: () => string): string {
  try {
    return print();
  } catch (problem) {
    if (problem instanceof Unsupported)
      return `#error scoutc has no OpenCL for ${problem.message}; please report this`;
    throw problem;
  }
}

export function printOpenCl(llvm: string, warp: number, { prelude, ownKernels }: OpenClParts): string {
  const bounds = new Map([...llvm.matchAll(KERNEL)].map(([, symbol, ...numbers]) => [symbol, numbers]));
  const common = [...llvm.matchAll(TABLE)].map(([, symbol, rest]) =>
    orError(() => table(symbol, Tokens.of(rest))),
  );
  const [functions, kernels]: string[][] = [[], []];
  for (const [, result, symbol, signature, text] of llvm.matchAll(FUNCTION)) {
    const [threads, blocks = "0"] = bounds.get(symbol) ?? [];
    if (threads) {
      const mark = `// kernel ${identifierOf(symbol)}: ${threads} threads, ${blocks} blocks`;
      kernels.push(`${mark}\n${orError(() => kernel(symbol, threads, signature, text))}`);
      continue;
    }
    const define = (): string => {
      const [prototype, definition] = ordinary(symbol, result, signature, text);
      common.push(prototype);
      return definition;
    };
    functions.push(orError(define));
  }
  return `${[`#define WARP ${warp}`, prelude.trim(), ...common, ...functions, ...kernels, ownKernels.trim()].join("\n\n")}\n`;
}
