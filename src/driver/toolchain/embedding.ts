/** The GPU's code lies in an executable as text, which a driver compiles at run time. */

export const EMBEDDING_SOURCE = "gpu-texts.s";

function stringOf(symbol: string, file: string): string {
  return `
  .section .rodata
  .globl ${symbol}
  .type ${symbol}, %object
${symbol}:
  .incbin "${file}"
  .byte 0
  .size ${symbol}, . - ${symbol}`;
}

/** By name: the texts, and the assembly that defines them as the strings to which the host program refers. */
export function embeddingFiles(ptx: string, opencl: string): Record<string, string> {
  const strings = stringOf("scout_ptx", "gpu.ptx") + stringOf("scout_opencl", "gpu.cl");
  return {
    "gpu.ptx": ptx,
    "gpu.cl": opencl,
    [EMBEDDING_SOURCE]: `${strings}\n  .section .note.GNU-stack, "", %progbits\n`,
  };
}
