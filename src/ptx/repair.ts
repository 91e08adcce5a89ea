/**
 * Corrects the instructions that LLVM 14 selects wrongly for NVPTX. LLVM forms these patterns itself, out of
 * selects and shifts, so no way of wording the IR avoids them.
 */

const FIELD = /\bbfe\.u64\s+(%\w+), (%\w+), (\d+), (\d+);/g;
const ROTATION = /\b(sh[lr]\.b64\s+%lhs, %\w+), (%\w+);\s+sub\.u32\s+%amt2, 64, \2;/g;

/**
 * `x >> 40 & 0xffffffff` keeps copies of the sign, where a `bfe` that runs past the top bit gives zeros. Only a
 * signed shift can be behind such a `bfe`, since LLVM drops that mask from an unsigned one.
 */
function repairField(whole: string, result: string, operand: string, start: string, length: string): string {
  if (Number(start) + Number(length) <= 64) return whole;
  const mask = (1n << BigInt(length)) - 1n;
  return `shr.s64 \t${result}, ${operand}, ${start};\n\tand.b64 \t${result}, ${result}, ${mask};`;
}

/** A rotation takes its count modulo 64, which the two shifts that stand for it do not. */
function repairRotation(_: string, shift: string, count: string): string {
  return `and.b32 \t%amt2, ${count}, 63;\n\t${shift}, %amt2;\n\tsub.u32 \t%amt2, 64, %amt2;`;
}

export function repairPtx(ptx: string): string {
  return ptx.replace(FIELD, repairField).replace(ROTATION, repairRotation);
}
