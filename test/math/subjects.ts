/** What the math tests examine: the library's functions, as bits.scout names them, and this folder's programs. */
import { fileURLToPath } from "node:url";

export const UNARY = "exp exp2 log log2 log10 sin cos tan asin acos atan sinh cosh tanh erf cbrt round".split(
  " ",
);
export const BINARY = "pow atan2 hypot fmod mod fmin fmax".split(" ");
export const TYPES = ["float", "double"];

export function here(name: string): string {
  return fileURLToPath(new URL(name, import.meta.url));
}

export function success(stdout: string): { status: number; stdout: string; stderr: string } {
  return { status: 0, stdout, stderr: "" };
}
